package atlas

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// mostCells along a side of the grid on which charts are packed.
const mostCells = 512

type placement struct {
	stamp *stamp
	x, y  int
}

// A packing is one try at fitting the charts at a scale, in cells a unit.
type packing struct {
	scale  float64
	places []placement
	// rows is how many the charts need, which may be more than there are.
	rows int
}

// Pack lays the charts out for an image of side texels, at least gutter texels
// apart and as large as they fit. It reports false if the gutters alone fill the image.
func (a *Atlas) Pack(side int, gutter float64) (Layout, bool) {
	cells := min(side, mostCells)
	margin := gutter / 2 * float64(cells) / float64(side)
	var area, longest float64
	sizes, order := make([]float64, len(a.charts)), make([]int, len(a.charts))
	for i, ch := range a.charts {
		var high vec2
		for _, p := range ch.places {
			high = vec2{max(high.x, p.x), max(high.y, p.y)}
		}
		area, longest = area+ch.area*ch.weight, max(longest, high.x, high.y)
		sizes[i], order[i] = high.x*high.y+0.1*high.dot(high), i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sizes[j], sizes[i]) })

	// Each round tries two scales, either side of a guess from the last round's rows.
	largest := (float64(cells) - 2*margin - 1) / longest
	guess, spread := math.Sqrt(0.62/area)*float64(cells), 0.05
	var best *packing
	for round := 0; round < 3 || best == nil && round < 8; round++ {
		guess = min(guess, largest/(1+spread))
		tries := []*packing{{scale: guess * (1 - spread)}, {scale: guess * (1 + spread)}}
		parallel.Each(len(tries), func(i int) { a.pack(tries[i], order, cells, margin) })
		guess, spread = 0, 0.008
		for _, try := range tries {
			if try.rows <= cells && (best == nil || try.scale > best.scale) {
				best = try
			}
			guess += try.scale * math.Pow(float64(cells)/float64(try.rows), 0.56) / 2
		}
		if best != nil {
			guess = max(guess, best.scale*(1+2*spread))
		} else if round > 0 {
			guess *= 1 - 0.02*float64(round*round)
		}
	}
	if best == nil || !(best.scale > 0) {
		return Layout{}, false
	}
	return a.layOut(best, cells), true
}

func (a *Atlas) layOut(p *packing, cells int) Layout {
	layout := Layout{UVs: make([][3][2]float32, len(a.ChartOf))}
	for i, ch := range a.charts {
		at := p.places[i]
		for f, face := range ch.faces {
			var corners [3]vec2
			for k, local := range ch.corners[f] {
				c := ch.places[local].turn(at.stamp.turn).scale(p.scale).add(at.stamp.shift).add(vec2{float64(at.x), float64(at.y)}).scale(1 / float64(cells))
				corners[k], layout.UVs[face][k] = c, [2]float32{float32(c.x), float32(1 - c.y)}
			}
			layout.Used += corners[1].sub(corners[0]).cross(corners[2].sub(corners[0])) / 2
		}
	}
	return layout
}

// pack puts each chart in the lowest place where it fits.
func (a *Atlas) pack(p *packing, order []int, cells int, margin float64) {
	g := grid{cells: cells, words: (cells + 63) / 64}
	p.places = make([]placement, len(a.charts))
	// lowest remembers, for small stamps by their size, the row under which they find no room.
	lowest := map[[2]int]int{}
	for _, i := range order {
		top := math.MaxInt
		for _, turn := range []vec2{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			s := newStamp(a.charts[i], turn, p.scale, margin)
			size, from := [2]int{s.width, s.height}, 0
			if len(order) > 1000 {
				from = lowest[size]
			}
			if x, y, ok := g.find(s, from, top); ok {
				p.places[i], top, lowest[size] = placement{s, x, y}, y+s.height, y
			}
		}
		if p.rows = max(p.rows, min(top, 4*cells)); p.rows == 4*cells {
			return
		}
		g.mark(p.places[i])
	}
}
