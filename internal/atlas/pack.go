package atlas

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// mostCells along a side of the grid on which charts are packed.
const mostCells = 512

// A stamp is the cells of a chart in one of four quarter turns, as a span for each row.
type stamp struct {
	spans [][2]int
	width int
	turn  vec2
	// shift takes a turned and scaled place into the stamp.
	shift vec2
}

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
	guess, spread := math.Sqrt(0.55/area)*float64(cells), 0.05
	var best *packing
	for round := 0; round < 2 || best == nil && round < 8; round++ {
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
		if round > 0 {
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
			size, from := [2]int{s.width, len(s.spans)}, 0
			if len(order) > 1000 {
				from = lowest[size]
			}
			if x, y, ok := g.find(s, from, top); ok {
				p.places[i], top, lowest[size] = placement{s, x, y}, y+len(s.spans), y
			}
		}
		if p.rows = max(p.rows, min(top, 4*cells)); p.rows == 4*cells {
			return
		}
		g.mark(p.places[i])
	}
}

func newStamp(ch *chart, turn vec2, scale, margin float64) *stamp {
	low, high := vec2{math.Inf(1), math.Inf(1)}, vec2{math.Inf(-1), math.Inf(-1)}
	places := make([]vec2, len(ch.places))
	for i, p := range ch.places {
		p = p.turn(turn).scale(scale)
		places[i], low, high = p, vec2{min(low.x, p.x), min(low.y, p.y)}, vec2{max(high.x, p.x), max(high.y, p.y)}
	}
	s := &stamp{turn: turn, shift: vec2{margin, margin}.sub(low), width: int(high.x-low.x+2*margin) + 1}
	s.spans = slices.Repeat([][2]int{{s.width, 0}}, int(high.y-low.y+2*margin)+1)
	for _, c := range ch.corners {
		for k := range c {
			a, b := places[c[k]].add(s.shift), places[c[(k+1)%3]].add(s.shift)
			if a.y > b.y {
				a, b = b, a
			}
			slope := (b.x - a.x) / max(b.y-a.y, 1e-9)
			for y := max(0, int(a.y-margin)); y <= min(int(b.y+margin), len(s.spans)-1); y++ {
				from, to := a.x+slope*max(0, float64(y)-margin-a.y), b.x-slope*max(0, b.y-float64(y+1)-margin)
				span := &s.spans[y]
				span[0], span[1] = min(span[0], max(0, int(min(from, to)-margin))), max(span[1], min(s.width, int(max(from, to)+margin)+1))
			}
		}
	}
	return s
}

// A grid holds a bit for each cell that is taken. It grows upward.
type grid struct {
	cells, words int
	taken        []uint64
}

// last returns the last taken cell of a row in [from, to), or -1.
func (g *grid) last(y, from, to int) int {
	if y*g.words >= len(g.taken) || from >= to {
		return -1
	}
	row, word := g.taken[y*g.words:], (to-1)/64
	for set := row[word] & (math.MaxUint64 >> (63 - (to-1)%64)); ; set = row[word] {
		if set != 0 {
			if cell := word*64 + bits.Len64(set) - 1; cell >= from {
				return cell
			}
			return -1
		}
		if word--; word < from/64 {
			return -1
		}
	}
}

// find returns the lowest place for a stamp, from a row up, whose top is under top.
func (g *grid) find(s *stamp, from, top int) (x, y int, ok bool) {
	rows, blocked := len(s.spans), len(s.spans)/2
	for y = from; y+rows < top && s.width <= g.cells; y++ {
		// The row that was last in the way is the likeliest to be so again.
		free := 0
		for x = 0; x+s.width <= g.cells && free < rows; {
			span := s.spans[blocked]
			if cell := g.last(y+blocked, x+span[0], x+span[1]); cell >= 0 {
				x, free = cell+1-span[0], 0
			} else if free, blocked = free+1, blocked+1; blocked == rows {
				blocked = 0
			}
		}
		if free == rows {
			return x, y, true
		}
	}
	return 0, 0, false
}

func (g *grid) mark(p placement) {
	if need := (p.y + len(p.stamp.spans)) * g.words; need > len(g.taken) {
		g.taken = append(g.taken, make([]uint64, need-len(g.taken))...)
	}
	for y, span := range p.stamp.spans {
		for x := p.x + span[0]; x < p.x+span[1]; x++ {
			g.taken[(p.y+y)*g.words+x/64] |= 1 << (x % 64)
		}
	}
}
