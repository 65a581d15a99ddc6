package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	modelName = "model.glb"
	// A source of far more than leastDetail faces, and than detailFactor times the
	// faces wanted, is first reduced to that, for every later attempt to start from.
	leastDetail, detailFactor = 48_000, 8
	// leastFactor times the faces wanted must be left of that once what is hidden has gone.
	leastFactor = 3
	// worthwhileDb is how much better a candidate must look for each doubling of its
	// size, and twice that for each doubling of its draw calls.
	worthwhileDb = 0.25
	// flawlessDb is the quality from which no other candidate is worth making.
	flawlessDb = 50
)

// survey starts to draw the source for the gate.
func (j *job) survey(ctx context.Context) error {
	if j.hasKTX2() {
		j.findings.Info("TEXTURE_UNSEEN", "voxkiln cannot read the pixels of KTX2 images: they pass through, but the gate and the preview do not show them")
	}
	if err := j.takeReference(); err != nil {
		return err
	}
	j.beside("survey", func() error {
		j.reference.Prepare(ctx)
		return nil
	})
	return nil
}

// prepareDetail makes a j.detail from which that many faces can be had, unless there is one.
func (j *job) prepareDetail(ctx context.Context, faces int) error {
	if j.detail != nil && faces <= j.detail.faces {
		return nil
	}
	// What turns out to be hidden has had its share of the faces, so the rest may need a finer start.
	for enough := max(leastDetail, detailFactor*faces); ; enough *= 4 {
		if err := j.makeDetail(ctx, enough); err != nil || faces <= j.detail.faces {
			return err
		}
	}
}

// makeDetail takes the source down to about that many faces, if it has far more, and weighs what is hidden.
func (j *job) makeDetail(ctx context.Context, enough int) error {
	d, source := (&draft{Scene: j.scene}).clone(math.MaxInt, ""), drawnTriangles(j.scene)
	if j.detail = d; 2*source > 3*enough {
		opt := j.decimation(enough)
		opt.Rough = true
		end := j.timed("coarsen")
		err := d.decimate(ctx, opt)
		if end(); err != nil {
			return err
		}
	}
	coarsened := drawnTriangles(d.Scene) < source
	if !j.recipe.GetKeepHidden() {
		defer j.timed("hidden")()
		if err := j.weighHidden(d); err != nil {
			return err
		}
	}
	if coarsened {
		d.faces = min(2*enough/detailFactor, drawnTriangles(d.Scene)/leastFactor)
	}
	return nil
}

// reduceAll makes model.glb and each further level of detail.
func (j *job) reduceAll(ctx context.Context) error {
	levels := slices.Concat([]uint32{j.recipe.GetTargetFaces()}, j.recipe.Lods)
	above := byteLimits{int(j.cost.FileBytes), j.recipe.GetMaxGpuBytes()}
	if !j.fromGLTF || slices.ContainsFunc(j.cost.Requires, isCompression) {
		above.file = int(j.recipe.GetMaxBytes())
	}
	for lod, faces := range levels {
		s := search{job: j, file: modelName, above: "its source", target: int(faces), most: int(j.recipe.GetMaxFaces())}
		if lod > 0 {
			s.file, s.above, s.most = fmt.Sprintf("model.lod%d.glb", lod), "the level above", s.target
		}
		s.progress = func(share float64) { j.advance((float64(lod) + share) / float64(len(levels))) }
		c, err := s.run(ctx, above)
		if err != nil {
			return err
		}
		above = byteLimits{len(c.data), float64(c.cost.GPUBytes)}
		j.findings.Take(c.findings)
		if err := j.enforce(s.file, j.meshBudgets(c.cost)); err != nil {
			return err
		}
		a := meshArtifact(s.file, voxkilnv1.KindMesh, c.cost)
		a.Lod, a.Textures, a.Quality = new(uint32(lod)), &c.textures, c.quality
		j.publish(a, c.data)
		if lod == 0 {
			j.model = c.model
		}
	}
	return nil
}

func isCompression(extension string) bool { return strings.HasSuffix(extension, "_compression") }

// A search looks for the best undamaged mesh artifact within the budgets.
type search struct {
	*job
	// above says what the file should be no larger than.
	file, above  string
	target, most int
	progress     func(share float64)
	// steps counts the drafts so far, of which there is no telling the number.
	steps float64
	// leader is the best candidate so far at the current number of faces.
	leader *candidate
	// capped is set once a limit on bytes has cost some quality.
	capped bool
}

type byteLimits struct {
	file int
	gpu  float64
}

// run keeps a reduced model within the bytes of what is above it, unless nothing that small is sound.
func (s *search) run(ctx context.Context, above byteLimits) (*candidate, error) {
	limits := byteLimits{int(s.recipe.GetMaxBytes()), s.recipe.GetMaxGpuBytes()}
	capped := byteLimits{min(above.file, limits.file), min(above.gpu, limits.gpu)}
	if capped == limits || drawnTriangles(s.scene) <= s.target {
		return s.within(ctx, limits)
	}
	c, err := s.within(ctx, capped)
	if _, refused := errors.AsType[*voxkilnv1.Failure](err); !refused || !s.capped {
		return c, err
	}
	if c, err = s.within(ctx, limits); err == nil && (len(c.data) > capped.file || float64(c.cost.GPUBytes) > capped.gpu) {
		c.findings.Warn("LARGER_THAN_SOURCE", "%s is larger than %s, because nothing smaller was sound", s.file, s.above)
	}
	return c, err
}

// within tries the target, and then fewer faces while bytes are short, or more while the gate fails.
func (s *search) within(ctx context.Context, limits byteLimits) (*candidate, error) {
	source := drawnTriangles(s.scene)
	first := min(s.target, source)
	var smallest *budget
	for faces := first; ; {
		c, err := s.best(ctx, faces, limits)
		s.capped = s.capped || c != nil && c.squeezed
		switch {
		case err != nil:
			return nil, err
		case c == nil && smallest != nil:
			return nil, smallest.failure("the smallest " + s.file)
		case c == nil && faces >= min(s.most, source):
			return nil, fault.New(voxkilnv1.ReasonEmptyResult, s.moreFaces(faces >= source), "nothing is left of %s at %s faces", s.file, comma(faces))
		case c == nil:
			faces = min(2*faces, s.most, source)
		case c.over == nil && c.quality.Passed:
			s.noteFaces(c, first, faces, smallest != nil && smallest.limit != float64(s.recipe.GetMaxBytes()) && smallest.limit != s.recipe.GetMaxGpuBytes())
			return c, nil
		case c.over != nil && faces > first:
			return nil, c.over.failure("the smallest undamaged " + s.file)
		case c.over != nil:
			shrunk := smallest == nil || c.over.figure < 0.98*smallest.figure
			smallest = c.over
			if faces = int(float64(c.cost.Triangles) * min(0.95, 0.97*c.over.limit/c.over.figure)); !shrunk || faces < 1 {
				return nil, smallest.failure("the smallest " + s.file)
			}
		case smallest != nil:
			return nil, smallest.failure("the smallest " + s.file + " short of damage")
		case c.squeezed:
			return nil, s.tooLow(c, "raise --max-bytes or --max-gpu-bytes")
		case faces >= min(s.most, source):
			return nil, s.tooLow(c, s.moreFaces(faces >= source))
		default:
			faces = min(2*faces, s.most, source)
		}
	}
}

func (s *search) moreFaces(allKept bool) string {
	switch {
	case allKept:
		return "use another --textures mode, or raise --max-texture-size"
	case s.file != modelName:
		return "give --lods more faces"
	}
	return "raise --faces"
}

func (s *search) noteFaces(c *candidate, first, faces int, capped bool) {
	switch got := comma(c.cost.Triangles); {
	case faces < first && capped:
		c.findings.Info("FACES_LOWERED", "%s has %s faces, so as to be no larger than %s", s.file, got, s.above)
	case faces < first:
		c.findings.Warn("FACES_LOWERED", "%s has %s faces, not %s, to fit its byte budgets", s.file, got, comma(first))
	case faces > first:
		c.findings.Warn("FACES_RAISED", "%s has %s faces, because at %s it would be damaged", s.file, got, comma(first))
	case int(c.cost.Triangles) > first:
		c.findings.Warn("FACES_RAISED", "%s has %s faces, not %s, because its borders are locked", s.file, got, comma(first))
	}
}

// drafters returns the ways to try, in groups. A later group runs only if no earlier one is good enough.
func (s *search) drafters(faces int) [][]drafter {
	switch s.recipe.GetTextures() {
	case texturesKeep:
		return [][]drafter{{s.keeping}}
	case texturesNone:
		return [][]drafter{{s.colouring}}
	case texturesBake:
		return [][]drafter{{s.baking}, {s.remeshing}, {s.unbakeable}}
	}
	others := []drafter{s.baking}
	if images := s.scene.Images(); len(images) > 0 && len(s.scene.Variants) == 0 && s.plainlyTextured() {
		others = append(others, s.colouring)
	}
	if faces >= drawnTriangles(s.scene) {
		return [][]drafter{{s.keeping}, others}
	}
	return [][]drafter{append([]drafter{s.keeping}, others...), {s.remeshing}}
}

// plainlyTextured reports whether the gate sees all that vertex colours would lose.
func (s *search) plainlyTextured() bool {
	return !slices.ContainsFunc(s.scene.Meshes(), func(m *scene.Mesh) bool {
		primitives, _ := surfaces(m)
		return slices.ContainsFunc(primitives, func(p *scene.Primitive) bool { return !bakeable(p) })
	})
}

// unbakeable keeps the source's materials where baking has made nothing at all.
func (s *search) unbakeable(ctx context.Context, faces int) (*draft, error) {
	if s.leader != nil {
		return nil, nil
	}
	d, err := s.keeping(ctx, faces)
	d.findings.Warn("MATERIAL_KEPT", "no map could be baked, so the materials keep their own textures")
	return d, err
}

// best returns the best candidate of that many faces, which may be damaged or over
// budget, or nil if nothing is left.
func (s *search) best(ctx context.Context, faces int, limits byteLimits) (*candidate, error) {
	whole := faces >= drawnTriangles(s.scene)
	if !whole {
		if err := s.prepareDetail(ctx, faces); err != nil {
			return nil, err
		}
	}
	s.leader = nil
	for _, group := range s.drafters(faces) {
		if c := s.leader; c != nil && (c.over == nil && c.quality.Passed && s.settles(c, whole) || c.over != nil && !whole) {
			break
		}
		if err := s.tryAll(ctx, group, faces, limits); err != nil {
			return nil, err
		}
	}
	return s.leader, nil
}

// tryAll considers the drafts in order, until one is flawless. Each is made while the one before
// it is judged, since both leave a core idle at times.
func (s *search) tryAll(ctx context.Context, group []drafter, faces int, limits byteLimits) error {
	ctx, stop := context.WithCancel(ctx)
	var (
		next   *draft
		failed error
	)
	begin := func(drafting drafter) (wait func()) {
		return parallel.Start(func() { next, failed = drafting(ctx, faces) })
	}
	wait := begin(group[0])
	defer func() {
		stop()
		wait()
	}()
	for i := range group {
		if c := s.leader; c != nil && c.over == nil && c.quality.Passed && c.quality.LitDb >= flawlessDb && c.fewCalls && !c.squeezed {
			break
		}
		s.steps++
		s.progress(s.steps / (s.steps + 2))
		end := s.timed("draft")
		wait()
		d, err := next, failed
		if end(); err == nil && i+1 < len(group) {
			wait = begin(group[i+1])
		}
		if err == nil && d != nil && drawnTriangles(d.Scene) > 0 {
			err = s.consider(ctx, d, limits)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settles reports whether a sound candidate ends the search. A model that keeps
// all its faces may still do better baked, if it is short of bytes or draw calls.
func (s *search) settles(c *candidate, whole bool) bool {
	return !whole || !c.squeezed && (c.fewCalls || !s.recipe.GetStrict())
}

// consider fits and judges a draft. Short of bytes, baked maps are tried without the normal map too.
func (s *search) consider(ctx context.Context, d *draft, limits byteLimits) error {
	kept := d.keptImages()
	for _, relief := range []bool{true, false} {
		c, err := (&fitter{job: s.job, draft: d, most: limits, file: s.file, relief: relief, kept: kept}).fit(ctx)
		if err != nil || c == nil {
			return err
		}
		if c.over == nil {
			end := s.timed("gate")
			c.quality, c.model, err = s.judge(c.scene, s.colourLimit())
			if end(); err != nil {
				return err
			}
		}
		if s.leader == nil || c.beats(s.leader) {
			s.leader = c
		}
		if d.atlas == nil || !c.squeezed {
			break
		}
	}
	return nil
}
