package shade

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

func nearlyEqual(a, b Color, tolerance float32) bool {
	apart := func(x, y float32) float32 { return max(x-y, y-x) }
	d := Color{apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B), apart(a.A, b.A)}
	return max(d.R, d.G, d.B, d.A) <= tolerance
}

// sheet returns n x n quads whose UVs run from low to high.
func sheet(t testing.TB, n int, low, high float32, picture image.Image) *scene.Primitive {
	g := &mesh.Mesh{}
	uvs := mesh.Attribute{Name: "TEXCOORD_0", Width: 2}
	for y := range n + 1 {
		for x := range n + 1 {
			u, v := float32(x)/float32(n), float32(y)/float32(n)
			g.Positions = append(g.Positions, mesh.Vec3{X: u, Y: v})
			uvs.Values = append(uvs.Values, low+u*(high-low), low+v*(high-low))
			if i, row := uint32(len(g.Positions)-1), uint32(n+1); x > 0 && y > 0 {
				g.Indices = append(g.Indices, i-row-1, i-row, i-1, i, i-1, i-row)
			}
		}
	}
	g.Attributes = []mesh.Attribute{uvs}
	m := scene.DefaultMaterial()
	m.Textures = []scene.TextureUse{{Slot: scene.SlotBaseColor, Image: asPNG(t, picture)}}
	return &scene.Primitive{Geometry: g, Material: m}
}

func TestTextureSampling(t *testing.T) {
	// Red rises to the right and green downwards.
	img := asPNG(t, painted(2, 2, func(x, y int) color.NRGBA { return color.NRGBA{uint8(255 * x), uint8(255 * y), 0, 255} }))
	sampler := func(s scene.Sampler) scene.TextureUse { return scene.TextureUse{Sampler: s} }
	moved := func(m scene.UVTransform) scene.TextureUse { return scene.TextureUse{Transform: &m} }
	for _, tt := range []struct {
		name       string
		use        scene.TextureUse
		u, v, r, g float32
	}{
		{"a texel's centre", scene.TextureUse{}, 0.75, 0.25, 1, 0},
		{"between texels, in linear light", scene.TextureUse{}, 0.5, 0.375, 0.5, 0.25},
		{"nearest", sampler(scene.Sampler{MagFilter: scene.FilterNearest}), 0.51, 0.49, 1, 0},
		{"repeat", scene.TextureUse{}, -0.25, 3, 1, 0.5},
		{"clamp one way", sampler(scene.Sampler{WrapU: scene.WrapClamp}), -0.25, -0.25, 0, 1},
		{"clamp far away", sampler(scene.Sampler{WrapU: scene.WrapClamp, WrapV: scene.WrapClamp}), 1e38, -1e38, 1, 0},
		{"mirror", sampler(scene.Sampler{WrapU: scene.WrapMirror, WrapV: scene.WrapMirror}), 1.25, -0.25, 1, 0},
		{"scale, then offset", moved(scene.UVTransform{Scale: [2]float32{0.5, 0.25}, Offset: [2]float32{0.5, 0}}), 0.5, 1, 1, 0},
		{"a quarter turn takes U up the image", moved(scene.UVTransform{Scale: [2]float32{1, 1}, Rotation: math.Pi / 2}), 0.25, 0.25, 0, 1},
	} {
		tt.use.Image = img
		texture, err := NewImages().Texture(&tt.use)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := texture.Color(tt.u, tt.v), (Color{tt.r, tt.g, 0, 1}); !nearlyEqual(got, want, 1e-6) {
			t.Errorf("%s: %v, want %v", tt.name, got, want)
		}
	}
}

func TestBaseColour(t *testing.T) {
	const grey = 0.21586 // sRGB 128
	for _, tt := range []struct {
		name   string
		change func(p *scene.Primitive)
		want   Color
	}{
		{"opaque", func(*scene.Primitive) {}, Color{grey, 0.5, 0.25, 1}},
		{"blended", func(p *scene.Primitive) { p.Material.AlphaMode = scene.AlphaBlend }, Color{grey, 0.5, 0.25, 0.1}},
		{"no material", func(p *scene.Primitive) { p.Material = nil }, Color{1, 1, 0.25, 1}},
		{"no UVs in that set", func(p *scene.Primitive) { p.Material.Textures[0].UVSet = 1 }, Color{1, 0.5, 0.25, 1}},
	} {
		p := sheet(t, 1, 0, 1, flat(color.NRGBA{128, 255, 255, 51}))
		p.Material.BaseColor = [4]float32{1, 0.5, 1, 0.5}
		p.Geometry.Attributes = append(p.Geometry.Attributes,
			mesh.Attribute{Name: mesh.Color, Width: 3, Values: []float32{1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1}})
		tt.change(p)
		s, err := NewSurface(p, NewImages())
		if err != nil {
			t.Fatal(err)
		}
		if got := s.At(0, 0.25, 0.5); !nearlyEqual(got, tt.want, 1e-5) {
			t.Errorf("%s: %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestTexelsCountTiling(t *testing.T) {
	s, err := NewSurface(sheet(t, 1, 0, 3, flat(color.NRGBA{})), NewImages())
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Texels(1); got != 24*24/2 {
		t.Errorf("texels = %v, want 288", got)
	}
}
