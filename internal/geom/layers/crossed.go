package layers

import (
	"context"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// closeShare of the whole's diagonal is the widest gap between layers that are close.
	closeShare = 0.01
	// The sources share allSamples by area, but each gets leastSamples, or eight for each face if that is fewer.
	allSamples, leastSamples = 8192, 256
	// In a crowd, the sources get no more than crowdSamples together on that account, down to fewestSamples each.
	crowdSamples, fewestSamples = 1 << 16, 16
)

// An Order records which layers lie under some thousands of points of the sources, so that
// several results can be compared with them. It keeps none of their memory, and is safe for concurrent use.
type Order struct {
	// reach is the widest gap that is close, and rounding the widest that is none.
	reach, rounding float32
	// samples are those of the points that lie on another layer, and counts how many each source had in all.
	samples []sample
	counts  []int
	// portraits are those of each source's shells.
	portraits [][]portrait
}

// A sample is the line through a point of a source along its normal.
type sample struct {
	at, normal mesh.Vec3
	// own is the source itself, and others the rest of what the line meets.
	own    meeting
	others []meeting
}

// NewOrder samples the sources. Layers are close within 1% of the diagonal of them all, and the one on top is
// that which has the other behind it. The samples depend only on the sources. It fails only if ctx ends.
// A known tree, which may be nil, spares it building one if that holds just the sources' faces.
func NewOrder(ctx context.Context, sources []Surface, known *bvh.Tree) (*Order, error) {
	o := &Order{counts: make([]int, len(sources)), portraits: make([][]portrait, len(sources))}
	all := newPile(sources, known)
	box := mesh.Bounds(all.Positions)
	o.reach = closeShare * box.Size().Len()
	o.rounding = roundingShare * max(box.Size().Len(), box.Center().Len())
	byFace := (&mesh.Mesh{Positions: all.Positions, Indices: all.Indices}).Areas()
	areas := make([]float64, len(sources))
	var total float64
	for i := range sources {
		for _, area := range byFace[all.first[i]:all.first[i+1]] {
			areas[i] += 2 * float64(area)
		}
		total += areas[i]
	}
	if !(total > 0) || math.IsInf(total, 0) {
		return o, nil
	}
	parallel.Each(len(sources), func(i int) { o.portraits[i] = all.portraits(i) })
	found, steps := make([][]sample, len(sources)), make([]float64, len(sources))
	least := min(leastSamples, max(crowdSamples/len(sources), fewestSamples))
	parallel.Each(len(sources), func(i int) {
		o.counts[i] = max(int(allSamples*areas[i]/total), min(least, 8*sources[i].faces()))
		steps[i] = areas[i] / float64(o.counts[i])
		if ctx.Err() == nil {
			found[i] = o.sample(all, byFace, i, steps[i])
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, samples := range found {
		o.samples = append(o.samples, samples...)
	}
	o.forgetGrazes(steps)
	return o, nil
}

// sample takes a point for each step of a source's doubled area, and returns those that lie on another layer.
func (o *Order) sample(all *pile, areas []float32, source int, step float64) (samples []sample) {
	var near []uint32
	var passed float64
	taken := 0
	// The multiples of irrational numbers spread evenly, and fall in step with no mesh.
	next := fraction(0, math.Phi) * step
	for f := all.first[source]; f < all.first[source+1] && step > 0; f++ {
		for passed += 2 * float64(areas[f]); next < passed; next = (float64(taken) + fraction(taken, math.Phi)) * step {
			u, v := fraction(taken, 0.7548776662), fraction(taken, 0.5698402910)
			taken++
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			a, b, c := all.corners(f)
			s := sample{at: a.Add(b.Sub(a).Scale(float32(u))).Add(c.Sub(a).Scale(float32(v))), normal: all.cross(f).Unit()}
			s.own = all.meeting(f, &s)
			s.others, near = all.meetings(&s, 2*o.reach, near)
			for i := range s.others {
				if o.under(&s.others[i], &s.own) {
					samples = append(samples, s)
					break
				}
			}
		}
	}
	return samples
}

func fraction(n int, step float64) float64 {
	_, rest := math.Modf(0.5 + float64(n)*step)
	return rest
}

// under reports whether a is a layer close under b in the sources. The buried end of one solid in another is none.
func (o *Order) under(a, b *meeting) bool {
	apart := a.surface != b.surface || a.shell != b.shell
	if apart && a.cosine < 0 && o.portraits[a.surface][a.shell].solid() && o.portraits[b.surface][b.shell].solid() {
		return false
	}
	gap := b.height - a.height
	return gap > o.rounding && gap <= o.reach && abs(a.cosine) >= layerCosine
}

// Crossed returns, for each source, the share of its area that lay on top of another close layer and is now under it, from 0 to 1.
// results[i] is what any tool made of sources[i], and may be empty. A layer that has gone, or that has strayed by over 2% of
// the diagonal, crosses nothing. Nor do shells of one surface that are too alike in shape to be told apart.
func (o *Order) Crossed(ctx context.Context, results []Surface) ([]float64, error) {
	shares := make([]float64, len(o.counts))
	if len(o.samples) == 0 {
		return shares, nil
	}
	all := newPile(results[:min(len(results), len(shares))], nil)
	parallel.Each(len(all.shells), func(i int) { all.rename(i, o.portraits[i]) })
	crossed := make([]bool, len(o.samples))
	parallel.Ranges(len(o.samples), runLength, func(lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		var near []uint32
		var now []meeting
		for i := lo; i < hi; i++ {
			now, near = all.meetings(&o.samples[i], 2*o.reach, near)
			crossed[i] = o.swapped(&o.samples[i], now)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, s := range o.samples {
		if crossed[i] {
			shares[s.own.surface]++
		}
	}
	for i, count := range o.counts {
		shares[i] = min(1, shares[i]/float64(max(count, 1)))
	}
	return shares, nil
}

// swapped reports whether a layer that was under a sample is over it, among what its line meets now.
func (o *Order) swapped(s *sample, now []meeting) bool {
	own := o.successor(&s.own, s.others, now)
	if own == nil {
		return false
	}
	for i := range s.others {
		if !o.under(&s.others[i], &s.own) {
			continue
		}
		other := o.successor(&s.others[i], s.others, now)
		if other != nil && other.height-own.height > o.rounding {
			return true
		}
	}
	return false
}

// successor returns the nearest meeting now that is like an earlier one, unless that is nearer to another of those before.
func (o *Order) successor(earlier *meeting, before, now []meeting) *meeting {
	next := earlier.nearest(now)
	if next == nil {
		return nil
	}
	if back := next.nearest(before); back != nil && abs(back.height-earlier.height) > o.rounding {
		return nil
	}
	return next
}
