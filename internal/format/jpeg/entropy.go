package jpeg

import (
	"cmp"
	"math/bits"
	"slices"
)

// A symbol is a run of zeros and the length of the value that follows, in one of
// four tables: luma's mean and frequencies, then colour's.
type symbol struct {
	table, code uint8
	extra       uint16
}

func newSymbol(table, zeros uint8, value int32) symbol {
	length := bits.Len32(uint32(max(value, -value)))
	if value < 0 {
		value += 1<<length - 1
	}
	return symbol{table, zeros<<4 | uint8(length), uint16(value)}
}

func (p *Picture) symbols(scales *[64]float32) []symbol {
	// A frequency is rounded toward zero a little, which saves more bytes than it adds error.
	const lean, endOfBlock, sixteenZeros = 0.38, 0x00, 0xf0
	round := func(x, up float32) int32 {
		if x < 0 {
			return int32(x - up)
		}
		return int32(x + up)
	}
	out := make([]symbol, 0, 8*len(p.blocks))
	var means [3]int32
	for i := range p.blocks {
		b, table := &p.blocks[i], uint8(2*min(i%3, 1))
		mean := round(float32(b[0])*scales[0], 0.5)
		out, means[i%3] = append(out, newSymbol(table, 0, mean-means[i%3])), mean
		zeros := uint8(0)
		for k := 1; k < 64; k++ {
			x := float32(b[k]) * scales[k]
			if x*x <= (1-lean)*(1-lean)*1.0001 {
				zeros++
				continue
			}
			for ; zeros >= 16; zeros -= 16 {
				out = append(out, symbol{table + 1, sixteenZeros, 0})
			}
			out, zeros = append(out, newSymbol(table+1, zeros, round(x, lean))), 0
		}
		if zeros > 0 {
			out = append(out, symbol{table + 1, endOfBlock, 0})
		}
	}
	return out
}

type code struct {
	bits   uint16
	length uint8
}

// huffman fills codes, and returns their table as the file holds it.
func huffman(counts *[256]int, codes *[256]code) []byte {
	const longest, reserved = 16, 256 // The code of all ones may not be used.
	var lengths [257]int
	// Raising the rarest counts flattens the tree until it is shallow enough.
	for floor := 1; floor == 1 || slices.Max(lengths[:]) > longest; floor *= 4 {
		type tree struct {
			count  int
			leaves []int
		}
		trees := []tree{{0, []int{reserved}}}
		for s, n := range counts {
			if n > 0 {
				trees = append(trees, tree{max(n, floor), []int{s}})
			}
		}
		for clear(lengths[:]); len(trees) > 1; trees = trees[1:] {
			slices.SortStableFunc(trees, func(a, b tree) int { return cmp.Compare(a.count, b.count) })
			trees[1] = tree{trees[0].count + trees[1].count, append(trees[0].leaves, trees[1].leaves...)}
			for _, s := range trees[1].leaves {
				lengths[s]++
			}
		}
	}
	table, next := make([]byte, longest), uint16(0)
	for length := 1; length <= longest; length, next = length+1, next<<1 {
		for s := range codes {
			if lengths[s] == length {
				codes[s], next = code{next, uint8(length)}, next+1
				table[length-1]++
				table = append(table, byte(s))
			}
		}
	}
	return table
}

type bitWriter struct {
	out     []byte
	pending uint64
	count   uint8
}

func (w *bitWriter) write(value uint32, length uint8) {
	w.pending, w.count = w.pending<<length|uint64(value), w.count+length
	for ; w.count >= 8; w.count -= 8 {
		b := byte(w.pending >> (w.count - 8))
		if w.out = append(w.out, b); b == 0xff {
			w.out = append(w.out, 0)
		}
	}
}
