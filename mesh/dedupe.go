package mesh

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	none = math.MaxUint32
	// runLength is the items that one task of a plain loop takes.
	runLength = 1 << 14
)

// keyed is a list of items that can be compared.
type keyed interface {
	// hash mixes the items from first on into some hashes.
	hash(first int, hashes []uint64)
	// match reports whether each item from first on equals the one that others names for it.
	match(first int, others []uint32) bool
}

// dedupe numbers the distinct items in order of first appearance. It returns each item's number, and the first item with each number.
//
// It groups them by their hashes alone, and then checks the groups. In the rare case that one is mixed it starts again
// from another seed, so the answer is exact, and no file can be made to collide.
func dedupe(n int, items keyed) (ids, firsts []uint32) {
	ids = make([]uint32, n)
	for {
		runs := dedupeRuns(items, rand.Uint64(), ids)
		firsts = mergeRuns(runs)
		var mixed atomic.Bool
		parallel.With(len(runs), func() []uint32 { return make([]uint32, min(n, runLength)) }, func(others []uint32, i int) {
			own := ids[i*runLength : min(n, (i+1)*runLength)]
			numbers := runs[i].items
			for k, id := range own {
				own[k] = numbers[id]
				others[k] = firsts[numbers[id]]
			}
			if len(firsts) < n && !items.match(i*runLength, others[:len(own)]) {
				mixed.Store(true)
			}
		})
		if !mixed.Load() {
			return ids, firsts
		}
	}
}

// A sieved run holds its survivors, the items that were not seen to repeat another there.
type sieved struct {
	hashes []uint64
	items  []uint32
}

// dedupeRuns sets each item's id to its place among its run's survivors. Copies usually
// lie close together, so a cache of the latest hashes removes most, with no branch to guess.
func dedupeRuns(items keyed, seed uint64, ids []uint32) []sieved {
	type scratch struct {
		sieved
		cache []uint16
	}
	longest := min(len(ids), runLength)
	runs := make([]sieved, parallel.Count(len(ids), runLength))
	parallel.With(len(runs), func() *scratch {
		return &scratch{sieved{make([]uint64, longest), make([]uint32, longest)}, make([]uint16, 1<<bits.Len(uint(longest-1)))}
	}, func(s *scratch, run int) {
		first := run * runLength
		own := ids[first:min(len(ids), first+runLength)]
		hashes, kept, cache := s.hashes[:len(own)], s.items[:len(own)], s.cache
		for i := range hashes {
			hashes[i] = seed
		}
		items.hash(first, hashes)
		clear(cache)
		var count uint32
		for i, hash := range hashes {
			slot := &cache[hash&uint64(len(cache)-1)]
			id := uint32(*slot)
			hashes[count], kept[count] = hash, uint32(first+i)
			if hashes[id] != hash {
				id = count
			}
			*slot, own[i] = uint16(id), id
			count = max(count, id+1)
		}
		runs[run] = sieved{slices.Clone(hashes[:count]), slices.Clone(kept[:count])}
	})
	return runs
}

// mergeRuns replaces the runs' items with their numbers, and returns the first item with each number.
func mergeRuns(runs []sieved) (firsts []uint32) {
	const batch = 64
	total := 0
	for _, run := range runs {
		total += len(run.items)
	}
	t := table{slots: make([]uint64, total+total/2+1)}
	firsts = make([]uint32, 0, total)
	for _, run := range runs {
		for i, hash := range run.hashes {
			if i%batch == 0 {
				t.prefetch(run.hashes[i:min(i+batch, len(run.hashes))])
			}
			number := t.number(hash, uint32(len(firsts)))
			if int(number) == len(firsts) {
				firsts = append(firsts, run.items[i])
			}
			run.items[i] = number
		}
	}
	return firsts
}

// A table is an open-addressed set. The high half of a hash finds a slot, which holds the low half above a number plus one.
type table struct {
	slots []uint64
	// prefetched keeps the compiler from dropping reads that only fill the cache.
	prefetched uint64
}

func (t *table) home(hash uint64) int { return int(hash >> 32 * uint64(len(t.slots)) >> 32) }

// prefetch brings some slots into the cache all at once, where number would wait for each.
func (t *table) prefetch(hashes []uint64) {
	var sum uint64
	for _, hash := range hashes {
		sum += t.slots[t.home(hash)]
	}
	t.prefetched = sum
}

// number returns that of a hash, which gets next if it is new.
func (t *table) number(hash uint64, next uint32) uint32 {
	for at := t.home(hash); ; at++ {
		if at == len(t.slots) {
			at = 0
		}
		switch slot := t.slots[at]; {
		case slot == 0:
			t.slots[at] = hash<<32 | uint64(next+1)
			return next
		case uint32(slot>>32) == uint32(hash):
			return uint32(slot) - 1
		}
	}
}
