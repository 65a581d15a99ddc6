package mesh_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// miswound returns m with some of every ten faces reversed.
func miswound(m *mesh.Mesh, tenths int) *mesh.Mesh {
	out := mesh.Join(m)
	for f := range out.Triangles() {
		if f*7%10 < tenths {
			out.Indices[3*f+1], out.Indices[3*f+2] = out.Indices[3*f+2], out.Indices[3*f+1]
		}
	}
	return out
}

func TestWeldMakesWindingConsistent(t *testing.T) {
	ball := shapes.Icosphere(2) // 320 faces
	smooth := shapes.With(ball, mesh.Normal, func(p mesh.Vec3) []float32 { return []float32{p.X, p.Y, p.Z} })
	corner := 0
	cracked := shapes.Move(ball, func(p mesh.Vec3) mesh.Vec3 {
		corner++
		return p.Scale(1 + 1e-6*float32(corner%5))
	})
	for _, tt := range []struct {
		name    string
		in      *mesh.Mesh
		turned  int
		outward float64
	}{
		{"a few", miswound(ball, 3), 96, 1},
		{"most", miswound(ball, 7), 96, -1},
		{"most, against their normals", miswound(smooth, 7), 224, 1},
		{"with flat normals that follow", shapes.Flat(miswound(ball, 3)), 96, 1},
		{"across cracks", miswound(cracked, 3), 96, 1},
		{"each twice", mesh.Join(miswound(ball, 3), miswound(ball, 3)), 96, 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			welded, stats := mesh.Weld(tt.in)
			m := welded[0]
			open, volume := len(shapes.OpenEdges(m)), shapes.Volume(m)
			if stats.Turned != tt.turned || open > 0 || volume*tt.outward < 4 {
				t.Errorf("turned %d, want %d; %d open edges, volume %g", stats.Turned, tt.turned, open, volume)
			}
			normals := m.Attribute(mesh.Normal)
			for i := 0; normals != nil && i < len(m.Indices); i++ {
				if normals.Vec3(m.Indices[i]).Dot(shapes.Cross(m, i/3)) <= 0 {
					t.Fatalf("a normal of face %d points behind it", i/3)
				}
			}
			if _, again := mesh.Weld(m); again != (mesh.WeldStats{}) {
				t.Errorf("a second weld did %+v", again)
			}
		})
	}
}

func TestWeldTurnsTangentsAndJoinsPrimitives(t *testing.T) {
	quad := func(x, side float32) *mesh.Mesh {
		m := shapes.Bare(shapes.Place(shapes.Ground(1, func(_, _ float64) float64 { return 0 }), 1, mesh.Vec3{X: x}))
		m = shapes.With(m, mesh.Normal, func(mesh.Vec3) []float32 { return []float32{0, side, 0} })
		return shapes.With(m, mesh.Tangent, func(mesh.Vec3) []float32 { return []float32{side, 0, 0, side} })
	}
	welded, stats := mesh.Weld(mesh.Join(quad(0, 1), quad(2, 1)), shapes.Reversed(quad(1, -1)))
	middle := welded[1]
	if stats.Turned != 2 || shapes.Cross(middle, 0).Y <= 0 || !reflect.DeepEqual(middle.Attributes, quad(1, 1).Attributes) {
		t.Errorf("turned %d, to %+v", stats.Turned, middle)
	}
}

func TestWeldKeepsDeliberateWinding(t *testing.T) {
	ground := shapes.Ground(4, func(u, v float64) float64 { return u * v })
	blade := func(angle float64) *mesh.Mesh {
		return shapes.Sheet(2, func(u, v float64) mesh.Vec3 { return shapes.V(u*math.Cos(angle), v, u*math.Sin(angle)) })
	}
	moebius := shapes.Sheet(12, func(u, v float64) mesh.Vec3 {
		out := 1 + (v-0.5)*math.Cos(math.Pi*u)/2
		return shapes.V(out*math.Cos(2*math.Pi*u), (v-0.5)*math.Sin(math.Pi*u)/2, out*math.Sin(2*math.Pi*u))
	})
	tinted := func(m *mesh.Mesh, red float32) *mesh.Mesh {
		return shapes.With(m, mesh.Color, func(mesh.Vec3) []float32 { return []float32{red, 0, 0} })
	}
	quad := shapes.Ground(1, func(_, _ float64) float64 { return 0 })
	against := shapes.Place(shapes.Reversed(shapes.CubeSphere(3)), 1, shapes.V(0, 0, 9))
	for name, in := range map[string]*mesh.Mesh{
		"a two-sided sheet":           mesh.Join(ground, shapes.Reversed(ground)),
		"a fan":                       mesh.Join(blade(0), blade(2), blade(4)),
		"a Möbius strip":              moebius,
		"an inward shell":             mesh.Join(shapes.Icosphere(2), shapes.Reversed(shapes.Place(shapes.Icosphere(1), 0.9, mesh.Vec3{}))),
		"a quad laid over another":    mesh.Join(tinted(quad, 0), tinted(quad, 1)),
		"a shell against its normals": against,
	} {
		if _, stats := mesh.Weld(in); stats.Turned > 0 {
			t.Errorf("%s: %d faces were turned", name, stats.Turned)
		}
		// Nor does a piece that needs turning change the others.
		alone, _ := mesh.Weld(in)
		beside, stats := mesh.Weld(in, miswound(shapes.Place(shapes.Icosphere(1), 1, shapes.V(5, 0, 0)), 1))
		if stats.Turned != 8 || !slices.Equal(alone[0].Indices, beside[0].Indices) {
			t.Errorf("%s: beside a ball with 8 faces to turn, %d were", name, stats.Turned)
		}
	}
}
