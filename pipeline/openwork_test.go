package pipeline_test

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
)

// sprig returns stems that fan out from a stone, each with leaves of differing sizes. If it is fused, they are all one piece.
func sprig(stems, leaves int, fused bool) *mesh.Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []*mesh.Mesh{shapes.Place(shapes.Bare(shapes.Icosphere(2)), 0.15, mesh.Vec3{})}
	stretched := func(m *mesh.Mesh, at, long, wide, thick mesh.Vec3) *mesh.Mesh {
		return shapes.Move(shapes.Bare(m), func(p mesh.Vec3) mesh.Vec3 {
			return at.Add(long.Scale(p.X)).Add(wide.Scale(p.Y)).Add(thick.Scale(p.Z))
		})
	}
	for stem := range stems {
		sin, cos := math.Sincos(2 * math.Pi * float64(stem) / math.Phi)
		along := shapes.V(cos, 0.4+2*float64(stem)/float64(stems), sin).Unit()
		across := along.Cross(mesh.Vec3{Y: 1}).Unit()
		up := along.Cross(across)
		pieces = append(pieces, stretched(shapes.Icosphere(1), along.Scale(0.5), along.Scale(0.5), across.Scale(0.03), up.Scale(0.03)))
		for leaf := range leaves {
			long := across.Scale(float32(1 - 2*(leaf%2))).Add(along.Scale(random.Float32())).Add(up.Scale(random.Float32() - 0.5)).Unit()
			thick := long.Cross(along).Unit()
			size := 0.05 + 0.06*random.Float32()
			at := along.Scale(0.25 + 0.75*float32(leaf)/float32(leaves)).Add(long.Scale(size))
			ball := shapes.Bumpy(1, 0.1*random.Float64())
			wide := thick.Cross(long).Scale(0.04 + 0.02*random.Float32())
			pieces = append(pieces, stretched(ball, at, long.Scale(size), wide, thick.Scale(0.025)))
		}
	}
	for i := 1; fused && i < len(pieces); i++ {
		onto := pieces[0]
		if stem := (i-1)/(leaves+1)*(leaves+1) + 1; stem != i {
			onto = pieces[stem]
		}
		var from, to mesh.Vec3
		least := float32(math.MaxFloat32)
		for _, p := range pieces[i].Positions {
			for _, q := range onto.Positions {
				if gap := p.Sub(q).Len(); gap < least {
					from, to, least = p, q, gap
				}
			}
		}
		for v, p := range pieces[i].Positions {
			if p == from {
				pieces[i].Positions[v] = to
			}
		}
	}
	return mesh.Join(pieces...)
}

func TestLeavesThatAnArtistModelledGetNoCards(t *testing.T) {
	t.Parallel()
	b := bake(t, glb(node(sprig(6, 16, false), matte())), "faces=700", "outputs=mesh", "max-texture-size=256")
	if b.found("CARDS_ADDED") {
		t.Errorf("got %v", b.Manifest)
	}
}

func TestCardsRestoreTheLeavesOfACoarsePlant(t *testing.T) {
	t.Parallel()
	leaf := matte()
	leaf.Name = "Leaf"
	plant := sprig(6, 16, true)
	b := bake(t, glb(node(plant, leaf)), "faces=700", "outputs=mesh", "max-texture-size=256")
	primitives := b.scene(t).Meshes()[0].Primitives
	if !b.found("CARDS_ADDED") || len(primitives) != 2 || b.artifact("model.glb").GetTriangles() > 700 {
		t.Fatalf("got %v", b.Manifest)
	}
	body, cards := primitives[0], primitives[1]
	if m := body.Material; m.Name != "Leaf" || m.AlphaMode != scene.AlphaOpaque || len(shapes.OpenEdges(body.Geometry)) > 0 {
		t.Errorf("the body has %d open edges, and the material %+v", len(shapes.OpenEdges(body.Geometry)), m)
	}
	if m := cards.Material; m.Name != "Leaf cards" || m.AlphaMode != scene.AlphaMask || m.Texture(scene.SlotBaseColor) == nil {
		t.Errorf("the cards have the material %+v", m)
	}
	own, all := mesh.Bounds(plant.Positions), mesh.Bounds(slices.Concat(plant.Positions, cards.Geometry.Positions))
	if growth := all.Size().Len() / own.Size().Len(); growth > 1.05 {
		t.Errorf("cards make the bounds %v times as large", growth)
	}
}

func TestAClearCardDoesNotStandInForALostLimb(t *testing.T) {
	t.Parallel()
	body, limb := shapes.Blocks([6]float32{-1, -1, -1, 0, 1, 1}), shapes.Blocks([6]float32{0, -0.3, -0.01, 1, 0.3, 0.01})
	card := shapes.With(limb, "TEXCOORD_0", func(mesh.Vec3) []float32 { return []float32{0.5, 0.5} })
	reference := quality.NewReference(modelOf(readGLB(t, glb(node(mesh.Join(body, limb), matte())))))
	for alpha, lost := range map[uint8]bool{0: true, 255: false} {
		masked := painted(scene.SlotBaseColor, plain(4, color.NRGBA{A: alpha}))
		masked.AlphaMode, masked.AlphaCutoff = scene.AlphaMask, 0.5
		q := must(reference.Compare(t.Context(), modelOf(readGLB(t, glb(node(body, matte()), node(card, masked))))))
		if q.StrayPercent > 1 != lost {
			t.Errorf("with a card of alpha %d, %v%% strays", alpha, q.StrayPercent)
		}
	}
}

func TestAMisshapenResultAsksForFacesThoughItIsShortOfBytes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	noise := picture(128, func(_, _ int) color.NRGBA {
		return color.NRGBA{R: uint8(random.IntN(40)), G: uint8(random.IntN(40)), A: 255}
	})
	flakes := scatter(500, shapes.Bare(shapes.Ground(1, func(_, _ float64) float64 { return 0 })), 0.06)
	flakes = shapes.With(flakes, "TEXCOORD_0", func(at mesh.Vec3) []float32 { return []float32{at.X, at.Z} })
	source := glb(node(flakes, painted(scene.SlotBaseColor, noise)))
	_, err := pipeline.Bake(t.Context(), sourceOf(source), options("faces=200", "max-bytes=30000", "textures=keep", "outputs=mesh"))
	if err == nil || !strings.Contains(err.Error(), "raise --faces") {
		t.Errorf("got %v", err)
	}
}
