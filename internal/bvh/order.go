package bvh

import (
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// cellBits is the curve's resolution on each axis, and a digit of the sort.
	cellBits = 10
	cells    = 1 << cellBits
	sortRun  = 1 << 15
)

// spread holds each number with its bits three apart.
var spread = func() (table [cells]uint32) {
	for i := range table {
		table[i] = table[i/2]<<3 | uint32(i&1)
	}
	return table
}()

// order sorts faces along a Morton curve through their box, and gives their places on it.
func (t *Tree) order(faces, codes []uint32) {
	parts := make([]mesh.Box, parallel.Count(len(faces), sortRun))
	parallel.Ranges(len(faces), sortRun, func(lo, hi int) { parts[lo/sortRun] = t.bound(faces[lo:hi]) })
	box := mesh.EmptyBox()
	for _, part := range parts {
		box = box.Union(part)
	}
	size := box.Size()
	origin, scale := box.Min.Scale(3), (cells-1)/(3*max(size.X, size.Y, size.Z))
	if !(scale > 0 && scale < 1e37) {
		return
	}
	// Three passes, each to the other pair of arrays, end in those given.
	spareFaces, spareCodes := make([]uint32, len(faces)), make([]uint32, len(faces))
	parallel.Ranges(len(faces), sortRun, func(lo, hi int) {
		cell := func(x float32) uint32 { return spread[uint32(int32(x+0.5))%cells] }
		for i, face := range faces[lo:hi] {
			a, b, c := t.corners(face)
			p := a.Add(b).Add(c).Sub(origin).Scale(scale)
			spareFaces[lo+i], spareCodes[lo+i] = face, cell(p.X)|cell(p.Y)<<1|cell(p.Z)<<2
		}
	})
	sortDigit(faces, codes, spareFaces, spareCodes, 0)
	sortDigit(spareFaces, spareCodes, faces, codes, cellBits)
	sortDigit(faces, codes, spareFaces, spareCodes, 2*cellBits)
}

// sortDigit is one pass of a radix sort.
func sortDigit(toFaces, toCodes, faces, codes []uint32, shift uint) {
	starts := make([][cells]uint32, parallel.Count(len(codes), sortRun))
	parallel.Ranges(len(codes), sortRun, func(lo, hi int) {
		counts, shift := &starts[lo/sortRun], shift%32
		for _, code := range codes[lo:hi] {
			counts[code>>shift%cells]++
		}
	})
	total := uint32(0)
	for digit := range cells {
		for i := range starts {
			starts[i][digit], total = total, total+starts[i][digit]
		}
	}
	parallel.Ranges(len(codes), sortRun, func(lo, hi int) {
		next, shift, faces := &starts[lo/sortRun], shift%32, faces[lo:hi]
		for i, code := range codes[lo:hi] {
			at := next[code>>shift%cells]
			toFaces[at], toCodes[at], next[code>>shift%cells] = faces[i], code, at+1
		}
	})
}
