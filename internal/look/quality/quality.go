// Package quality measures how a model differs from its source, in views from all around.
package quality

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// A point strays when it is further from the other surface than both
	// strayShare of the diagonal and strayMedians of the typical distance. So a
	// lost limb strays, and a model that is coarse all over does not.
	strayShare, strayMedians = 0.02, 8
	bestDb                   = 60
)

// A Reference is a source, drawn once for any number of comparisons. It is safe for concurrent use.
type Reference struct {
	model    *shade.Model
	diagonal float64
	cameras  [views]render.Camera
	shots    [views]*shot
	drawn    [views]sync.Once
}

// NewReference returns a source that has yet to be drawn.
func NewReference(m *shade.Model) *Reference {
	r := &Reference{model: m, diagonal: float64(m.Bounds().Size().Len())}
	sphere := render.Around(m)
	for view, direction := range render.Directions(views) {
		r.cameras[view] = sphere.From(direction)
	}
	return r
}

// Model returns the source.
func (r *Reference) Model() *shade.Model { return r.model }

// Metres returns a percentage of the source's diagonal as a length, to four significant digits.
func (r *Reference) Metres(percent float64) float64 {
	metres, _ := strconv.ParseFloat(strconv.FormatFloat(r.diagonal*percent/100, 'g', 4, 64), 64) // It was just written.
	return metres
}

// Prepare draws the source, on one thread, which Compare would otherwise have to.
func (r *Reference) Prepare(ctx context.Context) {
	f := newFrame()
	for view := 0; view < views && ctx.Err() == nil; view++ {
		r.shot(f, view, parallel.GiveWay)
	}
}

func (r *Reference) shot(f *render.Frame, view int, pause func()) *shot {
	r.drawn[view].Do(func() { r.shots[view] = shoot(f, r.model, r.cameras[view], pause) })
	return r.shots[view]
}

// Compare measures a model that has faces. It leaves Passed for the caller to decide, and fails only if ctx ends.
func (r *Reference) Compare(ctx context.Context, m *shade.Model) (*voxkilnv1.Quality, error) {
	var tallies [views]tally
	var from, to [views][]float64
	surface := sync.OnceValue(func() *bvh.Forest { return r.surfaceOf(m) })
	parallel.With(views, newFrame, func(f *render.Frame, view int) {
		if ctx.Err() != nil {
			return
		}
		result := shoot(f, m, r.cameras[view], func() {})
		if ctx.Err() != nil {
			return
		}
		source := r.shot(f, view, func() {})
		tallies[view] = compare(source, result)
		from[view] = r.distances(ctx, source, result, m, surface())
		to[view] = r.distances(ctx, result, source, r.model, r.model.Forest())
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var t tally
	for _, view := range tallies {
		t.add(view)
	}
	q := &voxkilnv1.Quality{
		LitDb:          min(bestDb, 10*math.Log10(255*255/t.lit.value())),
		ColourError:    math.Sqrt(t.colour.value()),
		OutlinePercent: 100 * t.outline.value(),
		HolePercent:    100 * t.holes.value(),
	}
	var gaps mean
	for _, distances := range [][]float64{slices.Concat(from[:]...), slices.Concat(to[:]...)} {
		slices.Sort(distances)
		if len(distances) == 0 {
			continue
		}
		near, _ := slices.BinarySearch(distances, max(strayShare, strayMedians*distances[len(distances)/2]))
		q.StrayPercent = max(q.StrayPercent, 100*(1-float64(near)/float64(len(distances))))
		q.MaxGapPercent = max(q.MaxGapPercent, 100*distances[len(distances)-1])
		for _, d := range distances {
			gaps.add(d, 1)
		}
	}
	q.MeanGapPercent = 100 * gaps.value()
	for _, figure := range append(damageFigures(q), &q.LitDb) {
		*figure = round(*figure)
	}
	return q, nil
}

func damageFigures(q *voxkilnv1.Quality) []*float64 {
	return []*float64{&q.ColourError, &q.OutlinePercent, &q.HolePercent, &q.StrayPercent, &q.MaxGapPercent, &q.MeanGapPercent}
}

func round(figure float64) float64 { return math.Round(figure*1e4) / 1e4 }

// distances returns how far the points of a shot are from a model, as shares of the diagonal. same is that model's shot of the same view.
func (r *Reference) distances(ctx context.Context, from, same *shot, to *shade.Model, forest *bvh.Forest) (distances []float64) {
	guessing := forest == to.Forest()
	for i, p := range from.probes {
		if i%side == 0 && ctx.Err() != nil {
			break
		}
		if p.face != render.NoFace {
			guess := uint32(render.NoFace)
			if guessing {
				guess = same.probes[i].face
			}
			hit, _ := forest.Nearest(p.at, float32(r.diagonal), guess)
			distances = append(distances, float64(hit.Distance)/r.diagonal)
		}
	}
	return distances
}

// A mean of nothing is 0.
type mean struct{ sum, weight float64 }

func (m *mean) add(sum, weight float64) { m.sum, m.weight = m.sum+sum, m.weight+weight }
func (m *mean) value() float64          { return m.sum / max(m.weight, 1e-9) }
