// Package shapes generates and measures the meshes that tests use.
package shapes

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// V returns a vector.
func V(x, y, z float64) mesh.Vec3 { return mesh.Vec3{X: float32(x), Y: float32(y), Z: float32(z)} }

// Sheet returns n x n quads, placed by at for u and v from 0 to 1. It faces
// along the cross product of the directions of u and v, and has TEXCOORD_0.
func Sheet(n int, at func(u, v float64) mesh.Vec3) *mesh.Mesh {
	m := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: "TEXCOORD_0", Width: 2}}}
	for j := range n + 1 {
		for i := range n + 1 {
			u, v := float64(i)/float64(n), float64(j)/float64(n)
			if a, row := uint32(len(m.Positions)), uint32(n+1); i < n && j < n {
				m.Indices = append(m.Indices, a, a+1, a+row+1, a, a+row+1, a+row)
			}
			m.Positions = append(m.Positions, at(u, v))
			m.Attributes[0].Values = append(m.Attributes[0].Values, float32(u), float32(v))
		}
	}
	return m
}

// Ground returns a sheet from 0 to 1 along X and from 0 to -1 along Z that faces up.
func Ground(n int, height func(u, v float64) float64) *mesh.Mesh {
	return Sheet(n, func(u, v float64) mesh.Vec3 { return V(u, height(u, v), -v) })
}

// Cube returns the cube from -1 to 1, with n x n quads and a UV island a side.
func Cube(n int) *mesh.Mesh {
	var sides []*mesh.Mesh
	for side := range 6 {
		sheet := Sheet(n, func(u, v float64) mesh.Vec3 {
			var p [3]float64
			sign := float64(1 - 2*(side%2))
			step := func(x float64) float64 { return (2*math.Round(x*float64(n)) - float64(n)) / float64(n) }
			p[side/2], p[(side/2+1)%3], p[(side/2+2)%3] = sign, sign*step(u), step(v)
			return V(p[0]+0, p[1]+0, p[2]+0)
		})
		for uv := range slices.Chunk(sheet.Attributes[0].Values, 2) {
			uv[0], uv[1] = (0.05+0.9*uv[0]+float32(side%3))/3, (0.05+0.9*uv[1]+float32(side/3))/2
		}
		sides = append(sides, sheet)
	}
	return mesh.Join(sides...)
}

// CubeSphere returns Cube(n) blown out to a radius of 1, with normals.
func CubeSphere(n int) *mesh.Mesh {
	m := Move(Cube(n), mesh.Vec3.Unit)
	return With(m, mesh.Normal, func(p mesh.Vec3) []float32 { return []float32{p.X, p.Y, p.Z} })
}

// Icosphere returns a sphere of radius 1 with 20 x 4^level faces that share no vertex.
func Icosphere(level int) *mesh.Mesh {
	ring := func(i int) mesh.Vec3 {
		sin, cos := math.Sincos(float64(i%10) * math.Pi / 5)
		return V(cos, 0.5-float64(i%2), -sin).Unit()
	}
	var corners []mesh.Vec3
	for i := 0; i < 10; i += 2 {
		corners = append(corners, V(0, 1, 0), ring(i), ring(i+2), ring(i), ring(i+1), ring(i+2),
			ring(i+1), ring(i+3), ring(i+2), V(0, -1, 0), ring(i+3), ring(i+1))
	}
	for range level {
		var finer []mesh.Vec3
		for f := range slices.Chunk(corners, 3) {
			ab, bc, ca := f[0].Add(f[1]).Unit(), f[1].Add(f[2]).Unit(), f[2].Add(f[0]).Unit()
			finer = append(finer, f[0], ab, ca, f[1], bc, ab, f[2], ca, bc, ab, bc, ca)
		}
		corners = finer
	}
	m := &mesh.Mesh{Positions: corners}
	for i := range corners {
		m.Indices = append(m.Indices, uint32(i))
	}
	return m
}

// Move returns a copy of m with each position changed.
func Move(m *mesh.Mesh, to func(mesh.Vec3) mesh.Vec3) *mesh.Mesh {
	out := mesh.Join(m)
	for i, p := range out.Positions {
		out.Positions[i] = to(p)
	}
	return out
}

// Place returns a copy of m, scaled and then moved.
func Place(m *mesh.Mesh, scale float32, at mesh.Vec3) *mesh.Mesh {
	return Move(m, func(p mesh.Vec3) mesh.Vec3 { return p.Scale(scale).Add(at) })
}

// With returns a copy of m with one more attribute.
func With(m *mesh.Mesh, name string, value func(at mesh.Vec3) []float32) *mesh.Mesh {
	out := mesh.Join(m)
	a := mesh.Attribute{Name: name}
	for _, p := range m.Positions {
		a.Values = append(a.Values, value(p)...)
	}
	a.Width = len(a.Values) / len(m.Positions)
	out.Attributes = append(out.Attributes, a)
	return out
}

// Bare returns m's positions and faces alone.
func Bare(m *mesh.Mesh) *mesh.Mesh { return &mesh.Mesh{Positions: m.Positions, Indices: m.Indices} }

// Flat returns the faces of m, each with its own vertices and a flat normal.
func Flat(m *mesh.Mesh) *mesh.Mesh {
	out := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: mesh.Normal, Width: 3}}}
	for i, v := range m.Indices {
		n := Cross(m, i/3).Unit()
		out.Indices = append(out.Indices, uint32(i))
		out.Positions = append(out.Positions, m.Positions[v])
		out.Attributes[0].Values = append(out.Attributes[0].Values, n.X, n.Y, n.Z)
	}
	return out
}

// Lattice returns the walls of n x n x n cells, so that four faces meet at each inner edge.
func Lattice(n int) *mesh.Mesh {
	var walls []*mesh.Mesh
	for i := range 3 * (n + 1) {
		walls = append(walls, Bare(Sheet(n, func(u, v float64) mesh.Vec3 {
			var p [3]float64
			p[i%3], p[(i+1)%3], p[(i+2)%3] = float64(i/3), math.Round(u*float64(n)), math.Round(v*float64(n))
			return V(p[0], p[1], p[2])
		})))
	}
	return mesh.Join(walls...)
}

// Bumpy returns an Icosphere with bumps of that height, and of a wavelength of about 0.4.
func Bumpy(level int, height float64) *mesh.Mesh {
	return Move(Icosphere(level), func(p mesh.Vec3) mesh.Vec3 {
		return p.Scale(float32(1 + height*math.Sin(15*float64(p.X))*math.Sin(15*float64(p.Y))*math.Sin(15*float64(p.Z))))
	})
}

// Reversed returns m with every face turned over.
func Reversed(m *mesh.Mesh) *mesh.Mesh {
	out := mesh.Join(m)
	slices.Reverse(out.Indices)
	return out
}

// Where returns the faces of m whose number and middle keep accepts.
func Where(m *mesh.Mesh, keep func(face int, middle mesh.Vec3) bool) *mesh.Mesh {
	out := mesh.Join(m)
	out.Indices = nil
	for f := range m.Triangles() {
		c := m.Indices[3*f:][:3]
		if keep(f, m.Positions[c[0]].Add(m.Positions[c[1]]).Add(m.Positions[c[2]]).Scale(1./3)) {
			out.Indices = append(out.Indices, c...)
		}
	}
	return out
}
