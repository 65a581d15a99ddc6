package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func against(t *testing.T, result, source []byte) *voxkilnv1.Report {
	t.Helper()
	return must(pipeline.Validate(t.Context(), sourceOf(result), pipeline.Options{Against: new(sourceOf(source))}))
}

func matte() *scene.Material {
	m := scene.DefaultMaterial()
	m.Metallic, m.Roughness = 0, 0.7
	return m
}

// creature is a patched body with a thin limb.
func creature(level int) *mesh.Mesh {
	limb := shapes.Move(shapes.Icosphere(level-1),
		func(p mesh.Vec3) mesh.Vec3 { return mesh.Vec3{X: 1.3 + 0.5*p.X, Y: 0.1 * p.Y, Z: 0.1 * p.Z} })
	return shapes.With(mesh.Join(shapes.Icosphere(level), limb), mesh.Color, func(p mesh.Vec3) []float32 {
		return []float32{0.45 + 0.35*float32(math.Sin(4*float64(p.Y))), 0.3, 0.2}
	})
}

func TestTheGateTellsDamageFromReduction(t *testing.T) {
	t.Parallel()
	source, coarse := glb(node(creature(4), matte())), creature(2)
	twoSided, grey := matte(), matte()
	twoSided.DoubleSided, grey.BaseColor = true, [4]float32{0.45, 0.3, 0.2, 1}
	torn := shapes.Where(creature(4), func(face int, _ mesh.Vec3) bool { return face%17 != 0 })
	for name, c := range map[string]struct {
		result []byte
		broken string
	}{
		"itself":          {source, ""},
		"coarse":          {glb(node(coarse, matte())), ""},
		"torn":            {glb(node(torn, matte())), "holePercent"},
		"torn, two-sided": {glb(node(torn, twoSided)), "holePercent"},
		"inside out":      {glb(node(shapes.Reversed(coarse), matte())), "holePercent"},
		"limb-less": {glb(node(shapes.Where(coarse, func(face int, _ mesh.Vec3) bool { return face < 320 }), matte())),
			"strayPercent"},
		"colourless":       {glb(node(shapes.Bare(coarse), matte())), "colourError"},
		"of a mean colour": {glb(node(shapes.Bare(coarse), grey)), "colourError"},
		"out of sight":     {glb(node(shapes.Place(coarse, 1, shapes.V(50, 0, 0)), matte())), "meanGapPercent"},
	} {
		report := against(t, c.result, source)
		failed := slices.ContainsFunc(report.Checks, func(k *voxkilnv1.Check) bool { return k.Name == c.broken && !k.Passed })
		if sound := c.broken == ""; report.Quality.Passed != sound || report.WithinBudget != sound || failed == sound {
			t.Errorf("%s: want %q broken, got %v", name, c.broken, report.Quality)
		}
	}
}

func TestTheGateSeesHolesInASheet(t *testing.T) {
	t.Parallel()
	sheet := shapes.Ground(30, func(_, _ float64) float64 { return 0 })
	holed := shapes.Where(sheet, func(face int, _ mesh.Vec3) bool { return face/2%7 != 3 || face/60%2 == 0 })
	if q := against(t, glb(node(holed, nil)), glb(node(sheet, nil))).Quality; q.Passed || q.HolePercent < 4 {
		t.Errorf("got %v", q)
	}
}

func scatter(n int, piece *mesh.Mesh, size float32) *mesh.Mesh {
	random := rand.New(rand.NewPCG(7, 7))
	direction := func() mesh.Vec3 {
		return shapes.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()).Unit()
	}
	var pieces []*mesh.Mesh
	for range n {
		at, x := direction().Scale(float32(math.Cbrt(random.Float64()))), direction()
		y := x.Cross(direction()).Unit()
		pieces = append(pieces, shapes.Move(piece, func(p mesh.Vec3) mesh.Vec3 {
			return at.Add(x.Scale(p.X).Add(y.Scale(p.Y)).Add(x.Cross(y).Scale(p.Z)).Scale(size))
		}))
	}
	return shapes.Bare(mesh.Join(pieces...))
}

func TestLooseLeavesAreRefusedOrGetMoreFaces(t *testing.T) {
	slow(t)
	t.Parallel()
	leaf := matte()
	leaf.DoubleSided = true
	source := glb(node(scatter(500, shapes.Ground(1, func(_, _ float64) float64 { return 0 }), 0.06), leaf))
	if f := refusal(t, voxkilnv1.ReasonQualityTooLow, source, "faces=200", "outputs=mesh"); f.figure <= f.limit {
		t.Errorf("got %+v", f)
	}
	b := bake(t, source, "target-faces=200", "outputs=mesh", "effort=fast")
	if !b.found("FACES_RAISED") || !b.Manifest.Quality.Passed || b.artifact("model.glb").GetTriangles() <= 200 {
		t.Errorf("got %v", b.Manifest)
	}
}

func TestAHeapOfPiecesIsRemeshed(t *testing.T) {
	t.Parallel()
	heap := node(scatter(2500, shapes.Cube(1), 0.06), matte())
	heap.Name = "gravel"
	b := bake(t, glb(heap), "faces=300", "outputs=mesh", "max-texture-size=256")
	g := b.primitive(t).Geometry
	if !b.found("REMESHED") || g.Triangles() > 300 || len(shapes.OpenEdges(g)) > 0 || b.scene(t).Roots[0].Name != "gravel" {
		t.Errorf("%d faces with %d open edges, and %v", g.Triangles(), len(shapes.OpenEdges(g)), b.Manifest.Findings)
	}
}
