package shade

import (
	"math"
	"sync"
)

const (
	maxSamples = 1024
	third      = 1.0 / 3
)

// A scatter is points of a triangle: its corners, and then samples. Those come in
// threes, rotated about the centroid, which makes the normal equations diagonal. They follow
// the additive sequence of the plastic number, which does not beat against stripes or checks.
type scatter struct {
	u, v [maxSamples/MostLooks + 1]Column
	// spreads hold the sum of the squares of U about its mean, by the number of threes.
	spreads [maxSamples/3 + 2]float32
}

var scattered = sync.OnceValue(func() *scatter {
	const stepU, stepV = 0.7548776662466927, 0.5698402909980532
	s := &scatter{}
	at := 3
	s.u[0][1], s.v[0][2] = 1, 1
	for threes, x, y := 1, 1.0/6, 1.0/6; threes < len(s.spreads); threes++ {
		u, v := float32(x), float32(y)
		if u+v > 1 {
			u, v = 1-u, 1-v
		}
		w := 1 - u - v
		spread := s.spreads[threes-1]
		for range 3 {
			s.u[at/MostLooks][at%MostLooks], s.v[at/MostLooks][at%MostLooks] = u, v
			spread += (u - third) * (u - third)
			u, v, w = v, w, u
			at++
		}
		s.spreads[threes] = spread
		x, y = x+stepU, y+stepV
		x, y = x-math.Floor(x), y-math.Floor(y)
	}
	return s
})

// moments sum up one channel of a triangle's samples. That channel is never negative, so its bits sort as it does.
type moments struct {
	sum, alongU, alongV float32
	low, high           uint32
}

func (m *moments) add(values, us, vs []float32) {
	sum, alongU, alongV, low, high := m.sum, m.alongU, m.alongV, m.low, m.high
	us, vs = us[:len(values)], vs[:len(values)]
	for i, x := range values {
		sum += x
		alongU += x * (us[i] - third)
		alongV += x * (vs[i] - third)
		low, high = min(low, math.Float32bits(x)), max(high, math.Float32bits(x))
	}
	*m = moments{sum, alongU, alongV, low, high}
}

// fit returns the corner values of the least-squares gradient over a triangle.
func (s *Surface) fit(l *Looks, triangle, samples int) (fit [3]Color) {
	f := s.footprint(triangle)
	points := scattered()
	corners := s.indices[3*triangle:][:3]
	threes := 1 + int(min(f.texels(), float32(samples-1)))/3
	all := [4]moments{{low: math.MaxUint32}, {low: math.MaxUint32}, {low: math.MaxUint32}, {low: math.MaxUint32}}
	var atCorners [4][3]float32
	for first, total := 0, 3+3*threes; first < total; first += MostLooks {
		n := min(total-first, MostLooks)
		skip := 0
		r := run{
			to:      (n + lanes - 1) / lanes * lanes,
			corners: &l.corners,
			u:       &points.u[first/MostLooks],
			v:       &points.v[first/MostLooks],
			highest: max(corners[0], corners[1], corners[2]),
		}
		for i := 0; first == 0 && i < r.to; i++ {
			l.corners[0][i], l.corners[1][i], l.corners[2][i] = corners[0], corners[1], corners[2]
			skip = 3
		}
		l.sample(&r, &layer{texture: s.texture, uvs: s.uvs}, 4, &asIs)
		for k := range all {
			copy(atCorners[k][:skip], l.texel[k][:])
			all[k].add(l.texel[k][skip:n], r.u[skip:], r.v[skip:])
		}
	}
	var channels [3][4]float32
	for k, m := range all {
		low, high := math.Float32frombits(m.low), math.Float32frombits(m.high)
		for corner, along := range [3]float32{-m.alongU - m.alongV, m.alongU, m.alongV} {
			// A gradient overshoots at a sharp edge, so it is held to colours that are there.
			x := m.sum/float32(3*threes) + along/(1.5*points.spreads[threes])
			there := atCorners[k][corner]
			channels[corner][k] = min(max(x, min(low, there)), max(high, there))
			if low == high {
				channels[corner][k] = low
			}
		}
	}
	for corner, c := range channels {
		fit[corner] = Color{c[0], c[1], c[2], c[3]}
	}
	return fit
}
