// Package quality measures how a model differs from its source, in views from all around.
package quality

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/render"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// A point strays when it is further from the other surface than both
	// strayShare of the diagonal and strayMedians of the typical distance. So a
	// lost limb strays, and a model that is coarse all over does not.
	strayShare, strayMedians = 0.02, 8
	bestDb                   = 60
)

// A Reference is a source, drawn once for any number of comparisons.
type Reference struct {
	model    *shade.Model
	sphere   render.Sphere
	diagonal float64
	shots    []*shot
}

// NewReference draws a source.
func NewReference(m *shade.Model) *Reference {
	r := &Reference{model: m, sphere: render.Around(m.Positions), diagonal: float64(mesh.Bounds(m.Positions).Size().Len())}
	r.shots = shoot(m, r.sphere)
	return r
}

// Model returns the source.
func (r *Reference) Model() *shade.Model { return r.model }

// Compare measures a model that has faces. It leaves Passed for the caller to decide.
func (r *Reference) Compare(m *shade.Model) *voxkilnv1.Quality {
	shots := shoot(m, r.sphere)
	tallies := make([]tally, len(shots))
	parallel.Each(len(shots), func(i int) { tallies[i] = compare(r.shots[i], shots[i]) })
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
	for _, distances := range [][]float64{r.distances(r.shots, m), r.distances(shots, r.model)} {
		if slices.Sort(distances); len(distances) == 0 {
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
	return q
}

func damageFigures(q *voxkilnv1.Quality) []*float64 {
	return []*float64{&q.ColourError, &q.OutlinePercent, &q.HolePercent, &q.StrayPercent, &q.MaxGapPercent, &q.MeanGapPercent}
}

func round(figure float64) float64 { return math.Round(figure*1e4) / 1e4 }

// distances returns how far the visible points are from a model, as shares of the diagonal.
func (r *Reference) distances(from []*shot, to *shade.Model) []float64 {
	var points []mesh.Vec3
	for _, s := range from {
		points = append(points, s.points...)
	}
	tree, distances := to.Tree(), make([]float64, len(points))
	parallel.Ranges(len(points), 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			hit, _ := tree.Nearest(points[i], mesh.Vec3{}, float32(r.diagonal))
			distances[i] = float64(hit.Distance) / r.diagonal
		}
	})
	return distances
}

// A mean of nothing is 0.
type mean struct{ sum, weight float64 }

func (m *mean) add(sum, weight float64) { m.sum, m.weight = m.sum+sum, m.weight+weight }
func (m *mean) value() float64          { return m.sum / max(m.weight, 1e-9) }
