package shade

import (
	"image/color"
	"runtime"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

func vertexColors(t *testing.T, p *scene.Primitive) *mesh.Attribute {
	t.Helper()
	a, err := VertexColors(p, NewImages())
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func shadeOf(level uint8) color.NRGBA { return color.NRGBA{level, level, level, 255} }

func TestVertexColorsFilterTheTexture(t *testing.T) {
	checks := painted(512, 512, func(x, y int) color.NRGBA { return shadeOf(uint8((x/2 + y/2) % 2 * 255)) })
	ramp := painted(128, 128, func(x, _ int) color.NRGBA { return shadeOf(srgb.Encode((float32(x) + 0.5) / 128)) })
	island := painted(512, 512, func(x, y int) color.NRGBA {
		if min(x, y) < 128 || max(x, y) >= 384 {
			return shadeOf(0)
		}
		return shadeOf(255)
	})
	always := func(level float32) func(mesh.Vec3) float32 { return func(mesh.Vec3) float32 { return level } }
	for _, tt := range []struct {
		name      string
		p         *scene.Primitive
		want      func(mesh.Vec3) float32
		tolerance float32
	}{
		{"a flat colour is exact", sheet(t, 3, 0, 1, flat(shadeOf(128))), always(srgb.Decode(128)), 0},
		{"fine checks average, though each vertex is on a black one", sheet(t, 8, 1.0/512, 513.0/512, checks), always(0.5), 0.08},
		{"a ramp keeps its ends on two triangles", sheet(t, 1, 0.25, 0.75, ramp), func(p mesh.Vec3) float32 { return 0.25 + p.X/2 }, 0.005},
		{"a ramp on triangles finer than texels", sheet(t, 90, 0.25, 0.75, ramp), func(p mesh.Vec3) float32 { return 0.25 + p.X/2 }, 0.005},
		{"the gutter stays out, though a corner is three-quarters in it", sheet(t, 2, 0.25, 0.75, island), always(1), 0.03},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a := vertexColors(t, tt.p)
			for v, at := range tt.p.Geometry.Positions {
				want := tt.want(at)
				if got := colorOf(a, uint32(v)); !nearlyEqual(got, Color{want, want, want, 1}, tt.tolerance) {
					t.Fatalf("vertex at %v is %v, want %v", at, got, want)
				}
			}
		})
	}
}

func TestVertexColorsMultiplyOldColoursButNotTheFactor(t *testing.T) {
	for _, tt := range []struct {
		mode     scene.AlphaMode
		alpha    uint8
		topology scene.Topology
		want     []float32
	}{
		{scene.AlphaOpaque, 51, scene.Triangles, []float32{0.5, 0, 0.5}},
		{scene.AlphaOpaque, 51, scene.Points, []float32{0.5, 0, 0.5}},
		{scene.AlphaMask, 255, scene.Triangles, []float32{0.5, 0, 0.5}},
		{scene.AlphaBlend, 51, scene.Triangles, []float32{0.5, 0, 0.5, 0.2}},
	} {
		p := sheet(t, 1, 0, 1, flat(color.NRGBA{255, 0, 255, tt.alpha}))
		p.Topology = tt.topology
		p.Material.AlphaMode = tt.mode
		p.Material.BaseColor = [4]float32{}
		grey := mesh.Attribute{Name: mesh.Color, Width: 3, Values: slices.Repeat([]float32{0.5}, 12)}
		p.Geometry.Attributes = append(p.Geometry.Attributes, grey)
		if a := vertexColors(t, p); a.Name != mesh.Color || !slices.Equal(a.Values, slices.Repeat(tt.want, 4)) {
			t.Errorf("%+v: got %+v", tt, a)
		}
	}
}

func TestSeamsCloseUnlessTheyArePainted(t *testing.T) {
	for right, closed := range map[uint8]bool{104: true, 160: false} {
		p := sheet(t, 1, 0, 1, painted(2, 1, func(x, _ int) color.NRGBA { return shadeOf([]uint8{100, right}[x]) }))
		p.Geometry = &mesh.Mesh{
			Positions: []mesh.Vec3{{}, {X: 1}, {Y: 1}, {}, {Y: 1}, {X: -1}},
			Indices:   []uint32{0, 1, 2, 3, 4, 5},
			Attributes: []mesh.Attribute{
				{Name: "TEXCOORD_0", Width: 2, Values: []float32{0.25, 0, 0.25, 0, 0.25, 0, 0.75, 0, 0.75, 0, 0.75, 0}},
			},
		}
		if a := vertexColors(t, p); (colorOf(a, 0) == colorOf(a, 3)) != closed || a.At(5)[0] != srgb.Decode(right) {
			t.Errorf("100 beside %d: %v", right, a.Values)
		}
	}
}

func TestVertexColorsAreTheSameAtAnyThreadCount(t *testing.T) {
	p := sheet(t, 140, 0, 1, painted(64, 64, func(x, y int) color.NRGBA { return shadeOf(uint8(x * y * 37)) }))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := vertexColors(t, p)
	runtime.GOMAXPROCS(7)
	if !slices.Equal(vertexColors(t, p).Values, want.Values) {
		t.Error("seven threads gave other colours than one")
	}
}

func BenchmarkVertexColors(b *testing.B) {
	pattern := painted(1024, 1024, func(x, y int) color.NRGBA { return color.NRGBA{uint8(x), uint8(y), uint8(x ^ y), 255} })
	p := sheet(b, 100, 0, 1, pattern)
	images := NewImages()
	for b.Loop() {
		if _, err := VertexColors(p, images); err != nil {
			b.Fatal(err)
		}
	}
}
