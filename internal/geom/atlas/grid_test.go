package atlas

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheGridFindsTheLowestPlaceThatIsFree(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, cells := range []int{37, 192, maxCells} {
		g := grid{cells: cells}
		taken := map[[2]int]bool{}
		for range 40 {
			s := &stamp{width: 1 + random.IntN(cells)>>random.IntN(5), height: 1 + random.IntN(14)}
			for y := range s.height {
				from := random.IntN(s.width) / 2
				s.spans = append(s.spans, span{y, from, s.width - random.IntN(s.width-from)/2})
			}
			blocked := func(x, y int) bool {
				return slices.ContainsFunc(s.spans, func(at span) bool {
					for at.from < at.to && !taken[[2]int{x + at.from, y + at.y}] {
						at.from++
					}
					return at.from < at.to
				})
			}
			want := 0
			across := cells - s.width + 1
			for blocked(want%across, want/across) {
				want++
			}
			x, y, ok := g.find(s, 0, 1000)
			if !ok || x != want%across || y != want/across {
				t.Fatalf("%+v goes at %d, %d (%t) in %d cells, want %d, %d", s, x, y, ok, cells, want%across, want/across)
			}
			for row := range y + 1 {
				lines := g.lines[row*rowBytes:]
				if got, want := firstFit(lines, g.whole.probes, across-1), firstFitPortable(lines, g.whole.probes, across-1); got != want {
					t.Fatalf("the kernel fits it at %d, and its portable twin at %d", got, want)
				}
			}
			g.mark(s, x, y)
			for _, at := range s.spans {
				for cell := at.from; cell < at.to; cell++ {
					taken[[2]int{x + cell, y + at.y}] = true
				}
			}
		}
	}
}
