package voxelize

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// A shade is a weighted colour that stands for a run of near ones.
type shade struct {
	oklab
	weight   float64
	from, to uint32
	cluster  uint8
}

// cluster reorders shades, puts each in one of at most k clusters, and returns
// their centres, darkest first. It halves the group with the largest squared
// error until there are k, then refines them by Lloyd's algorithm (1982).
func cluster(shades []shade, k int) []oklab {
	groups := []group{newGroup(shades)}
	for len(groups) < k {
		worst := 0
		for i := range groups {
			if groups[i].error > groups[worst].error {
				worst = i
			}
		}
		if groups[worst].error == 0 {
			break
		}
		low, high := groups[worst].halves()
		groups[worst] = newGroup(low)
		groups = append(groups, newGroup(high))
	}
	for i := range groups {
		for j := range groups[i].shades {
			groups[i].shades[j].cluster = uint8(i)
		}
	}
	const rounds = 3
	var centres []oklab
	for range rounds {
		centres = means(shades, len(groups))
		parallel.Ranges(len(shades), 1024, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				shades[i].cluster = uint8(nearest(centres, &shades[i].oklab))
			}
		})
	}
	return centres
}

type group struct {
	shades []shade
	// error is the weighted sum of squared distances from the mean.
	error float64
	// The group is cut at its mean along the axis on which it varies most.
	axis int
	cut  float64
}

func newGroup(shades []shade) group {
	if len(shades) < 2 {
		return group{shades: shades}
	}
	var (
		total  moments
		spread oklab
	)
	for i := range shades {
		total.add(&shades[i])
	}
	mean := total.mean()
	for i := range shades {
		for axis := range mean {
			d := shades[i].oklab[axis] - mean[axis]
			spread[axis] += shades[i].weight * d * d
		}
	}
	axis := slices.Index(spread[:], slices.Max(spread[:]))
	return group{shades: shades, error: spread[0] + spread[1] + spread[2], axis: axis, cut: mean[axis]}
}

func (g *group) halves() (low, high []shade) {
	n := 0
	for i := range g.shades {
		if g.shades[i].oklab[g.axis] < g.cut {
			g.shades[n], g.shades[i] = g.shades[i], g.shades[n]
			n++
		}
	}
	return g.shades[:n], g.shades[n:]
}

type moments struct {
	sum    oklab
	weight float64
}

func (m *moments) add(s *shade) {
	for axis := range m.sum {
		m.sum[axis] += s.weight * s.oklab[axis]
	}
	m.weight += s.weight
}

func (m *moments) mean() oklab {
	return oklab{m.sum[0] / m.weight, m.sum[1] / m.weight, m.sum[2] / m.weight}
}

// means returns the centres of those of the k clusters that are in use, darkest first.
func means(shades []shade, k int) []oklab {
	totals := make([]moments, k)
	for i := range shades {
		totals[shades[i].cluster].add(&shades[i])
	}
	var centres []oklab
	for i := range totals {
		if totals[i].weight > 0 {
			centres = append(centres, totals[i].mean())
		}
	}
	slices.SortStableFunc(centres, func(a, b oklab) int { return cmp.Compare(a[0], b[0]) })
	return centres
}

// nearest searches outwards from the lightness of c, until the difference in
// lightness alone rules the rest out.
func nearest(centres []oklab, c *oklab) int {
	start, _ := slices.BinarySearchFunc(centres, c[0], func(a oklab, l float64) int { return cmp.Compare(a[0], l) })
	best, least := 0, math.Inf(1)
	for _, way := range [2]struct{ from, step int }{{start, 1}, {start - 1, -1}} {
		for i := way.from; i >= 0 && i < len(centres); i += way.step {
			if l := centres[i][0] - c[0]; l*l >= least {
				break
			}
			if d := centres[i].squaredDistance(c); d < least {
				best, least = i, d
			}
		}
	}
	return best
}
