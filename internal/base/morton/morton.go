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
func Sort(toItems, toCodes, items, codes []uint32) {
	sortDigit(toItems, toCodes, items, codes, 0)
	sortDigit(items, codes, toItems, toCodes, cellBits)
	sortDigit(toItems, toCodes, items, codes, 2*cellBits)
}

// sortDigit is one pass of a radix sort.
func sortDigit(toItems, toCodes, items, codes []uint32, shift uint) {
	starts := make([][Cells]uint32, parallel.Count(len(codes), sortRun))
	parallel.Ranges(len(codes), sortRun, func(lo, hi int) {
		counts := &starts[lo/sortRun]
		shift := shift % 32
		for _, code := range codes[lo:hi] {
			counts[code>>shift%Cells]++
		}
	})
	total := uint32(0)
	for digit := range Cells {
		for i := range starts {
			count := starts[i][digit]
			starts[i][digit] = total
			total += count
		}
	}
	parallel.Ranges(len(codes), sortRun, func(lo, hi int) {
		next := &starts[lo/sortRun]
		shift := shift % 32
		items := items[lo:hi]
		for i, code := range codes[lo:hi] {
			at := next[code>>shift%Cells]
			toItems[at] = items[i]
			toCodes[at] = code
			next[code>>shift%Cells] = at + 1
		}
	})
}
