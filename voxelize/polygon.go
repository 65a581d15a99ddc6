package voxelize

// tie is the distance, in cells, within which a corner counts as lying on a
// cutting plane. It keeps rounding from leaving a crumb in the next cell.
const tie = 1e-10

// A triangle cut by a box has at most nine corners. The rest is room for rounding.
const corners = 16

// A spot is the point a + u(b-a) + v(c-a) of a triangle abc.
type spot struct{ u, v float64 }

// A polygon is a convex piece of a triangle.
type polygon struct {
	n int
	p [corners]spot
}

var wholeTriangle = polygon{3, [corners]spot{1: {u: 1}, 2: {v: 1}}}

// cells returns the first and last layer of cells along an axis that hold some
// of the polygon's area.
func (g *polygon) cells(along triple, size int) (first, last int) {
	first, last = size-1, 0
	for _, p := range g.p[:g.n] {
		x := along.at(p)
		first, last = min(first, int(x+tie)), max(last, int(x-tie))
	}
	return first, max(first, min(last, size-1))
}

// split cuts the polygon where an axis has the value at (Sutherland and Hodgman, 1974).
func (g *polygon) split(along triple, at float64, below, above *polygon) {
	var nb, na uint
	p := g.p[(g.n-1)&(corners-1)]
	dp := along.at(p) - at
	for _, q := range g.p[:g.n] {
		dq := along.at(q) - at
		if dp < -tie && dq > tie || dp > tie && dq < -tie {
			t := dp / (dp - dq)
			cut := spot{p.u + t*(q.u-p.u), p.v + t*(q.v-p.v)}
			below.p[nb%corners], above.p[na%corners] = cut, cut
			nb++
			na++
		}
		// The corner is written to both sides and kept by counting it, which spares two branches.
		below.p[nb%corners], above.p[na%corners] = q, q
		nb += one(dq <= tie)
		na += one(dq >= -tie)
		p, dp = q, dq
	}
	below.n, above.n = int(min(nb, corners)), int(min(na, corners))
}

func (g *polygon) moments() moments {
	var share, u, v float64
	first := g.p[0]
	u1, v1 := g.p[1].u-first.u, g.p[1].v-first.v
	for _, p := range g.p[2:g.n] {
		u2, v2 := p.u-first.u, p.v-first.v
		fan := u1*v2 - u2*v1
		share, u, v = share+fan, u+fan*(u1+u2), v+fan*(v1+v2)
		u1, v1 = u2, v2
	}
	return moments{share, share*first.u + u*(1.0/3), share*first.v + v*(1.0/3)}
}

func one(b bool) uint {
	if b {
		return 1
	}
	return 0
}
