package voxelize

import (
	"math"
	"math/rand/v2"
	"testing"
)

// clipped returns the moments of the part of a triangle in one cell.
func clipped(along [3]triple, c Cell) moments {
	g := wholeTriangle
	rest := polygon{}
	for axis, at := range c.axes() {
		for side := 0; side < 2 && g.n >= 3; side++ {
			from := g
			halves := [2]*polygon{&rest, &g}
			from.split(along[axis], float64(at+side), halves[side], halves[1-side])
		}
	}
	if g.n < 3 {
		return moments{}
	}
	return g.moments()
}

func TestChordsMeasureWhatClippingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	c := &chordWalker{}
	measured, refused := 0, 0
	for round := range 3000 {
		var along [3]triple
		var size [3]int
		for axis := range along {
			reach := []int{1, 2, 7}[random.IntN(3)]
			place := func() float64 {
				if round%2 == 0 { // Edges between the middles of cells pass through the grid's lines and points.
					return float64(random.IntN(reach)) + 0.5
				}
				return 0.001 + float64(random.IntN(reach)) + 0.998*random.Float64()
			}
			own := triple{place(), place(), place()}
			along[axis] = own.less(int(min(own.a, own.b, own.c)))
			size[axis] = 1 + int(max(along[axis].a, along[axis].b, along[axis].c))
		}
		if areaOf(along[0], along[1], along[2]) == 0 {
			continue
		}
		cells := c.measure(along[0], along[1], along[2], Cell{size[0], size[1], size[2]})
		got := map[Cell]moments{}
		if cells == nil {
			refused++
			continue
		}
		measured++
		for _, local := range cells {
			got[local.cell()] = c.take(local)
		}
		eachCell(NewGrid(size), func(cell Cell) {
			m, found := got[cell]
			want := clipped(along, cell)
			if found != (want.share > 0) || math.Abs(m.share-want.share)+math.Abs(m.u-want.u)+math.Abs(m.v-want.v) > 1e-10 {
				t.Fatalf("%v in %v has %v, want %v", along, cell, m, want)
			}
		})
	}
	if measured < 1500 || refused < 100 {
		t.Errorf("%d triangles were measured, and %d left to clipping", measured, refused)
	}
}
