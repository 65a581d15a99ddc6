package mesh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func numbered[K comparable](keys []K) (ids, firsts []uint32) {
	numbers := map[K]uint32{}
	for i, key := range keys {
		if _, known := numbers[key]; !known {
			numbers[key] = uint32(len(firsts))
			firsts = append(firsts, uint32(i))
		}
		ids = append(ids, numbers[key])
	}
	return ids, firsts
}

// colliding gives all items one hash under the first seed that it sees.
type colliding struct {
	columns
	seeds map[uint64]bool
}

func (c colliding) hash(first int, hashes []uint64) {
	if c.seeds[hashes[0]] = true; len(c.seeds) > 1 {
		c.columns.hash(first, hashes)
	}
}

func TestDedupeNumbersVerticesAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []float32{0, float32(math.Copysign(0, -1)), 1, -1, 1.0000001}
	for _, n := range []int{1, 2, 900, 3*runLength + 5} {
		for width := 1; width <= 7; width++ {
			keys, a := make([][7]float32, n), Attribute{Width: width}
			for i := range keys {
				for k := range width {
					keys[i][k] = numbers[random.IntN(len(numbers))]
				}
				a.Values = append(a.Values, keys[i][:width]...)
			}
			wantIDs, wantFirsts := numbered(keys)
			var items keyed = columnsOf(a)
			if n == 900 {
				items = colliding{columnsOf(a), map[uint64]bool{}}
			}
			if ids, firsts := dedupe(n, items); !slices.Equal(ids, wantIDs) || !slices.Equal(firsts, wantFirsts) {
				t.Errorf("%d vertices of %d numbers make %d, not %d", n, width, len(firsts), len(wantFirsts))
			}
		}
	}
}

func TestShellsMeetWhereverTheyShareAPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 200 {
		// Each face has an earlier one's vertex, a copy of its position, or neither.
		m := &Mesh{}
		var pieces []int
		shared := []float32{0.1, 0.97, 0.995}[trial%3]
		for f := range 1 + trial*3 {
			piece, first := f, uint32(len(m.Positions))
			m.Positions = append(m.Positions, Vec3{float32(f), 0, 0}, Vec3{float32(f), 1, 0}, Vec3{float32(f), 0, 1})
			m.Indices = append(m.Indices, first, first+1, first+2)
			if f > 0 && random.IntN(100) > 0 {
				earlier := m.Indices[3*random.IntN(f)+1]
				m.Positions[first], piece = m.Positions[earlier], pieces[earlier]
				if random.Float32() < shared {
					m.Indices[3*f] = earlier
				}
			}
			pieces = append(pieces, piece, piece, piece)
		}
		if trial%2 == 0 { // Unused vertices are pieces too, so without them one piece may be most of the mesh.
			ids, kept := firstUses(m)
			m = m.renumber(ids, kept)
			all := pieces
			pieces = nil
			for _, v := range kept {
				pieces = append(pieces, all[v])
			}
		}
		want, firsts := numbered(pieces)
		if got, count := Shells(m); count != len(firsts) || !slices.Equal(got, want) {
			t.Fatalf("trial %d: there are %d shells, not %d", trial, count, len(firsts))
		}
	}
}
