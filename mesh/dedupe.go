package mesh

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	none = math.MaxUint32
	// runLength is the items that one task of a plain loop takes.
	runLength = 1 << 14
)

// keyed is a list of items that can be compared.
type keyed interface {
	// hash fills out with the hashes of the items from first on.
	hash(first int, out []uint32)
	equal(a, b uint32) bool
}

// dedupe numbers the distinct items in order of first appearance. It returns
// each item's number, and the first item with each number.
//
// Copies usually lie close together, so each run is reduced alone, in cache and
// in parallel, and only the survivors meet.
func dedupe(n int, items keyed) (ids, firsts []uint32) {
	ids = make([]uint32, n)
	survivors := make([][]entry, parallel.Count(n, runLength))
	type scratch struct {
		hashes []uint32
		table  table
	}
	parallel.With(len(survivors), func() *scratch {
		return &scratch{make([]uint32, min(n, runLength)), newTable(min(n, runLength))}
	}, func(s *scratch, run int) {
		lo := run * runLength
		hashes := s.hashes[:min(runLength, n-lo)]
		items.hash(lo, hashes)
		s.table.reset()
		for i, h := range hashes {
			ids[lo+i] = s.table.number(entry{h, uint32(lo + i)}, items)
		}
		survivors[run] = append([]entry(nil), s.table.entries...)
	})

	starts := make([]uint32, len(survivors)+1)
	for i, run := range survivors {
		starts[i+1] = starts[i] + uint32(len(run))
	}
	all := slices.Concat(survivors...)
	numbers := firstOccurrences(all, items)
	firsts = make([]uint32, 0, len(all))
	for i, first := range numbers {
		numbers[i] = numbers[first]
		if first == uint32(i) {
			numbers[i] = uint32(len(firsts))
			firsts = append(firsts, all[i].item)
		}
	}
	parallel.Ranges(n, runLength, func(lo, hi int) {
		run := numbers[starts[lo/runLength]:]
		for i := lo; i < hi; i++ {
			ids[i] = run[ids[i]]
		}
	})
	return ids, firsts
}

// firstOccurrences returns the place of the first entry that is equal to each. Every
// thread takes a share of the hashes, which does not change the answer.
func firstOccurrences(all []entry, items keyed) []uint32 {
	const batch = 64
	places := make([]uint32, len(all))
	shares := uint64(max(1, min(runtime.GOMAXPROCS(0), 8, len(all)/runLength)))
	parallel.Each(int(shares), func(share int) {
		own := func(e entry) int { return int(1 - min(1, uint64(e.hash)*shares>>32^uint64(share))) }
		count := 0
		for _, e := range all {
			count += own(e)
		}
		t := newTable(count)
		firsts := make([]uint32, 0, count)
		for at := 0; at < len(all); {
			var few [batch]uint32
			n := 0
			for ; at < len(all) && n < batch; at++ {
				few[n] = uint32(at)
				n += own(all[at])
			}
			// This brings their slots into the cache all at once, where number would wait for each.
			for _, i := range few[:n] {
				t.prefetched += t.slots[all[i].hash&uint32(len(t.slots)-1)]
			}
			for _, i := range few[:n] {
				number := t.number(all[i], items)
				if int(number) == len(firsts) {
					firsts = append(firsts, i)
				}
				places[i] = firsts[number]
			}
		}
	})
	return places
}

type entry struct{ hash, item uint32 }

// A table is an open-addressed set of items.
type table struct {
	slots   []uint32 // an index into entries, plus one
	entries []entry
	// prefetched keeps the compiler from dropping reads that only fill the cache.
	prefetched uint32
}

func newTable(capacity int) table {
	return table{slots: make([]uint32, 1<<bits.Len(uint(capacity+capacity/2))), entries: make([]entry, 0, capacity)}
}

func (t *table) reset() {
	clear(t.slots)
	t.entries = t.entries[:0]
}

// number returns the index of the entry equal to e, adding it if there is none.
func (t *table) number(e entry, items keyed) uint32 {
	mask := uint32(len(t.slots) - 1)
	for at := e.hash & mask; ; at = (at + 1) & mask {
		slot := t.slots[at]
		if slot == 0 {
			t.entries = append(t.entries, e)
			t.slots[at] = uint32(len(t.entries))
			return uint32(len(t.entries) - 1)
		}
		if old := t.entries[slot-1]; old.hash == e.hash && items.equal(old.item, e.item) {
			return slot - 1
		}
	}
}

func mix(h, x uint32) uint32 {
	wide := uint64(h^x) * 0x9E3779B97F4A7C15
	return uint32(wide >> 32)
}

// floatKey gives the two zeros, which compare equal, the same bits.
func floatKey(x float32) uint64 { return uint64(math.Float32bits(x + 0)) }

// hashFloats continues a hash with four numbers. The two products are independent, and so quick.
func hashFloats(h uint32, x, y, z, w float32) uint32 {
	xy := (floatKey(x)<<32 | floatKey(y)) * 0x9E3779B97F4A7C15
	zw := (floatKey(z)<<32 | floatKey(w)) * 0xC2B2AE3D27D4EB4F
	sum := xy + bits.RotateLeft64(zw, 23) + uint64(h)
	return uint32((sum ^ sum>>32) * 0xD6E8FEB86659FD93 >> 32)
}

func hashVec(h uint32, p Vec3) uint32 { return hashFloats(h, p.X, p.Y, p.Z, 0) }

// vertexKeys compares vertices by position, if they have one, and by attributes.
type vertexKeys Mesh

func (m *vertexKeys) hash(first int, out []uint32) {
	clear(out)
	if m.Positions != nil {
		for i, p := range m.Positions[first : first+len(out)] {
			out[i] = hashVec(0, p)
		}
	}
	for _, a := range m.Attributes {
		for k := 0; k < a.Width; k += 4 {
			// A narrow attribute repeats its last number.
			values := a.Values[first*a.Width+k:]
			y, z, w := min(1, a.Width-k-1), min(2, a.Width-k-1), min(3, a.Width-k-1)
			for i, h := range out {
				at := i * a.Width
				out[i] = hashFloats(h, values[at], values[at+y], values[at+z], values[at+w])
			}
		}
	}
}

func (m *vertexKeys) equal(a, b uint32) bool {
	if m.Positions != nil && m.Positions[a] != m.Positions[b] {
		return false
	}
	for i := range m.Attributes {
		values := m.Attributes[i].Values
		width := m.Attributes[i].Width
		x, y := values[int(a)*width:], values[int(b)*width:]
		switch width {
		case 3:
			if x[2] != y[2] || x[1] != y[1] || x[0] != y[0] {
				return false
			}
		case 4:
			if x[3] != y[3] || x[2] != y[2] || x[1] != y[1] || x[0] != y[0] {
				return false
			}
		default:
			if !slices.Equal(x[:width], y[:width]) {
				return false
			}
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

func (f faceKeys) hash(first int, out []uint32) {
	for i := range out {
		t := f.lowestFirst(first + i)
		out[i] = mix(mix(mix(1, t[0]), t[1]), t[2])
	}
}

func (f faceKeys) equal(a, b uint32) bool { return f.lowestFirst(int(a)) == f.lowestFirst(int(b)) }
