package draco

import (
	"encoding/binary"
	"math"
)

const (
	// A bit's probability is in parts of rabsPrecision, and its decoder's state is kept at rabsLBase or above.
	rabsPrecision, rabsLBase = 256, 4096
	// taggedSymbols is the symbol encoding method that is not raw.
	taggedSymbols = 0
)

type stream struct{ rest []byte }

func (s *stream) take(n int) []byte {
	require(n <= len(s.rest))
	taken := s.rest[:n:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *stream) byte() byte { return s.take(1)[0] }

func little(bytes []byte) (v uint32) {
	for i, b := range bytes {
		v |= uint32(b) << (8 * i)
	}
	return v
}

func (s *stream) little(bytes int) uint32 { return little(s.take(bytes)) }
func (s *stream) float() float32          { return math.Float32frombits(s.little(4)) }

// varint reads a count or an id, which must be small enough to multiply.
func (s *stream) varint() int {
	v, n := binary.Uvarint(s.rest)
	require(n > 0 && v < 1<<29)
	s.rest = s.rest[n:]
	return int(v)
}

// A bitReader reads plain bits, the lowest of each byte first.
type bitReader struct {
	data []byte
	at   int
}

func (b *bitReader) read(n int) (v uint32) {
	for i := range n {
		v |= uint32(b.data[b.at>>3]>>(b.at&7)&1) << i
		b.at++
	}
	return v
}

// An ansDecoder is the state of an asymmetric numeral system, which reads its bytes backward.
type ansDecoder struct {
	data         []byte
	state, lBase uint32
}

func (s *stream) ansDecoder(lBase uint32) ansDecoder {
	data := s.take(s.varint())
	n := 1 + int(data[len(data)-1]>>6)
	return ansDecoder{data[:len(data)-n], lBase + little(data[len(data)-n:])&(1<<(8*n-2)-1), lBase}
}

func (c *ansDecoder) renormalise() {
	for c.state < c.lBase && len(c.data) > 0 {
		c.state = c.state<<8 | uint32(c.data[len(c.data)-1])
		c.data = c.data[:len(c.data)-1]
	}
}

// rabsDecoder reads the header of a run of coded bits, and returns their source.
func (s *stream) rabsDecoder() func() bool {
	ones := rabsPrecision - uint32(s.byte())
	c := s.ansDecoder(rabsLBase)
	return func() bool {
		c.renormalise()
		whole := c.state / rabsPrecision * ones
		part := c.state % rabsPrecision
		if part < ones {
			c.state = whole + part
		} else {
			c.state -= whole + ones
		}
		return part < ones
	}
}

// ransDecoder reads the frequencies of symbols of up to that many bits, and returns their source.
func (d *decoder) ransDecoder(bits int) func() uint32 {
	precision := min(max(3*bits/2, 12), 20)
	count := d.varint()
	d.reserve(count+1<<precision/2, 8)
	starts := make([]uint32, 1, count+1)
	slots := make([]uint32, 0, 1<<precision)
	for len(starts) <= count {
		first := d.byte()
		if first&3 == 3 { // a run of symbols that never occur
			for range first>>2 + 1 {
				starts = append(starts, uint32(len(slots)))
			}
			continue
		}
		frequency := int(first>>2) | int(d.little(int(first&3)))<<6
		require(len(slots)+frequency <= 1<<precision)
		for range frequency {
			slots = append(slots, uint32(len(starts)-1))
		}
		starts = append(starts, uint32(len(slots)))
	}
	c := d.ansDecoder(4 << precision)
	return func() uint32 {
		c.renormalise()
		slot := c.state & (1<<precision - 1)
		symbol := slots[slot]
		c.state = c.state>>precision*(starts[symbol+1]-starts[symbol]) + slot - starts[symbol]
		return symbol
	}
}

// symbols reads count numbers, in groups of width.
func (d *decoder) symbols(count, width int) []uint32 {
	d.reserve(count, 4)
	out := make([]uint32, count)
	if count == 0 {
		return out
	}
	if method := d.byte(); method != taggedSymbols {
		next := d.ransDecoder(int(d.byte()))
		for i := range out {
			out[i] = next()
		}
		return out
	}
	// Each group has a tag, which is a length, and then that many plain bits for each number.
	nextLength := d.ransDecoder(5)
	plain := bitReader{data: d.rest}
	length := 0
	for i := range out {
		if i%width == 0 {
			length = int(nextLength())
			require(length <= 32)
		}
		out[i] = plain.read(length)
	}
	d.take((plain.at + 7) / 8)
	return out
}
