package atlas

import "slices"

// A border is where two charts meet.
type border struct {
	// charts has the older first.
	charts [2]uint32
	// edges hold its first in each chart, as three times a face plus a corner.
	edges [2]uint32
	// bend sums the cosine across each edge, times its length.
	length, bend, score float64
}

// updateBorders follows a pass, which has joined some charts and set the score of each refused border to 0.
func (c *cutter) updateBorders() {
	var changed []border
	moved := func(b *border) bool {
		if c.charts[b.charts[0]] != nil && c.charts[b.charts[1]] != nil {
			return false
		}
		if p, q := c.chartOf[b.edges[0]/3], c.chartOf[b.edges[1]/3]; p != q {
			b.charts = [2]uint32{min(p, q), max(p, q)}
			if p > q {
				b.edges[0], b.edges[1] = b.edges[1], b.edges[0]
			}
			changed = append(changed, *b)
		}
		return true
	}
	settled := c.settled[:0]
	borders := c.borders[:0]
	for i := range c.settled {
		if !moved(&c.settled[i]) {
			settled = append(settled, c.settled[i])
		}
	}
	for i := range c.borders {
		switch b := &c.borders[i]; {
		case moved(b):
		case b.score > 0:
			borders = append(borders, *b)
		default:
			settled = append(settled, *b)
		}
	}
	c.settled, c.borders = settled, borders
	c.addBorders(changed)
}

// addBorders joins the pieces that lie between the same charts, and gives each border its rank.
func (c *cutter) addBorders(pieces []border) {
	places := make(map[uint64]int, len(pieces))
	whole := pieces[:0]
	for _, b := range pieces {
		key := uint64(b.charts[0])<<32 | uint64(b.charts[1])
		if at, found := places[key]; found {
			w := &whole[at]
			w.edges = [2]uint32{min(w.edges[0], b.edges[0]), min(w.edges[1], b.edges[1])}
			w.length += b.length
			w.bend += b.bend
		} else {
			places[key] = len(whole)
			whole = append(whole, b)
		}
	}
	fresh := whole[:0]
	for _, b := range whole {
		b.score = c.score(&b)
		if b.score > 0 {
			fresh = append(fresh, b)
		} else {
			c.settled = append(c.settled, b)
		}
	}
	slices.SortFunc(fresh, rank)
	old := len(c.borders)
	c.borders = append(c.borders, fresh...)
	for at := len(c.borders) - 1; len(fresh) > 0; at-- {
		if last := fresh[len(fresh)-1]; old > 0 && rank(c.borders[old-1], last) > 0 {
			c.borders[at] = c.borders[old-1]
			old--
		} else {
			c.borders[at] = last
			fresh = fresh[:len(fresh)-1]
		}
	}
}

func rank(a, b border) int {
	if a.score > b.score {
		return -1
	} else if a.score < b.score {
		return 1
	}
	return int(a.edges[0]) - int(b.edges[0])
}

func (c *cutter) isTiny(ch *chart) bool { return ch.area < tinyShare*c.totalArea }

// score is 0 for a border that must stay.
func (c *cutter) score(b *border) float64 {
	p, q := c.charts[b.charts[0]], c.charts[b.charts[1]]
	area := p.area + q.area
	perimeter := p.perimeter + q.perimeter - 2*b.length
	cosine := b.bend / b.length
	share := b.length / min(p.perimeter, q.perimeter)
	switch tiny := c.isTiny(p) || c.isTiny(q); {
	case len(p.faces)+len(q.faces) > maxFaces:
		return 0
	case tiny || cosine > 0.999 && share > 0.25: // A flat side stays whole, whatever its size.
	case cosine < sharpCosine, area > largestShare*c.totalArea:
		return 0
	case perimeter*perimeter > raggedness*area && share < 0.3:
		return 0
	}
	return share * (1 + cosine) * (1 + cosine) / 4
}
