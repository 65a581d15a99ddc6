package mesh

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// samplesPerPoint is how many samples of the source each point of the result answers for.
const samplesPerPoint = 32

// A sample is a spot on the source, paired with the nearest spot on the result.
type sample struct {
	position, normal Vec3
	// weight is the area that it stands for.
	weight float32
	// from lies on the source and to on the result.
	from, to spot
	// start is the result's point around which the search for to begins.
	start uint32
}

// A spot is a face, and the weights of its second and third corners.
type spot struct {
	face uint32
	u, v float32
}

func (s spot) weights() [3]float32 { return [3]float32{1 - s.u - s.v, s.u, s.v} }

func (s *surface) at(where spot) Vec3 {
	p := &s.faces[where.face].point
	a := s.positions[p[0]]
	return a.Add(s.positions[p[1]].Sub(a).Scale(where.u)).Add(s.positions[p[2]].Sub(a).Scale(where.v))
}

// drawSamples spreads samples over the parts of original that have changed, as
// densely as the result has points there. remap maps its points to the result's.
func drawSamples(original, result *surface, remap []uint32) []sample {
	areas := make([]float32, len(original.faces))
	parallel.Ranges(len(areas), runLength, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			areas[i] = original.cross(&original.faces[i]).Len() / 2
		}
	})
	density := make([]float32, len(result.points)) // a third of it, for each corner
	for i, area := range areas {
		for _, p := range &original.faces[i].point {
			if survivor := remap[p]; survivor != none {
				density[survivor] += area
			}
		}
	}
	for p, area := range density {
		density[p] = samplesPerPoint / (area + 1e-30)
	}

	runs := make([][]sample, parallel.Count(len(areas), runLength))
	parallel.Ranges(len(areas), runLength, func(lo, hi int) {
		var expected float32
		for i := lo; i < hi; i++ {
			if survivor := remap[original.faces[i].point[0]]; survivor != none {
				expected += min(3*areas[i]*density[survivor], 3*samplesPerPoint)
			}
		}
		run := make([]sample, 0, int(1.1*expected)%(1<<24))
		owed := float32(0.5)
		for i := lo; i < hi; i++ {
			f := &original.faces[i]
			a, b, c := remap[f.point[0]], remap[f.point[1]], remap[f.point[2]]
			if a == none || b == none || c == none || !result.points[a].touched && !result.points[b].touched && !result.points[c].touched {
				continue
			}
			perArea := density[a] + density[b] + density[c]
			if due := areas[i] * perArea; due <= 3*samplesPerPoint+1 { // or it has overflowed
				owed += due
			}
			if owed < 1 {
				continue
			}
			normal := original.cross(f).Scale(0.5 / (areas[i] + 1e-30))
			for ; owed >= 1; owed-- {
				from := scatter(uint32(i), len(run))
				start := a
				if w := from.weights(); w[1] > max(w[0], w[2]) {
					start = b
				} else if w[2] > w[0] {
					start = c
				}
				run = append(run, sample{
					position: original.at(from), normal: normal, weight: 1 / perArea,
					from: from, to: spot{face: none}, start: start,
				})
			}
		}
		runs[lo/runLength] = run
	})
	return slices.Concat(runs...)
}

// scatter returns the nth of a sequence of spots that covers a triangle evenly.
func scatter(face uint32, n int) spot {
	// The steps are 2^32 over the plastic number and its square.
	const stepU, stepV = 3242174889, 2447445414
	u, v := float32(uint32(n)*stepU+1<<31)/(1<<32), float32(uint32(n)*stepV+1<<31)/(1<<32)
	if u+v > 1 {
		u, v = 1-u, 1-v
	}
	return spot{face, u, v}
}

// A frame holds what it takes to find the nearest spot of one face.
type frame struct {
	origin, u, v, normal Vec3
	// toU and toV give the weights of an offset from origin.
	toU, toV Vec3
}

func (s *surface) frames() []frame {
	frames := make([]frame, len(s.faces))
	for i := range frames {
		p := &s.faces[i].point
		a := s.positions[p[0]]
		u, v := s.positions[p[1]].Sub(a), s.positions[p[2]].Sub(a)
		n := u.Cross(v)
		scale := 1 / (n.Dot(n) + 1e-37)
		frames[i] = frame{a, u, v, n.Unit(), v.Cross(n).Scale(scale), n.Cross(u).Scale(scale)}
	}
	return frames
}

// nearest returns the weights of the face's nearest spot to p, the squared
// distance, and whether p lies over the face.
func (f *frame) nearest(p Vec3) (u, v, distance2 float32, over bool) {
	d := p.Sub(f.origin)
	u, v = d.Dot(f.toU), d.Dot(f.toV)
	over = u >= 0 && v >= 0 && u+v <= 1
	if over {
		off := d.Sub(f.u.Scale(u)).Sub(f.v.Scale(v))
		return u, v, off.Dot(off), true
	}
	pastU, pastV, pastFar := v < 0, u < 0, u+v > 1
	u, v, distance2 = 0, 0, math.MaxFloat32
	if pastU {
		u, distance2 = nearestAlong(d, f.u)
	}
	if pastV {
		if t, d2 := nearestAlong(d, f.v); d2 < distance2 {
			u, v, distance2 = 0, t, d2
		}
	}
	if pastFar {
		if t, d2 := nearestAlong(d.Sub(f.u), f.v.Sub(f.u)); d2 < distance2 {
			u, v, distance2 = 1-t, t, d2
		}
	}
	return u, v, distance2, false
}

func nearestAlong(p, edge Vec3) (t, distance2 float32) {
	t = p.Dot(edge)
	if t <= 0 {
		return 0, p.Dot(p)
	}
	t /= edge.Dot(edge)
	if t > 1 {
		t = 1
	}
	off := p.Sub(edge.Scale(t))
	return t, off.Dot(off)
}

// pair finds each sample's nearest spot by walking over the result, so that it
// never lands on another part, or on the far side of a thin wall.
func (s *surface) pair(samples []sample, frames []frame) {
	parallel.Ranges(len(samples), runLength/8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			s.walk(&samples[i], frames)
		}
	})
}

const (
	walkSteps = 6
	// walkFaces bounds the work at the hub of a large fan.
	walkFaces = 64
)

func (s *surface) walk(x *sample, frames []frame) {
	best := float32(math.MaxFloat32)
	over := false
	around := x.start
	if x.to.face != none {
		x.to.u, x.to.v, best, over = frames[x.to.face].nearest(x.position)
		around = s.nearestPoint(x.to)
	}
	for step := 0; step < walkSteps && !over; step++ {
		ring := s.ring(around)
		for _, c := range ring[:min(len(ring), walkFaces)] {
			f := &frames[c.face()]
			if f.normal.Dot(x.normal) < -0.2 {
				continue
			}
			if u, v, d2, inside := f.nearest(x.position); d2 < best {
				x.to, best, over = spot{c.face(), u, v}, d2, inside
			}
		}
		if x.to.face == none || s.nearestPoint(x.to) == around {
			return
		}
		around = s.nearestPoint(x.to)
	}
}

func (s *surface) nearestPoint(where spot) uint32 {
	p := &s.faces[where.face].point
	w := where.weights()
	if w[0] >= w[1] && w[0] >= w[2] {
		return p[0]
	} else if w[1] >= w[2] {
		return p[1]
	}
	return p[2]
}
