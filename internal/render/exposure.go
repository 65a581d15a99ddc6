package render

import (
	"sync/atomic"

	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/shade"
)

// Exposure returns how much of each face can be seen from all around: about 1
// in the open, and 0 for one that no view shows. Surfaces that can be seen
// through hide nothing.
func Exposure(m *shade.Model, views, side int) []float32 {
	// Whole numbers add up the same in any order.
	const unit = 1 << 10
	sums, sphere, directions := make([]atomic.Uint32, m.Faces()), Around(m.Positions), Directions(views)
	type scratch struct {
		*Frame
		shown []bool
	}
	parallel.With(views, func() scratch { return scratch{NewFrame(side), make([]bool, m.Faces())} }, func(f scratch, view int) {
		f.draw(m, sphere.From(directions[view]), false)
		clear(f.shown)
		for _, face := range f.Faces {
			if face != NoFace {
				f.shown[face] = true
			}
		}
		for _, piece := range m.Pieces {
			// A back is judged by its depth only if it is not drawn, or the inner of two close walls would pass.
			bothSides := piece.Material.DoubleSided && SeenThrough(piece.Material)
			for face := piece.First; face < piece.First+piece.Primitive.Geometry.Triangles(); face++ {
				if facing := f.facing(uint32(face), f.shown[face], bothSides); facing > 0 {
					sums[face].Add(1 + uint32(unit*facing))
				}
			}
		}
	})
	exposure := make([]float32, len(sums))
	for face := range sums {
		exposure[face] = 4 * float32(sums[face].Load()) / float32(unit*views)
	}
	return exposure
}

// facing returns the cosine at which a face is seen, or 0. One that covers no
// pixel's centre is seen if nothing lies much nearer.
func (f *Frame) facing(face uint32, shown, bothSides bool) float32 {
	a, ab, ac, area := f.corners(face)
	if area >= 0 && !shown && !bothSides {
		return 0
	}
	const slack = 1.5 // pixels
	for _, at := range [...][2]float32{{1. / 3, 1. / 3}, {0.1, 0.1}, {0.8, 0.1}, {0.1, 0.8}} {
		p := a.Add(ab.Scale(at[0])).Add(ac.Scale(at[1]))
		x, y := min(max(int(p.X), 0), f.Side-1), min(max(int(p.Y), 0), f.Side-1)
		if shown = shown || p.Z <= f.depths[y*f.Side+x]+slack; shown || area*area < 16 {
			break
		}
	}
	if !shown {
		return 0
	}
	return max(area, -area) / (ab.Cross(ac).Len() + 1e-30)
}
