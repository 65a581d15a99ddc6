package mesh_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func roughly(t testing.TB, faces int, parts ...mesh.Part) []mesh.Part {
	t.Helper()
	out, err := mesh.Decimate(t.Context(), parts, mesh.DecimateOptions{Triangles: faces, Rough: true})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// sides counts the faces along each directed edge.
func sides(m *mesh.Mesh) map[[2]mesh.Vec3]int {
	counts := map[[2]mesh.Vec3]int{}
	for f := range slices.Chunk(m.Indices, 3) {
		for k := range f {
			counts[[2]mesh.Vec3{m.Positions[f[k]], m.Positions[f[(k+1)%3]]}]++
		}
	}
	return counts
}

func TestARoughReductionKeepsAManifoldAndItsBorders(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	tube := shapes.Move(shapes.Bare(shapes.Cube(60)), func(p mesh.Vec3) mesh.Vec3 { return mesh.Vec3{X: p.X, Y: p.Y / 100, Z: p.Z / 100} })
	for name, source := range map[string]*mesh.Mesh{
		"bumps": bumpySphere(6), "seams": shapes.CubeSphere(80), "flat normals": shapes.Flat(shapes.Icosphere(6)), "a thin tube": tube,
		"noise": shapes.Move(weld(shapes.Icosphere(6)), func(p mesh.Vec3) mesh.Vec3 { return p.Scale(1 + 0.01*random.Float32()) }),
		"holes": shapes.Where(shapes.Icosphere(6), func(face int, _ mesh.Vec3) bool { return face%2000 != 0 }),
	} {
		source = weld(source)
		m := roughly(t, 4000, part(source))[0].Primitives[0]
		if m.Triangles() < 3000 || m.Triangles() > 12_000 {
			t.Errorf("%s: %d faces", name, m.Triangles())
		}
		if slices.Max(slices.Collect(maps.Values(sides(m)))) > 1 || !maps.Equal(shapes.OpenEdges(m), shapes.OpenEdges(source)) {
			t.Errorf("%s: an edge has three faces, or a border has changed", name)
		}
		if ratio := shapes.Volume(m) / shapes.Volume(source); math.Abs(ratio-1) > 0.015 {
			t.Errorf("%s: the volume is %.3f of the source's", name, ratio)
		}
	}
}

func TestARoughReductionFollowsAPaintedCurveOnAPlane(t *testing.T) {
	paint := func(at mesh.Vec3) []float32 {
		return []float32{min(1, max(0, 30*(at.Sub(shapes.V(0.5, 0, 0.5)).Len()-0.3))), 0, 0}
	}
	flat := shapes.Bare(shapes.Sheet(200, func(u, v float64) mesh.Vec3 { return shapes.V(u, 0, v) }))
	m := roughly(t, 3000, part(weld(shapes.With(flat, mesh.Color, paint))))[0].Primitives[0]
	var wrong float64
	for f := range m.Triangles() {
		var middle mesh.Vec3
		var red float32
		for _, v := range m.Indices[3*f:][:3] {
			middle = middle.Add(m.Positions[v].Scale(1. / 3))
			red += m.Attribute(mesh.Color).At(v)[0] / 3
		}
		wrong += float64(shapes.Cross(m, f).Len()/2) * math.Abs(float64(red-paint(middle)[0]))
	}
	if area := shapes.Area(m); wrong > 0.003 || math.Abs(area-1) > 1e-4 || m.Triangles() > 6000 {
		t.Errorf("%d faces cover %v, and miss the colour by %v", m.Triangles(), area, wrong)
	}
}

func TestADensePartThatCannotBeThinnedCostsNoOtherItsFaces(t *testing.T) {
	plain := weld(shapes.Bare(shapes.Icosphere(3)))
	if got := roughly(t, 4000, part(weld(shapes.Lattice(11))), part(plain))[1].Primitives[0]; got != plain {
		t.Errorf("the sphere has %d of its %d faces", got.Triangles(), plain.Triangles())
	}
}

func TestARoughStepAddsNoHardEdgesToAFlatShadedSource(t *testing.T) {
	bumps := shapes.Bare(shapes.Bumpy(5, 0.1))
	for name, c := range map[string]struct {
		source *mesh.Mesh
		rough  int
	}{
		"flat normals, under twice as many": {shapes.Flat(shapes.Icosphere(5)), 12_000},
		"no normals, under three times":     {bumps, 7000},
		"no normals, far more":              {bumps, 4000},
	} {
		source := []mesh.Part{part(weld(c.source))}
		final := mesh.DecimateOptions{Triangles: 500}
		var vertices [2]int
		for i, start := range [2][]mesh.Part{source, roughly(t, c.rough, source...)} {
			out, err := mesh.Decimate(t.Context(), start, final)
			if err != nil {
				t.Fatal(err)
			}
			vertices[i] = len(out[0].Primitives[0].Positions)
		}
		if 2*vertices[1] > 3*vertices[0] {
			t.Errorf("%s: %d vertices, and %d with no rough step", name, vertices[1], vertices[0])
		}
	}
}

func TestARoughReductionDoesNotDependOnTheThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	source := part(weld(shapes.Bumpy(7, 0.05))) // Its patches have three sizes.
	alone := roughly(t, 20_000, source)
	runtime.GOMAXPROCS(7)
	if !reflect.DeepEqual(alone, roughly(t, 20_000, source)) {
		t.Error("1 and 7 threads give different meshes")
	}
}

func BenchmarkThin(b *testing.B) {
	source := part(weld(bumpySphere(7)))
	for b.Loop() {
		roughly(b, 60_000, source)
	}
}
