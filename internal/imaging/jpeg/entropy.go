package jpeg

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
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
	sign := value >> 31
	length := bits.Len32(uint32(value ^ sign - sign))
	return symbol{table, zeros<<4 | uint8(length), uint16((value + sign) & (1<<(length%32) - 1))}
}

// lean rounds a frequency toward zero a little, which saves more bytes than it adds error.
const lean = 0.38

const endOfBlock, sixteenZeros = 0x00, 0xf0

// A quantiser rounds blocks.
type quantiser struct {
	// scales are in the file's order.
	scales *[64]float32
	// limits hold the largest of each frequency that rounds to zero.
	limits block
}

func newQuantiser(scales *[64]float32) *quantiser {
	q := &quantiser{scales: scales}
	for i, at := range zigzag {
		q.limits[at] = int16((1 - lean) * 1.00005 / scales[i])
	}
	q.limits[0] = math.MaxInt16 // The mean is written apart.
	return q
}

func (q *quantiser) round(b *block, i int, up float32) int32 {
	x := int32(b[zigzag[i]%64])
	sign := x >> 31
	return int32(float32(x^sign-sign)*q.scales[i]+up) ^ sign - sign
}

// zigzagBits moves the bits of each byte of a block's mask to the file's order.
var zigzagBits = func() (table [8][256]uint64) {
	for i, at := range zigzag {
		for set := range 256 {
			table[at/8][set] |= uint64(set>>(at%8)&1) << i
		}
	}
	return table
}()

// runBlocks is how many blocks one thread turns to symbols at a time.
const runBlocks = 3 * 1024

// A run is the symbols of some blocks.
type run struct {
	symbols []symbol
	counts  [4][256]int32
}

func (r *run) fill(q *quantiser, blocks []block, lo, hi int) {
	var masks [runBlocks]uint64
	most := 0
	for i := range hi - lo {
		var mask uint64
		for k, set := 0, over(&blocks[lo+i], &q.limits); set != 0; k, set = k+1, set>>8 {
			mask |= zigzagBits[k%8][uint8(set)]
		}
		masks[i], most = mask, most+2+bits.OnesCount64(mask)
	}
	out := make([]symbol, 0, most+most/16)
	for i := lo; i < hi; i++ {
		b, table := &blocks[i], uint8(2*min(i%3, 1))
		change := q.round(b, 0, 0.5)
		if i >= 3 {
			change -= q.round(&blocks[i-3], 0, 0.5)
		}
		out = append(out, newSymbol(table, 0, change))
		last := 0
		for mask := masks[i-lo]; mask != 0; mask &= mask - 1 {
			k := bits.TrailingZeros64(mask) % 64
			zeros := k - last - 1
			for ; zeros >= 16; zeros -= 16 {
				out = append(out, symbol{table + 1, sixteenZeros, 0})
			}
			out, last = append(out, newSymbol(table+1, uint8(zeros), q.round(b, k, lean))), k
		}
		if last < 63 {
			out = append(out, symbol{table + 1, endOfBlock, 0})
		}
	}
	for _, s := range out {
		r.counts[s.table%4][s.code]++
	}
	r.symbols = out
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

// pack returns the symbols' codes, which take that many bits, with ones to fill the last byte.
func pack(runs []run, codes *[4][256]code, size int) []byte {
	out := make([]byte, size/8+8)
	var pending uint64
	var count, at uint
	for i := range runs {
		for _, s := range runs[i].symbols {
			c, extra := codes[s.table%4][s.code], uint(s.code&15)
			length := uint(c.length) + extra
			pending, count = pending<<(length%64)|uint64(c.bits)<<extra|uint64(s.extra), count+length
			binary.BigEndian.PutUint64(out[at:], pending<<((64-count)%64))
			at, count = at+count/8, count%8
		}
	}
	out[at] |= 0xff >> count
	return out[:(size+7)/8]
}

// appendStuffed puts a zero after each byte that would start a marker.
func appendStuffed(out, scan []byte) []byte {
	out = slices.Grow(out, len(scan)+bytes.Count(scan, []byte{0xff})+2)
	for {
		at := bytes.IndexByte(scan, 0xff)
		if at < 0 {
			return append(out, scan...)
		}
		out, scan = append(append(out, scan[:at+1]...), 0), scan[at+1:]
	}
}
