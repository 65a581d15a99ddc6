// Package meshopt encodes and decodes the streams of EXT_meshopt_compression,
// and decodes those of KHR_meshopt_compression. It is written from their specifications.
package meshopt

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged refuses a stream that does not hold what was asked for.
var ErrDamaged = errors.New("the compressed data is damaged")

var le = binary.LittleEndian

const (
	attributesHeader = 0xa0
	groupSize        = 16
	shortestTail     = 32
)

func blockElements(stride int) int { return min(8192/stride&^15, 256) }

// EncodeAttributes compresses elements of stride bytes, which is a multiple of 4 up to 256.
func EncodeAttributes(data []byte, stride int) []byte {
	out := []byte{attributesHeader}
	for start := 0; start < len(data); start += blockElements(stride) * stride {
		count := min(blockElements(stride), (len(data)-start)/stride)
		groups := (count + groupSize - 1) / groupSize
		for k := range stride {
			header := len(out)
			out = append(out, make([]byte, (groups+3)/4)...)
			for g := range groups {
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
	return append(append(out, make([]byte, max(0, shortestTail-stride))...), data[:stride]...)
}

// cheapestMode returns 0 for all zeros, or else the power of two of the bits for each delta.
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
		return 0
	case two <= min(four, groupSize):
		return 1
	case four <= groupSize:
		return 2
	}
	return 3
}

func appendGroup(out []byte, deltas *[groupSize]byte, mode byte) []byte {
	switch mode {
	case 0:
		return out
	case 3:
		return append(out, deltas[:]...)
	}
	width, start := 1<<mode, len(out)
	escape := byte(1<<width - 1)
	out = append(out, make([]byte, 2*width)...)
	for i, d := range deltas {
		out[start+i*width/8] |= min(d, escape) << (8 - width - i*width%8)
		if d >= escape {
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
