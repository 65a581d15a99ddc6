package mesh

import "github.com/voxkiln/voxkiln/internal/base/disjoint"

// Shells numbers the connected pieces of a mesh from 0, in the order of their first vertices, and
// returns that of each vertex. Faces are connected where they share a position, across any seam.
func Shells(m *Mesh) (shellOf []uint32, count int) {
	points := findPoints([]*Mesh{{Positions: m.Positions}})
	sets := disjoint.New[uint32](len(points.first))
	for f := 0; f+2 < len(m.Indices); f += 3 {
		a := points.of[m.Indices[f]]
		sets.Join(a, points.of[m.Indices[f+1]])
		sets.Join(a, points.of[m.Indices[f+2]])
	}
	numbers := filled(len(points.first), none)
	shellOf = points.of
	for v, p := range shellOf {
		root := sets.Root(p)
		if numbers[root] == none {
			numbers[root] = uint32(count)
			count++
		}
		shellOf[v] = numbers[root]
	}
	return shellOf, count
}
