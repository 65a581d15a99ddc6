// Package morton sorts things along a Morton curve, so that those which are close in space are mostly close in order.
package morton

import "github.com/voxkiln/voxkiln/internal/base/parallel"

const (
	// Cells is the curve's resolution on each axis, and a digit of the sort.
	Cells    = 1 << cellBits
	cellBits = 10
	sortRun  = 1 << 15
)

// spread holds each number with its bits three apart.
var spread = func() (table [Cells]uint32) {
	for i := range table {
		table[i] = table[i/2]<<3 | uint32(i&1)
	}
	return table
}()

// Code returns the place of a cell on the curve. Coordinates wrap around.
func Code(x, y, z uint32) uint32 { return spread[x%Cells] | spread[y%Cells]<<1 | spread[z%Cells]<<2 }

// Sort puts items and their codes into toItems and toCodes, stably, on all cores. It overwrites items and codes.
//
// Things mostly come near their neighbours, so sorting by the highest digit first writes to few places at a time.
// The rest of the work is then within a cell, and in the cache.
func Sort(toItems, toCodes, items, codes []uint32) {
	to, from := list{toItems, toCodes}, list{items, codes}
	ends := sortHighest(to, from)
	parallel.Ranges(Cells, max(Cells*sortRun/(len(codes)+1), 1), func(lo, hi int) {
		for cell := lo; cell < hi; cell++ {
			sortCell(to.slice(ends[cell], ends[cell+1]), from.slice(ends[cell], ends[cell+1]))
		}
	})
}

type list struct{ items, codes []uint32 }

func (l list) slice(lo, hi uint32) list { return list{l.items[lo:hi], l.codes[lo:hi]} }

// scatter puts each item at the place that next has for its digit.
func (l list) scatter(to list, next *[Cells]uint32, shift uint) {
	items := l.items[:len(l.codes)]
	for i, code := range l.codes {
		digit := code >> (shift % 32) % Cells
		at := next[digit]
		to.items[at], to.codes[at] = items[i], code
		next[digit] = at + 1
	}
}

// sortHighest sorts by the highest digit, and returns where each cell's items start, and then their number.
func sortHighest(to, from list) (ends [Cells + 1]uint32) {
	const shift = 2 * cellBits
	starts := make([][Cells]uint32, parallel.Count(len(from.codes), sortRun))
	parallel.Ranges(len(from.codes), sortRun, func(lo, hi int) {
		counts := &starts[lo/sortRun]
		for _, code := range from.codes[lo:hi] {
			counts[code>>shift%Cells]++
		}
	})
	var total uint32
	for digit := range Cells {
		for i := range starts {
			starts[i][digit], total = total, total+starts[i][digit]
		}
		ends[digit+1] = total
	}
	parallel.Ranges(len(from.codes), sortRun, func(lo, hi int) {
		from.slice(uint32(lo), uint32(hi)).scatter(to, &starts[lo/sortRun], shift)
	})
	return ends
}

// sortCell sorts by the two lower digits, or a few items by insertion.
func sortCell(l, spare list) {
	const few = 48
	if len(l.codes) <= few {
		for i, code := range l.codes {
			item := l.items[i]
			for ; i > 0 && l.codes[i-1] > code; i-- {
				l.items[i], l.codes[i] = l.items[i-1], l.codes[i-1]
			}
			l.items[i], l.codes[i] = item, code
		}
		return
	}
	var low, middle [Cells]uint32
	for _, code := range l.codes {
		low[code%Cells]++
		middle[code>>cellBits%Cells]++
	}
	var lows, middles uint32
	for digit := range Cells {
		low[digit], lows = lows, lows+low[digit]
		middle[digit], middles = middles, middles+middle[digit]
	}
	l.scatter(spare, &low, 0)
	spare.scatter(l, &middle, cellBits)
}
