package hull

import (
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// Fit is Of for a finished shape. It spends no vertex on the middle of a face or an edge. If its vertices are too few to come
// within slack of every point, it swells until it does, or until it is as far outside them as inside. It stays within their box.
func Fit(points []mesh.Vec3, opt Options, slack float32) *Hull {
	const enoughVertices, rounds = 512, 4
	whole := Of(points, Options{Vertices: enoughVertices, Tolerance: opt.Tolerance / 2, Thickness: opt.Thickness})
	h := Of(whole.corners(), opt)
	shortfall, reach := h.shortfall(whole.Positions)
	// The box may hold back the vertices that would close the widest gap, while the rest go further out with each round.
	var swelled float32
	for round := 0; round < rounds && shortfall > 1.05*max(slack, swelled); round++ {
		step := min(shortfall-slack, (shortfall-swelled)/2)
		swelled += step
		h = Of(h.swollen(1+step/reach, whole.Bounds), opt)
		shortfall, reach = h.shortfall(whole.Positions)
	}
	return Of(h.corners(), opt)
}

// shortfall returns how far outside the furthest of some points is, and how far that one is from the centre.
func (h *Hull) shortfall(points []mesh.Vec3) (most, reach float32) {
	centre := h.Centre()
	for _, p := range points {
		if distance := h.Distance(p); distance > most {
			most, reach = distance, p.Sub(centre).Len()
		}
	}
	return most, reach
}

func (h *Hull) swollen(scale float32, within mesh.Box) []mesh.Vec3 {
	centre := h.Centre()
	points := make([]mesh.Vec3, len(h.Positions))
	for i, p := range h.Positions {
		p = centre.Add(p.Sub(centre).Scale(scale))
		points[i] = mesh.Vec3{
			X: min(max(p.X, within.Min.X), within.Max.X),
			Y: min(max(p.Y, within.Min.Y), within.Max.Y),
			Z: min(max(p.Z, within.Min.Z), within.Max.Z),
		}
	}
	return points
}

// corners returns the vertices whose angles fall short of a full turn.
func (h *Hull) corners() (points []mesh.Vec3) {
	const leastDefect = 1e-4
	angles := make([]float64, len(h.Positions))
	for i, v := range h.Indices {
		face, at := h.Indices[i-i%3:], widened(h.Positions[v])
		ahead, behind := widened(h.Positions[face[(i+1)%3]]).sub(at), widened(h.Positions[face[(i+2)%3]]).sub(at)
		angles[v] += math.Atan2(ahead.cross(behind).length(), ahead.dot(behind))
	}
	for v, angle := range angles {
		if 2*math.Pi-angle > leastDefect {
			points = append(points, h.Positions[v])
		}
	}
	return points
}
