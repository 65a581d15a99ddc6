package mesh

import (
	"math"
	"math/bits"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
)

const (
	// snapDiagonal is the widest crack that welding closes, as a share of the
	// bounding box's diagonal.
	snapDiagonal = 1e-5
	// snapEdge narrows that to a share of the edges nearby, so that a small
	// detail on a huge mesh is not taken for a crack.
	snapEdge = 0.05
	// snapShortEdge narrows it to a share of the shortest edge at a point that
	// faces already share, so that the open end of a thin wire is not either.
	snapShortEdge = 0.5
	// snapProbes bounds the work where very many points share a cell.
	snapProbes = 96
)

// snapCracks joins the points on open edges that almost coincide. It returns the
// point that each one joins, or nil if there are no cracks.
func snapCracks(primitives []*Mesh, points *pointSet, balances []uint32) []uint32 {
	open, edges := openPoints(primitives, points, balances)
	widest := snapDiagonal * Bounds(points.positions).Size().Len()
	if len(open) == 0 || widest == 0 || math.IsInf(float64(widest), 0) {
		return nil
	}
	at := func(p uint32) Vec3 { return points.positions[points.first[p]] }
	origin := at(open[0])
	perCell := 1 / (8 * float64(widest))
	cell := func(x, from, margin float32) int32 {
		return int32(math.Floor((float64(x) - float64(from) + float64(margin)) * perCell))
	}

	// Joining is transitive: were it not, the copies of one corner could be
	// shared out between two clusters, and leave a crack.
	sets := disjoint.New[uint32](len(points.first))
	heads := make([]uint32, 2<<bits.Len(uint(len(open)))) // an index into open, plus one
	next := make([]uint32, len(open))
	head := func(x, y, z int32) *uint32 {
		return &heads[scramble(scramble(scramble(uint32(x))^uint32(y))^uint32(z))>>4&uint32(len(heads)-1)]
	}
	joined := false
	for i, p := range open {
		here := at(p)
		pose := points.pose(points.first[p])
		for x := cell(here.X, origin.X, -widest); x <= cell(here.X, origin.X, widest); x++ {
			for y := cell(here.Y, origin.Y, -widest); y <= cell(here.Y, origin.Y, widest); y++ {
				for z := cell(here.Z, origin.Z, -widest); z <= cell(here.Z, origin.Z, widest); z++ {
					for j, probes := *head(x, y, z), 0; j != 0 && probes < snapProbes; j, probes = next[j-1], probes+1 {
						q := open[j-1]
						near := at(q).Sub(here).Len() <= min(widest, edges[p].reach(edges[q]))
						if near && points.pose(points.first[q]) == pose {
							sets.Join(p, q)
							joined = true
						}
					}
				}
			}
		}
		own := head(cell(here.X, origin.X, 0), cell(here.Y, origin.Y, 0), cell(here.Z, origin.Z, 0))
		next[i] = *own
		*own = uint32(i + 1)
	}
	if !joined {
		return nil
	}
	for p := range sets {
		sets[p] = sets.Root(uint32(p))
	}
	return sets
}

// edgeRange holds the lengths of the edges at a point.
type edgeRange struct {
	longest, shortest float32
	shared            bool
}

// add counts the two edges that a face has at the point.
func (e *edgeRange) add(one, other float32) {
	e.shared = e.longest > 0
	if !e.shared {
		e.shortest = one
	}
	e.longest = max(e.longest, one, other)
	e.shortest = min(e.shortest, one, other)
}

// reach returns the widest crack between two points that their edges allow.
func (e edgeRange) reach(other edgeRange) float32 {
	reach := snapEdge * max(e.longest, other.longest)
	for _, end := range [2]edgeRange{e, other} {
		if end.shared {
			reach = min(reach, snapShortEdge*end.shortest)
		}
	}
	return reach
}

// openPoints lists the points on open edges, and measures the edges at each.
func openPoints(primitives []*Mesh, points *pointSet, balances []uint32) (open []uint32, edges []edgeRange) {
	for p, sum := range balances {
		if sum != 0 {
			open = append(open, uint32(p))
		}
	}
	if open == nil {
		return nil, nil
	}
	edges = make([]edgeRange, len(balances))
	for i, m := range primitives {
		of := points.pointsOf(i)
		for f := 0; f+2 < len(m.Indices); f += 3 {
			a, b, c := of[m.Indices[f]], of[m.Indices[f+1]], of[m.Indices[f+2]]
			if balances[a]|balances[b]|balances[c] == 0 || a == b || b == c || c == a {
				continue
			}
			pa, pb, pc := points.positions[points.first[a]], points.positions[points.first[b]], points.positions[points.first[c]]
			ab, bc, ca := pa.Sub(pb).Len(), pb.Sub(pc).Len(), pc.Sub(pa).Len()
			edges[a].add(ab, ca)
			edges[b].add(ab, bc)
			edges[c].add(bc, ca)
		}
	}
	return open, edges
}

// scramble is a hash whose sums are unlikely to agree by chance.
func scramble(x uint32) uint32 {
	x = (x + 1) * 0x9E3779B1
	return (x ^ x>>15) * 0x85EBCA6B
}
