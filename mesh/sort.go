package mesh

import (
	"github.com/voxkiln/voxkiln/internal/base/morton"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// spatialOrder numbers points along a Morton curve. It returns each one's number, and the point with each number.
func spatialOrder(positions []Vec3) (ids, order []uint32) {
	box := Bounds(positions)
	size := box.Size()
	perCell := (morton.Cells - 1) / max(size.X, size.Y, size.Z, 1e-30)
	n := len(positions)
	ids = make([]uint32, n)
	codes := make([]uint32, n)
	order = make([]uint32, n)
	parallel.Ranges(n, runLength, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			at := positions[p].Sub(box.Min).Scale(perCell)
			ids[p] = uint32(p)
			codes[p] = morton.Code(uint32(at.X), uint32(at.Y), uint32(at.Z))
		}
	})
	morton.Sort(order, make([]uint32, n), ids, codes)
	parallel.Ranges(n, runLength, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			ids[order[p]] = uint32(p)
		}
	})
	return ids, order
}

// sortBits sorts keys, stably, by their bits from low up, and returns the sorted
// slice, which may be keys or spare. spare is as long as keys.
func sortBits(keys, spare []uint64, low uint) []uint64 {
	const digit = 11
	for shift := low; shift < 64; shift += digit {
		var start [1 << digit]uint32
		for _, k := range keys {
			start[k>>shift%(1<<digit)]++
		}
		var sum uint32
		for i, n := range start {
			start[i] = sum
			sum += n
		}
		for _, k := range keys {
			at := &start[k>>shift%(1<<digit)]
			spare[*at] = k
			*at++
		}
		keys, spare = spare, keys
	}
	return keys
}
