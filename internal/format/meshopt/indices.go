package meshopt

import (
	"bytes"
	"encoding/binary"
)

const (
	trianglesHeader = 0xe1
	sequenceHeader  = 0xd1

	// The nibbles that name a corner.
	isNext, beforeLast, afterLast, spelt = 0, 13, 14, 15
	// The codes of a triangle with no recent edge, whose other corners take a byte.
	startsNext, startsSpelt = 0xfe, 0xff
)

// pairs lists the second and third corners that a triangle's code can name alone.
var pairs = [16]byte{0x00, 0x01, 0x10, 0x02, 0x20, 0x03, 0x30, 0x04, 0x40, 0x05, 0x50, 0x06, 0x60, 0x07}

// A recent holds the last 16 items, the newest at age 0.
type recent[T comparable] struct {
	items [16]T
	count uint
}

func (r *recent[T]) push(item T)   { r.items[r.count%16], r.count = item, r.count+1 }
func (r *recent[T]) at(age byte) T { return r.items[(r.count-1-uint(age))%16] }

// age returns that of an item, from youngest to under oldest.
func (r *recent[T]) age(item T, youngest, oldest byte) (byte, bool) {
	for age := youngest; age < oldest && uint(age) < r.count; age++ {
		if r.at(age) == item {
			return age, true
		}
	}
	return 0, false
}

// A walk is what encoder and decoder both remember.
type walk struct {
	next, last uint32
	edges      recent[[2]uint32]
	vertices   recent[uint32]
}

func (w *walk) spell(data []byte, index uint32) []byte {
	delta := index - w.last
	w.last = index
	return binary.AppendUvarint(data, uint64(delta<<1^uint32(int32(delta)>>31)))
}

// onEdge notes a triangle that began with a recent edge.
func (w *walk) onEdge(t [3]uint32, third byte) {
	if third == isNext || third >= beforeLast {
		w.vertices.push(t[2])
	}
	w.edges.push([2]uint32{t[2], t[1]})
	w.edges.push([2]uint32{t[0], t[2]})
}

// alone notes any other triangle, given the nibbles of its last two corners.
func (w *walk) alone(t [3]uint32, pair byte) {
	w.vertices.push(t[0])
	for k, nibble := range [2]byte{pair >> 4, pair & 15} {
		if nibble == isNext || nibble == spelt {
			w.vertices.push(t[1+k])
		}
	}
	for k := range 3 {
		w.edges.push([2]uint32{t[(k+1)%3], t[k]})
	}
}

// EncodeTriangles compresses a list of triangles, whose corners it may rotate.
// It works best when vertices are numbered in order of use.
func EncodeTriangles(indices []uint32) []byte {
	var w walk
	var data []byte
	codes := []byte{trianglesHeader}
	for ; len(indices) >= 3; indices = indices[3:] {
		turned := func(k int) [3]uint32 { return [3]uint32{indices[k], indices[(k+1)%3], indices[(k+2)%3]} }
		t, edge, shares := turned(0), byte(0), false
		for k := 0; k < 3 && !shares; k++ {
			if edge, shares = w.edges.age([2]uint32{indices[k], indices[(k+1)%3]}, 0, 15); shares || indices[k] == w.next && t[0] != w.next {
				t = turned(k)
			}
		}
		var code byte
		if shares {
			code, data = w.encodeThird(t, data)
			code |= edge << 4
		} else {
			code, data = w.encodeAll(t, data)
		}
		codes = append(codes, code)
	}
	return append(append(codes, data...), pairs[:]...)
}

func (w *walk) encodeThird(t [3]uint32, data []byte) (byte, []byte) {
	third, cached := w.vertices.age(t[2], 1, beforeLast)
	switch {
	case cached:
	case t[2] == w.next:
		w.next++
	case t[2] == w.last-1:
		third, w.last = beforeLast, t[2]
	case t[2] == w.last+1:
		third, w.last = afterLast, t[2]
	default:
		third, data = spelt, w.spell(data, t[2])
	}
	w.onEdge(t, third)
	return third, data
}

func (w *walk) encodeAll(t [3]uint32, data []byte) (byte, []byte) {
	nibbles := [3]byte{spelt, spelt, spelt}
	for k, v := range t {
		// After a spelt corner, two that are next would read as a restart.
		restarts := k == 2 && nibbles[0] == spelt && nibbles[1] == isNext
		if age, cached := w.vertices.age(v, 0, 14); cached && k > 0 {
			nibbles[k] = age + 1
		} else if v == w.next && !restarts {
			nibbles[k], w.next = isNext, w.next+1
		}
	}
	pair, code := nibbles[1]<<4|nibbles[2], byte(startsSpelt)
	if nibbles[0] == isNext {
		code = startsNext
		if at := bytes.IndexByte(pairs[:14], pair); at >= 0 {
			code = 0xf0 | byte(at)
		}
	}
	if code >= startsNext {
		data = append(data, pair)
	}
	for k, nibble := range nibbles {
		if nibble == spelt {
			data = w.spell(data, t[k])
		}
	}
	w.alone(t, pair)
	return code, data
}

// DecodeTriangles fills out with indices of stride bytes, which is 2 or 4.
func DecodeTriangles(out, stream []byte, stride int) error {
	if stride != 2 && stride != 4 || len(out)%(3*stride) != 0 || len(stream) < 1+len(out)/(3*stride)+len(pairs) || stream[0] != trianglesHeader {
		return ErrDamaged
	}
	codes, table := stream[1:][:len(out)/(3*stride)], stream[len(stream)-len(pairs):]
	s := source{rest: stream[1+len(codes) : len(stream)-len(pairs)]}
	var w walk
	corner := func(nibble, youngest byte) uint32 {
		switch nibble {
		case isNext:
			w.next++
			return w.next - 1
		case spelt:
			v := s.varint()
			w.last += v>>1 ^ -(v & 1)
			return w.last
		}
		return w.vertices.at(nibble - 1 + youngest)
	}
	for i, code := range codes {
		var t [3]uint32
		if third := code & 15; code < 0xf0 {
			edge := w.edges.at(code >> 4)
			if t[0], t[1] = edge[0], edge[1]; third == beforeLast || third == afterLast {
				w.last += 2*uint32(third-beforeLast) - 1
				t[2] = w.last
			} else {
				t[2] = corner(third, 1)
			}
			w.onEdge(t, third)
		} else {
			first, pair := byte(isNext), table[third]
			if code >= startsNext {
				if first, pair = (code-startsNext)*spelt, s.take(1)[0]; pair == 0 {
					w.next = 0
				}
			}
			t = [3]uint32{corner(first, 0), corner(pair>>4, 0), corner(pair&15, 0)}
			w.alone(t, pair)
		}
		for k, v := range t {
			put(out[(3*i+k)*stride:], stride, v)
		}
	}
	return s.finish()
}

func put(out []byte, stride int, index uint32) {
	if stride == 2 {
		le.PutUint16(out, uint16(index))
	} else {
		le.PutUint32(out, index)
	}
}

// DecodeSequence fills out with indices of any topology, of 2 or 4 bytes each.
func DecodeSequence(out, stream []byte, stride int) error {
	const tail = 4
	if stride != 2 && stride != 4 || len(stream) < 1+tail || stream[0] != sequenceHeader {
		return ErrDamaged
	}
	s := source{rest: stream[1 : len(stream)-tail]}
	var last [2]uint32
	for at := 0; at+stride <= len(out) && !s.short; at += stride {
		v := s.varint()
		last[v&1] += v>>2 ^ -(v >> 1 & 1)
		put(out[at:], stride, last[v&1])
	}
	return s.finish()
}
