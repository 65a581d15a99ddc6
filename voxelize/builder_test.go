package voxelize

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func latticeCells(g *Grid) map[Cell]uint8 {
	cells := map[Cell]uint8{}
	for c, index := range g.Voxels() {
		cells[c.Add(g.Low())] = index
	}
	return cells
}

func TestEveryWayToFillABuilderBehavesLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	anywhere := func() Cell { return Cell{random.IntN(40) - 20, random.IntN(40) - 20, random.IntN(40) - 20} }
	for round := range 40 {
		b := NewBuilderAt(anywhere())
		want := map[Cell]uint8{}
		for range 2 {
			var steps [3]Cell
			for k, axis := range random.Perm(3) {
				steps[k] = sides[2*axis+random.IntN(2)]
			}
			first := anywhere()
			reach := []int{12, 256}[round%2]
			var voxels []byte
			for range []int{30, 3000}[random.IntN(2)] {
				x, y, z := random.IntN(reach), random.IntN(reach), random.IntN(reach)
				index := uint8(random.IntN(3) * 127)
				voxels = append(voxels, byte(x), byte(y), byte(z), index)
				if index != 0 {
					want[first.Add(steps[0].times(x)).Add(steps[1].times(y)).Add(steps[2].times(z))] = index
				}
			}
			b.SetAll(voxels, first, steps)
		}
		other := NewBuilder()
		low := anywhere()
		for range 500 {
			c := low.Add(Cell{random.IntN(11), random.IntN(11), random.IntN(11)})
			index := uint8(1 + random.IntN(255))
			other.Set(c, index)
			want[c] = index
		}
		pasted, _ := other.Grid(1, nil)
		b.paste(pasted)

		g, err := b.Grid(1, nil)
		if err != nil || g.Count() != len(want) || !maps.Equal(latticeCells(g), want) {
			t.Fatalf("round %d: %d voxels, want %d: %v", round, g.Count(), len(want), err)
		}
		low, high := g.Low().Add(Cell{MaxSide, MaxSide, MaxSide}), g.Low()
		for c := range want {
			low, high = low.lower(c), high.upper(c)
		}
		if low != g.Low() || high.Sub(low).Add(Cell{1, 1, 1}).axes() != g.Size() {
			t.Fatalf("round %d: the grid is %v from %v, and its voxels span %v to %v", round, g.Size(), g.Low(), low, high)
		}
	}
}

func TestExposureCountsTheEmptyNeighbours(t *testing.T) {
	_, grids := cubes(19)
	for _, g := range grids {
		for c := range g.Voxels() {
			want := 0
			for _, step := range sides {
				want += int(one(g.At(c.Add(step)) == 0))
			}
			_, at := c.brick()
			if e := g.exposure(&g.bricks[g.lookup[keyOf(c)]]); e.faces(at>>6, at) != want {
				t.Fatalf("%v shows %d faces, want %d", c, e.faces(at>>6, at), want)
			}
		}
	}
}

func TestListsAreWhatSetAllTakes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	_, grids := cubes(21)
	g := grids[len(grids)-1]
	for range 100 {
		// The first cell lies so that the grid straddles tiles.
		var steps [3]Cell
		first := Cell{10, 10, 10}
		for k, axis := range random.Perm(3) {
			steps[k] = sides[2*axis+random.IntN(2)]
			first = first.Sub(steps[k].times([]int{10, 250, 505}[random.IntN(3)] + random.IntN(12)))
		}
		b := NewBuilder()
		listed := 0
		for _, list := range g.Lists(first, steps) {
			corner := first
			for k, n := range list.Tile {
				corner = corner.Add(steps[k].times(256 * n))
			}
			b.SetAll(list.Voxels, corner, steps)
			listed += len(list.Voxels) / 4
		}
		if back, err := b.Grid(1, nil); err != nil || listed != g.Count() || !back.Equal(g) {
			t.Fatalf("from %v by %v, %d of %d voxels were listed: %v", first, steps, listed, g.Count(), err)
		}
	}
}
