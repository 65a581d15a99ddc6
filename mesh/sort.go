package mesh

import "github.com/voxkiln/voxkiln/internal/parallel"

// spatialOrder numbers points along a Morton curve. It returns each one's number, and the point with each number.
func spatialOrder(positions []Vec3) (ids, order []uint32) {
	box := Bounds(positions)
	size := box.Size()
	perCell := 1023 / max(size.X, size.Y, size.Z, 1e-30)
	keys := make([]uint64, len(positions))
	parallel.Ranges(len(keys), runLength, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			at := positions[p].Sub(box.Min).Scale(perCell)
			keys[p] = uint64(morton(uint32(at.X)&1023, uint32(at.Y)&1023, uint32(at.Z)&1023))<<34 | uint64(p)
		}
	})
	keys = sortBits(keys, make([]uint64, len(keys)), 42)
	ids, order = make([]uint32, len(keys)), make([]uint32, len(keys))
	parallel.Ranges(len(keys), runLength, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			ids[uint32(keys[p])], order[p] = uint32(p), uint32(keys[p])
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
			start[i], sum = sum, sum+n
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

// morton interleaves three coordinates of ten bits, so that points which are
// close in space are mostly close in order.
func morton(x, y, z uint32) uint32 { return spread(x) | spread(y)<<1 | spread(z)<<2 }

func spread(x uint32) uint32 {
	x = (x | x<<16) & 0x030000FF
	x = (x | x<<8) & 0x0300F00F
	x = (x | x<<4) & 0x030C30C3
	return (x | x<<2) & 0x09249249
}
