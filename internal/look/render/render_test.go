package render_test

import (
	"math"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func model(t testing.TB, world mesh.Matrix, material *scene.Material, meshes ...*mesh.Mesh) *shade.Model {
	t.Helper()
	drawn := &scene.Mesh{}
	for _, g := range meshes {
		drawn.Primitives = append(drawn.Primitives, &scene.Primitive{Geometry: g, Material: material})
	}
	m, err := shade.NewModel([]scene.Instance{{Mesh: drawn, World: world}}, shade.NewImages())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func twoSided() *scene.Material {
	m := scene.DefaultMaterial()
	m.DoubleSided = true
	return m
}

func TestExposureTellsOpenFromHiddenFaces(t *testing.T) {
	ball := shapes.Bare(shapes.Icosphere(4))
	for _, c := range []struct {
		name     string
		material *scene.Material
		meshes   []*mesh.Mesh
		want     float64
	}{
		{"a ball", nil, []*mesh.Mesh{ball}, 1},
		{"a ball in a ball", nil, []*mesh.Mesh{ball, shapes.Place(ball, 0.8, mesh.Vec3{})}, 0},
		{"an inner wall", nil, []*mesh.Mesh{ball, shapes.Reversed(shapes.Place(ball, 0.9, mesh.Vec3{}))}, 0},
		{"a sheet", nil, []*mesh.Mesh{shapes.Ground(8, func(_, _ float64) float64 { return 0 })}, 1},
		{"a sheet with two sides", twoSided(), []*mesh.Mesh{shapes.Ground(8, func(_, _ float64) float64 { return 0 })}, 2},
	} {
		m := model(t, mesh.Identity(), c.material, c.meshes...)
		seen, err := render.Exposure(t.Context(), m, 20, 256)
		if err != nil {
			t.Fatal(err)
		}
		last := seen[m.Pieces[len(m.Pieces)-1].First:]
		low, high := float64(slices.Min(last)), float64(slices.Max(last))
		if math.Abs(low-c.want) > 0.1*c.want || math.Abs(high-c.want) > 0.1*c.want {
			t.Errorf("%s: from %v to %v, want %v", c.name, low, high, c.want)
		}
	}
}

// survey sums a view of a model.
func survey(m *shade.Model) (all render.Quad, inside int) {
	const side = 100
	f := render.NewInspection(2 * side)
	row := make([]render.Quad, side)
	counts := make([]uint8, side)
	f.Draw(m, render.Sphere{Radius: 1}.From(mesh.Vec3{X: 0.2, Y: 0.3, Z: 1}))
	for y := range side {
		f.Shade(y, row)
		f.Inside(y, counts)
		for x, q := range row {
			all = render.Quad{Lit: all.Lit.Add(q.Lit), Base: all.Base.Add(q.Base), Covered: all.Covered + q.Covered}
			inside += int(counts[x])
		}
	}
	return all, inside
}

func TestOnlyAnOpenOrReversedModelShowsItsInside(t *testing.T) {
	ball := shapes.Bare(shapes.Icosphere(4))
	for name, c := range map[string]struct {
		*shade.Model
		share float64
	}{
		"a ball":                    {model(t, mesh.Identity(), nil, ball), 0},
		"with two sides":            {model(t, mesh.Identity(), twoSided(), ball), 0},
		"mirrored":                  {model(t, mesh.Matrix{0: -1, 5: 1, 10: 1, 15: 1}, nil, ball), 0},
		"reversed":                  {model(t, mesh.Identity(), nil, shapes.Reversed(ball)), 1},
		"reversed, with both sides": {model(t, mesh.Identity(), twoSided(), shapes.Reversed(ball)), 1},
	} {
		all, inside := survey(c.Model)
		if disc := math.Pi * 100 * 100; math.Abs(float64(all.Covered)/disc-1) > 0.01 || math.Abs(float64(inside)/disc-c.share) > 0.01 {
			t.Errorf("%s: %v pixels are covered, and %v show the inside", name, all.Covered, inside)
		}
	}
}

func TestQuadsHaveTheLooksOfTheirPixels(t *testing.T) {
	ball := shapes.Bare(shapes.Icosphere(2))
	painted := shapes.With(ball, mesh.Color, func(at mesh.Vec3) []float32 { return []float32{0.5 + at.X/2, at.Y * at.Y, 0.2} })
	smooth := shapes.With(painted, mesh.Normal, func(at mesh.Vec3) []float32 { return []float32{at.X, at.Y, at.Z} })
	material := scene.DefaultMaterial()
	material.BaseColor = [4]float32{0.9, 0.5, 1, 1}
	material.Emissive = [3]float32{0, 0.1, 0}
	material.Metallic = 0.2
	m := model(t, mesh.Matrix{0: -1, 4: 0.3, 5: 0.7, 10: 1, 15: 1}, material, painted, shapes.Place(smooth, 1, shapes.V(1, 0, 0)))
	const side = 200
	f := render.NewFrame(2 * side)
	row := make([]render.Quad, side)
	covered := 0
	f.Draw(m, render.Around(m).From(mesh.Vec3{X: 0.5, Y: 0.4, Z: 1}))
	want := make([]render.Quad, side)
	byLook := func(pixel int) mesh.Vec3 {
		var look shade.Look
		hit, _ := m.Tree().Nearest(f.Point(pixel), mesh.Vec3{}, 1)
		m.Look(hit.Face, hit.U, hit.V, &look)
		return render.Appearance(look)
	}
	var miss float32
	for y := range side {
		f.Shade(y, row)
		clear(want)
		for pixel := 2 * y * f.Side; pixel < 2*(y+1)*f.Side; pixel++ {
			if f.Faces[pixel] != render.NoFace {
				q := &want[pixel%f.Side/2]
				q.Lit = q.Lit.Add(byLook(pixel))
				q.Covered++
			}
		}
		for x := range row {
			if row[x].Covered != want[x].Covered {
				t.Fatalf("quad %v, %v has %v pixels, want %v", x, y, row[x].Covered, want[x].Covered)
			}
			miss += row[x].Lit.Sub(want[x].Lit).Len()
			covered += int(row[x].Covered)
		}
	}
	if covered < side*side || miss/float32(covered) > 2e-4 {
		t.Errorf("%d pixels differ by %v on average", covered, miss/float32(covered))
	}
}

func BenchmarkExposure(b *testing.B) {
	m := model(b, mesh.Identity(), nil, shapes.Bumpy(6, 0.05))
	for b.Loop() {
		_, _ = render.Exposure(b.Context(), m, 20, 352)
	}
}

func BenchmarkPicture(b *testing.B) {
	m := model(b, mesh.Identity(), nil, shapes.Bumpy(6, 0.05))
	for b.Loop() {
		render.Picture(m, 512)
	}
}
