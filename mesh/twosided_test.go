package mesh_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// shadow marks the cells of a grid along X and Z that are covered by those faces of m that look up (side 1) or down (-1).
func shadow(m *mesh.Mesh, side float32) map[[2]int]bool {
	const cells = 150 // to a unit
	covered := map[[2]int]bool{}
	for f := range m.Triangles() {
		corners := []mesh.Vec3{m.Positions[m.Indices[3*f]], m.Positions[m.Indices[3*f+1]], m.Positions[m.Indices[3*f+2]]}
		box := mesh.Bounds(corners)
		for x := int(box.Min.X*cells) - 1; x <= int(box.Max.X*cells); x++ {
			for z := int(box.Min.Z*cells) - 1; z <= int(box.Max.Z*cells); z++ {
				at := shapes.V((float64(x)+0.51)/cells, 0, (float64(z)+0.47)/cells)
				inside := true
				for k, p := range corners {
					inside = inside && side*corners[(k+1)%3].Sub(p).Cross(at.Sub(p)).Y > 0
				}
				if inside {
					covered[[2]int{x, z}] = true
				}
			}
		}
	}
	return covered
}

// outlineChange returns the share of a source's shadow that only it or only the result casts.
func outlineChange(source, result *mesh.Mesh, side float32) float64 {
	before, after := shadow(source, side), shadow(result, side)
	both := 0
	for cell := range after {
		if before[cell] {
			both++
		}
	}
	return float64(len(before)+len(after)-2*both) / float64(len(before))
}

func TestDecimateKeepsTheOutlineOfATwoSidedSheet(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	outlines := map[string]func(x, z float64) (float64, float64){
		"square": func(x, z float64) (float64, float64) { return x, z },
		"round":  func(x, z float64) (float64, float64) { return x * math.Sqrt(1-z*z/2), z * math.Sqrt(1-x*x/2) },
	}
	heights := map[string]func(x, z float64) float64{
		"flat":  func(_, _ float64) float64 { return 0 },
		"domed": func(x, z float64) float64 { return -0.4 * (x*x + z*z) },
		"wavy":  func(x, z float64) float64 { return 0.15 * math.Sin(5*x) * math.Cos(4*z) },
	}
	for outline, flat := range outlines {
		for curve, height := range heights {
			at := func(u, v float64) mesh.Vec3 {
				x, z := flat(2*u-1, 1-2*v)
				return shapes.V(x, height(x, z), z)
			}
			normals := func(m *mesh.Mesh, side float32) *mesh.Mesh {
				return shapes.With(m, mesh.Normal, func(p mesh.Vec3) []float32 {
					x, z := float64(p.X), float64(p.Z)
					n := shapes.V(height(x-0.01, z)-height(x+0.01, z), 0.02, height(x, z-0.01)-height(x, z+0.01)).Unit().Scale(side)
					return []float32{n.X, n.Y, n.Z}
				})
			}
			front := shapes.Bare(shapes.Sheet(40, at))
			back := shapes.Reversed(front)
			crosswise := shapes.Bare(shapes.Sheet(40, func(u, v float64) mesh.Vec3 { return at(math.Round(40-40*u)/40, v) }))
			apart := shapes.Place(back, 1, shapes.V(0, -1e-3, 0))
			for kind, sheet := range map[string]*mesh.Mesh{
				"bare":            mesh.Join(front, back),
				"with normals":    mesh.Join(normals(front, 1), normals(back, -1)),
				"with UVs":        mesh.Join(shapes.Sheet(40, at), shapes.Reversed(shapes.Sheet(40, at))),
				"other diagonals": mesh.Join(front, crosswise),
				"a little apart":  mesh.Join(front, apart),
			} {
				t.Run(fmt.Sprint(outline, " ", curve, " ", kind), func(t *testing.T) {
					welded, _ := mesh.Weld(sheet)
					parts, err := mesh.Decimate(t.Context(), []mesh.Part{{Primitives: welded}}, mesh.DecimateOptions{Triangles: 200})
					if err != nil {
						t.Fatal(err)
					}
					result := parts[0].Primitives[0]
					change := max(outlineChange(sheet, result, 1), outlineChange(sheet, result, -1))
					if change > 0.015 || result.Triangles() > 200 {
						t.Errorf("the outline changed by %.1f%%, at %d faces", 100*change, result.Triangles())
					}
				})
			}
		}
	}
}
