package layers

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// roundingShare of the whole's diagonal is the least gap that float32 positions tell from none.
const roundingShare = 1e-7

// A Surface is a list of triangles in world space, counter-clockwise seen from the front.
type Surface struct {
	Positions []mesh.Vec3
	Indices   []uint32
}

// place returns a mesh's surface under a transform, with its fronts still in front if that mirrors.
func place(m *mesh.Mesh, by *mesh.Matrix) Surface {
	s := Surface{by.AppendPoints(nil, m.Positions), m.Indices}
	if by.Determinant() < 0 {
		s.Indices = slices.Clone(s.Indices)
		for f := range slices.Chunk(s.Indices, 3) {
			f[1], f[2] = f[2], f[1]
		}
	}
	return s
}

func (s *Surface) faces() int { return len(s.Indices) / 3 }

func (s *Surface) corners(face uint32) (a, b, c mesh.Vec3) {
	f := s.Indices[3*int(face):][:3]
	return s.Positions[f[0]], s.Positions[f[1]], s.Positions[f[2]]
}

// cross returns a face's normal at twice its area.
func (s *Surface) cross(face uint32) mesh.Vec3 {
	a, b, c := s.corners(face)
	return b.Sub(a).Cross(c.Sub(a))
}

// height returns how far along a direction from a point the plane of a face lies.
// It works in float64, since the gap between two layers may be a few units of a float32's last place.
func (s *Surface) height(face uint32, from, direction mesh.Vec3) float64 {
	a, b, c := s.corners(face)
	u, v := difference(b, a), difference(c, a)
	normal := [3]float64{u[1]*v[2] - u[2]*v[1], u[2]*v[0] - u[0]*v[2], u[0]*v[1] - u[1]*v[0]}
	return dot(normal, difference(a, from)) / dot(normal, difference(direction, mesh.Vec3{}))
}

func difference(a, b mesh.Vec3) [3]float64 {
	return [3]float64{float64(a.X) - float64(b.X), float64(a.Y) - float64(b.Y), float64(a.Z) - float64(b.Z)}
}

func dot(a, b [3]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
