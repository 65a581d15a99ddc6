package mesh

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// samplesPerPoint is how many samples of the source each point of the result answers for.
	samplesPerPoint = 32
	// sampleRun is the faces that one task draws them from.
	sampleRun = 1 << 12
)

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

func (s spot) nearestCorner() uint {
	// Weights are not negative, but by rounding, so they sort as their bits do. The lowest two can carry the corner.
	key := func(weight float32, corner int32) int32 { return int32(math.Float32bits(weight))&^3 | corner }
	return uint(max(key(1-s.u-s.v, 0), key(s.u, 1), key(s.v, 2)) & 3)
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

	// Each area now gives way to the samples that are due there.
	counts := areas
	firsts := make([]int, parallel.Count(len(counts), sampleRun)+1)
	parallel.Ranges(len(counts), sampleRun, func(lo, hi int) {
		owed, total := float32(0.5), 0
		for i := lo; i < hi; i++ {
			f := &original.faces[i]
			a, b, c := remap[f.point[0]], remap[f.point[1]], remap[f.point[2]]
			if a != none && b != none && c != none && (result.points[a].touched || result.points[b].touched || result.points[c].touched) {
				if due := areas[i] * (density[a] + density[b] + density[c]); due <= 3*samplesPerPoint+1 { // or it has overflowed
					owed += due
				}
			}
			count := int(owed)
			counts[i] = float32(count)
			owed -= counts[i]
			total += count
		}
		firsts[lo/sampleRun+1] = total
	})
	for i := 1; i < len(firsts); i++ {
		firsts[i] += firsts[i-1]
	}

	samples := make([]sample, firsts[len(firsts)-1])
	parallel.Ranges(len(counts), sampleRun, func(lo, hi int) {
		next := firsts[lo/sampleRun]
		for i := lo; i < hi; i++ {
			if count := int(counts[i]); count > 0 {
				original.sampleFace(uint32(i), samples[next:next+count], next, remap, density)
				next += count
			}
		}
	})
	return samples
}

// sampleFace fills some samples, of which the first is the nth.
func (s *surface) sampleFace(face uint32, samples []sample, n int, remap []uint32, density []float32) {
	p := &s.faces[face].point
	starts := [3]uint32{remap[p[0]], remap[p[1]], remap[p[2]]}
	weight := 1 / (density[starts[0]] + density[starts[1]] + density[starts[2]])
	origin := s.positions[p[0]]
	u, v := s.positions[p[1]].Sub(origin), s.positions[p[2]].Sub(origin)
	normal := u.Cross(v).Unit()
	for i := range samples {
		x, from := &samples[i], scatter(face, n+i)
		x.position, x.normal, x.weight = origin.Add(u.Scale(from.u)).Add(v.Scale(from.v)), normal, weight
		x.from, x.to.face, x.start = from, none, starts[from.nearestCorner()]
	}
}

// scatter returns the nth of a sequence of spots that covers a triangle evenly.
func scatter(face uint32, n int) spot {
	// The steps are 2^32 over the plastic number and its square.
	const stepU, stepV = 3242174889, 2447445414
	u, v := uint32(n)*stepU+1<<31, uint32(n)*stepV+1<<31
	beyond := -uint32((uint64(u) + uint64(v)) >> 32) // Those past the diagonal are turned about its middle.
	return spot{face, float32(u^beyond) / (1 << 32), float32(v^beyond) / (1 << 32)}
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
func (s *surface) pair(samples []sample, frames []frame, fans *fans) {
	fans.lay(s, frames)
	parallel.Ranges(len(samples), runLength/8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			s.walk(&samples[i], frames, fans)
		}
	})
}

const (
	walkSteps = 6
	// walkFaces bounds the work at the hub of a large fan.
	walkFaces = 64
	// leastAgreement is a cosine between a sample's normal and its face's.
	leastAgreement = -0.2
)

// walk tries every face around each point, unless it has fans.
func (s *surface) walk(x *sample, frames []frame, fans *fans) {
	best := float32(math.MaxFloat32)
	over := false
	around := x.start
	if x.to.face != none {
		x.to.u, x.to.v, best, over = frames[x.to.face].nearest(x.position)
		around = s.nearestPoint(x.to)
	}
	for step := 0; step < walkSteps && !over; step++ {
		ring := s.ring(around)
		if fans != nil {
			ring = fans.nearest(around, ring, x.position.Sub(s.positions[around]), x.normal)
		}
		for _, c := range ring[:min(len(ring), walkFaces)] {
			f := &frames[c.face()]
			if f.normal.Dot(x.normal) < leastAgreement {
				continue
			}
			if u, v, d2, inside := f.nearest(x.position); d2 < best {
				x.to, best, over = spot{c.face(), u, v}, d2, inside
			}
		}
		if over || x.to.face == none || s.nearestPoint(x.to) == around {
			return
		}
		around = s.nearestPoint(x.to)
	}
}

func (s *surface) nearestPoint(where spot) uint32 {
	return s.faces[where.face].point[where.nearestCorner()]
}
