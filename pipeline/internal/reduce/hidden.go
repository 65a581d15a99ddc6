package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

const (
	// coveredImportance is that of what cannot be seen now: a crevice, a room, or a part inside another.
	coveredImportance = 0.03
	// buriedShare of the faces, at most, go to what lies deep inside a visible part, as a generated model's inner wall does.
	buriedShare = 0.03
	// hiddenShare of the faces must be hidden in a mesh for any of it to count as buried.
	hiddenShare = 0.02
	// buried is the score of such a face.
	buried = -1
)

// A view is how much of each face of one mesh can be seen.
type view struct {
	use
	primitives []*scene.Primitive
	geometry   []*mesh.Mesh
	// seen is with everything else in place. A game may move that away, so alone is what the mesh itself
	// hides. It is nil if too little is hidden to matter.
	seen, alone [][]float32
	enclosed    bool
}

// weighHidden gives each surface an importance by how much of it can be seen from outside.
// It removes those that cannot be seen at all only if the recipe asks.
func (r *reducer) weighHidden(ctx context.Context, d *draft) error {
	defer r.stage.Time("hidden")()
	defer d.Grow()()
	views, err := r.views(ctx, d)
	if err != nil {
		return err
	}
	if r.settings.GetRemoveHidden() {
		r.removeHidden(d, views)
		return nil
	}
	var deep, rest amount
	for _, v := range views {
		v.markBuried()
		v.measure(&deep, &rest)
	}
	// At equal importance, surfaces get faces by their area, or fewer if they are plain.
	ratio := min(deep.area/rest.area, deep.faces/rest.faces)
	density := buriedShare / ratio
	lowest := float32(min(coveredImportance, density*density*density))
	for _, v := range views {
		v.set(mesh.Weigh(v.geometry, v.seen, func(seen float32) float32 {
			if seen < buried/2. {
				return max(lowest, 1e-9)
			}
			return importanceOf(seen)
		}))
	}
	return nil
}

func importanceOf(seen float32) float32 { return coveredImportance + min(max(seen, 0), 1) }

func (r *reducer) views(ctx context.Context, d *draft) (views []*view, err error) {
	exposure, err := parts.Expose(ctx, d.Scene, r.images)
	if err != nil {
		return nil, err
	}
	instances := d.Shown()
	allFaces := scene.FacesOf(instances)
	for _, u := range usesOf(instances) {
		v := &view{use: u}
		v.primitives, v.geometry = u.largest.Mesh.Surfaces()
		if len(v.primitives) == 0 || exposure[v.primitives[0]] == nil {
			continue
		}
		v.seen = scoresOf(v.primitives, exposure)
		hidden := countHidden(v.seen...)
		v.enclosed = hidden == u.largest.Mesh.Faces()
		switch {
		case v.enclosed || float64(hidden*u.count) < hiddenShare*float64(allFaces):
		case len(instances) == 1:
			v.alone = v.seen
		default:
			own := parts.Exposure{}
			if err := own.Look(ctx, []scene.Instance{u.largest}, r.images); err != nil {
				return nil, err
			}
			v.alone = scoresOf(v.primitives, own)
		}
		views = append(views, v)
	}
	return views, nil
}

func scoresOf(primitives []*scene.Primitive, e parts.Exposure) (scores [][]float32) {
	for _, p := range primitives {
		scores = append(scores, e[p])
	}
	return scores
}

func countHidden(scores ...[]float32) (hidden int) {
	for _, own := range scores {
		for _, seen := range own {
			if seen == 0 {
				hidden++
			}
		}
	}
	return hidden
}

// markBuried leaves out a material that hardly shows, since that is an interior that someone made.
func (v *view) markBuried() {
	if v.alone == nil {
		return
	}
	const interior = 0.9
	for i, deep := range mesh.Buried(v.geometry, v.alone) {
		if float64(countHidden(v.alone[i])) >= interior*float64(len(deep)) && len(v.primitives) > 1 {
			continue
		}
		for face := range deep {
			if deep[face] && v.seen[i][face] == 0 {
				v.seen[i][face] = buried
			}
		}
	}
}

// An amount is of some surface, as it is drawn.
type amount struct{ area, faces float64 }

// measure adds what is buried to deep, and the rest to rest.
func (v *view) measure(deep, rest *amount) {
	scale := math.Pow(scaleOf(&v.largest.World), 2)
	for i, g := range v.geometry {
		areas := g.Areas()
		for face, seen := range v.seen[i] {
			to := rest
			if seen == buried {
				to = deep
			}
			to.area += float64(v.count) * scale * float64(areas[face])
			to.faces += float64(v.count)
		}
	}
}

// set replaces the geometry that may change.
func (v *view) set(geometry []*mesh.Mesh) {
	for i, p := range v.primitives {
		if !p.Locked {
			p.Geometry = geometry[i]
		}
	}
}

func (r *reducer) removeHidden(d *draft, views []*view) {
	before := d.Faces()
	for _, v := range views {
		weighed := mesh.Weigh(v.geometry, v.seen, importanceOf)
		switch {
		case v.enclosed && !slices.ContainsFunc(v.primitives, func(p *scene.Primitive) bool { return p.Locked }):
			name := fault.Called("mesh", v.largest.Mesh.Name)
			d.findings.Add(fault.PartRemoved, "%s cannot be seen from outside, so --remove-hidden removed it", name)
			weighed = mesh.Cull(weighed, v.seen)
		case v.alone != nil && !r.settings.GetLockBorders(): // The cut would be a border too.
			weighed = mesh.Cull(weighed, v.alone)
			v.noteEmptied(weighed, &d.findings)
		}
		v.set(weighed)
	}
	if removed := before - d.Faces(); removed > 0 {
		d.findings.Add(fault.HiddenRemoved, "%.0f%% of the faces cannot be seen from outside, so --remove-hidden removed them",
			math.Ceil(100*float64(removed)/float64(before)))
	}
}

// noteEmptied names the materials of a mesh of which culling left nothing.
func (v *view) noteEmptied(culled []*mesh.Mesh, findings *fault.Findings) {
	for i, p := range v.primitives {
		if culled[i].Triangles() == 0 && !p.Locked {
			name := parts.Name(v.largest.Node.Name, parts.MaterialName(p))
			findings.Add(fault.PartRemoved, "%s cannot be seen from outside, so --remove-hidden removed it", name)
		}
	}
}

// buriedShells reports for each shell of a mesh whether none of it can be seen.
func buriedShells(g *mesh.Mesh, shellOf []uint32, count int) []bool {
	importance := g.Attribute(mesh.Importance)
	hidden := slices.Repeat([]bool{importance != nil}, count)
	for v := 0; importance != nil && v < len(shellOf); v++ {
		if importance.Values[v] > coveredImportance {
			hidden[shellOf[v]] = false
		}
	}
	return hidden
}
