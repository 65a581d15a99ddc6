package layers

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// leashShare is how far a point may move, as a multiple of how far its pairs have strayed.
	leashShare = 2
	// leastLeverage is the sum of squared weights that the points which can move must have in a bound.
	leastLeverage = 1e-3
)

// A bound holds the gap at one corner of an overlap, which is a weighted sum of six points along an axis, to at least need.
type bound struct {
	pair    *pair
	points  [6]uint32
	weights [6]float32
	axis    mesh.Vec3
	need    float32
	// stiffness is the force that widens the gap by 1, and force what has been applied.
	stiffness, force float32
}

func (s *stack) gap(b *bound) float32 {
	at, p, w := s.Positions, &b.points, &b.weights
	own := at[p[0]].Scale(w[0]).Add(at[p[1]].Scale(w[1])).Add(at[p[2]].Scale(w[2]))
	other := at[p[3]].Scale(w[3]).Add(at[p[4]].Scale(w[4])).Add(at[p[5]].Scale(w[5]))
	return own.Add(other).Dot(b.axis)
}

// clearance returns the gap to which a pair is pushed. It is 0 for faces that meet at a point.
func (s *stack) clearance(p *pair) float32 {
	if s.touch(p.own, p.other) {
		return 0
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

func (s *stack) tooClose(p *pair) bool { return p.tightest() < s.need(p)/2-2*roundingShare }

// disturb marks the layers of the pairs that are out of order or too close, and reports whether there are any.
func (s *stack) disturb(pairs []*pair) (found bool) {
	for _, p := range pairs {
		if s.tooClose(p) {
			s.layers[s.faces[p.own].layer].disturbed = true
			s.layers[s.faces[p.other].layer].disturbed = true
			found = true
		}
	}
	return found
}

// bounds returns those of some pairs, in runs.
func (s *stack) bounds(pairs []*pair) [][]bound {
	runs := make([][]bound, parallel.Count(len(pairs), runLength))
	parallel.Ranges(len(pairs), runLength, func(lo, hi int) {
		run := make([]bound, 0, 4*(hi-lo))
		for _, p := range pairs[lo:hi] {
			run = s.appendBounds(run, p)
		}
		runs[lo/runLength] = run
	})
	return runs
}

// slacken lets the points of a pair go about as far as its faces have strayed.
// That is enough to undo the harm, and keeps bounds that conflict from doing more.
func (s *stack) slacken(p *pair) {
	for _, face := range [2]uint32{p.own, p.other} {
		leash := min(leashShare*(p.strayed+2*clearanceShare), s.faces[face].stray)
		for _, point := range s.pointsOf(face) {
			s.leash[point] = max(s.leash[point], leash)
		}
	}
}

func (s *stack) appendBounds(bounds []bound, p *pair) []bound {
	var o overlap
	s.overlap(p, &o)
	own, other := s.pointsOf(p.own), s.pointsOf(p.other)
	b := bound{
		pair:   p,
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
