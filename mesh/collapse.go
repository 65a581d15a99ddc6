package mesh

import (
	"math"
	"slices"
)

const (
	// spent is the value of tries at a point that can do no more in this pass.
	// A few refusals reach it, which bounds the work at the hub of a large fan.
	spent = 6
	// A new point within snapShare of an end of its edge lands exactly on it, unless
	// that costs over snapSlack times as much. This keeps corners where they were.
	snapShare, snapSlack = 0.1, 1.05

	// pinchPenalty multiplies the cost of a collapse that changes the topology.
	pinchPenalty = 16
	// turnCosine is the furthest that a collapse may turn a face.
	turnCosine = 0.2
	// minAspect is the least height, over its longest side, to which a collapse may squeeze a face.
	minAspect = 0.02
)

// A collapser is one thread's scratch space for collapsing edges, with its tally.
type collapser struct {
	*reducer
	edge
	// shared are the faces on the edge. fans are the other faces of u and of v.
	shared []*face
	fans   [2][]fanFace
	// twins are the faces that the collapse would lay back to back.
	twins            []*face
	seen             []uint32
	removed, refused int
}

// A fanFace is a face that will be stretched to the new point.
type fanFace struct {
	next, prev uint32
	corner     corner
}

func (r *reducer) newCollapser() *collapser { return &collapser{reducer: r} }

// inRegion tries the edges whose faces no other region can reach, until quota
// faces are gone. It returns the other edges.
func (c *collapser) inRegion(edges []uint64, quota int) []uint64 {
	rest := edges[:0]
	for _, key := range edges {
		u, v, ok := c.ends(corner(key))
		if !ok {
			continue
		}
		if !c.quadrics[u].inner || !c.quadrics[v].inner || c.removed+2*int(c.points[u].copies) > quota {
			rest = append(rest, key)
			continue
		}
		c.try(key)
	}
	return rest
}

// inSequence tries the edges until quota faces are gone.
func (c *collapser) inSequence(edges []uint64, quota int) {
	for _, key := range edges {
		if c.removed >= quota {
			return
		}
		if _, _, ok := c.ends(corner(key)); ok {
			c.try(key)
		}
	}
}

// ends returns the points of an edge, if it is still as it was priced.
func (c *collapser) ends(at corner) (u, v uint32, ok bool) {
	f := &c.faces[at.face()]
	if f.dead() {
		return 0, 0, false
	}
	u, v = f.point[at.place()], f.point[at.next()]
	return u, v, c.tries[u] < spent && c.tries[v] < spent
}

func (c *collapser) try(key uint64) {
	c.load(&c.edge, corner(key))
	c.gather()
	x, ok := c.choose(math.Float32frombits(uint32(key >> 32)))
	if ok {
		c.commit(x)
		return
	}
	c.refused++
	c.tries[c.u]++
	c.tries[c.v]++
}

func (c *collapser) gather() {
	c.shared, c.twins = c.shared[:0], c.twins[:0]
	for side, ends := range [2][2]uint32{{c.u, c.v}, {c.v, c.u}} {
		fan := c.fans[side][:0]
		for _, at := range c.ring(ends[0]) {
			f := &c.faces[at.face()]
			if f.dead() {
				continue
			}
			next, prev := f.point[at.next()], f.point[at.prev()]
			if next != ends[1] && prev != ends[1] {
				fan = append(fan, fanFace{next, prev, at})
			} else if side == 0 {
				c.shared = append(c.shared, f)
			}
		}
		c.fans[side] = fan
	}
}

// choose returns where to put the new point, or false to refuse the collapse.
func (c *collapser) choose(price float32) (Vec3, bool) {
	if c.changesTopology() {
		// What the twins enclosed is lost with them.
		lost := c.findTwins()
		if !c.forced && pinchPenalty*(price+lost*c.importance(&c.edge)) > c.limit {
			return Vec3{}, false
		}
	}
	best, _ := c.place(&c.edge)
	for _, end := range [2]Vec3{{}, c.span} {
		off := best.Sub(end)
		if off.Dot(off) <= snapShare*snapShare*c.span.Dot(c.span) && c.cost(&c.edge, end) <= snapSlack*c.cost(&c.edge, best) {
			best = end
		}
	}
	if c.forced || c.keepsFaces(best) {
		return best, true
	}
	if c.points[c.u].locked || c.points[c.v].locked {
		return Vec3{}, false
	}
	lowest := c.limit / c.importance(&c.edge)
	found := false
	if c.rough { // Its limit overrates attributes, and so would let the shape drift.
		lowest = min(lowest, 4*c.cost(&c.edge, best))
	}
	for _, x := range [3]Vec3{{}, c.span, c.span.Scale(0.5)} {
		if cost := c.cost(&c.edge, x); cost <= lowest && c.keepsFaces(x) {
			best, lowest, found = x, cost, true
		}
	}
	return best, found
}

// changesTopology reports whether the collapse fails the link condition, which it does when
// u and v share a neighbour beyond the faces on their edge (Dey et al., 1999),
// or when it joins two borders, or ends a piece.
func (c *collapser) changesTopology() bool {
	qu, qv := &c.quadrics[c.u], &c.quadrics[c.v]
	if qu.open && qv.open && (len(c.shared) > 1 || len(c.fans[0])+len(c.fans[1]) == 0) {
		return true
	}
	few, many := c.fans[0], c.fans[1]
	if len(many) < len(few) {
		few, many = many, few
	}
	// A mask of the first fan's neighbours rules out nearly all of the second's.
	var mask uint64
	for _, b := range few {
		mask |= 1<<(b.next%64) | 1<<(b.prev%64)
	}
	for _, b := range many {
		nextKnown, prevKnown := mask>>(b.next%64)&1 != 0, mask>>(b.prev%64)&1 != 0
		if nextKnown && !c.opposite(b.next) && reaches(few, b.next) || prevKnown && !c.opposite(b.prev) && reaches(few, b.prev) {
			return true
		}
		isTwin := func(a fanFace) bool { return a.next == b.prev && a.prev == b.next }
		if nextKnown && prevKnown && !c.doubled() && slices.ContainsFunc(few, isTwin) {
			return true
		}
	}
	return false
}

// doubled reports whether the edge is in a two-sided sheet. Faces that come to lie back to back
// there enclose nothing: they are the sheet, and to remove them would leave a hole.
func (c *collapser) doubled() bool { return c.quadrics[c.u].doubled || c.quadrics[c.v].doubled }

// opposite reports whether p is in a face on the edge.
func (c *collapser) opposite(p uint32) bool {
	for _, f := range c.shared {
		if f.point[0] == p || f.point[1] == p || f.point[2] == p {
			return true
		}
	}
	return false
}

func reaches(fan []fanFace, p uint32) bool {
	for _, b := range fan {
		if b.next == p || b.prev == p {
			return true
		}
	}
	return false
}

// findTwins moves from the fans to c.twins the pairs of faces that would lie
// back to back, and returns the error of losing them. Removing both leaves no edge open.
func (c *collapser) findTwins() (lost float32) {
	if c.doubled() {
		return 0
	}
	c.fans[0] = slices.DeleteFunc(c.fans[0], func(a fanFace) bool {
		i := slices.IndexFunc(c.fans[1], func(b fanFace) bool { return a.next == b.prev && a.prev == b.next })
		if i < 0 || c.points[a.next].locked || c.points[a.prev].locked {
			return false
		}
		f := &c.faces[a.corner.face()]
		c.twins = append(c.twins, f, &c.faces[c.fans[1][i].corner.face()])
		c.fans[1] = slices.Delete(c.fans[1], i, i+1)
		area := c.cross(f).Len() / 2
		lost += area * area
		return true
	})
	return lost
}

// keepsFaces reports whether no face flips or becomes a sliver with the new point at offset x.
func (c *collapser) keepsFaces(x Vec3) bool {
	to := c.positions[c.u].Add(x)
	for side, p := range [2]uint32{c.u, c.v} {
		from := c.positions[p]
		q := &c.quadrics[p]
		// On a smooth patch, faces must also agree with the patch, or they could
		// turn over a little at a time.
		smooth := q.normal.Dot(q.normal) > 0.6*q.area*q.area
		for _, b := range c.fans[side] {
			a := c.positions[b.next]
			base, was, will := c.positions[b.prev].Sub(a), from.Sub(a), to.Sub(a)
			before, after := base.Cross(was), base.Cross(will)
			before2 := before.Dot(before)
			after2 := after.Dot(after)
			agree := before.Dot(after)
			base2 := base.Dot(base)
			wasLong, willLong := base2+was.Dot(was), base2+will.Dot(will)
			if before2 <= 1e-8*wasLong*wasLong { // it had no direction to lose
				if smooth && after.Dot(q.normal) < 0 && after2 > 1e-8*willLong*willLong {
					return false
				}
				continue
			}
			if agree <= 0 || float64(agree)*float64(agree) < float64(turnCosine*turnCosine*before2)*float64(after2) {
				return false
			}
			if after2 < minAspect*minAspect*willLong*willLong && after2/(willLong*willLong) < 0.25*before2/(wasLong*wasLong) {
				return false
			}
			if up := after.Dot(q.normal); smooth && up < 0.3*sqrt(after2)*q.area && up*sqrt(before2) < before.Dot(q.normal)*sqrt(after2) {
				return false
			}
		}
	}
	return true
}

// commit merges v into u, at offset x.
func (c *collapser) commit(x Vec3) {
	u, v := c.u, c.v
	along := min(1, max(0, x.Dot(c.span)/(c.span.Dot(c.span)+1e-37)))
	c.slide(0, x)
	c.slide(1, x.Sub(c.span))
	for i := range c.pairs {
		c.mergePair(i, along)
	}
	for _, b := range c.fans[1] {
		c.faces[b.corner.face()].point[b.corner.place()] = u
	}
	for _, f := range append(c.shared, c.twins...) {
		f.kill()
	}
	c.removed += (len(c.shared) + len(c.twins)) * int(c.points[u].copies)

	importance := c.importance(&c.edge)
	tolerance := tighter(c.points[u].tolerance, c.points[v].tolerance)
	if c.points[v].locked || along > 0.5 && !c.points[u].locked {
		c.points[u] = c.points[v]
	}
	c.points[u].importance = importance
	c.points[u].tolerance = tolerance
	if x == c.span {
		c.positions[u] = c.positions[v]
	} else {
		c.positions[u] = c.positions[u].Add(x)
	}
	c.points[u].touched = true
	c.remap[v] = u
	c.tries[u], c.tries[v] = spent, spent
}

// slide carries the values at one end of the edge along their gradients. An end
// that has none borrows the other's, so that the two can be averaged.
func (c *collapser) slide(side int, by Vec3) {
	ends := [2]uint32{c.u, c.v}
	p := ends[side]
	if !c.quadrics[p].sloped {
		if c.quadrics[ends[1-side]].sloped {
			c.slideWedge(c.pairs[0][side], c.pairs[0][1-side], by)
		}
		return
	}
	c.seen = c.seen[:0]
	for _, at := range c.ring(p) {
		w := c.faces[at.face()].wedge[at.place()]
		if slices.Contains(c.seen, w) {
			continue
		}
		c.seen = append(c.seen, w)
		c.slideWedge(w, w, by)
	}
}

func (c *collapser) slideWedge(wedge, slopesOf uint32, by Vec3) {
	values := c.value(wedge)
	for j, slope := range c.gradient(slopesOf) {
		values[j] += slope.Dot(by)
	}
}

// mergePair makes one wedge of a pair, for a new point that far along the edge.
func (c *collapser) mergePair(i int, along float32) {
	a, b := c.pairs[i][0], c.pairs[i][1]
	if a == b {
		return
	}
	share := along
	if !c.rough {
		share = c.areas[b] / (c.areas[a] + c.areas[b] + 1e-37)
	}
	values := c.value(a)
	for j, x := range c.value(b) {
		values[j] += share * (x - values[j])
	}
	if along > 0.5 {
		c.origins[a] = c.origins[b]
	}
	for _, fan := range &c.fans {
		for _, f := range fan {
			if w := &c.faces[f.corner.face()].wedge[f.corner.place()]; *w == b {
				*w = a
			}
		}
	}
	for later := i + 1; later < len(c.pairs); later++ {
		for k, w := range c.pairs[later] {
			if w == b {
				c.pairs[later][k] = a
			}
		}
	}
}
