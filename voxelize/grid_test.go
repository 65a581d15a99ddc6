package voxelize

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

func TestGridBehavesLikeAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewGrid([3]int{MaxSide, 9, MaxSide})
		want := map[Cell]uint8{}
		place := rapid.SampledFrom([]int{-1, 0, 7, 8, MaxSide - 1, MaxSide})
		for range 200 {
			c := Cell{place.Draw(t, "x"), place.Draw(t, "y"), place.Draw(t, "z")}
			index := rapid.SampledFrom([]uint8{0, 1, 255}).Draw(t, "index")
			changes := min(c.X, c.Y, c.Z) >= 0 && c.X < MaxSide && c.Y < 9 && c.Z < MaxSide && want[c] != index
			if g.Set(c, index) != changes {
				t.Fatalf("Set(%v, %d) did not report %v", c, index, changes)
			}
			if changes {
				want[c] = index
			}
			if got := g.At(c); got != want[c] {
				t.Fatalf("At(%v) = %d, want %d", c, got, want[c])
			}
		}
		maps.DeleteFunc(want, func(_ Cell, index uint8) bool { return index == 0 })
		if got := maps.Collect(g.Voxels()); !maps.Equal(got, want) || g.Count() != len(want) {
			t.Fatalf("%d voxels %v, want %v", g.Count(), got, want)
		}
		bricks := map[Cell]bool{}
		for c := range want {
			bricks[Cell{c.X / 8, c.Y / 8, c.Z / 8}] = true
		}
		if g.Bricks() != len(bricks) {
			t.Fatalf("%d bricks, want %d", g.Bricks(), len(bricks))
		}
	})
}

func TestEditingABrickLeavesItsNeighboursAlone(t *testing.T) {
	g := surface(t, 24, ball(500))
	want := maps.Collect(g.Voxels())
	for x := range 24 {
		g.Set(Cell{x, 12, 12}, 7)
		want[Cell{x, 12, 12}] = 7
	}
	if !maps.Equal(maps.Collect(g.Voxels()), want) {
		t.Error("other voxels changed")
	}
}
