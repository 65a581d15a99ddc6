package draco

import "math/bits"

// An octahedron holds directions as two whole numbers, from 0 to twice its radius.
type octahedron struct{ radius int64 }

func (d *decoder) readOctahedron() octahedron {
	most := d.little(4)
	d.little(4) // the radius, which follows from that
	return octahedron{(1<<bits.Len32(most) - 2) / 2}
}

func abs(n int64) int64 { return max(n, -n) }

// invertDiamond swaps the inner diamond of the square with its corners.
func (o octahedron) invertDiamond(s, t int64) (int64, int64) {
	switch {
	case s >= 0 && t >= 0:
		return o.radius - t, o.radius - s
	case s <= 0 && t <= 0:
		return -o.radius - t, -o.radius - s
	case s > 0:
		return t + o.radius, s - o.radius
	}
	return t - o.radius, s + o.radius
}

// correct applies a correction, which is stored as if the prediction lay in the diamond's lower left quarter.
func (o octahedron) correct(value []int32, predicted []int64) {
	s, t := predicted[0]-o.radius, predicted[1]-o.radius
	outer := abs(s)+abs(t) > o.radius
	if outer {
		s, t = o.invertDiamond(s, t)
	}
	turns := 0
	for ; (s != 0 || t != 0) && (s >= 0 || t > 0); turns++ {
		s, t = t, -s
	}
	wrap := func(n int64) int64 {
		if n > o.radius {
			return n - 2*o.radius - 1
		}
		return n
	}
	for s, t = wrap(s+int64(value[0])), wrap(t+int64(value[1])); turns > 0; turns-- {
		s, t = -t, s
	}
	if outer {
		s, t = o.invertDiamond(s, t)
	}
	value[0], value[1] = int32(s+o.radius), int32(t+o.radius)
}

// geometricNormalScheme takes the mean by area of the faces around a vertex, reversed where the stream says.
func (p *predictor) geometricNormalScheme(o octahedron) scheme {
	flipped := p.rabsDecoder()
	return func(entry int, out []int64) bool {
		var n vector
		origin := p.position(p.corners[entry])
		for c := range p.around(p.corners[entry]) {
			a := p.position(next(c)).sub(origin)
			b := p.position(prev(c)).sub(origin)
			n = vector{n[0] + a[1]*b[2] - a[2]*b[1], n[1] + a[2]*b[0] - a[0]*b[2], n[2] + a[0]*b[1] - a[1]*b[0]}
		}
		if excess := (abs(n[0]) + abs(n[1]) + abs(n[2])) >> 29; excess > 1 {
			n = vector{n[0] / excess, n[1] / excess, n[2] / excess}
		}
		n = o.project(n)
		if flipped() {
			n = vector{}.sub(n)
		}
		out[0], out[1] = o.flatten(n)
		return true
	}
}

// project scales a vector on to the octahedron.
func (o octahedron) project(n vector) vector {
	sum := abs(n[0]) + abs(n[1]) + abs(n[2])
	if sum == 0 {
		return vector{o.radius}
	}
	out := vector{n[0] * o.radius / sum, n[1] * o.radius / sum}
	out[2] = o.radius - abs(out[0]) - abs(out[1])
	if n[2] < 0 {
		out[2] = -out[2]
	}
	return out
}

// flatten unfolds the octahedron to a square. Of two places on its rim that are one direction, it takes the agreed one.
func (o octahedron) flatten(n vector) (s, t int64) {
	side := 2 * o.radius
	s, t = n[1]+o.radius, n[2]+o.radius
	if n[0] < 0 {
		s = abs(n[2])
		if n[1] >= 0 {
			s = side - s
		}
		t = abs(n[1])
		if n[2] >= 0 {
			t = side - t
		}
	}
	switch {
	case (s == 0 || s == side) && (t == 0 || t == side):
		return side, side
	case s == 0 && t > o.radius, s == side && t < o.radius:
		return s, side - t
	case t == side && s < o.radius, t == 0 && s > o.radius:
		return side - s, t
	}
	return s, t
}
