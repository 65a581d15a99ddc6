package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
)

const (
	// A candidate must look bytesDb better for each doubling of its file, and drawCallsDb for each doubling of its draw calls.
	bytesDb, drawCallsDb = 0.25, 0.5
	// New maps must look authoredDb better besides, and gpuDb for each doubling of GPU memory, to be worth an artist's own.
	authoredDb, gpuDb = 1, 0.25
	// flawlessDb is the quality from which no other candidate is worth making, and fineDb that for a model with images.
	flawlessDb, fineDb = 50, 40
)

// drafters returns the ways to try, in groups. A later group runs only if no earlier one is good enough.
func (s *search) drafters(faces int) [][]drafter {
	var groups [][]drafter
	switch mode := s.settings.GetTextures(); {
	case mode == recipe.TexturesKeep:
		return [][]drafter{{s.keeping}}
	case mode == recipe.TexturesNone:
		return [][]drafter{{s.colouring}}
	case mode == recipe.TexturesBake:
		return slices.Concat([][]drafter{{s.rebaking}}, s.remeshing(), [][]drafter{{s.unbakeable}})
	case s.modelLook == recipe.TexturesBake || s.modelLook == "" && s.joining().NeedsAtlas():
		groups = [][]drafter{{s.rebaking}, {s.keeping}}
	case s.modelLook == recipe.TexturesKeep || s.whole(faces) || s.hasGameUVs():
		groups = [][]drafter{{s.keeping}, {s.rebaking}}
	default:
		groups = [][]drafter{{s.keeping, s.rebaking}}
	}
	return append(groups, s.remeshing()...)
}

// hasGameUVs reports whether the model has UVs for its game, such as a lightmap's. Someone has laid it out with care,
// and new maps might need a later set than the first, which some engines do not read.
func (s *search) hasGameUVs() bool {
	for p := range s.bakeable() {
		if atlasSet(p) > 0 || uvSets(p.Geometry) > 1 {
			return true
		}
	}
	return false
}

// unbakeable keeps the source's materials where baking has made nothing at all.
func (s *search) unbakeable(ctx context.Context, faces int) (*draft, error) {
	if s.leader != nil {
		return nil, nil
	}
	d, err := s.keeping(ctx, faces)
	d.findings.Add(fault.NothingBaked, "no map could be baked, so the materials keep their own textures")
	return d, err
}

// best returns the best candidate of that many faces, which may be damaged or over
// budget, or nil if nothing is left.
func (s *search) best(ctx context.Context, faces int) (*candidate, error) {
	if !s.whole(faces) {
		if err := s.prepareDetail(ctx, faces); err != nil {
			return nil, err
		}
	}
	if s.source != nil {
		return s.bestInChain(ctx, faces)
	}
	s.prefetch(ctx)
	s.field, s.leader = nil, nil
	for _, group := range s.drafters(faces) {
		if s.leader != nil && s.settles(s.leader, s.whole(faces)) {
			break
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.tryAll(ctx, group, faces); err != nil {
			return nil, err
		}
		if err := s.mendOpenwork(ctx, faces); err != nil {
			return nil, err
		}
	}
	return s.leader, nil
}

// settles reports whether no later group of drafters is worth trying. A model that keeps
// all its faces may still do better baked, if it is short of bytes or draw calls.
func (s *search) settles(c *candidate, whole bool) bool {
	if whole && c.textures == recipe.TexturesBake && s.joining().NeedsAtlas() {
		return c.sound()
	}
	if whole {
		return c.sound() && !c.squeezed && (c.fewCalls || !s.settings.GetStrict())
	}
	return c.sound() || c.over != nil || s.mendable(c) || c.verdict.WantsFaces
}

func (c *candidate) sound() bool { return c.over == nil && c.verdict.Passed }

// tryAll makes the drafts side by side, and considers them in order, until one is flawless.
func (s *search) tryAll(ctx context.Context, group []drafter, faces int) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	drafts, errs, waits := make([]*draft, len(group)), make([]error, len(group)), make([]func(), len(group))
	for i, drafting := range group {
		waits[i] = parallel.Start(func() { drafts[i], errs[i] = drafting(ctx, faces) })
		defer func() {
			stop()
			waits[i]()
		}()
	}
	for i := range group {
		if s.leader != nil && s.flawless(s.leader) {
			break
		}
		s.steps++
		s.progress(s.steps / (s.steps + 2))
		end := s.stage.Time("draft")
		waits[i]()
		end()
		d, err := drafts[i], errs[i]
		drafts[i] = nil
		if err == nil && d != nil && scene.FacesOf(d.Shown()) > 0 {
			err = s.consider(ctx, d, len(group) > 1 || s.leader != nil)
		}
		if err != nil {
			return err
		}
	}
	return s.finalise(ctx)
}

// finalise replaces each leader whose images are stand-ins with its real self, which may then lose the lead.
func (s *search) finalise(ctx context.Context) error {
	for s.leader != nil && s.leader.finalise != nil {
		standIn, rivals := s.leader, s.field
		s.field, s.leader = nil, nil
		for _, c := range rivals {
			if c != standIn {
				s.enter(c)
			}
		}
		c, err := standIn.finalise(ctx)
		if err != nil {
			return err
		}
		s.enter(c)
	}
	return nil
}

// enter adds a candidate, which may be nil, to the contest. It lets go of those that can no longer win.
func (s *search) enter(c *candidate) {
	if c == nil {
		return
	}
	if s.leader == nil || c.beats(s.leader) {
		s.leader = c
	}
	s.field = append(s.field, c)
	if s.leader.finalise == nil {
		s.field = []*candidate{s.leader}
	}
}

func (s *search) flawless(c *candidate) bool {
	enough := float64(flawlessDb)
	if len(s.scene.Images()) > 0 {
		enough = fineDb
	}
	return c.sound() && c.verdict.LitDb >= enough && c.fewCalls && !c.squeezed
}

func (s *search) budgets() byteLimits {
	return byteLimits{int(s.settings.GetMaxBytes()) - s.spare.file, s.settings.GetMaxGpuBytes() - s.spare.gpu}
}

func (s *search) standard(c *candidate, faces int) gate.Standard {
	return gate.Standard{Faces: faces, Stretch: min(2*s.target, s.most), Level: s.lod > 0, Joined: c.ledger}
}

// consider enters a draft in the contest. KTX2 is slow to encode, so a draft that needs it and has a rival first
// competes with quicker images, under budgets that those cannot miss.
func (s *search) consider(ctx context.Context, d *draft, rivalled bool) error {
	kept := d.keptImages(s.images)
	final := func(ctx context.Context) (*candidate, error) { return s.finalOf(ctx, d, kept) }
	converts := s.settings.GetImageFormat() == recipe.ImagesKTX2 && len(kept) > 0
	if !rivalled || !converts && (d.atlas == nil || !s.compressesMaps()) {
		c, err := final(ctx)
		s.enter(c)
		return err
	}
	c, err := s.fitAndJudge(ctx, d, kept, byteLimits{math.MaxInt32, memorySaved * s.budgets().gpu}, true)
	if c != nil {
		c.finalise = final
	}
	s.enter(c)
	return err
}

// finalOf fits and judges a draft. New maps, and those of a level of detail, first try to
// stay within the bytes of what is above them. Nothing else is given up for that.
func (s *search) finalOf(ctx context.Context, d *draft, kept []*kept) (best *candidate, err error) {
	limits := s.budgets()
	modest := byteLimits{min(s.above.file, limits.file), min(s.above.gpu, limits.gpu)}
	if modest != limits && !s.whole(d.faces) && (d.atlas != nil && len(kept) == 0 || s.lod > 0 && len(kept) > 0) {
		best, err = s.fitAndJudge(ctx, d, kept, modest, false)
		if err != nil {
			return nil, err
		}
		if best != nil && (best.over != nil || best.squeezed && !best.verdict.Passed) {
			best = nil
		} else if best != nil {
			best.squeezed = false
		}
	}
	if best == nil {
		return s.fitAndJudge(ctx, d, kept, limits, false)
	}
	return best, nil
}

// fitAndJudge tries baked maps that are short of bytes without the normal map too, unless the source has one.
func (s *search) fitAndJudge(ctx context.Context, d *draft, kept []*kept, limits byteLimits, audition bool) (best *candidate, err error) {
	for _, relief := range []bool{true, false} {
		f := &fitter{reducer: s.reducer, draft: d, most: limits, file: s.file, relief: relief, kept: kept, audition: audition}
		f.optional = limits != s.budgets() && !audition || s.leader != nil && s.leader.over == nil && s.leader.finalise == nil
		c, err := f.fit(ctx)
		if err != nil || c == nil {
			return best, err
		}
		c.costDb = s.costOf(c, d)
		if recipe.Chains(s.settings) {
			c.written = d.Clone()
		}
		if c.over == nil {
			end := s.stage.Time("gate")
			c.verdict, err = s.reference.Judge(ctx, c.Scene, s.standard(c, d.faces))
			end()
			if err != nil {
				return nil, err
			}
		}
		if s.unmended != nil && !c.mends(s.unmended) {
			return best, nil
		}
		if best == nil || c.beats(best) {
			best = c
		}
		if d.atlas == nil || !c.squeezed || d.atlas.replaces(scene.SlotNormal) {
			break
		}
	}
	return best, nil
}

func (s *search) costOf(c *candidate, d *draft) float64 {
	cost := bytesDb*math.Log2(float64(len(c.Data))) + drawCallsDb*math.Log2(float64(c.Cost.DrawCalls))
	if len(s.scene.Images()) > 0 {
		cost += gpuDb * math.Log2(float64(c.Cost.GPUBytes))
	}
	if d.atlas != nil && d.atlas.replaces("") {
		cost += authoredDb
	}
	return cost
}

// beats prefers a candidate that fits, then one that is sound or that faces for its weak parts might
// make so, then one within its draw calls, and then the better look for what it costs.
func (c *candidate) beats(other *candidate) bool {
	switch {
	case c.over != nil && other.over != nil:
		return c.over.Figure/c.over.Limit < other.over.Figure/other.over.Limit
	case c.over != nil || other.over != nil:
		return c.over == nil
	case c.verdict.Passed != other.verdict.Passed:
		return c.verdict.Passed
	case (len(c.verdict.Weak) > 0) != (len(other.verdict.Weak) > 0):
		return len(c.verdict.Weak) > 0
	case c.fewCalls != other.fewCalls:
		return c.fewCalls
	}
	return c.verdict.LitDb-c.costDb > other.verdict.LitDb-other.costDb
}
