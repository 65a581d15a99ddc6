package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
)

const (
	// worthwhileDb is how much better a candidate must look for each doubling of its
	// size, and twice that for each doubling of its draw calls.
	worthwhileDb = 0.25
	// flawlessDb is the quality from which no other candidate is worth making.
	flawlessDb = 50
)

// drafters returns the ways to try, in groups. A later group runs only if no earlier one is good enough.
func (s *search) drafters(faces int) [][]drafter {
	switch s.settings.GetTextures() {
	case recipe.TexturesKeep:
		return [][]drafter{{s.keeping}}
	case recipe.TexturesNone:
		return [][]drafter{{s.colouring}}
	case recipe.TexturesBake:
		return slices.Concat([][]drafter{{s.rebaking}}, s.remeshing(), [][]drafter{{s.unbakeable}})
	}
	others := []drafter{s.rebaking}
	if images := s.scene.Images(); len(images) > 0 && len(s.scene.Variants) == 0 && s.plainlyTextured() {
		others = append(others, s.colouring)
	}
	if faces >= s.scene.Faces() {
		return [][]drafter{{s.keeping}, others}
	}
	return append([][]drafter{append([]drafter{s.keeping}, others...)}, s.remeshing()...)
}

// plainlyTextured reports whether the gate sees all that vertex colours would lose.
func (s *search) plainlyTextured() bool {
	return !slices.ContainsFunc(s.scene.Meshes(), func(m *scene.Mesh) bool {
		primitives, _ := m.Surfaces()
		return slices.ContainsFunc(primitives, func(p *scene.Primitive) bool { return !bakeable(p) })
	})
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
func (s *search) best(ctx context.Context, faces int, limits byteLimits) (*candidate, error) {
	whole := faces >= s.scene.Faces()
	if !whole {
		if err := s.prepareDetail(ctx, faces); err != nil {
			return nil, err
		}
	}
	if s.prefetched == nil { // Drafting leaves a core idle for much of its time.
		s.prefetched = parallel.Start(func() { s.reference.Prefetch(ctx) })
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

// tryAll makes the drafts side by side, and considers them in order, until one is flawless.
func (s *search) tryAll(ctx context.Context, group []drafter, faces int, limits byteLimits) error {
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
		if c := s.leader; c != nil && c.over == nil && c.quality.Passed && c.quality.LitDb >= flawlessDb && c.fewCalls && !c.squeezed {
			break
		}
		s.steps++
		s.progress(s.steps / (s.steps + 2))
		end := s.stage.Time("draft")
		waits[i]()
		end()
		d, err := drafts[i], errs[i]
		drafts[i] = nil
		if err == nil && d != nil && d.Scene.Faces() > 0 {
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
	return !whole || !c.squeezed && (c.fewCalls || !s.settings.GetStrict())
}

// consider fits and judges a draft. Short of bytes, baked maps are tried without the normal map too.
func (s *search) consider(ctx context.Context, d *draft, limits byteLimits) error {
	kept := d.keptImages()
	for _, relief := range []bool{true, false} {
		c, err := (&fitter{reducer: s.reducer, draft: d, most: limits, file: s.file, relief: relief, kept: kept}).fit(ctx)
		if err != nil || c == nil {
			return err
		}
		if c.over == nil {
			end := s.stage.Time("gate")
			c.quality, c.model, err = s.reference.Judge(c.Scene, s.colourLimit())
			end()
			if err != nil {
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

// beats prefers a candidate that fits, then one that is sound, then one within
// its draw calls, and then the better look for what it costs.
func (c *candidate) beats(other *candidate) bool {
	switch {
	case c.over != nil && other.over != nil:
		return c.over.Figure/c.over.Limit < other.over.Figure/other.over.Limit
	case c.over != nil || other.over != nil:
		return c.over == nil
	case c.quality.Passed != other.quality.Passed:
		return c.quality.Passed
	}
	if c.fewCalls != other.fewCalls {
		return c.fewCalls
	}
	cost := func(c *candidate) float64 {
		return math.Log2(float64(len(c.Data))) + 2*math.Log2(float64(c.Cost.DrawCalls))
	}
	return c.quality.LitDb-other.quality.LitDb > worthwhileDb*(cost(c)-cost(other))
}
