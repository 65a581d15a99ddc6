package mesh

import "math"

const (
	// A collapse that breaks a tolerance costs overTolerance times the square of how far over it
	// is, up to mostOver. No other collapse costs as much.
	overTolerance, mostOver = 1e24, 1e12
	// thinReach is the longest edge that the thinner may collapse, in tolerances. It measures no distances of its own.
	thinReach = 12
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

// excess returns the square of how many tolerances a collapse moves the surface, or 0 if that is
// surely under 1. cost is its error, which is at least the squared distance times the area.
func (r *reducer) excess(e *edge, cost float32) float32 {
	tolerance := tighter(r.points[e.u].tolerance, r.points[e.v].tolerance)
	if tolerance == 0 || cost < tolerance*tolerance*(r.quadrics[e.u].area+r.quadrics[e.v].area) {
		return 0
	}
	over := r.deviation(e, r.positions[e.u].Add(r.place(e))) / float64(tolerance)
	return float32(min(over*over, mostOver))
}

// deviation returns how far a collapse to a new point moves the surface: the root mean square distance to the
// planes of the old faces, or the area that is lost over a typical side, as when a flat piece shrinks.
func (r *reducer) deviation(e *edge, to Vec3) float64 {
	var squares, before, after float64
	for _, ends := range [2][2]uint32{{e.u, e.v}, {e.v, e.u}} {
		from := r.positions[ends[0]]
		for _, c := range r.ring(ends[0]) {
			f := &r.faces[c.face()]
			next, prev := f.point[c.next()], f.point[c.prev()]
			a, b := r.positions[next], r.positions[prev]
			normal := a.Sub(from).Cross(b.Sub(from))
			area, height := float64(normal.Len()), float64(normal.Unit().Dot(to.Sub(from)))
			if next == ends[1] || prev == ends[1] {
				area /= 2 // Both ends have this face.
			} else {
				after += float64(a.Sub(to).Cross(b.Sub(to)).Len())
			}
			before += area
			squares += area * height * height
		}
	}
	if before == 0 {
		return 0
	}
	const lossWeight = 0.25
	return max(math.Sqrt(squares/before), lossWeight*(before-after)/math.Sqrt(before))
}
