package mesh

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// thinAbove is the multiple of the target down to which the thinner does as well as the reducer.
	// It leaves thinMinFaces faces in any case, since the reducer is quick on those, and each one matters.
	thinAbove, thinMinFaces = 3, 6000
	// thinShare is the most of the nodes that one sweep takes to be cheap enough, and
	// thinYield about how many of those it removes.
	thinShare, thinYield = 0.5, 0.6
	// While there are over thinFar times the faces wanted, and over thinMany, all merges are cheap, and a sweep takes thinFarShare.
	thinFar, thinMany, thinFarShare = 3.5, 160_000, 0.85
	// thinSamples is about how many nodes are priced to choose a sweep's limit.
	thinSamples = 1 << 10
	// thinPatch is the nodes that one task sweeps.
	thinPatch = 1 << 13
	// thinCosine is the furthest that a merge may turn a face.
	thinCosine = 0.7

	// A node's cost is unpriced once its ring has changed, and stuck while it cannot go.
	unpriced, stuck = 0, math.MaxUint32 - 1
	// fixed is the cost of a node that has gone, or never can.
	fixed = math.MaxUint32
)

// A thinner is the quick first step of a large reduction. It merges a node into
// a neighbour, which stays where it is, and only where the surface is a plain sheet:
// seams and borders are left to the reducer. That needs no faces and no quadrics,
// only each node's ring of neighbours. Nodes should be in spatial order.
type thinner struct {
	nodes []node
	rings []ring
	// costs holds the bits of each node's least cost.
	costs []uint32
	// remap holds the node that each was merged into, or itself.
	remap []uint32
	// limit is the highest cost that this sweep accepts, and sweep its number.
	limit uint32
	sweep uint8
}

// newThinner links the nodes by the faces. The caller has set each ring's copies, or left it 0 to pin the node.
func newThinner(nodes []node, rings []ring, faces [][3]uint32) *thinner {
	t := &thinner{nodes: nodes, rings: rings, costs: make([]uint32, len(nodes)), remap: make([]uint32, len(nodes))}
	for i := range faces {
		for k, p := range &faces[i] {
			rings[p].add(uint32(cornerOf(i, k)))
		}
	}
	parallel.Ranges(len(nodes), runLength/4, func(lo, hi int) {
		var steps stepTable
		for p := lo; p < hi; p++ {
			t.remap[p] = uint32(p)
			if !rings[p].close(faces, &steps) {
				t.costs[p] = fixed
			}
		}
	})
	return t
}

// thin sweeps until the nodes that could go draw about that many faces. It returns the node that each has become.
func (t *thinner) thin(ctx context.Context, faces int) []uint32 {
	const maxSweeps, nearEnough = 40, 0.06
	live := make([][]uint32, parallel.Count(len(t.nodes), thinPatch))
	parallel.Ranges(len(t.nodes), thinPatch, func(lo, hi int) {
		patch := make([]uint32, 0, hi-lo)
		for p := lo; p < hi; p++ {
			if t.costs[p] != fixed {
				patch = append(patch, uint32(p))
			}
		}
		live[lo/thinPatch] = patch
	})
	for t.sweep = 1; t.sweep <= maxSweeps && ctx.Err() == nil; t.sweep++ {
		costs, drawn := t.sample(live)
		surplus := 1 - float64(faces)/drawn
		if !(surplus > nearEnough) {
			break
		}
		share := thinShare
		if drawn > max(thinFar*float64(faces), thinMany) {
			share = thinFarShare
		}
		t.limit = costs[int(float64(len(costs))*min(share, surplus/thinYield))]
		if t.sweepAll(live) == 0 {
			break
		}
	}
	for p := range t.remap {
		root := t.remap[p]
		for t.remap[root] != root {
			root = t.remap[root]
		}
		t.remap[p] = root
	}
	return t.remap
}

// sample returns the sorted costs of some nodes that can go, and about how many faces all such nodes draw.
func (t *thinner) sample(live [][]uint32) (costs []uint32, drawn float64) {
	total := 0
	for _, patch := range live {
		total += len(patch)
	}
	stride := total/thinSamples | 1
	at := 0
	for _, patch := range live {
		for ; at < len(patch); at += stride {
			u := patch[at]
			if t.costs[u] == unpriced {
				var prices [lanes]uint32
				t.costs[u] = t.price(u, &prices)
			}
			if t.costs[u] < stuck {
				costs = append(costs, t.costs[u])
				drawn += 2 * float64(t.rings[u].copies) * float64(stride)
			}
		}
		at -= len(patch)
	}
	slices.Sort(costs)
	return costs, drawn
}

// sweepAll tries every node once, and returns how many went. Patches work at once on the
// nodes whose rings they own. The rest wait for larger patches, and so on until there is one.
func (t *thinner) sweepAll(live [][]uint32) (removed int) {
	const growth = 16
	waiting := live
	for size := thinPatch; ; size *= growth {
		rest := make([][]uint32, len(waiting))
		parallel.Each(len(waiting), func(i int) { rest[i] = t.sweepPatch(waiting[i], uint32(i*size), uint32(min(size, len(t.nodes)))) })
		if len(rest) <= 1 {
			break
		}
		waiting = nil
		for group := range slices.Chunk(rest, growth) {
			waiting = append(waiting, slices.Concat(group...))
		}
	}
	for _, patch := range live {
		removed += len(patch)
	}
	parallel.Each(len(live), func(i int) {
		patch := live[i]
		n := 0
		for _, u := range patch {
			patch[n] = u
			n += int(1 - (uint64(t.costs[u])+1)>>32)
		}
		live[i] = patch[:n]
	})
	for _, patch := range live {
		removed -= len(patch)
	}
	return removed
}

// sweepPatch tries some nodes, and returns those whose rings leave the size nodes from first.
func (t *thinner) sweepPatch(nodes []uint32, first, size uint32) (rest []uint32) {
	const ahead = 128
	var prices [lanes]uint32
	for i, u := range nodes {
		if i%ahead == 0 {
			t.prefetch(nodes[min(i+ahead, len(nodes)):min(i+2*ahead, len(nodes))])
		}
		r := &t.rings[u]
		if t.costs[u] > t.limit || r.grown == t.sweep {
			continue
		}
		t.costs[u] = t.price(u, &prices)
		if t.costs[u] > t.limit {
			continue
		}
		var furthest uint32
		for _, p := range r.ids[:lanes] {
			furthest = max(furthest, p-first)
		}
		if furthest >= size {
			rest = append(rest, u)
			continue
		}
		for cost := t.costs[u]; !t.merge(u, int(cost%lanes)); {
			prices[cost%lanes] = stuck
			cost = least(&prices)
			if cost > t.limit {
				t.costs[u] = cost
				break
			}
		}
	}
	return rest
}

// prefetch brings some nodes into the cache all at once, where a sweep would wait for each. Its result means nothing.
//
//go:noinline
func (t *thinner) prefetch(nodes []uint32) (sum uint32) {
	for _, u := range nodes {
		sum += t.rings[u].copies + math.Float32bits(t.nodes[u].reach)
	}
	return sum
}

// price sets the cost of merging u into each neighbour, with the neighbour's place in its lowest bits, and returns the least.
func (t *thinner) price(u uint32, prices *[lanes]uint32) uint32 {
	r := &t.rings[u]
	if r.count > lanes {
		return stuck
	}
	r.pad()
	priceRing(t.nodes, &t.nodes[u], r, prices)
	return least(prices)
}

func least(p *[lanes]uint32) uint32 {
	return min(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], stuck)
}

// merge moves u on to the neighbour at a place in its ring, unless that would harm the surface.
func (t *thinner) merge(u uint32, at int) bool {
	own := &t.rings[u]
	n := int(own.count)
	v := own.ids[at]
	// The neighbours, in order from v. The two beside it are also its own.
	var turned [2 * lanes]uint32
	*(*[lanes]uint32)(turned[:]) = [lanes]uint32(own.ids[:])
	*(*[lanes]uint32)(turned[n:]) = [lanes]uint32(own.ids[:])
	around := turned[at : at+n]
	survivor := &t.rings[v]
	first, last := around[1], around[n-1]
	valence := int(survivor.count) + n - 4 // v's, after the merge
	if survivor.count == 0 || valence < 3 || valence > maxValence {
		return false
	}
	if t.rings[first].count == 3 || t.rings[last].count == 3 { // each loses a neighbour
		return false
	}
	if reach := t.nodes[u].reach; reach > 0 {
		if step := t.nodes[v].position.Sub(t.nodes[u].position); step.Dot(step) > reach*reach {
			return false
		}
	}
	if !t.surelyKeepsFaces(u, uint8(at)) && !t.keepsFaces(u, v, around[1:]) || !rewire(t.rings, u, around) {
		return false
	}
	for _, p := range own.ids[:lanes] {
		t.costs[p] = -uint32((uint64(t.costs[p]) + 1) >> 32) // unpriced, unless it is fixed
	}
	t.costs[u] = fixed
	t.remap[u] = v
	survivor.grown = t.sweep
	return true
}

// keepsFaces reports whether no face between the others flips or becomes a sliver when u moves to v.
func (t *thinner) keepsFaces(u, v uint32, others []uint32) bool {
	to := t.nodes[v].position
	from, a := t.nodes[u].position.Sub(to), t.nodes[others[0]].position.Sub(to)
	var afters [lanes]Vec3
	var sum Vec3
	doubtful := 0
	for _, p := range others[1:] {
		b := t.nodes[p].position.Sub(to)
		after, before := a.Cross(b), a.Sub(from).Cross(b.Sub(from))
		size := after.Dot(after)
		long := a.Dot(a) + b.Dot(b)
		agree := after.Dot(before)
		if size < minAspect*minAspect*long*long && size < before.Dot(before) {
			return false
		}
		if agree <= 0 || agree*agree < thinCosine*thinCosine*size*before.Dot(before) {
			afters[doubtful] = after
			doubtful++
		}
		a = b
		sum = sum.Add(after)
	}
	// A sliver's own direction is noise, so a face may also turn to agree with the whole fan.
	for _, after := range afters[:doubtful] {
		if agree := after.Dot(sum); agree <= 0 || agree*agree < thinCosine*thinCosine*after.Dot(after)*sum.Dot(sum) {
			return false
		}
	}
	return true
}
