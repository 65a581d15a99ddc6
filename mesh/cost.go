package mesh

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// volumeWeight keeps the enclosed volume, so that curved surfaces do not shrink.
	volumeWeight = 2
	// lengthWeight makes short edges go first where the error cannot choose,
	// which keeps flat regions free of slivers.
	lengthWeight = 1e-6
	// placementDamping, a share of a quadric's trace, keeps the new point near
	// the edge's middle in the directions where it hardly matters.
	placementDamping = 1e-4
	// roughAttributes is the share of a difference in attributes that a rough pass takes for error.
	roughAttributes = 0.25
)

// An edge is a collapse under consideration: u and v become one point.
type edge struct {
	u, v uint32
	// span is v's position less u's.
	span Vec3
	// pairs are the wedges of u and of v that share a face, and so merge.
	pairs [][2]uint32
}

// price gives every edge its cost, and returns how many can collapse, and how many of those within their tolerance.
func (r *reducer) price() (edges, tolerated int) {
	var over, overDrawn atomic.Int64
	parallel.With(len(r.edges), func() *edge { return &edge{} }, func(e *edge, patch int) {
		kept := r.edges[patch][:0]
		for _, key := range r.edges[patch] {
			r.load(e, corner(key))
			if r.points[e.u].locked && r.points[e.v].locked {
				continue
			}
			var cost float32
			if r.rough {
				cost = r.estimate(e)
			} else {
				_, cost = r.place(e)
			}
			excess := r.excess(e, cost)
			cost *= r.importance(e)
			if !(cost < overTolerance/2) {
				cost = overTolerance / 2
			}
			if excess > 1 {
				cost = overTolerance * excess
				over.Add(1)
				overDrawn.Add(int64(r.points[e.u].copies))
			}
			kept = append(kept, uint64(math.Float32bits(cost)&^(1<<31))<<32|key)
		}
		r.edges[patch] = kept
	})
	for _, patch := range r.edges {
		edges += len(patch)
	}
	r.held = int(overDrawn.Load()) * 2 / 3 // A surface has three edges to two faces.
	return edges, edges - int(over.Load())
}

// load sets e to the edge that leaves a corner.
func (r *reducer) load(e *edge, c corner) {
	f := &r.faces[c.face()]
	e.u, e.v = f.point[c.place()], f.point[c.next()]
	e.span = r.positions[e.v].Sub(r.positions[e.u])
	e.pairs = append(e.pairs[:0], [2]uint32{f.wedge[c.place()], f.wedge[c.next()]})
	if r.quadrics[e.u].wedge == none || r.quadrics[e.v].wedge == none {
		r.loadSeamPairs(e)
	}
}

func (r *reducer) loadSeamPairs(e *edge) {
	ring := r.ring(e.u)
	if other := r.ring(e.v); len(other) < len(ring) {
		ring = other
	}
	for _, c := range ring {
		f := &r.faces[c.face()]
		if i, j := slices.Index(f.point[:], e.u), slices.Index(f.point[:], e.v); i >= 0 && j >= 0 && !f.dead() {
			if pair := [2]uint32{f.wedge[i], f.wedge[j]}; !slices.Contains(e.pairs, pair) {
				e.pairs = append(e.pairs, pair)
			}
		}
	}
}

func (r *reducer) importance(e *edge) float32 {
	return (r.points[e.u].importance + r.points[e.v].importance) / 2
}

// harmonic is the least of a t² + b (1-t)².
func harmonic(a, b float32) float32 { return a * b / (a + b + 1e-37) }

// estimate returns the cost of the best point along the edge, taking any
// difference in attributes for an error.
func (r *reducer) estimate(e *edge) float32 {
	qu, qv := &r.quadrics[e.u], &r.quadrics[e.v]
	cost := harmonic(qu.form.form(e.span), qv.form.form(e.span)) + lengthWeight*(qu.area+qv.area)*e.span.Dot(e.span)
	for _, pair := range e.pairs {
		a, b := pair[0], pair[1]
		cost += roughAttributes * harmonic(r.areas[a], r.areas[b]) * distance2(r.value(a), r.value(b))
	}
	return cost
}

// volume returns the plane n·x = offset on which the new point keeps the volume
// (Lindstrom and Turk, 1998), and the weight of leaving it.
func (r *reducer) volume(e *edge) (n Vec3, offset, weight float32) {
	qu, qv := &r.quadrics[e.u], &r.quadrics[e.v]
	// The faces on the edge are in both sums, and count once. Their normals are
	// at right angles to the edge, so only that part of the sum is cut.
	n = qu.normal.Add(qv.normal)
	across := n.Sub(e.span.Scale(n.Dot(e.span) / (e.span.Dot(e.span) + 1e-37)))
	counted := across.Scale(2 / (float32(qu.faces) + float32(qv.faces) + 2))
	weight = volumeWeight / (qu.area + qv.area + 1e-30)
	return n.Sub(counted), qv.normal.Dot(e.span), weight
}

// place returns the offset from u at which the collapse costs least, and about that cost.
func (r *reducer) place(e *edge) (x Vec3, cost float32) {
	if r.points[e.u].locked {
		return Vec3{}, r.cost(e, Vec3{})
	} else if r.points[e.v].locked {
		return e.span, r.cost(e, e.span)
	}
	// A step from the edge's middle adds step·(form step - 2 pull) to the cost there.
	qu, qv := &r.quadrics[e.u], &r.quadrics[e.v]
	middle := e.span.Scale(0.5)
	toU, toV := qu.form.apply(middle), qv.form.apply(middle)
	n, offset, weight := r.volume(e)
	swept := n.Dot(middle) - offset
	pull := toV.Sub(toU).Sub(n.Scale(weight * swept))
	cost = toU.Add(toV).Dot(middle) + weight*swept*swept
	form := qu.form
	form.add(&qv.form)
	damping := placementDamping * form.trace()
	form.addOuter(n, weight)
	for i := 0; !r.rough && i < len(e.pairs); i++ {
		morePull, more := r.addMismatch(&form, e.pairs[i][0], e.pairs[i][1], middle)
		pull, cost = pull.Add(morePull), cost+more
	}
	step := form.solve(pull, damping, 2)
	// Far from the edge, the planes say little about the surface.
	reach := e.span.Dot(e.span) + 0.25*(qu.area+qv.area)
	if far := step.Dot(step); far > reach {
		step = step.Scale(sqrt(reach / far))
	} else if math.IsNaN(float64(far)) {
		step = Vec3{}
	}
	if cost += form.form(step) - 2*pull.Dot(step); cost < 0 { // by rounding
		cost = 0
	}
	return middle.Add(step), cost + lengthWeight*(qu.area+qv.area)*e.span.Dot(e.span)
}

// addMismatch adds to a form how the values of two wedges come apart with a step from the middle of
// their edge, which is that far from the first. It returns their pull there, and their cost.
func (r *reducer) addMismatch(form *sym3, a, b uint32, middle Vec3) (pull Vec3, cost float32) {
	var squares, products Vec3
	gb := r.gradient(b)
	ga, va, vb := r.gradient(a)[:len(gb)], r.value(a)[:len(gb)], r.value(b)[:len(gb)]
	for j, slope := range gb {
		apart := ga[j].Sub(slope)
		miss := va[j] - vb[j] + ga[j].Add(slope).Dot(middle)
		squares = squares.Add(Vec3{apart.X * apart.X, apart.Y * apart.Y, apart.Z * apart.Z})
		products = products.Add(Vec3{apart.X * apart.Y, apart.X * apart.Z, apart.Y * apart.Z})
		pull = pull.Sub(apart.Scale(miss))
		cost += miss * miss
	}
	weight := harmonic(r.areas[a], r.areas[b])
	squares, products = squares.Scale(weight), products.Scale(weight)
	form.add(&sym3{squares.X, products.X, products.Y, squares.Y, products.Z, squares.Z})
	return pull.Scale(weight), weight * cost
}

// cost returns the error of collapsing e to an offset x from u.
func (r *reducer) cost(e *edge, x Vec3) float32 {
	qu, qv := &r.quadrics[e.u], &r.quadrics[e.v]
	y := x.Sub(e.span)
	n, offset, weight := r.volume(e)
	swept := n.Dot(x) - offset
	cost := qu.form.form(x) + qv.form.form(y) + weight*swept*swept
	for i := 0; !r.rough && i < len(e.pairs); i++ {
		a, b := e.pairs[i][0], e.pairs[i][1]
		va, vb := r.value(a), r.value(b)
		ga, gb := r.gradient(a), r.gradient(b)
		var sum float32
		for j, slope := range gb {
			apart := va[j] + ga[j].Dot(x) - vb[j] - slope.Dot(y)
			sum += apart * apart
		}
		cost += harmonic(r.areas[a], r.areas[b]) * sum
	}
	if cost < 0 { // by rounding
		cost = 0
	}
	return cost + lengthWeight*(qu.area+qv.area)*e.span.Dot(e.span)
}
