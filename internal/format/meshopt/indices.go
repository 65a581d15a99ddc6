package meshopt

import (
	"bytes"
	"encoding/binary"
)

// The streams of "Mode 1: triangles" and "Mode 2: indices".
const (
	trianglesHeader = 0xe1
	indicesHeader   = 0xd1

	// The nibbles that name a corner.
	nextVertex, lastMinusOne, lastPlusOne, explicit = 0, 13, 14, 15
	// The codes of a triangle with no recent edge start at codeFromTable, whose low nibble is a place in codeaux.
	codeFromTable = 0xf0
	// With these two, a byte of data names the second and third corners.
	codeFirstNext, codeFirstExplicit = 0xfe, 0xff
)

// codeaux lists the second and third corners that a triangle's code can name alone.
var codeaux = [16]byte{0x00, 0x01, 0x10, 0x02, 0x20, 0x03, 0x30, 0x04, 0x40, 0x05, 0x50, 0x06, 0x60, 0x07}

// A fifo holds the last 16 items, the newest at age 0.
type fifo[T comparable] struct {
	items [16]T
	count uint
}

func (r *fifo[T]) push(item T) {
	r.items[r.count%16] = item
	r.count++
}

func (r *fifo[T]) at(age byte) T { return r.items[(r.count-1-uint(age))%16] }

// age returns that of an item, from youngest to under oldest.
func (r *fifo[T]) age(item T, youngest, oldest byte) (byte, bool) {
	for age := youngest; age < oldest && uint(age) < r.count; age++ {
		if r.at(age) == item {
			return age, true
		}
	}
	return 0, false
}

// A triangleState is what encoder and decoder both remember.
type triangleState struct {
	next, last uint32
	edgeFIFO   fifo[[2]uint32]
	vertexFIFO fifo[uint32]
}

// appendIndex appends the zigzag-encoded delta from last, as a varint-7.
func (ts *triangleState) appendIndex(data []byte, index uint32) []byte {
	delta := index - ts.last
	ts.last = index
	return binary.AppendUvarint(data, uint64(delta<<1^uint32(int32(delta)>>31)))
}

// pushAfterEdge notes a triangle that began with a recent edge.
func (ts *triangleState) pushAfterEdge(t [3]uint32, third byte) {
	if third == nextVertex || third >= lastMinusOne {
		ts.vertexFIFO.push(t[2])
	}
	ts.edgeFIFO.push([2]uint32{t[2], t[1]})
	ts.edgeFIFO.push([2]uint32{t[0], t[2]})
}

// pushAll notes any other triangle, given the nibbles of its last two corners.
func (ts *triangleState) pushAll(t [3]uint32, aux byte) {
	ts.vertexFIFO.push(t[0])
	for k, nibble := range [2]byte{aux >> 4, aux & 15} {
		if nibble == nextVertex || nibble == explicit {
			ts.vertexFIFO.push(t[1+k])
		}
	}
	for k := range 3 {
		ts.edgeFIFO.push([2]uint32{t[(k+1)%3], t[k]})
	}
}

// EncodeTriangles compresses a list of triangles, whose corners it may rotate.
// It works best when vertices are numbered in order of use.
func EncodeTriangles(indices []uint32) []byte {
	var ts triangleState
	var data []byte
	codes := []byte{trianglesHeader}
	for ; len(indices) >= 3; indices = indices[3:] {
		turned := func(k int) [3]uint32 { return [3]uint32{indices[k], indices[(k+1)%3], indices[(k+2)%3]} }
		t := turned(0)
		edge := byte(0)
		shares := false
		for k := 0; k < 3 && !shares; k++ {
			edge, shares = ts.edgeFIFO.age([2]uint32{indices[k], indices[(k+1)%3]}, 0, 15)
			if shares || indices[k] == ts.next && t[0] != ts.next {
				t = turned(k)
			}
		}
		var code byte
		if shares {
			code, data = ts.encodeThird(t, data)
			code |= edge << 4
		} else {
			code, data = ts.encodeAll(t, data)
		}
		codes = append(codes, code)
	}
	return append(append(codes, data...), codeaux[:]...)
}

func (ts *triangleState) encodeThird(t [3]uint32, data []byte) (byte, []byte) {
	third, cached := ts.vertexFIFO.age(t[2], 1, lastMinusOne)
	switch {
	case cached:
	case t[2] == ts.next:
		ts.next++
	case t[2] == ts.last-1:
		third = lastMinusOne
		ts.last = t[2]
	case t[2] == ts.last+1:
		third = lastPlusOne
		ts.last = t[2]
	default:
		third = explicit
		data = ts.appendIndex(data, t[2])
	}
	ts.pushAfterEdge(t, third)
	return third, data
}

func (ts *triangleState) encodeAll(t [3]uint32, data []byte) (byte, []byte) {
	nibbles := [3]byte{explicit, explicit, explicit}
	for k, v := range t {
		// After an explicit corner, two that are next would read as a restart.
		restarts := k == 2 && nibbles[0] == explicit && nibbles[1] == nextVertex
		if age, cached := ts.vertexFIFO.age(v, 0, 14); cached && k > 0 {
			nibbles[k] = age + 1
		} else if v == ts.next && !restarts {
			nibbles[k] = nextVertex
			ts.next++
		}
	}
	aux := nibbles[1]<<4 | nibbles[2]
	code := byte(codeFirstExplicit)
	if nibbles[0] == nextVertex {
		code = codeFirstNext
		if at := bytes.IndexByte(codeaux[:14], aux); at >= 0 {
			code = codeFromTable | byte(at)
		}
	}
	if code >= codeFirstNext {
		data = append(data, aux)
	}
	for k, nibble := range nibbles {
		if nibble == explicit {
			data = ts.appendIndex(data, t[k])
		}
	}
	ts.pushAll(t, aux)
	return code, data
}

// DecodeTriangles fills out with indices of stride bytes, which is 2 or 4.
func DecodeTriangles(out, stream []byte, stride int) error {
	if stride != 2 && stride != 4 || len(out)%(3*stride) != 0 {
		return ErrDamaged
	}
	if len(stream) < 1+len(out)/(3*stride)+len(codeaux) || stream[0] != trianglesHeader {
		return ErrDamaged
	}
	codes := stream[1:][:len(out)/(3*stride)]
	table := stream[len(stream)-len(codeaux):]
	s := source{rest: stream[1+len(codes) : len(stream)-len(codeaux)]}
	var ts triangleState
	corner := func(nibble, youngest byte) uint32 {
		switch nibble {
		case nextVertex:
			ts.next++
			return ts.next - 1
		case explicit:
			v := s.varint()
			ts.last += v>>1 ^ -(v & 1)
			return ts.last
		}
		return ts.vertexFIFO.at(nibble - 1 + youngest)
	}
	for i, code := range codes {
		var t [3]uint32
		if third := code & 15; code < codeFromTable {
			edge := ts.edgeFIFO.at(code >> 4)
			t[0], t[1] = edge[0], edge[1]
			if third == lastMinusOne || third == lastPlusOne {
				ts.last += 2*uint32(third-lastMinusOne) - 1
				t[2] = ts.last
			} else {
				t[2] = corner(third, 1)
			}
			ts.pushAfterEdge(t, third)
		} else {
			first := byte(nextVertex)
			aux := table[third]
			if code >= codeFirstNext {
				first = (code - codeFirstNext) * explicit
				aux = s.take(1)[0]
				if aux == 0 {
					ts.next = 0
				}
			}
			t = [3]uint32{corner(first, 0), corner(aux>>4, 0), corner(aux&15, 0)}
			ts.pushAll(t, aux)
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
	if stride != 2 && stride != 4 || len(stream) < 1+tail || stream[0] != indicesHeader {
		return ErrDamaged
	}
	s := source{rest: stream[1 : len(stream)-tail]}
	var baselines [2]uint32
	for at := 0; at+stride <= len(out) && !s.short; at += stride {
		v := s.varint()
		baselines[v&1] += v>>2 ^ -(v >> 1 & 1)
		put(out[at:], stride, baselines[v&1])
	}
	return s.finish()
}
