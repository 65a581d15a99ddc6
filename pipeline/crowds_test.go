package pipeline_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// studded is a ball with a ring of small pieces around it, all in one mesh.
func studded(count int, piece func(i int, at mesh.Vec3) *mesh.Mesh) []byte {
	all := []*mesh.Mesh{shapes.Bare(shapes.Bumpy(4, 0.05))}
	for i := range count {
		x, z := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		all = append(all, shapes.Bare(piece(i, shapes.V(x, 0, z).Scale(1.12))))
	}
	return glb(part("Hull", mesh.Join(all...), nil))
}

func TestRepeatedPiecesStayWithoutStarvingTheirModel(t *testing.T) {
	t.Parallel()
	const count, radius = 40, 0.006
	for name, piece := range map[string]func(int, mesh.Vec3) *mesh.Mesh{
		"balls": func(_ int, at mesh.Vec3) *mesh.Mesh { return shapes.Place(shapes.Icosphere(2), radius, at) },
		"boxes": func(i int, at mesh.Vec3) *mesh.Mesh {
			stretch := func(p mesh.Vec3) mesh.Vec3 { return mesh.Vec3{X: p.X, Y: p.Y * (1 + float32(i)/count), Z: p.Z} }
			return shapes.Place(shapes.Move(shapes.Cube(1), stretch), radius, at)
		},
	} {
		source := studded(count, piece)
		g := shapes.Bare(bake(t, source, append(quick, "faces=3000")...).primitive(t).Geometry)
		outside := func(_ int, p mesh.Vec3) bool { return p.Len() > 1.08 }
		got, want := shapes.Where(g, outside), shapes.Where(shapes.Bare(drawnBy(t, source, "Hull")), outside)
		if share := shapes.Volume(got) / shapes.Volume(want); math.Abs(share-1) > 0.15 || got.Triangles() > 2500 {
			t.Errorf("the %s have %.2f of their volume, and %d faces", name, share, got.Triangles())
		}
		if q := against(t, studded(count/2, piece), source).Quality; q.Passed || !strings.Contains(q.String(), "40 repeated pieces") {
			t.Errorf("without half of the %s, got %v", name, q)
		}
	}
}

func TestCardsGetMoreFacesOrAreSaidToBeThinned(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func(spread float32) mesh.Vec3 {
		return shapes.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()).Scale(spread)
	}
	leaves := &mesh.Mesh{}
	for i := range uint32(1000) {
		at, across, along := anywhere(0.4), anywhere(0.09), anywhere(0.09)
		leaves.Positions = append(leaves.Positions, at, at.Add(across), at.Add(across).Add(along), at.Add(along))
		leaves.Indices = append(leaves.Indices, 4*i, 4*i+1, 4*i+2, 4*i, 4*i+2, 4*i+3)
	}
	twoSided := matte()
	twoSided.DoubleSided = true
	source := glb(part("Leaves", leaves, twoSided))
	if b := bake(t, source, append(quick, "target-faces=1500")...); b.part(t, "Leaves").FacesAfter != 2000 || !b.found("FACES_RAISED") {
		t.Errorf("with room for all, got %v", b.Manifest.MeshParts)
	}
	if b := bake(t, source, append(quick, "faces=1500")...); !b.found("PIECES_THINNED") {
		t.Errorf("without, got %v", b.Manifest.Findings)
	}
}

func TestMapsShrinkToTheSmallestAtlasThatHoldsTheCharts(t *testing.T) {
	t.Parallel()
	leaf := painted(scene.SlotBaseColor, grainy(256))
	source := glb(node(scatter(600, shapes.Ground(1, func(_, _ float64) float64 { return 0 }), 0.06), leaf))
	settings := []string{"textures=bake", "outputs=mesh", "max-texture-size=512", "max-gpu-bytes=70KB", "keep-hidden=true"}
	if b := bake(t, source, settings...); b.artifact("model.glb").GetTextures() != "bake" {
		t.Errorf("got %v", b.Manifest)
	}
}
