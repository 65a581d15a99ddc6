package mesh

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
)

// An OpenEdge is a side of a face that no other face continues.
type OpenEdge struct {
	From, To Vec3
	// Primitive and Face say whose it is.
	Primitive, Face int
}

// OpenEdges returns those of the primitives, taken as one surface and matched by position.
func OpenEdges(primitives ...*Mesh) []OpenEdge {
	bare := make([]*Mesh, len(primitives))
	for i, m := range primitives {
		bare[i] = &Mesh{Positions: m.Positions, Indices: m.Indices}
	}
	points := findPoints(bare)
	balances := points.balances(bare)
	var edges []OpenEdge
	surplus := map[[2]Vec3]int{}
	for i, m := range bare {
		of := points.pointsOf(i)
		for corner, v := range m.Indices {
			if next := m.Indices[corner-corner%3+(corner+1)%3]; balances[of[v]] != 0 && balances[of[next]] != 0 {
				e := OpenEdge{m.Positions[v], m.Positions[next], i, corner / 3}
				edges = append(edges, e)
				surplus[[2]Vec3{e.From, e.To}]++
				surplus[[2]Vec3{e.To, e.From}]--
			}
		}
	}
	return slices.DeleteFunc(edges, func(e OpenEdge) bool { return surplus[[2]Vec3{e.From, e.To}] <= 0 })
}

// Caps closes each connected run of edges with a fan from its middle. Face i lies on edge i.
func Caps(edges []OpenEdge) *Mesh {
	runs := disjoint.New[uint32](len(edges))
	meeting := map[Vec3]uint32{}
	for i, e := range edges {
		for _, end := range [2]Vec3{e.From, e.To} {
			if other, met := meeting[end]; met {
				runs.Join(uint32(i), other)
			}
			meeting[end] = uint32(i)
		}
	}
	middles := make([]Vec3, len(edges))
	counts := make([]float32, len(edges))
	for i, e := range edges {
		run := runs.Root(uint32(i))
		counts[run]++
		middles[run] = middles[run].Add(e.From.Add(e.To).Scale(0.5).Sub(middles[run]).Scale(1 / counts[run]))
	}
	caps := &Mesh{}
	for i, e := range edges {
		caps.Positions = append(caps.Positions, e.To, e.From, middles[runs.Root(uint32(i))])
		caps.Indices = append(caps.Indices, uint32(3*i), uint32(3*i+1), uint32(3*i+2))
	}
	return caps
}
