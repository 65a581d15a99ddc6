package mesh

import (
	"math"
	"math/bits"
	"unsafe"
)

// mix continues a hash with two words.
func mix(hash, a, b uint64) uint64 {
	high, low := bits.Mul64(hash^a, bits.RotateLeft64(hash, 29)^b)
	high, low = bits.Mul64(high^low, 0x9E3779B97F4A7C15)
	return high ^ low
}

// matchEach is keyed's match for items that are compared in pairs.
func matchEach(first int, others []uint32, equal func(a, b uint32) bool) bool {
	for i, other := range others {
		if item := uint32(first + i); item != other && !equal(item, other) {
			return false
		}
	}
	return true
}

// A column is up to four numbers of each vertex, which lie stride apart.
type column struct {
	values        []float32
	stride, width int
}

// Floats returns the coordinates of some points, sharing their memory.
func Floats(points []Vec3) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(points))), 3*len(points))
}

func columnOf(points []Vec3) column { return column{Floats(points), 3, 3} }

// at returns the bits of a vertex's numbers. The two zeros, which compare equal, get the same.
func (c *column) at(vertex int) (words [4]uint32) {
	for k, x := range c.values[vertex*c.stride:][:c.width] {
		words[k] = math.Float32bits(x + 0)
	}
	return words
}

func (c *column) hashPortably(first int, hashes []uint64) {
	for i, hash := range hashes {
		words := c.at(first + i)
		hashes[i] = mix(hash, uint64(words[0])<<32|uint64(words[1]), uint64(words[2])<<32|uint64(words[3]))
	}
}

func (c *column) matchPortably(first int, others []uint32) bool {
	return matchEach(first, others, func(a, b uint32) bool { return c.at(int(a)) == c.at(int(b)) })
}

// columns compare vertices by all their numbers.
type columns []column

func columnsOf(attributes ...Attribute) (all columns) {
	for _, a := range attributes {
		for k := 0; k < a.Width && len(a.Values) > 0; k += 4 {
			all = append(all, column{a.Values[k:], a.Width, min(4, a.Width-k)})
		}
	}
	return all
}

func vertexKeys(m *Mesh) columns { return append(columnsOf(m.Attributes...), columnOf(m.Positions)) }

func (all columns) hash(first int, hashes []uint64) {
	for i := range all {
		all[i].hash(first, hashes)
	}
}

func (all columns) match(first int, others []uint32) bool {
	for i := range all {
		if !all[i].match(first, others) {
			return false
		}
	}
	return true
}

// faceKeys compares triangles, whichever corner they start at.
type faceKeys []uint32

func (f faceKeys) lowestFirst(face int) [3]uint32 {
	a, b, c := f[3*face], f[3*face+1], f[3*face+2]
	switch min(a, b, c) {
	case a:
		return [3]uint32{a, b, c}
	case b:
		return [3]uint32{b, c, a}
	}
	return [3]uint32{c, a, b}
}

func (f faceKeys) hash(first int, hashes []uint64) {
	for i, hash := range hashes {
		t := f.lowestFirst(first + i)
		hashes[i] = mix(hash, uint64(t[0])<<32|uint64(t[1]), uint64(t[2]))
	}
}

func (f faceKeys) match(first int, others []uint32) bool { return matchEach(first, others, f.equal) }

func (f faceKeys) equal(a, b uint32) bool { return f.lowestFirst(int(a)) == f.lowestFirst(int(b)) }
