package layers

import (
	"cmp"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// pairCosine is how far from parallel two reduced faces may be. A coarse face can lean far from its source.
	pairCosine = 0.3
	// A face searches at most searchLimit nodes of the tree, and keeps its nearest mostPairs pairs.
	searchLimit, mostPairs = 384, 48
	// runLength is the faces or pairs that one task takes.
	runLength = 512
)

// A pair is two reduced faces that are near, near-parallel and overlap. The other is the larger.
type pair struct {
	own, other uint32
	// axis is halfway between their normals, on the own face's front.
	axis mesh.Vec3
	// low and high are the least and the most gap.
	low, high float32
	// sourceGap is the gap that the sources have there, or 0 if they have no order to keep.
	sourceGap float32
}

// distance returns how near the faces come.
func (p *pair) distance() float32 { return max(p.low, -p.high, 0) }

// findPairs returns the pairs in the order of their own faces.
func (s *stack) findPairs() []pair {
	boxes := make([]mesh.Box, len(s.faces))
	for i := range s.faces {
		a, b, c := s.corners(uint32(i))
		n := s.faces[i].normal
		margin := mesh.Vec3{X: abs(n.X), Y: abs(n.Y), Z: abs(n.Z)}.Scale(s.faces[i].stray)
		box := mesh.Box{Min: a, Max: a}.Extend(b).Extend(c)
		boxes[i] = mesh.Box{Min: box.Min.Sub(margin), Max: box.Max.Add(margin)}
	}
	tree := bvh.OfBoxes(boxes)
	runs := make([][]pair, parallel.Count(len(s.faces), runLength))
	parallel.Ranges(len(s.faces), runLength, func(lo, hi int) {
		var near []uint32
		var pairs []pair
		for own := lo; own < hi; own++ {
			near = tree.Touching(near[:0], boxes[own], searchLimit)
			pairs = s.appendPairs(pairs, uint32(own), near)
		}
		runs[lo/runLength] = pairs
	})
	return slices.Concat(runs...)
}

// appendPairs appends those that a face makes with the larger of some others.
func (s *stack) appendPairs(pairs []pair, own uint32, others []uint32) []pair {
	first := len(pairs)
	f := &s.faces[own]
	var o overlap
	for _, other := range others {
		g := &s.faces[other]
		cosine := f.normal.Dot(g.normal)
		// Where a layer lies on itself the same way up, its fold lies between, and keeps the two apart.
		if cosine > -pairCosine && (f.layer == g.layer || cosine < pairCosine) {
			continue
		}
		if g.size < f.size || g.size == f.size && other < own || f.fixed && g.fixed {
			continue
		}
		p := pair{own: own, other: other, axis: f.normal.Add(g.normal.Scale(sign(cosine))).Unit()}
		if !s.overlap(&p, &o) {
			continue
		}
		low, high := o.extremes()
		p.low, p.high = low.gap, high.gap
		if p.distance() <= f.stray+g.stray {
			pairs = append(pairs, p)
		}
	}
	if len(pairs) > first+mostPairs {
		slices.SortStableFunc(pairs[first:], func(a, b pair) int { return cmp.Compare(a.distance(), b.distance()) })
		pairs = pairs[:first+mostPairs]
	}
	return pairs
}

func sign(x float32) float32 {
	if x < 0 {
		return -1
	}
	return 1
}
