// Package meshopt encodes and decodes the streams of EXT_meshopt_compression,
// and decodes those of KHR_meshopt_compression. It is written from their
// specifications, and quotes the headings of the first one's "Appendix A: Bitstream".
package meshopt

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged refuses a stream that does not hold what was asked for.
var ErrDamaged = errors.New("the compressed data is damaged")

var le = binary.LittleEndian

// The stream of "Mode 0: attributes".
const (
	attributesHeader = 0xa0
	groupSize        = 16
	minTailBytes     = 32
)

// The delta encoding modes, which a group's two header bits hold.
const (
	modeZero = iota
	modeSentinel2
	modeSentinel4
	modeBytes
)

func maxBlockElements(stride int) int { return min(8192/stride&^15, 256) }

// EncodeAttributes compresses elements of stride bytes, which is a multiple of 4 up to 256.
func EncodeAttributes(data []byte, stride int) []byte {
	out := []byte{attributesHeader}
	for start := 0; start < len(data); start += maxBlockElements(stride) * stride {
		count := min(maxBlockElements(stride), (len(data)-start)/stride)
		groupCount := (count + groupSize - 1) / groupSize
		for k := range stride {
			header := len(out)
			out = append(out, make([]byte, (groupCount+3)/4)...)
			for g := range groupCount {
				var deltas [groupSize]byte
				for i := range min(groupSize, count-g*groupSize) {
					at := start + (g*groupSize+i)*stride + k
					if at >= stride {
						d := data[at] - data[at-stride]
						deltas[i] = d<<1 ^ byte(int8(d)>>7)
					}
				}
				mode := cheapestMode(&deltas)
				out[header+g/4] |= mode << (g % 4 * 2)
				out = appendGroup(out, &deltas, mode)
			}
		}
	}
	// The tail block is padding, then the baseline element.
	out = append(out, make([]byte, max(0, minTailBytes-stride))...)
	return append(out, data[:stride]...)
}

// cheapestMode returns the one in which a group takes fewest bytes.
func cheapestMode(deltas *[groupSize]byte) byte {
	two, four := groupSize/4, groupSize/2
	for _, d := range deltas {
		if d >= 3 {
			two++
		}
		if d >= 15 {
			four++
		}
	}
	switch {
	case *deltas == [groupSize]byte{}:
		return modeZero
	case two <= min(four, groupSize):
		return modeSentinel2
	case four <= groupSize:
		return modeSentinel4
	}
	return modeBytes
}

func appendGroup(out []byte, deltas *[groupSize]byte, mode byte) []byte {
	switch mode {
	case modeZero:
		return out
	case modeBytes:
		return append(out, deltas[:]...)
	}
	width := 1 << mode
	start := len(out)
	sentinel := byte(1<<width - 1)
	out = append(out, make([]byte, 2*width)...)
	for i, d := range deltas {
		out[start+i*width/8] |= min(d, sentinel) << (8 - width - i*width%8)
		if d >= sentinel {
			out = append(out, d)
		}
	}
	return out
}

// A source hands out a stream's bytes. Past the end it gives zeros, and says so in short.
type source struct {
	rest  []byte
	short bool
}

var zeros [groupSize]byte

// take returns up to groupSize bytes.
func (s *source) take(n int) []byte {
	if n > len(s.rest) {
		s.rest, s.short = nil, true
		return zeros[:n]
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *source) varint() uint32 {
	v, n := binary.Uvarint(s.rest)
	if n <= 0 {
		s.rest, s.short = nil, true
		return 0
	}
	s.rest = s.rest[n:]
	return uint32(v)
}

func (s *source) finish() error {
	if s.short || len(s.rest) > 0 {
		return ErrDamaged
	}
	return nil
}
