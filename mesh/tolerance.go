package mesh

import "math"

const (
	// A collapse that breaks a tolerance costs overTolerance times the square of how far over it
	// is, up to mostOver. No other collapse costs as much.
	overTolerance, mostOver = 1e24, 1e12
	// thinReach is the longest edge that the thinner may collapse, in tolerances. It measures no distances of its own.
	thinReach = 12
	// While the tolerances keep over heldShare of the target, they grow by steps, up to mostSlack times.
	heldShare, slackStep, mostSlack = 0.5, 1.25, 3
)

// tighter returns the lower of two tolerances, where 0 is none.
func tighter(a, b float32) float32 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// hold gives a point the Tolerance of one of its vertices.
func (p *point) hold(tolerance float32, scale float64) {
	p.locked = p.locked || tolerance == 0
	p.tolerance = tighter(p.tolerance, tolerance*float32(scale))
}

// loosen widens the tolerances if they would starve the rest of the model, and reports whether it did.
func (r *reducer) loosen() bool {
	if float64(r.held) <= heldShare*float64(r.target) || r.slack == mostSlack {
		return false
	}
	r.slack = min(slackStep*r.slack, mostSlack)
	return true
}

// excess returns the square of how many tolerances a collapse moves the surface, or 0 if that is
// surely under 1. cost is its error, which is at least the squared distance times the area.
func (r *reducer) excess(e *edge, cost float32) float32 {
	tolerance := r.slack * tighter(r.points[e.u].tolerance, r.points[e.v].tolerance)
	qu, qv := &r.quadrics[e.u], &r.quadrics[e.v]
	divided := len(r.src.primitives) > 1 && (qu.wedge == none || qv.wedge == none)
	if tolerance == 0 || !divided && cost < tolerance*tolerance*(qu.area+qv.area) {
		return 0
	}
	x, _ := r.place(e)
	over := r.deviation(e, r.positions[e.u].Add(x), divided) / float64(tolerance)
	return float32(min(over*over, mostOver))
}

// deviation returns how far a collapse to a new point moves the surface: the root mean square distance to the
// planes of the old faces, or the area that is lost over a typical side, as when a flat piece shrinks.
// Where the faces may be divided among primitives, each one's area counts on its own.
func (r *reducer) deviation(e *edge, to Vec3, divided bool) float64 {
	// Primitives share these few tallies by their numbers.
	var areas [8]struct{ before, after float64 }
	var squares, total float64
	for _, ends := range [2][2]uint32{{e.u, e.v}, {e.v, e.u}} {
		from := r.positions[ends[0]]
		ring, stride := r.ring(ends[0]), r.strideAround(ends[0])
		for i := stride / 2; i < len(ring); i += stride {
			c := ring[i]
			f, own := &r.faces[c.face()], &areas[0]
			if divided {
				primitive, _ := r.src.primitiveOf(r.origins[f.wedge[0]])
				own = &areas[primitive%len(areas)]
			}
			next, prev := f.point[c.next()], f.point[c.prev()]
			a, b := r.positions[next], r.positions[prev]
			normal := a.Sub(from).Cross(b.Sub(from))
			area, height := float64(normal.Len()), float64(normal.Unit().Dot(to.Sub(from)))
			switch shared := next == ends[1] || prev == ends[1]; {
			case !shared:
				area *= float64(stride)
				own.after += float64(stride) * float64(a.Sub(to).Cross(b.Sub(to)).Len())
			case stride > 1: // A hub leaves this face to the other end.
				continue
			case r.strideAround(ends[1]) == 1: // Both ends count it.
				area /= 2
			}
			own.before += area
			total += area
			squares += area * height * height
		}
	}
	const lossWeight, tiny = 0.25, 1e-60
	worst := math.Sqrt(squares / (total + tiny))
	for _, own := range &areas {
		worst = max(worst, lossWeight*(own.before-own.after)/math.Sqrt(own.before+tiny))
	}
	return worst
}

// strideAround returns how many of a point's faces each one that deviation measures stands for. That is more than 1
// only at the hub of a large fan, where measuring them all for each spoke would cost the square of their number.
func (r *reducer) strideAround(p uint32) int {
	const hub, measured = 128, 32
	if faces := len(r.ring(p)); faces > hub {
		return faces/measured | 1
	}
	return 1
}
