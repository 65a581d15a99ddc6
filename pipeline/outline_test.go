package pipeline_test

import (
	"math"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// outlineMiss returns by how much a convex mesh's outline lies outside that of the unit ball.
// Over all directions, its shadow has a quarter of its area.
func outlineMiss(m *mesh.Mesh) float64 { return math.Sqrt(shapes.Area(m)/4/math.Pi) - 1 }

func TestACoarseBallsOutlineIsItsSources(t *testing.T) {
	t.Parallel()
	source := glb(part("Ball", ball(5, 1, mesh.Vec3{}), nil))
	missAt := func(effort string) float64 {
		b := bake(t, source, "faces=300", "outputs=mesh", "textures=keep", "effort="+effort)
		if got := b.Manifest.Recipe.GetEffort(); got != effort {
			t.Errorf("the manifest has the effort %q", got)
		}
		return outlineMiss(b.drawnBy(t, "Ball"))
	}
	bySurface := missAt("fast")
	for _, effort := range []string{"normal", "high"} {
		if miss := missAt(effort); math.Abs(miss) > 0.7*bySurface {
			t.Errorf("at %s effort the outline is off by %v, and by the surface alone %v", effort, miss, bySurface)
		}
	}
}

func TestFacesGoToWhereColoursMeet(t *testing.T) {
	t.Parallel()
	striped := shapes.With(ball(5, 1, shapes.V(3, 0, 0)), mesh.Color, func(p mesh.Vec3) []float32 {
		white := float32(int(20+8*p.Y) % 2)
		return []float32{white, white, white}
	})
	plain := shapes.With(ball(5, 1, mesh.Vec3{}), mesh.Color, func(mesh.Vec3) []float32 { return []float32{0.5, 0.5, 0.5} })
	source := glb(part("Striped", striped, nil), part("Plain", plain, nil))
	ratioAt := func(effort string) float64 {
		b := bake(t, source, "faces=1200", "outputs=mesh", "textures=bake", "max-texture-size=256", "effort="+effort)
		return float64(b.part(t, "Striped").FacesAfter) / float64(b.part(t, "Plain").FacesAfter)
	}
	if even, weighed := ratioAt("fast"), ratioAt("normal"); even > 1.15 || weighed < 1.5 {
		t.Errorf("the striped ball has %v times the plain one's faces, and %v at fast effort", weighed, even)
	}
}

func TestABlankTangentFollowsItsUVs(t *testing.T) {
	t.Parallel()
	for name, v := range map[string]func(p mesh.Vec3) float32{
		"spread":    func(p mesh.Vec3) float32 { return p.X },
		"on a line": func(mesh.Vec3) float32 { return 0 },
	} {
		g := shapes.Bare(shapes.Ground(2, func(_, _ float64) float64 { return 0 }))
		g = shapes.With(g, mesh.Normal, func(mesh.Vec3) []float32 { return []float32{0, 1, 0} })
		g = shapes.With(g, mesh.Tangent, func(mesh.Vec3) []float32 { return []float32{0, 0, 0, 1} })
		g = shapes.With(g, "TEXCOORD_0", func(p mesh.Vec3) []float32 { return []float32{-p.Z, v(p)} })
		floor := bake(t, glb(part("Floor", g, nil)), "outputs=mesh").drawnBy(t, "Floor")
		for at := range uint32(len(floor.Positions)) {
			if got := floor.Attribute(mesh.Tangent).Vec3(at); got.Z > -0.999 {
				t.Fatalf("with UVs %s, a tangent is %v", name, got)
			}
		}
	}
}
