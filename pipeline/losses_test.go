package pipeline_test

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// dressed is a ball with a texture, a lightmap's UVs and channels of a game's own.
func dressed(quads int, img *scene.Image) *scene.Node {
	g := shapes.With(shapes.CubeSphere(quads), "TEXCOORD_1", func(p mesh.Vec3) []float32 { return []float32{0.5 + p.X/2, 0.5 + p.Z/2} })
	g = shapes.With(g, mesh.Color, func(p mesh.Vec3) []float32 { return []float32{1, 0.75 + p.Y/4, 1} })
	g = shapes.With(g, "_WIND", func(p mesh.Vec3) []float32 { return []float32{p.Y} })
	m := painted(scene.SlotBaseColor, img)
	m.Name = "bark"
	return part("Tree", g, m)
}

func masked(side int) *scene.Image {
	return picture(side, func(x, y int) color.NRGBA {
		return color.NRGBA{R: uint8(4 * x), G: uint8(4 * y), B: 90, A: uint8(x / 8 % 2 * 255)}
	})
}

func TestEveryChannelSurvivesEveryMode(t *testing.T) {
	t.Parallel()
	source := glb(dressed(16, ramp(64)))
	for _, settings := range []string{"faces=9000", "textures=auto", "textures=keep", "textures=bake"} {
		b := bake(t, source, append([]string{"faces=700", "outputs=mesh", "max-texture-size=128"}, settings)...)
		g := b.drawnBy(t, "Tree")
		for name, want := range map[string]func(mesh.Vec3) float32{
			"TEXCOORD_1": func(p mesh.Vec3) float32 { return 0.5 + p.X/2 },
			"_WIND":      func(p mesh.Vec3) float32 { return p.Y },
			mesh.Color:   func(mesh.Vec3) float32 { return 1 },
		} {
			a := g.Attribute(name)
			for v := 0; a == nil || v < len(g.Positions); v++ {
				if a == nil || math.Abs(float64(a.At(uint32(v))[0]-want(g.Positions[v]))) > 0.15 {
					t.Fatalf("%s: %s is gone or wrong at vertex %d", settings, name, v)
				}
			}
		}
		if q := b.Manifest.Quality; q.ColourError > 5 {
			t.Errorf("%s: got %v", settings, q)
		}
	}
}

func TestUVsThatNoTextureUsesStayFirst(t *testing.T) {
	t.Parallel()
	plain := shapes.With(shapes.Bumpy(4, 0.05), "TEXCOORD_0", func(p mesh.Vec3) []float32 { return []float32{p.X, p.Y} })
	for mode, sets := range map[string]int{"auto": 1, "none": 1, "bake": 2} {
		p := bake(t, glb(node(plain, matte())), "faces=500", "outputs=mesh", "textures="+mode, "max-texture-size=128").primitive(t)
		g := p.Geometry
		if math.Abs(float64(g.Attribute("TEXCOORD_0").At(7)[0]-g.Positions[7].X)) > 0.05 ||
			(g.Attribute("TEXCOORD_1") != nil) != (sets == 2) {
			t.Errorf("%s: the UVs changed", mode)
		}
		if sets == 2 && p.Material.Texture(scene.SlotNormal).UVSet != 1 {
			t.Errorf("%s: the map uses the game's UVs", mode)
		}
	}
}

func TestAnAuthoredImageIsKeptWithItsMask(t *testing.T) {
	t.Parallel()
	source := glb(dressed(16, masked(64)))
	for _, settings := range []string{"textures=auto", "textures=bake", "max-texture-size=32"} {
		img := bake(t, source, "faces=600", "outputs=mesh", settings).scene(t).Images()[0]
		if must(shade.NewImages().Decode(img)).Opaque() || img.Width == 64 && !bytes.Equal(img.Data, masked(64).Data) {
			t.Errorf("%s: the image changed", settings)
		}
	}
}

func TestEveryLevelKeepsATilingTexture(t *testing.T) {
	t.Parallel()
	ground := shapes.Ground(60, func(u, v float64) float64 { return 0.03 * math.Sin(20*u) * math.Sin(17*v) })
	ground = shapes.With(shapes.Bare(ground), "TEXCOORD_0", func(p mesh.Vec3) []float32 { return []float32{30 * p.X, 30 * p.Z} })
	b := bake(t, glb(node(ground, painted(scene.SlotBaseColor, grainy(32)))), "faces=2000", "lods=600", "outputs=mesh")
	for _, name := range []string{"model.glb", "model.lod1.glb"} {
		if images := readGLB(t, b.Files[name]).Images(); len(images) != 1 || !bytes.Equal(images[0].Data, grainy(32).Data) {
			t.Errorf("%s has %v", name, b.artifact(name))
		}
	}
}

func TestAFileOfMostlyClipsKeepsItsFacesAndTexture(t *testing.T) {
	t.Parallel()
	s := &scene.Scene{Roots: []*scene.Node{node(shapes.Bare(shapes.CubeSphere(8)), painted(scene.SlotBaseColor, ramp(64)))}}
	g := s.Roots[0].Mesh.Primitives[0].Geometry
	g.Attributes = []mesh.Attribute{*shapes.CubeSphere(8).Attribute("TEXCOORD_0")}
	keys := &scene.Keyframes{}
	for i := range 4000 {
		keys.Times = append(keys.Times, float32(i))
		keys.Values = append(keys.Values, float32(i%7), float32(i%5), float32(i%3))
	}
	s.Clips = []*scene.Clip{{Channels: []*scene.Channel{{Node: s.Roots[0], Path: scene.PathTranslation, Sampler: keys}}}}
	// A slight cut gives it normals, which take more bytes than the faces did.
	b := bake(t, must(gltf.Write(s)), "faces=380", "outputs=mesh")
	if a := b.artifact("model.glb"); a.GetTriangles() < 378 || len(b.scene(t).Images()) == 0 {
		t.Errorf("got %v", a)
	}
}

func TestBakingKeepsNamedMaterialsApartWithTheirColours(t *testing.T) {
	t.Parallel()
	team, hull := paint("Team", 0, 1, 0), painted(scene.SlotBaseColor, ramp(64))
	hull.Name, hull.BaseColor = "Hull", [4]float32{0.5, 0.6, 0.7, 1}
	tank := part("Tank", shapes.CubeSphere(16), hull)
	turret := shapes.Place(shapes.Bumpy(4, 0.03), 0.4, shapes.V(0, 1.2, 0))
	tank.Mesh.Primitives = append(tank.Mesh.Primitives, &scene.Primitive{Geometry: turret, Material: team})
	b := bake(t, glb(tank), "faces=800", "outputs=mesh", "textures=bake", "max-texture-size=128")
	got := b.scene(t).Materials()
	if len(got) != 2 || got[0].Name != "Hull" || got[0].BaseColor != hull.BaseColor || got[1].Name != "Team" ||
		got[1].BaseColor != team.BaseColor {
		t.Fatalf("got %+v", got)
	}
	if got[1].Texture(scene.SlotBaseColor) != nil || b.Manifest.Quality.ColourError > 3 {
		t.Errorf("got %+v, and %v", got[1], b.Manifest.Quality)
	}
}

func TestARuleKeepsTextures(t *testing.T) {
	t.Parallel()
	other := part("Other", shapes.Place(shapes.CubeSphere(12), 1, shapes.V(3, 0, 0)), painted(scene.SlotBaseColor, grainy(32)))
	source := glb(dressed(12, ramp(64)), other)
	for _, mode := range []string{"bake", "none"} {
		s := bake(t, source, "faces=900", "outputs=mesh", "textures="+mode, "max-texture-size=128",
			"recipe=rules: [{material: bark, keepTextures: true}]").scene(t)
		holds := func(want *scene.Image) bool {
			return slices.ContainsFunc(s.Images(), func(img *scene.Image) bool { return bytes.Equal(img.Data, want.Data) })
		}
		if !holds(ramp(64)) || holds(grainy(32)) {
			t.Errorf("%s: got %d images", mode, len(s.Images()))
		}
	}
}

func TestTheGateNamesWhatAResultLacks(t *testing.T) {
	slow(t)
	t.Parallel()
	build := func(moving bool, change func(s *scene.Scene, tree *scene.Primitive)) []byte {
		tree := dressed(6, masked(64))
		gem := part("Gem", ball(2, 0.05, mesh.Vec3{}), paint("ruby", 1, 0, 0))
		s := &scene.Scene{Roots: []*scene.Node{tree, gem, part("UCX_Tree", box(1.1, mesh.Vec3{}), nil),
			part("Pad", box(0.01, shapes.V(0, 1.01, 0)), nil)}}
		gem.Mesh.Primitives[0].Material.Emissive = [3]float32{1, 0, 0}
		lamp := &scene.Node{Light: &scene.Light{JSON: []byte(`{"type":"point"}`)}}
		s.Roots = append(s.Roots, &scene.Node{Label: scene.Label{Name: "SOCKET_Top"}}, lamp)
		keys := &scene.Keyframes{Times: []float32{0, 1}, Values: []float32{0, 0, 0, 0, 0.01, 0}}
		s.Clips = []*scene.Clip{{Label: scene.Label{Name: "Bob"},
			Channels: []*scene.Channel{{Node: gem, Path: scene.PathTranslation, Sampler: keys}}}}
		if !moving { // Each pose costs as much again.
			s.Clips = nil
		}
		change(s, tree.Mesh.Primitives[0])
		return must(gltf.Write(s))
	}
	unchanged := func(*scene.Scene, *scene.Primitive) {}
	source := build(true, unchanged)
	if q := against(t, source, source).Quality; !q.Passed {
		t.Fatalf("against itself, got %v", q)
	}
	without := func(name string) func(*scene.Scene, *scene.Primitive) {
		return func(_ *scene.Scene, p *scene.Primitive) {
			p.DropAttributes(func(own string) bool { return own == name })
		}
	}
	tetrahedron := &mesh.Mesh{
		Positions: []mesh.Vec3{{X: 1, Y: 1, Z: 1}, {X: 1, Y: -1, Z: -1}, {X: -1, Y: 1, Z: -1}, {X: -1, Y: -1, Z: 1}},
		Indices:   []uint32{0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2},
	}
	for says, change := range map[string]func(*scene.Scene, *scene.Primitive){
		`losses:"material \"ruby\" of node \"Gem\""`: func(s *scene.Scene, _ *scene.Primitive) { s.Roots[1].Mesh = nil },
		`UCX_Tree`:             func(s *scene.Scene, _ *scene.Primitive) { s.Roots = slices.Delete(s.Roots, 2, 3) },
		`SOCKET_Top`:           func(s *scene.Scene, _ *scene.Primitive) { s.Roots[4].Name = "" },
		`the light`:            func(s *scene.Scene, _ *scene.Primitive) { s.Roots[5].Light = nil },
		`the emission`:         func(s *scene.Scene, _ *scene.Primitive) { s.Roots[1].Mesh.Primitives[0].Material.Emissive[0] = 0 },
		`the values of`:        func(_ *scene.Scene, p *scene.Primitive) { clear(p.Geometry.Attribute("TEXCOORD_1").Values) },
		`the exact shape`:      func(s *scene.Scene, _ *scene.Primitive) { s.Roots[2] = part("UCX_Tree", box(1.08, mesh.Vec3{}), nil) },
		`TEXCOORD_1`:           without("TEXCOORD_1"),
		`COLOR_0`:              without(mesh.Color),
		`_WIND`:                without("_WIND"),
		`the clip`:             func(s *scene.Scene, _ *scene.Primitive) { s.Clips = nil },
		`the baseColorTexture`: func(_ *scene.Scene, p *scene.Primitive) { p.Material.Textures = nil },
		`the alpha channel`: func(_ *scene.Scene, p *scene.Primitive) {
			p.Material.Textures[0].Image = picture(64, func(x, y int) color.NRGBA {
				return color.NRGBA{R: uint8(4 * x), G: uint8(4 * y), B: 90, A: 255}
			})
		},
		`worst_part:"node \"Pad\""`: func(s *scene.Scene, _ *scene.Primitive) {
			s.Roots[3].Mesh.Primitives[0].Geometry = shapes.Place(tetrahedron, 0.01, shapes.V(0, 1.01, 0))
		},
		`part_colour_error:1`: func(s *scene.Scene, _ *scene.Primitive) { s.Roots[1].Mesh.Primitives[0].Material.BaseColor[0] = 0 },
	} {
		moving := says == "the clip"
		report := against(t, build(moving, change), build(moving, unchanged))
		if report.WithinBudget || report.Quality.Passed || !strings.Contains(report.Quality.String(), says) {
			t.Errorf("want %s, got %v", says, report.Quality)
		}
	}
}

func TestPartsThatCannotFitFailTheBakeUnlessAllowed(t *testing.T) {
	t.Parallel()
	nodes := []*scene.Node{rock()}
	for i, p := range shapes.Icosphere(0).Positions {
		nodes = append(nodes, part(fmt.Sprint("Stud ", i), box(0.02, p.Scale(1.1+float32(i)/600)), nil))
	}
	source := glb(nodes...)
	_, err := pipeline.Bake(t.Context(), sourceOf(source), options(append(quick, "faces=500")...))
	if !strings.Contains(fmt.Sprint(err), "--allow PART_REMOVED") {
		t.Errorf("got %v", err)
	}
	if b := bake(t, source, append(quick, "target-faces=500")...); !b.found("FACES_RAISED") || b.part(t, "Stud 59").FacesAfter != 12 {
		t.Errorf("with room to grow, got %v", b.Manifest.Findings)
	}
	b := bake(t, source, append(quick, "faces=500", "allow=part_removed")...)
	for _, f := range b.Manifest.Findings {
		if f.Severity == voxkilnv1.SeverityError || !b.found("PART_REMOVED") {
			t.Errorf("got %v", b.Manifest.Findings)
		}
	}
}

func TestFailOnTightens(t *testing.T) {
	t.Parallel()
	source := glb(node(shapes.CubeSphere(4), painted(scene.SlotBaseColor, ramp(64))))
	for _, codes := range []string{"warning", "TEXTURE_RESIZED", "normals_added,texture_resized"} {
		got := refusal(t, voxkilnv1.ReasonFinding, source, "outputs=mesh", "max-texture-size=32", "fail-on="+codes)
		if !strings.Contains(got.message, "TEXTURE_RESIZED") {
			t.Errorf("%s gives %+v", codes, got)
		}
	}
	bake(t, source, "outputs=mesh", "fail-on=warning")
	bake(t, source, "outputs=mesh", "max-texture-size=32", "fail-on=REMESHED")
}

func TestEqualCopiesAreReducedAndStoredOnce(t *testing.T) {
	t.Parallel()
	var nodes []*scene.Node
	for i := range 8 {
		n := part(fmt.Sprint("Ball ", i), ball(3, 1, mesh.Vec3{}), paint(fmt.Sprint(i), float32(i)/8, 0, 0))
		n.Translation = &[3]float64{3 * float64(i)}
		nodes = append(nodes, n)
	}
	b := bake(t, glb(nodes...), append(quick, "faces=4000")...)
	if a := b.artifact("model.glb"); a.GetTriangles() != 4000 || a.GetSizeBytes() > 15_000 {
		t.Errorf("got %v", a)
	}
}

func TestVertexColoursKeepTheirOwnAlpha(t *testing.T) {
	t.Parallel()
	g := shapes.With(shapes.CubeSphere(4), mesh.Color, func(p mesh.Vec3) []float32 { return []float32{1, 1, 1, 0.5 + p.Y/2} })
	got := bake(t, glb(node(g, painted(scene.SlotBaseColor, ramp(16)))), "outputs=mesh", "textures=none").primitive(t).Geometry
	for v, p := range got.Positions {
		if c := got.Attribute(mesh.Color).At(uint32(v)); len(c) != 4 || math.Abs(float64(c[3]-0.5-p.Y/2)) > 0.01 {
			t.Fatalf("at %v, the colour is %v", p, c)
		}
	}
}
