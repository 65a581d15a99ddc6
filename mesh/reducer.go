package mesh

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// patchPoints is the points whose quadrics and costs one task works out.
	patchPoints = 1 << 10
	// regionPoints is the points among which one task collapses edges.
	regionPoints = 1 << 14
	// costSamples is about how many costs are sorted to choose a pass's limit.
	costSamples = 1 << 11

	// roughAbove is the multiple of the target above which costs are only estimated.
	roughAbove = 12
	// The shares of all edges that a pass considers, far from the target, near it, and near it when asked to be thorough.
	roughShare    = 0.45
	carefulShare  = 0.16
	thoroughShare = 0.05
)

// A reducer collapses a surface's edges in passes. Each pass measures the
// surface as it now is, with no memory of earlier errors (Lindstrom and Turk,
// 1998), and collapses the cheapest edges that share no point. That needs no heap,
// and splits over threads in a way that does not depend on their number.
type reducer struct {
	surface
	src                      *source
	target, drawn            int
	lockBorders, alwaysRough bool
	// nearShare is that of the edges which a pass considers near the target.
	nearShare float32

	// rough passes estimate costs, and find gradients only along seams.
	rough bool
	// limit is the highest cost that this pass accepts.
	limit float32
	// blocked is how many edges the last pass refused, and so how many more this one tries.
	blocked int
	// forced passes skip every test, because nothing else can go.
	forced bool
	// yielding is set once the target has proved out of reach within the tolerances.
	yielding bool
	// held is about how many faces the tolerances keep, and slack what multiplies those.
	held  int
	slack float32

	quadrics []quadric // by point
	// areas holds the area around each wedge, and gradients the mean slope of each of its channels.
	areas     []float32
	gradients []Vec3
	// edges holds each patch's edges, as the bits of a cost above a corner.
	edges [][]uint64
	// tries counts the refusals at each point, and is spent once it has collapsed.
	tries []uint8
	// remap holds the point that each was merged into, or itself.
	remap []uint32
	// wedgeRemap is compact's table of new numbers. Until then it marks the wedges that measure has averaged.
	wedgeRemap []uint32
	// history maps the points before each pass to those after it.
	history [][]uint32
}

func newReducer(src *source, s *surface, opt DecimateOptions) *reducer {
	r := &reducer{src: src, target: opt.Triangles, slack: 1, lockBorders: opt.LockBorders, alwaysRough: opt.Rough, surface: surface{
		positions: slices.Clone(s.positions), points: slices.Clone(s.points), faces: slices.Clone(s.faces),
		channels: s.channels, values: slices.Clone(s.values), origins: slices.Clone(s.origins),
		ringStart: s.ringStart, rings: s.rings,
	}}
	s.ringStart, s.rings = nil, nil
	r.nearShare = carefulShare
	if opt.Thorough && !opt.Rough {
		r.nearShare = thoroughShare
	}
	for i := range r.faces {
		r.drawn += int(r.points[r.faces[i].point[0]].copies)
	}
	return r
}

// pass runs once over the surface, and reports whether another could do more.
func (r *reducer) pass() bool {
	r.rough = (r.alwaysRough || float32(r.drawn) > roughAbove*float32(r.target)) && r.blocked < len(r.points)
	r.measure()
	edges, tolerated := r.price()
	if edges == 0 {
		return false
	}
	if r.loosen() {
		edges, tolerated = r.price()
	}
	if tolerated < edges && !r.yielding {
		return r.passWithinTolerances(edges, tolerated)
	}
	wanted := r.wanted(edges)
	r.limit = r.costAt(wanted, edges)

	removed, refused := r.collapseCheapest()
	r.drawn -= removed
	r.compact()
	if removed > 0 {
		r.blocked = refused
		r.forced = false
		return true
	}
	stuck := r.forced && wanted >= edges
	r.blocked = 2 * wanted
	if wanted >= edges && !r.rough {
		r.blocked = 0
		r.forced = true
	}
	return !stuck
}

// passWithinTolerances is the rest of a pass that leaves alone the edges which would break one.
func (r *reducer) passWithinTolerances(edges, tolerated int) bool {
	const leastProgress = 50
	wanted, surplus := r.wanted(max(tolerated, edges/4)), r.drawn-r.target
	r.limit = min(r.costAt(wanted, edges), overTolerance/2)
	removed, refused := r.collapseCheapest()
	r.drawn -= removed
	r.compact()
	r.blocked = refused
	r.forced = false
	if leastProgress*removed < surplus {
		r.blocked = 2 * wanted
		r.yielding = wanted >= tolerated
	}
	return !r.yielding || !r.alwaysRough
}

// wanted returns how many of the edges to try. Few at a time is nearer to
// strictly cheapest first, which matters most for the last collapses.
func (r *reducer) wanted(edges int) int {
	ratio := float32(r.drawn) / float32(r.target)
	share := min(roughShare, r.nearShare*max(1, ratio/2))
	if r.alwaysRough {
		share = roughShare
	}
	share = min(share, 0.5*(1-1/ratio))
	return max(1, int(share*float32(edges))) + r.blocked
}

// costAt returns about the cost of the edge of that rank.
func (r *reducer) costAt(rank, edges int) float32 {
	if rank >= edges {
		return math.MaxFloat32
	}
	stride := max(1, min(edges/costSamples, rank/16)) | 1
	costs := make([]uint32, 0, edges/stride+1)
	at := 0
	for _, patch := range r.edges {
		for ; at < len(patch); at += stride {
			costs = append(costs, uint32(patch[at]>>32))
		}
		at -= len(patch)
	}
	slices.Sort(costs)
	return math.Float32frombits(costs[(rank-1)/stride])
}

// collapseCheapest tries the edges within the limit, and returns the drawn faces
// removed and the edges refused. Regions work at once on the edges whose faces
// they own, each within its share of the surplus. The rest follow in one sequence.
func (r *reducer) collapseCheapest() (removed, refused int) {
	type region struct {
		edges            []uint64
		removed, refused int
	}
	const patches = regionPoints / patchPoints
	regions := make([]region, parallel.Count(len(r.edges), patches))
	limit := uint64(math.Float32bits(r.limit))<<32 | math.MaxUint32
	parallel.Each(len(regions), func(i int) {
		own := r.edges[i*patches : min(len(r.edges), (i+1)*patches)]
		n := 0
		for p, patch := range own {
			own[p] = slices.DeleteFunc(patch, func(e uint64) bool { return e > limit })
			n += len(own[p])
		}
		regions[i].edges = sortBits(slices.Concat(own...), make([]uint64, n), 42)
	})
	total := 0
	for _, g := range regions {
		total += len(g.edges)
	}

	surplus := r.drawn - r.target
	if len(regions) > 1 {
		parallel.With(len(regions), r.newCollapser, func(c *collapser, i int) {
			g := &regions[i]
			c.removed, c.refused = 0, 0
			g.edges = c.inRegion(g.edges, surplus*len(g.edges)/max(total, 1))
			g.removed, g.refused = c.removed, c.refused
		})
	}
	c := r.newCollapser()
	var rest []uint64
	for _, g := range regions {
		rest = append(rest, g.edges...)
		c.removed += g.removed
		c.refused += g.refused
	}
	c.inSequence(sortBits(rest, make([]uint64, len(rest)), 42), surplus)
	return c.removed, c.refused
}

// compact drops the dead faces, and the points and wedges that no face uses.
func (r *reducer) compact() {
	pointIDs := make([]uint32, len(r.points))
	wedgeIDs := r.wedgeRemap
	clear(wedgeIDs)
	faces := r.faces[:0]
	for i := range r.faces {
		if f := &r.faces[i]; !f.dead() {
			pointIDs[f.point[0]], pointIDs[f.point[1]], pointIDs[f.point[2]] = 1, 1, 1
			wedgeIDs[f.wedge[0]], wedgeIDs[f.wedge[1]], wedgeIDs[f.wedge[2]] = 1, 1, 1
			faces = append(faces, *f)
		}
	}
	parallel.Each(2, func(task int) {
		if task == 0 {
			r.compactPoints(pointIDs)
		} else {
			r.compactWedges(wedgeIDs)
		}
	})
	parallel.Ranges(len(faces), runLength, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			p, w := &faces[i].point, &faces[i].wedge
			p[0], p[1], p[2] = pointIDs[p[0]], pointIDs[p[1]], pointIDs[p[2]]
			w[0], w[1], w[2] = wedgeIDs[w[0]], wedgeIDs[w[1]], wedgeIDs[w[2]]
		}
	})
	r.faces = faces
	r.history = append(r.history, pointIDs)
	r.link()
}

// compactPoints turns ids from marks of use into new numbers.
func (r *reducer) compactPoints(ids []uint32) {
	var kept uint32
	for p, used := range ids {
		ids[p] = none
		if used != 0 {
			ids[p] = kept
			r.positions[kept] = r.positions[p]
			r.points[kept] = r.points[p]
			kept++
		}
	}
	for p, survivor := range r.remap {
		ids[p] = ids[survivor]
	}
	r.positions, r.points = r.positions[:kept], r.points[:kept]
}

func (r *reducer) compactWedges(ids []uint32) {
	var kept uint32
	for w, used := range ids {
		if used != 0 {
			ids[w] = kept
			r.origins[kept] = r.origins[w]
			copy(r.value(kept), r.value(uint32(w)))
			kept++
		}
	}
	r.origins = r.origins[:kept]
	r.values = r.values[:int(kept)*r.channels]
}

// finalRemap returns the point that each original point has become, or none
// if its whole piece has vanished.
func (r *reducer) finalRemap() []uint32 {
	final := []uint32(disjoint.New[uint32](len(r.points)))
	for _, ids := range slices.Backward(r.history) {
		for p, id := range ids {
			if id != none {
				ids[p] = final[id]
			}
		}
		final = ids
	}
	return final
}
