package mesh_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func reduce(t testing.TB, opt mesh.DecimateOptions, parts ...mesh.Part) []mesh.Part {
	t.Helper()
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].Primitives, _ = mesh.Weld(parts[i].Primitives...)
	}
	out, err := mesh.Decimate(t.Context(), parts, opt)
	if err != nil {
		t.Fatal(err)
	}
	drawn := 0
	for _, p := range out {
		for _, m := range p.Primitives {
			drawn += m.Triangles() * max(1, p.Instances)
		}
	}
	if drawn > opt.Triangles && !opt.LockBorders {
		t.Fatalf("%d faces are drawn, over the target of %d", drawn, opt.Triangles)
	}
	return out
}

func part(primitives ...*mesh.Mesh) mesh.Part { return mesh.Part{Primitives: primitives} }

func decimate(t testing.TB, m *mesh.Mesh, faces int) *mesh.Mesh {
	t.Helper()
	return reduce(t, mesh.DecimateOptions{Triangles: faces}, part(m))[0].Primitives[0]
}

func bumps(u, v float64) float64 { return 0.08 * math.Sin(9*u) * math.Cos(7*v) }

func TestSpheresStayClosedAndRound(t *testing.T) {
	for name, source := range map[string]*mesh.Mesh{
		"flat normals":    shapes.Flat(shapes.Icosphere(3)),
		"moved corners":   jitter(shapes.Flat(shapes.Icosphere(3)), 1e-6),
		"six UV islands":  shapes.CubeSphere(13),
		"far from origin": shapes.Place(shapes.Icosphere(3), 1, shapes.V(1000, 0, 0)),
	} {
		m := decimate(t, source, 200)
		if open := len(shapes.OpenEdges(m)); open > 0 || m.Triangles() < 196 {
			t.Errorf("%s: %d faces with %d open edges", name, m.Triangles(), open)
		}
		if ratio := shapes.Volume(m) / shapes.Volume(source); math.Abs(ratio-1) > 0.01 {
			t.Errorf("%s: the volume is %.3f of the source's", name, ratio)
		}
	}
}

func TestADenseCubeBecomesTheCube(t *testing.T) {
	for name, source := range map[string]*mesh.Mesh{
		"bare": shapes.Bare(shapes.Cube(20)), "hard normals": shapes.Flat(shapes.Cube(20)), "UVs": shapes.Cube(20),
	} {
		m := decimate(t, source, 12)
		for _, p := range m.Positions {
			if off := shapes.V(math.Abs(float64(p.X))-1, math.Abs(float64(p.Y))-1, math.Abs(float64(p.Z))-1); off.Len() > 1e-3 {
				t.Fatalf("%s: %v is no corner of the cube", name, p)
			}
		}
		if volume := shapes.Volume(m); math.Abs(volume-8) > 0.01 {
			t.Errorf("%s: the volume is %v", name, volume)
		}
	}
}

func TestAHeightFieldNeverFolds(t *testing.T) {
	m := decimate(t, shapes.Ground(32, bumps), 2048/5)
	for f := range m.Triangles() {
		if n := shapes.Cross(m, f); n.Y <= 0 {
			t.Fatalf("face %d points along %v", f, n)
		}
	}
}

func TestLockedBordersKeepEveryEdge(t *testing.T) {
	source := shapes.Ground(32, bumps)
	m := reduce(t, mesh.DecimateOptions{Triangles: 300, LockBorders: true}, part(source))[0].Primitives[0]
	if m.Triangles() > 300 || !reflect.DeepEqual(shapes.OpenEdges(m), shapes.OpenEdges(source)) {
		t.Errorf("%d faces, with %d of 128 border edges", m.Triangles(), len(shapes.OpenEdges(m)))
	}
}

func TestAStripeSurvivesOnAFlatGrid(t *testing.T) {
	source := shapes.With(shapes.Bare(shapes.Ground(32, func(_, _ float64) float64 { return 0 })), mesh.Color, func(p mesh.Vec3) []float32 {
		if p.X > 0.48 && p.X < 0.55 {
			return []float32{1, 0, 0}
		}
		return []float32{1, 1, 1}
	})
	redness := func(m *mesh.Mesh) (sum float32) {
		for i, v := range m.Indices {
			red := 1 - m.Attribute(mesh.Color).At(v)[1]
			if x := m.Positions[v].X; red > 0.1 && (x < 0.46 || x > 0.57) {
				t.Errorf("red has spread to x = %v", x)
			}
			sum += red * shapes.Cross(m, i/3).Len()
		}
		return sum
	}
	if got, want := redness(decimate(t, source, 40)), redness(source); got < 0.95*want || got > 1.05*want {
		t.Errorf("the stripe has %v of red, want %v", got, want)
	}
}

func TestOneBudgetIsSpentByErrorOverPartsAndInstances(t *testing.T) {
	small := part(shapes.Icosphere(3))
	small.Transform = mesh.Matrix{0: 0.1, 5: 0.1, 10: 0.1, 15: 1}
	small.Instances = 3
	plate := part(shapes.Bare(shapes.Ground(40, func(_, _ float64) float64 { return 0 })))
	out := reduce(t, mesh.DecimateOptions{Triangles: 900}, part(shapes.Icosphere(3)), small, plate)
	big, little, flat := out[0].Primitives[0].Triangles(), out[1].Primitives[0].Triangles(), out[2].Primitives[0].Triangles()
	if big < 5*little || little < 8 || flat > 8 || flat < 2 || big+3*little+flat < 890 {
		t.Errorf("the big sphere has %d faces, each small one %d, and the plate %d", big, little, flat)
	}
}

func TestPrimitivesOfAPartStayJoined(t *testing.T) {
	sphere := shapes.Icosphere(3)
	half := len(sphere.Indices) / 5 * 2
	out := reduce(t, mesh.DecimateOptions{Triangles: 150}, part(
		&mesh.Mesh{Positions: sphere.Positions, Indices: sphere.Indices[:half]},
		&mesh.Mesh{Positions: sphere.Positions, Indices: sphere.Indices[half:]},
	))[0].Primitives
	if open := len(shapes.OpenEdges(out...)); open > 0 || out[0].Triangles() == 0 || out[1].Triangles() == 0 {
		t.Errorf("%d and %d faces, with %d open edges", out[0].Triangles(), out[1].Triangles(), open)
	}
}

func TestCoincidentBoxesOnDifferentBonesStayApart(t *testing.T) {
	bound := func(joint float32) *mesh.Mesh {
		m := shapes.With(shapes.Bare(shapes.Cube(6)), "JOINTS_0", func(mesh.Vec3) []float32 { return []float32{joint, 0, 0, 0} })
		return shapes.With(m, "WEIGHTS_0", func(mesh.Vec3) []float32 { return []float32{1, 0, 0, 0} })
	}
	m := decimate(t, mesh.Join(bound(0), bound(1)), 24)
	for v := range m.Positions {
		m.Positions[v].X += 5 * m.Attribute("JOINTS_0").At(uint32(v))[0]
	}
	if area := shapes.Area(m); math.Abs(area-48) > 0.1 || len(shapes.OpenEdges(m)) > 0 {
		t.Errorf("pulled apart, the boxes have an area of %v and %d open edges", area, len(shapes.OpenEdges(m)))
	}
}

func TestAnySoupReachesAnyTarget(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := &mesh.Mesh{}
		for range 3 + random.IntN(40) {
			m.Positions = append(m.Positions, shapes.V(float64(random.IntN(4)), float64(random.IntN(4)), random.Float64()*float64(seed%3)))
		}
		for range 3 * random.IntN(200) {
			m.Indices = append(m.Indices, uint32(random.IntN(len(m.Positions))))
		}
		m = shapes.With(m, mesh.Color, func(mesh.Vec3) []float32 { return []float32{random.Float32(), 0, 1} })
		out := decimate(t, m, 1+random.IntN(60))
		for _, v := range out.Indices {
			p := out.Positions[v]
			red := out.Attribute(mesh.Color).At(v)[0]
			if !(p.Len() < 100 && red >= 0 && red <= 1) {
				t.Fatalf("seed %d: a vertex is at %v with red %v", seed, p, red)
			}
		}
	}
}

// bumpySphere is large enough for several threads to collapse edges at once.
func bumpySphere(level int) *mesh.Mesh {
	return jitter(shapes.Move(shapes.Icosphere(level), func(p mesh.Vec3) mesh.Vec3 {
		return p.Scale(float32(1 + bumps(float64(p.X), float64(p.Y+p.Z))))
	}), 1e-6)
}

func TestTheResultDoesNotDependOnTheThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	source := bumpySphere(6)
	alone := decimate(t, source, 3000)
	runtime.GOMAXPROCS(7)
	if !reflect.DeepEqual(alone, decimate(t, source, 3000)) {
		t.Error("1 and 7 threads give different meshes")
	}
}

func TestDecimateRefusesNoTargetAndStopsWhenCancelled(t *testing.T) {
	parts := []mesh.Part{part(weld(shapes.Icosphere(2)))}
	if _, err := mesh.Decimate(t.Context(), parts, mesh.DecimateOptions{}); err == nil {
		t.Error("a target of 0 was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mesh.Decimate(ctx, parts, mesh.DecimateOptions{Triangles: 10}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func BenchmarkWeld(b *testing.B) {
	source := bumpySphere(7)
	for b.Loop() {
		weld(source)
	}
}

func BenchmarkDecimate(b *testing.B) {
	parts := []mesh.Part{part(weld(bumpySphere(7)))}
	for b.Loop() {
		if _, err := mesh.Decimate(b.Context(), parts, mesh.DecimateOptions{Triangles: 6000}); err != nil {
			b.Fatal(err)
		}
	}
}
