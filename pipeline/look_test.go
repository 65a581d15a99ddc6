package pipeline_test

import (
	"bytes"
	"encoding/json"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func ramp(side int) *scene.Image {
	return picture(side, func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(40 + 200*x/side), uint8(40 + 200*y/side), uint8(128 + 100*math.Sin(20*float64(x+y)/float64(side))), 255}
	})
}

func modelOf(s *scene.Scene) *shade.Model {
	return must(shade.NewModel(s.Instances(), shade.NewImages()))
}

// meanErrors compares the look of each face of the result with the source's at the nearest point.
func meanErrors(result, source *shade.Model) map[string]float32 {
	errs := map[string]float32{}
	for face := range uint32(result.Faces()) {
		var got, want shade.Look
		hit, _ := source.Tree().Nearest(result.Point(face, 0.3, 0.3), mesh.Vec3{}, 9)
		result.Look(face, 0.3, 0.3, &got)
		source.Look(hit.Face, hit.U, hit.V, &want)
		for name, d := range map[string]mesh.Vec3{
			"base":   {X: got.Base.R - want.Base.R, Y: got.Base.G - want.Base.G, Z: got.Base.B - want.Base.B},
			"alpha":  {X: got.Base.A - want.Base.A},
			"normal": got.Normal.Sub(want.Normal), "emission": got.Emissive.Sub(want.Emissive),
			"surface": {X: got.Metallic - want.Metallic, Y: got.Roughness - want.Roughness, Z: got.Occlusion - want.Occlusion},
		} {
			errs[name] += d.Len() / float32(result.Faces())
		}
	}
	return errs
}

func TestEveryMapIsBaked(t *testing.T) {
	t.Parallel()
	g := shapes.With(shapes.CubeSphere(16), "TEXCOORD_1", func(p mesh.Vec3) []float32 { return []float32{p.X, p.Y} })
	relief := picture(128, func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(128 + 50*math.Sin(float64(x)/5)), uint8(128 + 50*math.Sin(float64(y)/7)), 240, 255}
	})
	fading := picture(64, func(x, y int) color.NRGBA { return color.NRGBA{uint8(4 * x), 90, 200, uint8(255 - 2*y)} })
	m := scene.DefaultMaterial()
	m.AlphaMode, m.DoubleSided, m.Emissive, m.BaseColor[1] = scene.AlphaBlend, true, [3]float32{0.5, 0.2, 0}, 0.5
	m.Textures = []scene.TextureUse{
		{
			Slot: scene.SlotBaseColor, Image: fading, UVSet: 1, Sampler: scene.Sampler{WrapU: scene.WrapMirror, WrapV: scene.WrapClamp},
			Transform: &scene.UVTransform{Rotation: 0.5, Scale: [2]float32{2, 1}},
		},
		{Slot: scene.SlotNormal, Image: relief}, {Slot: scene.SlotMetallicRoughness, Image: ramp(256)},
		{Slot: scene.SlotOcclusion, Image: ramp(32), Scale: new(float32(0.5))}, {Slot: scene.SlotEmissive, Image: ramp(32)},
	}
	source := glb(node(g, m))
	result := bake(t, source, "textures=bake", "outputs=mesh").scene(t)
	for name, err := range meanErrors(modelOf(result), modelOf(readGLB(t, source))) {
		if err > 0.025 {
			t.Errorf("the %s is off by %.3f", name, err)
		}
	}
	p := result.Meshes()[0].Primitives[0]
	if got := p.Material; got.AlphaMode != scene.AlphaBlend || !got.DoubleSided || len(result.Images()) != 4 ||
		p.Geometry.Attribute(mesh.Tangent) == nil {
		t.Errorf("%d images for %+v", len(result.Images()), got)
	}
}

func TestANormalMapKeepsTheBumpsThatFacesCannot(t *testing.T) {
	t.Parallel()
	source := glb(node(shapes.Bumpy(5, 0.015), matte()))
	chosen, plain := bake(t, source, "faces=300", "outputs=mesh"), bake(t, source, "faces=300", "outputs=mesh", "textures=none")
	if a := chosen.artifact("model.glb"); a.GetTextures() != "bake" || a.Quality.LitDb < plain.Manifest.Quality.LitDb+3 ||
		int(a.SizeBytes) > len(source) {
		t.Errorf("auto gives %v, and vertex colours %v", a, plain.Manifest.Quality)
	}
}

func TestWhatIsConstantBecomesAFactor(t *testing.T) {
	t.Parallel()
	for _, level := range []uint8{128, 255} {
		m := painted(scene.SlotBaseColor, plain(64, color.NRGBA{level, level, level, 255}))
		got := bake(t, glb(node(shapes.CubeSphere(16), m)), "faces=300", "textures=bake", "outputs=mesh").primitive(t).Material
		if want := map[uint8]float64{128: 0.216, 255: 1}[level]; got.Texture(scene.SlotBaseColor) != nil ||
			math.Abs(float64(got.BaseColor[0])-want) > 0.001 {
			t.Errorf("sRGB %d became %+v", level, got)
		}
	}
}

func TestGuttersHoldOnlyTheModelsOwnColours(t *testing.T) {
	t.Parallel()
	pale := shapes.With(shapes.Icosphere(4), mesh.Color, func(p mesh.Vec3) []float32 { return []float32{1, 1, 0.9 + 0.1*p.Y} })
	m := bake(t, glb(node(pale, nil)), "faces=300", "textures=bake", "outputs=mesh").primitive(t).Material
	if darkest := slices.Min(must(shade.NewImages().Decode(m.Texture(scene.SlotBaseColor).Image)).Pix); darkest < 225 {
		t.Errorf("a texel is as dark as %d, where the model is at least 231", darkest)
	}
}

func TestMaterialsShareADrawCallWhereTheyBehaveAlike(t *testing.T) {
	t.Parallel()
	red, masked, sheen := matte(), painted(scene.SlotBaseColor,
		picture(64, func(x, _ int) color.NRGBA { return color.NRGBA{0, 200, 0, uint8(x / 8 % 2 * 255)} })), matte()
	red.BaseColor, masked.AlphaMode, masked.AlphaCutoff = [4]float32{1, 0, 0, 1}, scene.AlphaMask, 0.4
	sheen.Extensions = map[string]json.RawMessage{"KHR_materials_sheen": json.RawMessage(`{}`)}
	sheen.Textures = []scene.TextureUse{{Slot: "extensions/KHR_materials_sheen/sheenColorTexture", Image: ramp(8)}}
	balls := &scene.Mesh{}
	for i, m := range []*scene.Material{red, painted(scene.SlotBaseColor, ramp(64)), nil, masked, sheen} {
		p := &scene.Primitive{Geometry: shapes.Place(shapes.CubeSphere(12), 1, shapes.V(3*float64(i), 0, 0)), Material: m}
		if m == nil || m == red { // UVs that no texture uses would stay, and part it from those that have none.
			p.DropAttributes(func(name string) bool { return name == "TEXCOORD_0" })
		}
		balls.Primitives = append(balls.Primitives, p)
	}
	b := bake(t, glb(&scene.Node{Mesh: balls}), "faces=2000", "textures=bake", "outputs=mesh")
	got := b.scene(t).Materials()
	if b.artifact("model.glb").GetDrawCalls() != 3 || got[0].AlphaMode != scene.AlphaOpaque || got[1].AlphaCutoff != 0.4 ||
		b.Manifest.Quality.OutlinePercent > 3 {
		t.Fatalf("got %v", b.artifact("model.glb"))
	}
	if !bytes.Equal(got[2].Textures[0].Image.Data, ramp(8).Data) || !b.found("MATERIAL_KEPT") {
		t.Errorf("the sheen material is now %+v", got[2])
	}
}

func TestAnIslandForEveryFaceDoesNotBlockReduction(t *testing.T) {
	t.Parallel()
	const cells, cell = 36, 8 // 1,280 islands, each in a square of texels
	g := shapes.Icosphere(3)
	uvs := mesh.Attribute{Name: "TEXCOORD_0", Width: 2}
	for corner := range g.Positions {
		x, y := corner/3%cells*cell+1+corner%3%2*6, corner/3/cells*cell+1+corner%3/2*6
		uvs.Values = append(uvs.Values, float32(x)/cells/cell, float32(y)/cells/cell)
	}
	g.Attributes = append(g.Attributes, uvs)
	m := painted(scene.SlotBaseColor, picture(cells*cell, func(x, y int) color.NRGBA {
		p := g.Positions[3*min(y/cell*cells+x/cell, 1279)]
		return color.NRGBA{uint8(128 + 127*p.X), uint8(128 + 127*math.Sin(6*float64(p.Y))), 90, 255}
	}))
	if b := bake(t, glb(node(g, m)), "faces=200",
		"outputs=mesh"); b.artifact("model.glb").GetTriangles() != 200 || b.Manifest.Quality.ColourError > 4 {
		t.Errorf("got %v", b.artifact("model.glb"))
	}
}

func TestTilingUVsAreKept(t *testing.T) {
	t.Parallel()
	m := painted(scene.SlotBaseColor, ramp(32))
	m.Textures[0].Transform = &scene.UVTransform{Scale: [2]float32{12, 12}}
	ground := shapes.Ground(40, func(u, v float64) float64 { return 0.03 * math.Sin(5*u*v) })
	if a := bake(t, glb(node(ground, m)), "faces=300", "outputs=mesh").artifact("model.glb"); a.GetTextures() != "keep" {
		t.Errorf("got %v", a)
	}
}

func TestAnAssetWithinItsBudgetsKeepsItsLookExactly(t *testing.T) {
	t.Parallel()
	b := bake(t, glb(node(shapes.CubeSphere(8), painted(scene.SlotBaseColor, ramp(512)))))
	if q := b.Manifest.Quality; q.LitDb != 60 || q.MaxGapPercent > 0.001 || !bytes.Equal(b.scene(t).Images()[0].Data, ramp(512).Data) ||
		len(b.Manifest.Findings) > 0 {
		t.Errorf("got %v", b.Manifest)
	}
}

func TestMapsThatGoLeaveTheirMeansBehind(t *testing.T) {
	t.Parallel()
	m := painted(scene.SlotMetallicRoughness, plain(4, color.NRGBA{0, 102, 0, 255}))
	m.Extensions = map[string]json.RawMessage{"KHR_materials_transmission": json.RawMessage(`{"transmissionFactor":1}`)}
	m.Textures = append(m.Textures,
		scene.TextureUse{Slot: "extensions/KHR_materials_transmission/transmissionTexture", Image: plain(4, color.NRGBA{A: 255})})
	for _, g := range []*mesh.Mesh{shapes.Cube(1), shapes.Bare(shapes.Cube(1))} {
		got := bake(t, glb(node(g, m)), "textures=none", "outputs=mesh").primitive(t).Material
		if got.Metallic != 0 || math.Abs(float64(got.Roughness)-0.4) > 0.005 ||
			string(got.Extensions["KHR_materials_transmission"]) != `{"transmissionFactor":0}` {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAConstantAlphaIsAppliedOnce(t *testing.T) {
	t.Parallel()
	glass := painted(scene.SlotBaseColor, ramp(32))
	glass.AlphaMode, glass.BaseColor[3] = scene.AlphaBlend, 0.5
	masked := painted(scene.SlotBaseColor, picture(32, func(x, _ int) color.NRGBA { return color.NRGBA{A: uint8(x / 8 % 2 * 255)} }))
	masked.AlphaMode = scene.AlphaMask
	pane := node(shapes.Ground(1, func(_, _ float64) float64 { return 0 }), glass)
	for _, source := range [][]byte{glb(pane), glb(pane, node(shapes.Place(shapes.Cube(1), 0.5, shapes.V(3, 0, 0)), masked))} {
		if alpha := modelOf(bake(t, source, "textures=bake", "outputs=mesh").scene(t)).Alpha(0, 0.3,
			0.3); math.Abs(float64(alpha)-0.5) > 0.01 {
			t.Errorf("the glass has an alpha of %v", alpha)
		}
	}
}
