package mesh

import "math"

const (
	// thinLength is the thinner's lengthWeight, and thinDamp its sliverDamp.
	thinLength, thinDamp = 2e-5, 4 * sliverDamp
	// maxPrice is the bits of the highest price, which also stands for one that is no number.
	maxPrice = 0x7f000000
)

// A node is a point, with its attributes folded into three weighted numbers. Their
// errors are mostly unrelated, so the square of a sum is about the sum of the squares.
type node struct {
	position   Vec3
	importance float32
	values     [3]float32
	// reach is the longest edge along which it may move, or 0 for any.
	reach float32
}

// fold adds one channel to the node's values.
func (n *node) fold(channel int, value float32) { n.values[uint(channel)%3] += value }

// pricePortably sets the error of moving a node on to each of its neighbours, in
// a padded ring: the squared distance to the planes of its faces, and the squared
// departure from each face's attributes, both times area. A price is the error's bits,
// with its lane in the lowest three, and never 0. The order of its sums is that of priceVectors.
func pricePortably(nodes []node, centre *node, r *ring, prices *[lanes]uint32) {
	type sums struct {
		form   sym3
		slopes [3]Vec3
		area   float32
	}
	add := func(a, b *sums) {
		a.form.add(&b.form)
		a.slopes = [3]Vec3{a.slopes[0].Add(b.slopes[0]), a.slopes[1].Add(b.slopes[1]), a.slopes[2].Add(b.slopes[2])}
		a.area += b.area
	}
	var faces [lanes]sums
	for i := range faces {
		f := &faces[i]
		from, to := &nodes[r.ids[i]], &nodes[r.ids[(i+1)%lanes]]
		a, b := from.position.Sub(centre.position), to.position.Sub(centre.position)
		c := a.Cross(b)
		f.area = sqrt(c.Dot(c)) + 1e-30
		share := 1 / f.area
		long := a.Dot(a) + b.Dot(b)
		scale := 1 / (f.area + long*long*thinDamp*share)
		alongA, alongB := b.Cross(c).Scale(scale), c.Cross(a).Scale(scale)
		f.form.addOuter(c, 1)
		for k, own := range centre.values {
			f.slopes[k] = alongA.Scale(from.values[k] - own).Add(alongB.Scale(to.values[k] - own))
			f.form.addOuter(f.slopes[k], 1)
		}
		f.form.scale(share)
	}
	for step := 1; step < lanes; step *= 2 {
		for i := 0; i < lanes; i += 2 * step {
			add(&faces[i], &faces[i+step])
		}
	}
	all := &faces[0]
	for i := range prices {
		prices[i] = stuck
		if i >= int(r.count) {
			continue
		}
		to := &nodes[r.ids[i]]
		e := to.position.Sub(centre.position)
		cost := all.form.form(e) + all.area*thinLength*e.Dot(e)
		for k, own := range centre.values {
			d := to.values[k] - own
			cost += d * (d*all.area - 2*all.slopes[k].Dot(e))
		}
		prices[i] = min(math.Float32bits(cost*centre.importance)&^(1<<31|15), maxPrice) | lanes | uint32(i)
	}
}
