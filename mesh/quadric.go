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
	// doubled points lie in a sheet of two layers, back to back.
	doubled bool
	// sloped is set when the point's wedges have gradients.
	sloped bool
	faces  uint8
}

// A quadricBuilder is one thread's scratch space for measuring.
type quadricBuilder struct {
	*reducer
	slopes          []Vec3
	leaving, coming []spoke
	// rims are the edges of exactly two faces, which are a two-sided sheet's rim if those lie back to back.
	rims [][2]spoke
}

// measure works out every quadric and gradient, and lists the edges.
func (r *reducer) measure() {
	points, wedges := len(r.points), len(r.origins)
	r.quadrics = resize(r.quadrics, points)
	r.tries = resize(r.tries, points)
	r.remap = resize(r.remap, points)
	r.areas = resize(r.areas, wedges)
	r.wedgeRemap = resize(r.wedgeRemap, wedges)
	r.gradients = resize(r.gradients, wedges*r.channels)
	r.edges = resize(r.edges, parallel.Count(points, patchPoints))
	clear(r.tries)
	clear(r.areas)
	newBuilder := func() *quadricBuilder { return &quadricBuilder{reducer: r, slopes: make([]Vec3, r.channels)} }
	parallel.With(len(r.edges), newBuilder, func(qb *quadricBuilder, patch int) {
		lo, hi := uint32(patch*patchPoints), uint32(min(points, (patch+1)*patchPoints))
		edges := slices.Grow(r.edges[patch][:0], int(r.ringStart[hi]-r.ringStart[lo])*5/8)
		for p := lo; p < hi; p++ {
			edges = qb.survey(p, edges)
		}
		for p := lo; p < hi; p++ {
			for _, c := range r.ring(p) {
				// A face is added once, by the lowest of its points in the patch.
				if f := &r.faces[c.face()]; f.point[c.next()]-lo >= p-lo && f.point[c.prev()]-lo >= p-lo {
					qb.addFace(f, lo, hi)
				}
			}
			edges = qb.finish(p, edges)
		}
		r.edges[patch] = edges
	})
}

// survey starts the quadric of p, and appends its edges to higher points.
func (qb *quadricBuilder) survey(p uint32, edges []uint64) []uint64 {
	ring := qb.ring(p)
	qb.remap[p] = p
	q := quadric{wedge: none, faces: uint8(min(len(ring), math.MaxUint8))}
	if len(ring) > 0 {
		q.wedge = qb.faces[ring[0].face()].wedge[ring[0].place()]
	}
	var balance, spread, seams uint32
	n := len(edges)
	edges = slices.Grow(edges, len(ring))[:n+len(ring)]
	for _, c := range ring {
		f := &qb.faces[c.face()]
		next, prev := f.point[c.next()], f.point[c.prev()]
		balance += scramble(next) - scramble(prev)
		spread |= (next ^ p) | (prev ^ p)
		seams |= f.wedge[c.place()] ^ q.wedge
		edges[n] = uint64(c)
		n += int((uint64(p) - uint64(next)) >> 63)
	}
	q.open = balance != 0
	q.inner = spread < regionPoints
	q.sloped = qb.channels > 0 && (!qb.rough || q.open || seams != 0)
	if seams != 0 {
		q.wedge = none
	}
	qb.quadrics[p] = q
	if q.sloped && q.wedge != none {
		clear(qb.gradient(q.wedge))
	} else if q.sloped {
		for _, c := range ring {
			clear(qb.gradient(qb.faces[c.face()].wedge[c.place()]))
		}
	}
	return edges[:n]
}

func (r *reducer) gradient(wedge uint32) []Vec3 {
	at := int(wedge) * r.channels
	return r.gradients[at : at+r.channels]
}

// addFace adds f to those of its points that lie in [lo, hi).
func (qb *quadricBuilder) addFace(f *face, lo, hi uint32) {
	a := qb.positions[f.point[0]]
	u, v := qb.positions[f.point[1]].Sub(a), qb.positions[f.point[2]].Sub(a)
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
		q := &qb.quadrics[p]
		q.normal = q.normal.Add(n)
		q.area += area
		qb.areas[f.wedge[k]] += area
		if !q.sloped {
			q.form.add(&plane)
			continue
		}
		if !found {
			full = plane
			found = true
			qb.findSlopes(f, u, v, n, area, &full)
		}
		q.form.add(&full)
		sums := qb.gradient(f.wedge[k])
		for j, slope := range qb.slopes {
			sums[j] = sums[j].Add(slope)
		}
	}
}

// findSlopes sets qb.slopes to the gradient of each channel across a face with
// edges u and v, times its area, and adds their squares to form.
func (qb *quadricBuilder) findSlopes(f *face, u, v, n Vec3, area float32, form *sym3) {
	// A sliver's gradients are mostly noise, so they are damped.
	size := u.Dot(u) + v.Dot(v)
	scale := 0.5 / max(area, sliverDamp*size*size/area)
	alongU, alongV := v.Cross(n).Scale(scale), n.Cross(u).Scale(scale)
	at0, at1, at2 := qb.value(f.wedge[0]), qb.value(f.wedge[1]), qb.value(f.wedge[2])
	var uu, uv, vv float32
	for j := range qb.slopes {
		du, dv := at1[j]-at0[j], at2[j]-at0[j]
		qb.slopes[j] = alongU.Scale(du).Add(alongV.Scale(dv))
		uu, uv, vv = uu+du*du, uv+du*dv, vv+dv*dv
	}
	form.addOuter(alongU, (uu-uv)/area)
	form.addOuter(alongV, (vv-uv)/area)
	form.addOuter(alongU.Add(alongV), uv/area)
}

// finish completes the quadric of p, once all its faces are in.
func (qb *quadricBuilder) finish(p uint32, edges []uint64) []uint64 {
	q := &qb.quadrics[p]
	if q.sloped && q.wedge != none {
		qb.average(q, q.wedge)
	} else if q.sloped {
		for _, c := range qb.ring(p) {
			qb.wedgeRemap[qb.faces[c.face()].wedge[c.place()]] = none
		}
		for _, c := range qb.ring(p) {
			if w := qb.faces[c.face()].wedge[c.place()]; qb.wedgeRemap[w] == none {
				qb.wedgeRemap[w] = w
				qb.average(q, w)
			}
		}
	}
	if q.open || q.wedge == none || q.normal.Dot(q.normal) < 0.5*q.area*q.area {
		return qb.addOutlines(p, edges)
	}
	return edges
}

// average turns a wedge's sums of gradients into means. Its values follow those
// when the point moves, so only the faces' departures from them are error.
func (qb *quadricBuilder) average(q *quadric, wedge uint32) {
	area := qb.areas[wedge]
	if area == 0 {
		return
	}
	sums := qb.gradient(wedge)
	share := 1 / area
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
