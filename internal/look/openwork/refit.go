package openwork

import (
	"context"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// Each step looks at viewsPerStep, in every lineStride-th row and column.
	viewsPerStep, lineStride = 4, 2
	// longestStep is how far a point may go in the first step. The later ones are shorter.
	longestStep = 1.8
)

// A Refit says how to move a mesh.
type Refit struct {
	Steps int
	// Lean, from 0 to 1, is how much of the cost of a missing pixel is forgiven, since cards may yet cover it.
	Lean float32
	// Reach is how far each vertex may move.
	Reach []float32
}

// Refit moves the vertices of a welded mesh, in place, down the gradient of the difference between its pictures
// and the source's (Hasselgren et al., 2021). That is in depth, and at each outline in what lies on either side of it.
// The pictures include the cards. A vertex that no view shows stays where it is.
func (s *Study) Refit(ctx context.Context, m *mesh.Mesh, how Refit) error {
	points := s.inPixels(m.Positions)
	model := s.model(points, m.Indices)
	backs := s.backsOf(points, m.Indices)
	model.Positions, backs.Positions = points, points
	descents := make([]descent, len(points))
	lookers := make([]*looker, viewsPerStep)
	for i := range lookers {
		lookers[i] = newLooker(model, backs, how.Lean)
	}
	for step := range how.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		parallel.Each(viewsPerStep, func(i int) {
			const scatter = 37 // It shares no factor with the number of views, so each has its turn.
			turn := step*viewsPerStep + i
			lookers[i].look(&s.views[turn*scatter%views], s.radius, turn/views%lineStride)
		})
		length := longestStep * (1 - float32(step)/float32(how.Steps))
		for v := range points {
			var slope mesh.Vec3
			for _, l := range lookers {
				slope = slope.Add(l.slopes[v])
			}
			points[v] = points[v].Add(descents[v].step(slope, step).Scale(length))
			from := s.toPixels(m.Positions[v])
			points[v] = clamped(points[v], s.box.Extend(from))
			if move, reach := points[v].Sub(from), how.Reach[v]*s.pixelsPerUnit(); move.Len() > reach {
				points[v] = from.Add(move.Scale(reach / move.Len()))
			}
		}
	}
	for v, p := range points {
		if p != s.toPixels(m.Positions[v]) {
			m.Positions[v] = s.fromPixels(p)
		}
	}
	return nil
}

// clamped keeps a point in a box. A sliver covers hardly a pixel, so no picture would stop its end from wandering off.
func clamped(p mesh.Vec3, b mesh.Box) mesh.Vec3 {
	return mesh.Vec3{X: min(max(p.X, b.Min.X), b.Max.X), Y: min(max(p.Y, b.Min.Y), b.Max.Y), Z: min(max(p.Z, b.Min.Z), b.Max.Z)}
}

// A descent is Adam (Kingma and Ba, 2015), with one scale for all of a point's directions.
type descent struct {
	momentum mesh.Vec3
	square   float32
}

// step returns a move that is at most about 1 long.
func (d *descent) step(slope mesh.Vec3, stepsBefore int) mesh.Vec3 {
	// A gradient well under faint moves its point little.
	const inertia, memory, faint = 0.8, 30, 0.05
	d.momentum = d.momentum.Scale(inertia).Add(slope.Scale(1 - inertia))
	d.square += (slope.Dot(slope) - d.square) / float32(min(stepsBefore+1, memory))
	return d.momentum.Scale(-1 / (faint + float32(math.Sqrt(float64(d.square)))))
}
