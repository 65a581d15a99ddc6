package gate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/join"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// A point strays when it is further than this share of its unit's size from the result.
	strayShare = 0.1
	// None adds more than furthestShare to the mean, which a few lost crumbs would otherwise decide.
	furthestShare = 0.25
	mostLosses    = 20
	// roundingPercent of its size is as far as a helper may move.
	roundingPercent = 0.1
)

// A trial is the judging of one result's parts.
type trial struct {
	*survey
	verdict  *Verdict
	standard Standard
	images   *shade.Images
	// crowded is the faces that the crowds need.
	crowded int
	// smallest is the size of the smallest thing that must stay, and shells how many of those are judged.
	smallest float64
	shells   int
	// face is about the breadth of one of the result's faces.
	face float64
	// pooled holds the unclaimed surfaces by material, which many parts may be measured against.
	pooled map[string]*counterpart
}

// A counterpart is what a result has of a part.
type counterpart struct {
	primitives []*scene.Primitive
	faces      int
	model      *shade.Model
	areas      []float32
	// tree is nil if no face has any area.
	tree *bvh.Tree
	// renamed is set if none of its materials has the part's name.
	renamed bool
}

// An outcome is how one part came out.
type outcome struct {
	faces int
	gap   *float64
}

func (s *survey) newTrial(v *Verdict, standard Standard, images *shade.Images) *trial {
	t := &trial{survey: s, verdict: v, standard: standard, images: images, pooled: map[string]*counterpart{}}
	t.shells = parts.NotableShells(standard.Faces)
	t.face = parts.SmallestShown(s.diagonal, standard.Faces)
	if standard.Level {
		t.smallest = t.face
	}
	t.crowded = t.crowdFaces()
	return t
}

func (s *survey) judge(ctx context.Context, v *Verdict, result *scene.Scene, standard Standard, images *shade.Images) error {
	t := s.newTrial(v, standard, images)
	matcher, judged := matcherFor(standard, s.scene, result), map[*part]outcome{}
	for _, in := range s.nodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		drawn, paired := matcher.find(in.Node)
		for _, p := range s.parts[in.Mesh] {
			// A mesh's shape is judged once. Its other nodes need only draw something.
			if in.Node == p.first {
				theirs, err := t.counterpart(p, drawn, paired)
				if err != nil {
					return err
				}
				judged[p] = t.judgePart(p, theirs, paired)
			} else if judged[p].faces > 0 && scene.FacesOf(drawn) == 0 {
				t.gone(p, in.Node)
			}
			described := p.describe(in.Node, s.copies[in.Node], judged[p])
			described.Joined = standard.Joined.Place(matcher.counterparts[in.Node], p.material)
			v.Parts = append(v.Parts, described)
		}
	}
	return t.judgeLayers(ctx, matcher)
}

func (p *part) describe(n *scene.Node, copies int, o outcome) *voxkilnv1.MeshPart {
	described := &voxkilnv1.MeshPart{
		Node: n.Name, Material: p.material, Role: cmp.Or(p.primitives[0].Role, voxkilnv1.RoleVisual),
		FacesAfter: uint32(o.faces * copies), GapPercent: o.gap,
	}
	if n.Address.Namesake > 0 {
		described.Namesake = new(uint32(n.Address.Namesake))
	}
	if n.Name == "" && n.Address.Name != "" {
		described.SourceNode = new(n.Address.Name)
	}
	for _, primitive := range p.primitives {
		described.FacesBefore += uint32(primitive.SourceFaces * copies)
	}
	return described
}

func (t *trial) counterpart(p *part, drawn []scene.Instance, paired bool) (*counterpart, error) {
	if !paired && t.pooled[p.material] != nil {
		return t.pooled[p.material], nil
	}
	c := &counterpart{}
	own := scene.Select(drawn, func(theirs *scene.Primitive) bool {
		// A join may merge a material in one place, and leave it its name in another.
		name := parts.MaterialName(theirs)
		return name == p.material || t.standard.Merged && name == join.Name
	})
	if len(own) == 0 && (!paired || t.allRenamed(p, drawn)) {
		own, c.renamed = slices.Clone(drawn), true
	}
	for i, in := range own {
		primitives, _ := in.Mesh.Surfaces()
		c.primitives = append(c.primitives, primitives...)
		if paired {
			own[i] = in.From(p.origin)
		}
	}
	model, err := shade.NewModel(own, t.images)
	if err != nil {
		return nil, err
	}
	c.model, c.faces = model, model.Faces()
	c.areas = (&mesh.Mesh{Positions: model.Positions, Indices: model.Indices}).Areas()
	var solid []uint32
	for face, area := range c.areas {
		if area > 0 {
			solid = append(solid, model.Indices[3*face:][:3]...)
		}
	}
	if len(solid) > 0 {
		c.tree = bvh.New(model.Positions, solid)
	}
	if !paired {
		t.pooled[p.material] = c
	}
	return c, nil
}

// allRenamed reports whether a node's counterpart has none of the source's names, as when a tool leaves them out.
func (t *trial) allRenamed(p *part, drawn []scene.Instance) bool {
	known := func(theirs *scene.Primitive) bool {
		return slices.ContainsFunc(t.parts[p.first.Mesh], func(own *part) bool { return own.material == parts.MaterialName(theirs) })
	}
	return len(scene.Select(drawn, known)) == 0
}

// judgeShape's outcome has no gap if there was nothing to measure.
func (t *trial) judgeShape(p *part, theirs *counterpart, paired bool) outcome {
	name := parts.Name(p.first.Name, p.material)
	switch {
	case len(p.units) == 0: // It has no area, or was to be removed.
		return outcome{faces: theirs.faces}
	case theirs.tree == nil:
		t.gone(p, p.first)
		return outcome{}
	}
	o := outcome{faces: theirs.faces, gap: new(float64)}
	for _, u := range p.units {
		if u.rank > t.shells {
			continue
		}
		gap, stray := t.compare(p, u, theirs, paired)
		if u.rank == 0 {
			*o.gap = max(*o.gap, gap)
		}
		t.record(u, name, gap, stray)
	}
	return o
}

func (t *trial) judgePart(p *part, theirs *counterpart, paired bool) outcome {
	v, name := t.verdict, parts.Name(p.first.Name, p.material)
	o := t.judgeShape(p, theirs, paired)
	if o.gap == nil {
		return o
	}
	for _, c := range p.crowds {
		t.judgeCrowd(p, c, theirs, paired)
	}
	lost := p.needs.lacking(theirs.primitives, v.limits.vertexColours, t.images)
	lost = append(lost, p.blanked(theirs.primitives, v.limits.vertexColours)...)
	if parts.PassesThrough(p.primitives[0]) && *o.gap > roundingPercent {
		lost = append(lost, "the exact shape")
	}
	for _, what := range lost {
		v.lose(what + " of " + name)
	}
	if paired && !theirs.renamed && !t.culled && p.breadth >= t.smallest {
		if wrong := theirs.colourError(p); t.holds(wrong <= v.limits.partColour, name, p.units...) {
			v.blame(checkPartColour, &v.PartColourError, wrong, name)
		}
	}
	return o
}

func (t *trial) record(u *unit, name string, gap, stray float64) {
	v := t.verdict
	if u.rank > 0 {
		name = "a piece of " + name
	}
	if !t.holds(gap <= v.limits.partGap && stray <= v.limits.partStray, name, u) {
		return
	}
	if v.WorstPart == nil || gap > v.PartGapPercent {
		v.WorstPart = &name
	}
	v.blame(checkPartGap, &v.PartGapPercent, gap, name)
	v.blame(checkPartStray, &v.PartStrayPercent, stray, name)
}

// holds marks the units of a part that is not sound as weak. It reports whether the part is held to the limits,
// which it is not if it breaks them and the user has accepted that.
func (t *trial) holds(sound bool, name string, units ...*unit) bool {
	v := t.verdict
	switch {
	case sound:
	case v.limits.mayLoseParts:
		v.Findings.Add(fault.PartLost, "%s is damaged", name)
		return false
	default:
		for _, u := range units {
			v.Weak = append(v.Weak, Weakness{Place: u.place, Shells: u.rank > 0})
		}
	}
	return true
}

// gone records that a node draws nothing of a part.
func (t *trial) gone(p *part, n *scene.Node) {
	v, name := t.verdict, parts.Name(n.Name, p.material)
	switch {
	case p.breadth < t.smallest/2: // Between that and what shows, it need not keep its shape, but must be there.
		v.Findings.Add(fault.TooSmallForLevel, "%s is too small to show in a level of detail, which leaves it out", name)
	case v.limits.mayLoseParts:
		v.Findings.Add(fault.PartLost, "%s got no faces", name)
	default:
		v.losePart(name)
		for _, u := range p.units {
			v.Weak = append(v.Weak, Weakness{Place: u.place}, Weakness{Place: u.place, Shells: true})
		}
	}
}

// compare returns the mean distance from a unit to a result as a percentage of its size, and the percentage of it that strays.
// In a level of detail, nothing strays that moves by less than shows.
func (t *trial) compare(p *part, u *unit, theirs *counterpart, paired bool) (gap, stray float64) {
	// A shell is judged at no smaller a size than shellFaces of the result's.
	const fewestSamples, shellFaces = 8, 5
	size := float32(max(u.Size(), t.smallest/strayShare))
	if u.rank > 0 {
		size = max(size, float32(shellFaces*t.face))
	}
	fromAfar := t.smallest > 0 && !p.primitives[0].Unshown
	samples := t.counted(u)
	if len(samples) < min(fewestSamples, len(u.samples)) {
		return 0, 0
	}
	var shift mesh.Vec3
	if !paired {
		shift = p.offset()
	}
	var guess uint32
	for i := range samples {
		distance := size
		if hit, found := theirs.tree.NearestFrom(samples[i].at.Add(shift), mesh.Vec3{}, size, guess); found {
			distance, guess = hit.Distance, hit.Face
		}
		if fromAfar {
			if nearer, found := lookalike(t.verdict.Model, &samples[i], p.offset(), distance); found {
				distance = nearer
			}
		}
		gap += min(float64(distance/size), furthestShare)
		if distance > strayShare*size {
			stray++
		}
	}
	percent := func(sum float64) float64 { return math.Round(1e6*sum/float64(len(samples))) / 1e4 }
	return percent(gap), percent(stray)
}

// colourError compares the mean colours.
func (c *counterpart) colourError(p *part) float64 {
	var area float64
	for _, own := range c.areas {
		area += float64(own)
	}
	var colour meanColour
	colour.add(&surface{Model: c.model, Layout: parts.Layout{Areas: c.areas}}, area)
	return colour.difference(&p.colour)
}

// blame keeps the worst figure of a check, and the part that has it.
func (v *Verdict) blame(check string, worst *float64, figure float64, name string) {
	if figure > *worst {
		*worst = figure
		v.blamed[check] = name
	}
}

func (v *Verdict) losePart(name string) {
	if len(v.Losses) == 0 {
		v.lostPart = true
		v.WorstPart = &name
	}
	v.lose(name)
}

func (v *Verdict) lose(things ...string) {
	v.Losses = append(v.Losses, things[:min(len(things), mostLosses-len(v.Losses))]...)
}
