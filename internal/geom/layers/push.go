package layers

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// A push looks over all the bounds up to maxPasses times, and after each sweeps those in play.
	maxPasses, sweeps = 8, 4
	// yieldingPasses come first, in which a bound takes back what others have made needless.
	yieldingPasses = 4
	// leastLeverage is the sum of squared weights that the points which can move must have in a bound.
	leastLeverage = 1e-3
)

// A bound holds the gap at one corner of an overlap, which is a weighted sum of six points along an axis, to at least need.
type bound struct {
	points  [6]uint32
	weights [6]float32
	axis    mesh.Vec3
	need    float32
	// stiffness is the force that widens the gap by 1, and force what has been applied.
	stiffness, force float32
}

func (s *stack) gap(b *bound) float32 {
	var sum mesh.Vec3
	for k, p := range &b.points {
		sum = sum.Add(s.Positions[p].Scale(b.weights[k]))
	}
	return sum.Dot(b.axis)
}

// clearance returns the gap to which a pair is pushed. It is 0 for faces that meet at a point.
func (s *stack) clearance(p *pair) float32 {
	others := s.pointsOf(p.other)
	for _, point := range s.pointsOf(p.own) {
		if slices.Contains(others[:], point) {
			return 0
		}
	}
	return min(clearanceShare, clearanceOfFace*s.faces[p.own].size)
}

// tightest returns a pair's least gap, which is negative if it is out of order.
func (p *pair) tightest() float32 {
	if p.sourceGap < 0 {
		return -p.high
	}
	return p.low
}

// need returns the gap that a pair must keep. Layers that the reduction has not disturbed may stay as close as they were.
func (s *stack) need(p *pair) float32 {
	if s.layers[s.faces[p.own].layer].disturbed && s.layers[s.faces[p.other].layer].disturbed {
		return s.clearance(p)
	}
	return min(s.clearance(p), abs(p.sourceGap))
}

// bounds reports whether any of the pairs is out of order or too close, and if so returns the bounds of all.
func (s *stack) bounds(pairs []pair) (bounds []bound, broken bool) {
	for i := range pairs {
		if p := &pairs[i]; p.tightest() < s.need(p)/2-2*roundingShare {
			s.layers[s.faces[p.own].layer].disturbed = true
			s.layers[s.faces[p.other].layer].disturbed = true
			broken = true
		}
	}
	if !broken {
		return nil, false
	}
	runs := make([][]bound, parallel.Count(len(pairs), runLength))
	parallel.Ranges(len(pairs), runLength, func(lo, hi int) {
		run := make([]bound, 0, 4*(hi-lo))
		for i := lo; i < hi; i++ {
			run = s.appendBounds(run, &pairs[i])
		}
		runs[lo/runLength] = run
	})
	return slices.Concat(runs...), true
}

func (s *stack) appendBounds(bounds []bound, p *pair) []bound {
	var o overlap
	s.overlap(p, &o)
	own, other := s.pointsOf(p.own), s.pointsOf(p.other)
	b := bound{
		points: [6]uint32{own[0], own[1], own[2], other[0], other[1], other[2]},
		axis:   p.axis.Scale(sign(p.sourceGap)),
		need:   s.need(p),
	}
	for _, c := range o.corners() {
		b.weights = [6]float32{-c.own.X, -c.own.Y, -c.own.Z, c.other.X, c.other.Y, c.other.Z}
		for k, point := range own {
			if shared := slices.Index(other[:], point); shared >= 0 {
				b.weights[k] += b.weights[3+shared]
				b.weights[3+shared] = 0
			}
		}
		var leverage, give float32
		for k, point := range &b.points {
			if s.mobility[point] > 0 {
				leverage += b.weights[k] * b.weights[k]
				give += b.weights[k] * b.weights[k] * s.mobility[point]
			}
		}
		if leverage >= leastLeverage {
			b.stiffness = 1 / give
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// push moves the points until the bounds hold. The first passes seek the least squared
// movement (Hildreth, 1957), and the rest only push, which settles sooner.
func (s *stack) push(bounds []bound) {
	var active []*bound
	for pass := range maxPasses {
		yielding := pass < yieldingPasses
		active = active[:0]
		settled := true
		for i := range bounds {
			b := &bounds[i]
			lack := b.need - s.gap(b)
			settled = settled && lack <= b.need/4+roundingShare
			if lack > 0 || b.force > 0 {
				active = append(active, b)
			}
		}
		if settled {
			break
		}
		for range sweeps {
			for _, b := range active {
				s.relax(b, yielding)
			}
		}
	}
	s.measure()
}

// relax makes one bound hold, as far as the leashes of its points allow.
func (s *stack) relax(b *bound, yielding bool) {
	step := (b.need - s.gap(b)) * b.stiffness
	if step <= 0 && (!yielding || b.force == 0) {
		return
	}
	step = max(step, -b.force)
	b.force += step
	for k, p := range &b.points {
		share := step * b.weights[k] * s.mobility[p]
		if share == 0 {
			continue
		}
		to := s.Positions[p].Add(b.axis.Scale(share))
		if move := to.Sub(s.start[p]); move.Dot(move) > s.leash[p]*s.leash[p] {
			to = s.start[p].Add(move.Unit().Scale(s.leash[p]))
		}
		s.Positions[p] = to
	}
}
