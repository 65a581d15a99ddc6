package voxelize

import (
	"math"
	"math/bits"
	"slices"
)

// An indexSet has a bit for each palette index.
type indexSet [4]uint64

func (s *indexSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// A finder picks colours from a palette. It is quicker when one is like the last.
type finder struct {
	labs *[256]oklab
	last uint8
	// around holds, for the indices that have needed it, the ranks of all the others from there, in order.
	around [256][]uint64
}

// nearest returns the index in a set whose colour is nearest c, and the lowest of equals.
func (f *finder) nearest(c *oklab, set *indexSet) uint8 {
	const few = 32
	least := uint64(math.MaxUint64)
	if set.count() <= few {
		for i, word := range set {
			for ; word != 0; word &= word - 1 {
				index := uint8(i<<6 | bits.TrailingZeros64(word))
				least = min(least, c.rank(&f.labs[index], index))
			}
		}
		return uint8(least)
	}
	// No colour can win that is further from the last than c and the best so far together.
	away := math.Sqrt(c.squaredDistance(&f.labs[f.last])) + 1e-9
	reach := math.Inf(1)
	for _, rank := range f.ranks(f.last) {
		if math.Float64frombits(rank) > reach {
			break
		}
		if index := uint8(rank); set[index>>6]>>(index&63)&1 != 0 {
			if own := c.rank(&f.labs[index], index); own < least {
				least = own
				reach = away + math.Sqrt(math.Float64frombits(own))
				reach *= reach
			}
		}
	}
	f.last = uint8(least)
	return f.last
}

func (f *finder) ranks(from uint8) []uint64 {
	if f.around[from] == nil {
		ranks := make([]uint64, len(f.labs))
		for index := range ranks {
			ranks[index] = f.labs[from].rank(&f.labs[index], uint8(index))
		}
		slices.Sort(ranks)
		f.around[from] = ranks
	}
	return f.around[from]
}
