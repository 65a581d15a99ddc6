package atlas

import (
	"math"
	"math/bits"
)

// A stamp is the cells that a chart and its margin cover, in one of four quarter turns.
type stamp struct {
	spans         []span
	width, height int
	turn          vec2
	// shift takes a turned and scaled place into the stamp.
	shift vec2
}

type span struct{ y, from, to int }

func newStamp(ch *chart, turn vec2, scale, margin float64) *stamp {
	low, high := vec2{math.Inf(1), math.Inf(1)}, vec2{math.Inf(-1), math.Inf(-1)}
	places := make([]vec2, len(ch.places))
	for i, p := range ch.places {
		p = p.turn(turn).scale(scale)
		places[i], low, high = p, vec2{min(low.x, p.x), min(low.y, p.y)}, vec2{max(high.x, p.x), max(high.y, p.y)}
	}
	s := &stamp{turn: turn, shift: vec2{margin, margin}.sub(low), width: int(high.x-low.x+2*margin) + 1, height: int(high.y-low.y+2*margin) + 1}
	// changes holds, along each row, how many more faces cover a cell than the one before.
	changes := make([]int32, (s.width+1)*s.height)
	for _, c := range ch.corners {
		t := [3]vec2{places[c[0]].add(s.shift), places[c[1]].add(s.shift), places[c[2]].add(s.shift)}
		for y := max(0, int(min(t[0].y, t[1].y, t[2].y)-margin)); y <= min(int(max(t[0].y, t[1].y, t[2].y)+margin), s.height-1); y++ {
			if from, to := across(&t, float64(y)-margin, float64(y+1)+margin); from <= to {
				changes[y*(s.width+1)+max(0, int(from-margin))]++
				changes[y*(s.width+1)+min(s.width, int(to+margin)+1)]--
			}
		}
	}
	var depth int32
	for i, change := range changes {
		if x := i % (s.width + 1); depth == 0 && change > 0 {
			s.spans = append(s.spans, span{i / (s.width + 1), x, x})
		} else if depth > 0 && depth+change == 0 {
			s.spans[len(s.spans)-1].to = x
		}
		depth += change
	}
	return s
}

// across returns the extent along X of the part of a triangle between two heights.
func across(t *[3]vec2, bottom, top float64) (from, to float64) {
	from, to = math.Inf(1), math.Inf(-1)
	for k, a := range t {
		b := t[(k+1)%3]
		if a.y > b.y {
			a, b = b, a
		}
		if b.y >= bottom && a.y <= top {
			slope := (b.x - a.x) / max(b.y-a.y, 1e-9)
			first, last := a.x+slope*max(0, bottom-a.y), b.x-slope*max(0, b.y-top)
			from, to = min(from, first, last), max(to, first, last)
		}
	}
	return from, to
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
	// The span that was last in the way is the likeliest to be so again.
	blocked := len(s.spans) / 2
	for y = from; y+s.height < top && s.width <= g.cells; y++ {
		free := 0
		for x = 0; x+s.width <= g.cells && free < len(s.spans); {
			at := s.spans[blocked]
			if cell := g.last(y+at.y, x+at.from, x+at.to); cell >= 0 {
				x, free = g.nextFree(y+at.y, cell)-at.from, 0
			} else if free, blocked = free+1, blocked+1; blocked == len(s.spans) {
				blocked = 0
			}
		}
		if free == len(s.spans) {
			return x, y, true
		}
	}
	return 0, 0, false
}

// nextFree returns the first cell of a row, after a taken one, that is free.
func (g *grid) nextFree(y, cell int) int {
	row, word := g.taken[y*g.words:][:g.words], cell/64
	for free := ^row[word] >> (cell % 64) << (cell % 64); ; free = ^row[word] {
		if free != 0 {
			return word*64 + bits.TrailingZeros64(free)
		}
		if word++; word == g.words {
			return g.cells
		}
	}
}

func (g *grid) mark(p placement) {
	if need := (p.y + p.stamp.height) * g.words; need > len(g.taken) {
		g.taken = append(g.taken, make([]uint64, need-len(g.taken))...)
	}
	for _, at := range p.stamp.spans {
		for x := p.x + at.from; x < p.x+at.to; x++ {
			g.taken[(p.y+at.y)*g.words+x/64] |= 1 << (x % 64)
		}
	}
}
