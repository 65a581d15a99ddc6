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
// four tables: luma's DC and AC, then chroma's.
type symbol struct {
	table, code uint8
	extra       uint16
}

func newSymbol(table, zeros uint8, value int32) symbol {
	sign := value >> 31
	length := bits.Len32(uint32(value ^ sign - sign))
	return symbol{table, zeros<<4 | uint8(length), uint16((value + sign) & (1<<(length%32) - 1))}
}

// acRounding rounds an AC coefficient toward zero a little, which saves more bytes than it adds error.
const acRounding = 0.38

// A quantiser rounds blocks.
type quantiser struct {
	// scales are in zigzag order.
	scales *[64]float32
	// limits hold the largest of each coefficient that rounds to zero.
	limits block
}

func newQuantiser(scales *[64]float32) *quantiser {
	q := &quantiser{scales: scales}
	for i, at := range zigzag {
		q.limits[at] = int16((1 - acRounding) * 1.00005 / scales[i])
	}
	q.limits[0] = math.MaxInt16 // The DC coefficient is written apart.
	return q
}

func (q *quantiser) round(b *block, i int, up float32) int32 {
	x := int32(b[zigzag[i]%64])
	sign := x >> 31
	return int32(float32(x^sign-sign)*q.scales[i]+up) ^ sign - sign
}

// zigzagBits moves the bits of each byte of a block's mask to zigzag order.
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
		set := over(&blocks[lo+i], &q.limits)
		for k := 0; set != 0; k++ {
			mask |= zigzagBits[k%8][uint8(set)]
			set >>= 8
		}
		masks[i] = mask
		most += 2 + bits.OnesCount64(mask)
	}
	out := make([]symbol, 0, most+most/16)
	for i := lo; i < hi; i++ {
		b := &blocks[i]
		table := uint8(2 * min(i%3, 1))
		difference := q.round(b, 0, 0.5)
		if i >= 3 {
			difference -= q.round(&blocks[i-3], 0, 0.5)
		}
		out = append(out, newSymbol(table, 0, difference))
		last := 0
		for mask := masks[i-lo]; mask != 0; mask &= mask - 1 {
			k := bits.TrailingZeros64(mask) % 64
			zeros := k - last - 1
			for ; zeros >= 16; zeros -= 16 {
				out = append(out, symbol{table + 1, zrl, 0})
			}
			out = append(out, newSymbol(table+1, uint8(zeros), q.round(b, k, acRounding)))
			last = k
		}
		if last < 63 {
			out = append(out, symbol{table + 1, eob, 0})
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

// huffman fills codes, and returns their table as section B.2.4.2 holds it.
func huffman(counts *[256]int, codes *[256]code) []byte {
	const reserved = 256 // The code of all ones may not be used.
	var lengths [257]int
	// Raising the rarest counts flattens the tree until it is shallow enough.
	for floor := 1; floor == 1 || slices.Max(lengths[:]) > maxCodeLength; floor *= 4 {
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
		clear(lengths[:])
		for ; len(trees) > 1; trees = trees[1:] {
			slices.SortStableFunc(trees, func(a, b tree) int { return cmp.Compare(a.count, b.count) })
			trees[1] = tree{trees[0].count + trees[1].count, append(trees[0].leaves, trees[1].leaves...)}
			for _, s := range trees[1].leaves {
				lengths[s]++
			}
		}
	}
	table := make([]byte, maxCodeLength)
	next := uint16(0)
	for length := 1; length <= maxCodeLength; length++ {
		for s := range codes {
			if lengths[s] == length {
				codes[s] = code{next, uint8(length)}
				next++
				table[length-1]++
				table = append(table, byte(s))
			}
		}
		next <<= 1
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
			c := codes[s.table%4][s.code]
			extra := uint(s.code & 15)
			length := uint(c.length) + extra
			pending = pending<<(length%64) | uint64(c.bits)<<extra | uint64(s.extra)
			count += length
			binary.BigEndian.PutUint64(out[at:], pending<<((64-count)%64))
			at += count / 8
			count %= 8
		}
	}
	out[at] |= 0xff >> count
	return out[:(size+7)/8]
}

// appendStuffed puts a zero after each byte that would start a marker (section F.1.2.3).
func appendStuffed(out, scan []byte) []byte {
	out = slices.Grow(out, len(scan)+bytes.Count(scan, []byte{markerPrefix})+2)
	for {
		at := bytes.IndexByte(scan, markerPrefix)
		if at < 0 {
			return append(out, scan...)
		}
		out = append(append(out, scan[:at+1]...), stuffedZero)
		scan = scan[at+1:]
	}
}
