package mesh

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// Area returns that of the faces.
func (m *Mesh) Area() float64 {
	sums := make([]float64, parallel.Count(m.Triangles(), runLength))
	parallel.Ranges(m.Triangles(), runLength, func(lo, hi int) {
		var sum float64
		for corners := m.Indices[3*lo : 3*hi]; len(corners) >= 3; corners = corners[3:] {
			a := m.Positions[corners[0]]
			sum += twiceArea(m.Positions[corners[1]].Sub(a), m.Positions[corners[2]].Sub(a))
		}
		sums[lo/runLength] = sum
	})
	var total float64
	for _, sum := range sums {
		total += sum / 2
	}
	return total
}

// twiceArea takes two sides of a face.
func twiceArea(u, v Vec3) float64 {
	ux, uy, uz, vx, vy, vz := float64(u.X), float64(u.Y), float64(u.Z), float64(v.X), float64(v.Y), float64(v.Z)
	x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
	return math.Sqrt(x*x + y*y + z*z)
}

// Areas returns that of each face.
func (m *Mesh) Areas() []float32 {
	areas := make([]float32, m.Triangles())
	parallel.Ranges(len(areas), runLength, func(lo, hi int) {
		positions, own := m.Positions, areas[lo:hi]
		for i := range own {
			corners := (*[3]uint32)(m.Indices[3*(lo+i):])
			a := positions[corners[0]]
			own[i] = positions[corners[1]].Sub(a).Cross(positions[corners[2]].Sub(a)).Len() / 2
		}
	})
	return areas
}

// areaUnder returns that of the faces, under a transform.
func (m *Mesh) areaUnder(transform *Matrix) float64 {
	return (&Mesh{Positions: transform.AppendPoints(nil, m.Positions), Indices: m.Indices}).Area()
}

// areaIn returns that of the faces in the image which some UVs map.
func (m *Mesh) areaIn(uvs *Attribute) float64 {
	flat := make([]Vec3, len(m.Positions))
	for v := range flat {
		flat[v].X, flat[v].Y = uvs.Values[v*uvs.Width], uvs.Values[v*uvs.Width+1]
	}
	return (&Mesh{Positions: flat, Indices: m.Indices}).Area()
}
