package mesh

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// sliverDamp is the squared thinness under which a face's gradients fade.
const sliverDamp = 1e-4

// A quadric gives the error of moving a point by x, as x·(form)x: the squared
// distance to the planes of its faces, and the squared difference between each
// face's attributes and the wedge's, both times area. Every plane passes through
// the point, so there is no linear term, and nothing cancels in float32.
type quadric struct {
	form sym3
	// normal and area are sums over the faces, the first weighted by area.
	normal Vec3
	area   float32
	// wedge is the point's only wedge, or none.
	wedge uint32
	// open points lie on a border. The faces of inner points lie in one region.
	open, inner bool
	// sloped is set when the point's wedges have gradients.
	sloped bool
	faces  uint8
}

// A meter is one thread's scratch space for measuring.
type meter struct {
	*reducer
	slopes          []Vec3
	leaving, coming []spoke
}

// measure works out every quadric and gradient, and lists the edges.
func (r *reducer) measure() {
	points, wedges := len(r.points), len(r.origins)
	r.quadrics, r.tries, r.into = resize(r.quadrics, points), resize(r.tries, points), resize(r.into, points)
	r.areas, r.heirs, r.gradients = resize(r.areas, wedges), resize(r.heirs, wedges), resize(r.gradients, wedges*r.channels)
	r.edges = resize(r.edges, parallel.Count(points, patchPoints))
	clear(r.tries)
	clear(r.areas)
	parallel.With(len(r.edges), func() *meter { return &meter{reducer: r, slopes: make([]Vec3, r.channels)} }, func(m *meter, patch int) {
		lo, hi := uint32(patch*patchPoints), uint32(min(points, (patch+1)*patchPoints))
		edges := slices.Grow(r.edges[patch][:0], int(r.ringStart[hi]-r.ringStart[lo])*5/8)
		for p := lo; p < hi; p++ {
			edges = m.survey(p, edges)
		}
		for p := lo; p < hi; p++ {
			for _, c := range r.ring(p) {
				// A face is added once, by the lowest of its points in the patch.
				if f := &r.faces[c.face()]; f.point[c.next()]-lo >= p-lo && f.point[c.prev()]-lo >= p-lo {
					m.addFace(f, lo, hi)
				}
			}
			edges = m.finish(p, edges)
		}
		r.edges[patch] = edges
	})
}

// survey starts the quadric of p, and appends its edges to higher points.
func (m *meter) survey(p uint32, edges []uint64) []uint64 {
	ring := m.ring(p)
	m.into[p] = p
	q := quadric{wedge: none, faces: uint8(min(len(ring), math.MaxUint8))}
	if len(ring) > 0 {
		q.wedge = m.faces[ring[0].face()].wedge[ring[0].place()]
	}
	var balance, spread, seams uint32
	n := len(edges)
	edges = slices.Grow(edges, len(ring))[:n+len(ring)]
	for _, c := range ring {
		f := &m.faces[c.face()]
		next, prev := f.point[c.next()], f.point[c.prev()]
		balance += scramble(next) - scramble(prev)
		spread |= (next ^ p) | (prev ^ p)
		seams |= f.wedge[c.place()] ^ q.wedge
		edges[n] = uint64(c)
		n += int((uint64(p) - uint64(next)) >> 63)
	}
	q.open, q.inner = balance != 0, spread < regionPoints
	q.sloped = m.channels > 0 && (!m.rough || q.open || seams != 0)
	if seams != 0 {
		q.wedge = none
	}
	m.quadrics[p] = q
	if q.sloped && q.wedge != none {
		clear(m.gradient(q.wedge))
	} else if q.sloped {
		for _, c := range ring {
			clear(m.gradient(m.faces[c.face()].wedge[c.place()]))
		}
	}
	return edges[:n]
}

func (r *reducer) gradient(wedge uint32) []Vec3 {
	at := int(wedge) * r.channels
	return r.gradients[at : at+r.channels]
}

// addFace adds f to those of its points that lie in [lo, hi).
func (m *meter) addFace(f *face, lo, hi uint32) {
	a := m.positions[f.point[0]]
	u, v := m.positions[f.point[1]].Sub(a), m.positions[f.point[2]].Sub(a)
	n := u.Cross(v).Scale(0.5)
	area := sqrt(n.Dot(n))
	if area < 1e-18 {
		return
	}
	var plane, full sym3
	plane.addOuter(n, 1/area)
	found := false
	for k, p := range &f.point {
		if p-lo >= hi-lo {
			continue
		}
		q := &m.quadrics[p]
		q.normal, q.area = q.normal.Add(n), q.area+area
		m.areas[f.wedge[k]] += area
		if !q.sloped {
			q.form.add(&plane)
			continue
		}
		if !found {
			full, found = plane, true
			m.findSlopes(f, u, v, n, area, &full)
		}
		q.form.add(&full)
		sums := m.gradient(f.wedge[k])
		for j, slope := range m.slopes {
			sums[j] = sums[j].Add(slope)
		}
	}
}

// findSlopes sets m.slopes to the gradient of each channel across a face with
// edges u and v, times its area, and adds their squares to form.
func (m *meter) findSlopes(f *face, u, v, n Vec3, area float32, form *sym3) {
	// A sliver's gradients are mostly noise, so they are damped.
	size := u.Dot(u) + v.Dot(v)
	scale := 0.5 / max(area, sliverDamp*size*size/area)
	alongU, alongV := v.Cross(n).Scale(scale), n.Cross(u).Scale(scale)
	at0, at1, at2 := m.value(f.wedge[0]), m.value(f.wedge[1]), m.value(f.wedge[2])
	var uu, uv, vv float32
	for j := range m.slopes {
		du, dv := at1[j]-at0[j], at2[j]-at0[j]
		m.slopes[j] = alongU.Scale(du).Add(alongV.Scale(dv))
		uu, uv, vv = uu+du*du, uv+du*dv, vv+dv*dv
	}
	form.addOuter(alongU, (uu-uv)/area)
	form.addOuter(alongV, (vv-uv)/area)
	form.addOuter(alongU.Add(alongV), uv/area)
}

// finish completes the quadric of p, once all its faces are in.
func (m *meter) finish(p uint32, edges []uint64) []uint64 {
	q := &m.quadrics[p]
	if q.sloped && q.wedge != none {
		m.average(q, q.wedge)
	} else if q.sloped {
		for _, c := range m.ring(p) {
			m.heirs[m.faces[c.face()].wedge[c.place()]] = none
		}
		for _, c := range m.ring(p) {
			if w := m.faces[c.face()].wedge[c.place()]; m.heirs[w] == none {
				m.heirs[w] = w
				m.average(q, w)
			}
		}
	}
	if q.open || q.wedge == none || q.normal.Dot(q.normal) < 0.5*q.area*q.area {
		return m.addOutlines(p, edges)
	}
	return edges
}

// average turns a wedge's sums of gradients into means. Its values follow those
// when the point moves, so only the faces' departures from them are error.
func (m *meter) average(q *quadric, wedge uint32) {
	area := m.areas[wedge]
	if area == 0 {
		return
	}
	sums, share := m.gradient(wedge), 1/area
	for j, sum := range sums {
		q.form.addOuter(sum, -share)
		sums[j] = sum.Scale(share)
	}
}

func distance2(a, b []float32) float32 {
	var sum float32
	for j, x := range a {
		sum += (x - b[j]) * (x - b[j])
	}
	return sum
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
