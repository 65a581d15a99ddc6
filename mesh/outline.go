package mesh

import (
	"cmp"
	"slices"
)

// How firmly a point is held to the edges that outline something, beside the
// planes of its faces.
const (
	borderWeight = 2
	foldWeight   = 0.5
	// rimWeight is that of a two-sided sheet's border, which stands for two.
	rimWeight  = 2 * borderWeight
	seamWeight = 0.25
)

// foldCosine marks an edge as the rim of a thin plate, where the faces' planes
// alone would let it shrink.
const foldCosine = -0.5

// A spoke is an edge of a face around some point, by the point at its far end.
type spoke struct {
	far    uint32
	corner corner
}

// addOutlines holds p to the borders, seams and folds that pass through it, and
// appends the border edges that survey left out.
func (qb *quadricBuilder) addOutlines(p uint32, edges []uint64) []uint64 {
	qb.leaving, qb.coming = qb.leaving[:0], qb.coming[:0]
	for _, c := range qb.ring(p) {
		f := &qb.faces[c.face()]
		qb.leaving = append(qb.leaving, spoke{f.point[c.next()], c})
		qb.coming = append(qb.coming, spoke{f.point[c.prev()], c})
	}
	byFar := func(a, b spoke) int { return cmp.Compare(a.far, b.far) }
	slices.SortStableFunc(qb.leaving, byFar)
	slices.SortStableFunc(qb.coming, byFar)

	qb.rims = qb.rims[:0]
	for leaving, coming := qb.leaving, qb.coming; len(leaving)+len(coming) > 0; {
		far := uint32(none)
		if len(leaving) > 0 {
			far = leaving[0].far
		}
		if len(coming) > 0 {
			far = min(far, coming[0].far)
		}
		out, in := takeSpokes(&leaving, far), takeSpokes(&coming, far)
		if len(in) == 0 && far < p {
			edges = append(edges, uint64(out[0].corner))
		}
		// A border is an edge with a face that has no partner.
		if len(out) != len(in) {
			qb.points[p].locked = qb.points[p].locked || qb.lockBorders
			if len(out) < len(in) {
				out = in
			}
			qb.holdTo(p, far, qb.cross(&qb.faces[out[0].corner.face()]), borderWeight)
			continue
		}
		if len(out) == 2 && qb.backToBack(out, in) {
			qb.quadrics[p].doubled = true
		}
		if len(out) == 1 {
			qb.rims = append(qb.rims, [2]spoke{out[0], in[0]})
		}
		for _, s := range out {
			qb.addSeam(p, s, in[:min(len(in), 4)])
		}
	}
	if qb.quadrics[p].doubled {
		qb.addRims(p)
	}
	return edges
}

// addRims holds a point of a two-sided sheet to the edges where one side turns into the other.
func (qb *quadricBuilder) addRims(p uint32) {
	for _, rim := range qb.rims {
		if front := qb.normal(rim[0]); front.Dot(qb.normal(rim[1])) < foldCosine {
			qb.holdTo(p, rim[0].far, front, rimWeight-foldWeight)
		}
	}
}

func (qb *quadricBuilder) normal(s spoke) Vec3 { return qb.cross(&qb.faces[s.corner.face()]).Unit() }

// backToBack reports whether the four faces on an edge are those of two layers that face away from each other.
func (qb *quadricBuilder) backToBack(out, in []spoke) bool {
	a, b, c, d := qb.normal(out[0]), qb.normal(out[1]), qb.normal(in[0]), qb.normal(in[1])
	return a.Dot(b) < foldCosine && min(a.Dot(c), a.Dot(d)) < foldCosine && min(b.Dot(c), b.Dot(d)) < foldCosine
}

func takeSpokes(spokes *[]spoke, far uint32) []spoke {
	n := 0
	for n < len(*spokes) && (*spokes)[n].far == far {
		n++
	}
	taken := (*spokes)[:n]
	*spokes = (*spokes)[n:]
	return taken
}

// addSeam holds p to an edge if the attributes or the surface break across it.
// Of several faces on the other side, the partner is the one that bends least.
func (qb *quadricBuilder) addSeam(p uint32, s spoke, others []spoke) {
	f := &qb.faces[s.corner.face()]
	normal := qb.cross(f).Unit()
	var partner corner
	var across Vec3
	for i, other := range others {
		if n := qb.cross(&qb.faces[other.corner.face()]).Unit(); i == 0 || n.Dot(normal) > across.Dot(normal) {
			partner = other.corner
			across = n
		}
	}
	g := &qb.faces[partner.face()]
	nearJump := qb.jump(f.wedge[s.corner.place()], g.wedge[partner.place()])
	farJump := qb.jump(f.wedge[s.corner.next()], g.wedge[partner.prev()])
	weight := seamWeight * max(nearJump, farJump)
	if normal.Dot(across) < foldCosine {
		weight = max(weight, foldWeight)
	}
	if weight > 0 {
		qb.holdTo(p, s.far, normal, weight/2)
		qb.holdTo(p, s.far, across, weight/2)
	}
}

// jump rates the break between two wedges from 0 to 1.
func (qb *quadricBuilder) jump(a, b uint32) float32 {
	if a == b {
		return 0
	}
	if !qb.src.sameMaterial(qb.origins[a], qb.origins[b]) {
		return 1
	}
	return min(1, 2*distance2(qb.value(a), qb.value(b)))
}

// holdTo adds the plane that stands on a face along the edge from p to far.
func (qb *quadricBuilder) holdTo(p, far uint32, normal Vec3, weight float32) {
	edge := qb.positions[far].Sub(qb.positions[p])
	qb.quadrics[p].form.addOuter(edge.Cross(normal.Unit()), weight)
}
