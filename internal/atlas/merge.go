package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	none = math.MaxUint32
	// mostPasses and mostFaces, of a chart, bound the work for each face.
	mostPasses, mostFaces = 60, 1500
	// largestShare of the whole area keeps charts small enough to pack well.
	largestShare = 0.1
	// crumbShare of the whole area marks a chart that is mostly gutter, and so may join on worse terms.
	crumbShare = 4e-4
	// sharpCosine is the mean bend of a border from which it stays a seam, where normals can break.
	sharpCosine = 0.45
	// raggedness bounds the square of a chart's perimeter over its area. A square has 16.
	raggedness = 70
)

type cutter struct {
	*Surface
	shapes  []shape
	normals []mesh.Vec3
	// across holds the face beyond each edge, or none.
	across    [][3]uint32
	totalArea float64

	chartOf []uint32
	// charts are never changed: a merge makes a new one, and leaves nil for the old.
	charts  []*chart
	refused map[[2]uint32]bool
}

// A border is where two charts meet.
type border struct {
	charts [2]uint32
	// bend sums the cosine across each edge, times its length.
	length, bend, score float64
}

// Cut makes a chart of every face, and then joins neighbours, the longest and
// flattest borders first, for as long as they can lie flat together with little
// stretch and no overlap.
func Cut(ctx context.Context, s *Surface) (*Atlas, error) {
	c := newCutter(s)
	for range mostPasses {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !c.pass() {
			break
		}
	}
	a := &Atlas{ChartOf: c.chartOf, charts: slices.DeleteFunc(c.charts, func(ch *chart) bool { return ch == nil })}
	for i, ch := range a.charts {
		for _, f := range ch.faces {
			a.ChartOf[f] = uint32(i)
		}
		ch.straighten()
	}
	a.Charts = len(a.charts)
	return a, nil
}

func newCutter(s *Surface) *cutter {
	c := &cutter{Surface: s, refused: map[[2]uint32]bool{}, across: make([][3]uint32, len(s.Faces))}
	const crowded = none - 1
	owners := make(map[[2]uint32]uint32, 3*len(s.Faces))
	for i, f := range s.Faces {
		p, q, r := s.Points[f[0]], s.Points[f[1]], s.Points[f[2]]
		flat := newShape(p, q, r)
		ch := &chart{
			faces: []uint32{uint32(i)}, corners: [][3]uint32{{0, 1, 2}}, points: f[:], places: flat.corners[:], area: flat.area, weight: 1,
		}
		if s.Weights != nil {
			ch.weight = float64(s.Weights[i])
		}
		for k := range 3 {
			ch.perimeter += c.edgeLength(f, k)
			edge, owner := [2]uint32{f[k], f[(k+1)%3]}, uint32(i)
			if _, taken := owners[edge]; taken {
				owner = crowded
			}
			owners[edge] = owner
		}
		c.shapes, c.normals, c.totalArea = append(c.shapes, flat), append(c.normals, q.Sub(p).Cross(r.Sub(p)).Unit()), c.totalArea+flat.area
		c.chartOf, c.charts = append(c.chartOf, uint32(i)), append(c.charts, ch)
	}
	for i, f := range s.Faces {
		for k := range 3 {
			other, found := owners[[2]uint32{f[(k+1)%3], f[k]}]
			if !found || other == crowded || owners[[2]uint32{f[k], f[(k+1)%3]}] == crowded {
				other = none
			}
			c.across[i][k] = other
		}
	}
	return c
}

func (c *cutter) edgeLength(f [3]uint32, k int) float64 {
	return float64(c.Points[f[(k+1)%3]].Sub(c.Points[f[k]]).Len())
}

// pass tries the best borders that share no chart, and reports whether there were any.
func (c *cutter) pass() bool {
	busy := make([]bool, len(c.charts))
	var chosen []border
	for _, b := range c.borders() {
		if !busy[b.charts[0]] && !busy[b.charts[1]] {
			chosen = append(chosen, b)
		}
		// A chart whose best neighbour is taken waits for it, unless this border is nearly as good.
		if b.score > 0.2 || len(chosen) > 0 && chosen[len(chosen)-1] == b {
			busy[b.charts[0]], busy[b.charts[1]] = true, true
		}
	}
	joined := make([]*chart, len(chosen))
	parallel.With(len(chosen), c.newFlattener, func(f *flattener, i int) { joined[i] = f.join(&chosen[i]) })
	for i, ch := range joined {
		pair := chosen[i].charts
		if ch == nil {
			c.refused[pair] = true
			continue
		}
		for _, f := range ch.faces {
			c.chartOf[f] = uint32(len(c.charts))
		}
		c.charts[pair[0]], c.charts[pair[1]] = nil, nil
		c.charts = append(c.charts, ch)
	}
	return len(chosen) > 0
}

// borders returns those that are worth a try, best first.
func (c *cutter) borders() []border {
	var all []border
	places := map[[2]uint32]int{}
	for f, others := range c.across {
		for k, g := range others {
			if g == none || c.chartOf[f] >= c.chartOf[g] {
				continue
			}
			pair := [2]uint32{c.chartOf[f], c.chartOf[g]}
			at, found := places[pair]
			if !found {
				at, places[pair], all = len(all), len(all), append(all, border{charts: pair})
			}
			length := c.edgeLength(c.Faces[f], k)
			all[at].length += length
			all[at].bend += length * float64(c.normals[f].Dot(c.normals[g]))
		}
	}
	for i := range all {
		all[i].score = c.score(&all[i])
	}
	all = slices.DeleteFunc(all, func(b border) bool { return !(b.score > 0) })
	slices.SortStableFunc(all, func(a, b border) int { return cmp.Compare(b.score, a.score) })
	return all
}

func (c *cutter) isCrumb(ch *chart) bool { return ch.area < crumbShare*c.totalArea }

// score is 0 for a border that must stay.
func (c *cutter) score(b *border) float64 {
	p, q := c.charts[b.charts[0]], c.charts[b.charts[1]]
	area, perimeter, cosine := p.area+q.area, p.perimeter+q.perimeter-2*b.length, b.bend/b.length
	share := b.length / min(p.perimeter, q.perimeter)
	switch crumb := c.isCrumb(p) || c.isCrumb(q); {
	case c.refused[b.charts], len(p.faces)+len(q.faces) > mostFaces:
		return 0
	case crumb || cosine > 0.999 && share > 0.25: // A flat side stays whole, whatever its size.
	case cosine < sharpCosine, area > largestShare*c.totalArea:
		return 0
	case perimeter*perimeter > raggedness*area && share < 0.3:
		return 0
	}
	return share * (1 + cosine) * (1 + cosine) / 4
}
