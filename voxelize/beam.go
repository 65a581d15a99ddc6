package voxelize

import (
	"math/bits"
	"slices"

	"github.com/voxkiln/voxkiln/internal/srgb"
)

// A beam gathers colour in a column of cells. Full sums exist only here, so a
// finished voxel takes four bytes until it has a palette index.
type beam struct {
	// low and high are the first and last cell along each axis.
	low, high [3]int
	// across is the width in bricks.
	across int
	// pageAt holds, for each brick, one more than its place in pages, or 0.
	pageAt []int32
	pages  []page
	// sums[0] is unused, so that a slot of 0 means an empty cell.
	sums []sum
}

// A page is a brick under construction.
type page struct {
	key  brickKey
	mask mask
	// slots holds each cell's place in sums.
	slots [512]uint32
}

// A sum holds linear colour times area. It has the precision for millions of pieces.
type sum struct{ r, g, b, area float64 }

func newBeam(length int, shift uint) *beam {
	across := 1 << shift / 8
	return &beam{
		high: [3]int{length - 1}, across: across,
		pageAt: make([]int32, (length+7)/8*across*across), sums: make([]sum, 1),
	}
}

// start moves the beam, which is new or finished, to the given lowest cell.
func (b *beam) start(y, z int) {
	b.low[1], b.high[1] = y, y+8*b.across-1
	b.low[2], b.high[2] = z, z+8*b.across-1
}

func (b *beam) brickAt(x, y, z int) int {
	return (x>>3*b.across+(y-b.low[1])>>3)*b.across + (z-b.low[2])>>3
}

// marked reports whether all the cells from low to high are in the beam and marked.
func (b *beam) marked(low, high Cell) bool {
	if low.Y < b.low[1] || high.Y > b.high[1] || low.Z < b.low[2] || high.Z > b.high[2] {
		return false
	}
	for z := low.Z; z <= high.Z; z++ {
		for y := low.Y; y <= high.Y; y++ {
			for x := low.X; x <= high.X; x++ {
				if at := b.pageAt[b.brickAt(x, y, z)]; at == 0 || b.pages[at-1].mask[z&7]>>(y&7<<3|x&7)&1 == 0 {
					return false
				}
			}
		}
	}
	return true
}

// sumAt returns the sum of a cell of the beam, and marks the cell.
func (b *beam) sumAt(x, y, z int) *sum {
	at := &b.pageAt[b.brickAt(x, y, z)]
	if *at == 0 {
		// Pages beyond the length are blank, because finish wipes what it reads.
		b.pages = slices.Grow(b.pages, 1)[:len(b.pages)+1]
		*at = int32(len(b.pages))
		b.pages[*at-1].key = keyOf(Cell{x, y, z})
	}
	p, bit := &b.pages[*at-1], y&7<<3|x&7
	slot := &p.slots[z&7<<6|bit]
	if *slot == 0 {
		*slot = uint32(len(b.sums))
		b.sums = append(b.sums, sum{})
		p.mask[z&7] |= 1 << bit
	}
	return &b.sums[*slot]
}

// finish returns the beam's voxels and empties it.
func (b *beam) finish() painted {
	out := painted{make([]brick, len(b.pages)), make([]rgb, 0, len(b.sums)-1)}
	for i := range b.pages {
		p := &b.pages[i]
		out.bricks[i] = brick{key: p.key, mask: p.mask}
		for z, word := range &p.mask {
			for ; word != 0; word &= word - 1 {
				slot := &p.slots[z<<6|bits.TrailingZeros64(word)]
				s := &b.sums[*slot]
				k := 1 / s.area
				out.colors = append(out.colors, pack(srgb.Encode(float32(s.r*k)), srgb.Encode(float32(s.g*k)), srgb.Encode(float32(s.b*k))))
				*slot = 0
			}
		}
		p.mask = mask{}
	}
	b.pages, b.sums = b.pages[:0], b.sums[:1]
	clear(b.pageAt)
	return out
}
