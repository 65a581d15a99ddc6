package shapes

import (
	"github.com/voxkiln/voxkiln/mesh"
)

// Cross returns a face's normal at twice its area.
func Cross(m *mesh.Mesh, face int) mesh.Vec3 {
	f := m.Indices[3*face:]
	a := m.Positions[f[0]]
	return m.Positions[f[1]].Sub(a).Cross(m.Positions[f[2]].Sub(a))
}

// Area returns the area of the faces.
func Area(m *mesh.Mesh) (area float64) {
	for f := range m.Triangles() {
		area += float64(Cross(m, f).Len()) / 2
	}
	return area
}

// Volume returns what a closed mesh holds, which is negative if it is inside out.
func Volume(m *mesh.Mesh) (volume float64) {
	for f := range m.Triangles() {
		volume += float64(Cross(m, f).Dot(m.Positions[m.Indices[3*f]])) / 6
	}
	return volume
}

// OpenEdges returns the edges, by position, that have no partner going the other way.
func OpenEdges(meshes ...*mesh.Mesh) map[[2]mesh.Vec3]int {
	open := map[[2]mesh.Vec3]int{}
	for _, m := range meshes {
		for i, v := range m.Indices {
			a, b := m.Positions[v], m.Positions[m.Indices[i-i%3+(i+1)%3]]
			switch back := [2]mesh.Vec3{b, a}; open[back] {
			case 0:
				open[[2]mesh.Vec3{a, b}]++
			case 1:
				delete(open, back)
			default:
				open[back]--
			}
		}
	}
	return open
}
