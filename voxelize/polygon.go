package voxelize

// tie is the distance, in cells, within which a corner counts as lying on a
// cutting plane. It keeps rounding from leaving a crumb in the next cell.
const tie = 1e-10

// A triangle cut by a box has at most nine corners. The rest is room for rounding.
const corners = 16

// A polygon is a flat, convex piece of a triangle.
type polygon struct {
	n int
	p [corners]point
}

// cells returns the first and last layer of cells along an axis that hold some
// of the polygon's area.
func (g *polygon) cells(axis, size int) (first, last int) {
	first, last = size-1, 0
	for i := range g.p[:g.n] {
		x := g.p[i][axis]
		first, last = min(first, int(x+tie)), max(last, int(x-tie))
	}
	return first, max(first, min(last, size-1))
}

// split cuts the polygon where an axis has the value at (Sutherland and Hodgman, 1974).
func (g *polygon) split(axis int, at float64, below, above *polygon) {
	var nb, na uint
	p := &g.p[(g.n-1)&(corners-1)]
	dp := p[axis] - at
	for i := range g.p[:g.n] {
		q := &g.p[i]
		dq := q[axis] - at
		if dp < -tie && dq > tie || dp > tie && dq < -tie {
			t := dp / (dp - dq)
			x, y, z := p[0]+t*(q[0]-p[0]), p[1]+t*(q[1]-p[1]), p[2]+t*(q[2]-p[2])
			b, a := &below.p[nb%corners], &above.p[na%corners]
			b[0], b[1], b[2] = x, y, z
			a[0], a[1], a[2] = x, y, z
			nb++
			na++
		}
		// The corner is written to both sides and kept by counting it, which spares two branches.
		b, a := &below.p[nb%corners], &above.p[na%corners]
		b[0], b[1], b[2] = q[0], q[1], q[2]
		a[0], a[1], a[2] = q[0], q[1], q[2]
		nb += one(dq <= tie)
		na += one(dq >= -tie)
		p, dp = q, dq
	}
	below.n, above.n = int(min(nb, corners)), int(min(na, corners))
}

func one(b bool) uint {
	if b {
		return 1
	}
	return 0
}
