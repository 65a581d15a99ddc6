package voxelize

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARegionGrowsByABox(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for by := 1; by <= widestGap; by++ {
		g := NewGrid([3]int{50, 40, 45})
		want := map[Cell]bool{}
		for range 100 / by / by {
			c := Cell{random.IntN(50), random.IntN(40), random.IntN(45)}
			g.Set(c, 1)
			for i, span := 0, 2*by+1; i < span*span*span; i++ {
				want[c.Add(Cell{1 + i%span, 1 + i/span%span, 1 + i/span/span})] = true
			}
		}
		grown := regionOf(g, by+1).grown(by)
		got := map[Cell]bool{}
		for z, layer := range grown.layers {
			for _, r := range layer {
				for i := int(r.from); i < int(r.to); i++ {
					got[Cell{i % grown.size[0], i / grown.size[0], z}] = true
				}
			}
		}
		if !maps.Equal(got, want) || grown.count() != len(want) {
			t.Errorf("by %d it has %d cells, want %d", by, grown.count(), len(want))
		}
	}
}

func TestBothSidesOfAThinWallCount(t *testing.T) {
	spaces, wall := NewGrid([3]int{3, 1, 1}), NewGrid([3]int{3, 1, 1})
	spaces.Set(Cell{X: 0}, 1)
	wall.Set(Cell{X: 1}, 1)
	spaces.Set(Cell{X: 2}, 1)
	r := regionOf(spaces, 1)
	labels, count := r.pieces()
	if faces := r.facesAgainst(regionOf(wall, 1), labels, count); !slices.Equal(faces, []int{1, 1}) {
		t.Errorf("the spaces have %v faces against it", faces)
	}
}
