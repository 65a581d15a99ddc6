package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/imaging/ktx2"
	"github.com/voxkiln/voxkiln/internal/imaging/tile"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const asKTX2 = "image-format=ktx2"

func pixelsOf(img *scene.Image) *image.NRGBA { return must(img.Encoded().Decode("it")) }

// inKTX2 has no mipmaps, as some exporters leave them out.
func inKTX2(t testing.TB, img *scene.Image, mode ktx2.Mode) *scene.Image {
	pixels := pixelsOf(img)
	texture := ktx2.Texture{Levels: []tile.Level{{Pixels: pixels, Weight: 1}}, SRGB: true, Opaque: pixels.Opaque()}
	return must(scene.NewImage(must(texture.Encode(t.Context(), mode, 0))))
}

func sized(width, height int, at func(x, y int) color.NRGBA) *scene.Image {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		pixels.SetNRGBA(i%width, i/width, at(i%width, i/width))
	}
	return must(scene.NewImage(must(imaging.EncodePNG(pixels)).Data))
}

func (b baked) image(t testing.TB, slot scene.Slot) *scene.Image {
	return b.primitive(t).Material.Texture(slot).Image
}

func TestAKTX2SourceIsSeenLikeAnyOther(t *testing.T) {
	t.Parallel()
	for _, mode := range []ktx2.Mode{ktx2.ETC1S, ktx2.UASTC} {
		texture := inKTX2(t, grainy(128), mode)
		source := glb(node(shapes.CubeSphere(6), painted(scene.SlotBaseColor, texture)))
		twin := glb(node(shapes.CubeSphere(6), painted(scene.SlotBaseColor, sized(128, 128, pixelsOf(texture).NRGBAAt))))

		got, want := bake(t, source, "resolution=16"), bake(t, twin, "resolution=16")
		for _, name := range []string{"voxels.vox", "preview.png"} {
			if !bytes.Equal(got.Files[name], want.Files[name]) {
				t.Errorf("%v: %s is not that of the same pixels in a PNG", mode, name)
			}
		}
		saved := want.artifact("model.glb").GetGpuBytes() - got.artifact("model.glb").GetGpuBytes()
		if !bytes.Equal(got.image(t, scene.SlotBaseColor).Data, texture.Data) || saved != 128*128*4 {
			t.Errorf("%v: the image was not copied, or it saves %v bytes on a GPU", mode, saved)
		}
		for _, tt := range []struct {
			setting, mime string
			side          int
		}{
			{"max-texture-size=64", imaging.MIMEKTX2, 64},
			{"textures=bake", imaging.MIMEKTX2, 0},
			{"image-format=core", imaging.MIMEPNG, 128},
		} {
			b := bake(t, source, tt.setting, "outputs=mesh")
			img, lit := b.image(t, scene.SlotBaseColor), b.artifact("model.glb").Quality.LitDb
			if img.MIME != tt.mime || tt.side > 0 && img.Width != tt.side || lit < 35 {
				t.Errorf("%v with %s gives %v at %.1f dB", mode, tt.setting, img.Header, lit)
			}
		}
		if bake(t, source, "textures=none", "outputs=mesh").primitive(t).Geometry.Attribute(mesh.Color) == nil {
			t.Errorf("%v gives no vertex colours", mode)
		}
	}
}

func TestADamagedKTX2IsNeverPublished(t *testing.T) {
	t.Parallel()
	for _, mode := range []ktx2.Mode{ktx2.ETC1S, ktx2.UASTC} {
		texture := inKTX2(t, grainy(64), mode)
		texture.Data = texture.Data[:len(texture.Data)-40]
		source := glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, texture)))
		refusal(t, voxkilnv1.ReasonMalformed, source, "outputs=mesh")
		if _, err := pipeline.Validate(t.Context(), sourceOf(source), options("outputs=mesh")); err == nil {
			t.Errorf("damaged %v is valid", mode)
		}
	}
	// Its second level ends where its first starts, and Zstandard ends that with a checksum.
	texture := bake(t, glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, grainy(64)))), asKTX2).image(t, scene.SlotBaseColor)
	texture.Data[binary.LittleEndian.Uint64(texture.Data[80:])-1]++
	mended := bake(t, glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, texture))), "outputs=mesh").image(t, scene.SlotBaseColor)
	if texture.Encoded().CheckLevels(t.Context(), "it", 0) == nil || mended.Encoded().CheckLevels(t.Context(), "it", 0) != nil {
		t.Error("a damaged mipmap was published")
	}
}

func TestKeptImagesBecomeKTX2AsGLTFRequires(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(4, 4))
	m := painted(scene.SlotBaseColor, sized(130, 67, func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(x + r.IntN(20)), 150, uint8(3 * y), uint8(255 * min(x/10%3, 1))}
	}))
	m.AlphaMode = scene.AlphaMask
	m.Textures = append(m.Textures, scene.TextureUse{Slot: scene.SlotNormal, Image: picture(64, func(x, _ int) color.NRGBA {
		return color.NRGBA{uint8(128 + 60*math.Sin(float64(x))), 128, 240, 255}
	})})
	b := bake(t, glb(node(shapes.CubeSphere(4), m)), asKTX2, "outputs=mesh")
	base, normals := b.image(t, scene.SlotBaseColor), b.image(t, scene.SlotNormal)
	colour, data := must(ktx2.Open(base.Data)), must(ktx2.Open(normals.Data))
	if colour.Width != 128 || colour.Height != 64 || colour.Levels() != 8 || !colour.SRGB || pixelsOf(base).Opaque() {
		t.Errorf("the mask is %v with %d levels, and sRGB %v", base.Header, colour.Levels(), colour.SRGB)
	}
	if data.Levels() != 7 || data.SRGB {
		t.Errorf("the normal map has %d levels, and sRGB %v", data.Levels(), data.SRGB)
	}
	a := b.artifact("model.glb")
	if !slices.Equal(a.Requires, []string{"KHR_texture_basisu"}) || a.Quality.LitDb < 35 || a.Quality.LitDb >= 60 {
		t.Errorf("it requires %v, and the gate found %v", a.Requires, a.Quality)
	}
	if errors := validatorErrors(t, [][]byte{b.Files["model.glb"]})[0]; len(errors) > 0 {
		t.Error(errors)
	}
}

func TestAnImageThatBlocksWouldSpoilIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(5, 5))
	motley := func(_, _ int) color.NRGBA {
		return color.NRGBA{uint8(r.Uint32()), uint8(r.Uint32()), uint8(r.Uint32()), 255}
	}
	pixelArt := painted(scene.SlotBaseColor, picture(64, motley))
	pixelArt.Textures[0].Sampler.MagFilter = scene.FilterNearest
	oneSwatch := painted(scene.SlotBaseColor, picture(128, motley))
	oneSwatch.Textures[0].Transform = &scene.UVTransform{Offset: [2]float32{0.3, 0.3}, Scale: [2]float32{0.004, 0.004}}
	twice := painted(scene.SlotBaseColor, grainy(64))
	twice.Textures = append(twice.Textures, scene.TextureUse{Slot: scene.SlotOcclusion, Image: twice.Textures[0].Image})
	for name, m := range map[string]*scene.Material{
		"a palette": painted(scene.SlotBaseColor, picture(8, motley)), "a strip": painted(scene.SlotBaseColor, sized(256, 1, motley)),
		"pixel art": pixelArt, "colour that is also data": twice,
		"a small sheet of odd size": painted(scene.SlotBaseColor, grainy(35)), "a large palette": oneSwatch,
	} {
		b := bake(t, glb(node(shapes.Cube(1), m)), asKTX2, "outputs=mesh")
		if !bytes.Equal(b.image(t, scene.SlotBaseColor).Data, m.Textures[0].Image.Data) || !b.found("TEXTURE_UNCOMPRESSED") {
			t.Errorf("%s was changed, or nothing says why not: %v", name, b.Manifest.Findings)
		}
	}
	swatches := picture(16, func(x, y int) color.NRGBA { return color.NRGBA{uint8(x / 4 * 77), uint8(y / 4 * 61), 3, 255} })
	got := bake(t, glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, swatches))), asKTX2, "outputs=mesh").image(t, scene.SlotBaseColor)
	if got.MIME != imaging.MIMEKTX2 || !bytes.Equal(pixelsOf(got).Pix, pixelsOf(swatches).Pix) {
		t.Errorf("swatches that blocks can hold became %v", got.Header)
	}
}

func TestKTX2GivesWayToTheBudgets(t *testing.T) {
	slow(t)
	t.Parallel()
	r := rand.New(rand.NewPCG(6, 6))
	stone := picture(512, func(x, _ int) color.NRGBA {
		grey := uint8(60 + r.IntN(80))
		return color.NRGBA{grey + uint8(x/8), grey, grey, 255}
	})
	source := glb(node(shapes.CubeSphere(10), painted(scene.SlotBaseColor, stone)))
	for _, tt := range []struct {
		setting, mode string
		whole         bool
	}{
		{"max-bytes=2MB", "UASTC", true}, {"max-bytes=90KB", "ETC1S", true}, {"max-bytes=45KB", "ETC1S", false},
		{"max-gpu-bytes=400KB", "UASTC", true}, {"max-gpu-bytes=200KB", "UASTC", false},
	} {
		b := bake(t, source, tt.setting, asKTX2, "textures=keep", "outputs=mesh")
		img := b.image(t, scene.SlotBaseColor)
		if mode, _ := img.Encoded().Universal(); mode != tt.mode || (img.Width == 512) != tt.whole || b.found("FACES_LOWERED") {
			t.Errorf("%s gives %s of %v in %d bytes, with %v", tt.setting, mode, img.Header, len(img.Data), b.Manifest.Findings)
		}
	}
}

func TestABudgetThatKTX2MeetsChangesNothing(t *testing.T) {
	t.Parallel()
	ramp := picture(512, func(x, y int) color.NRGBA { return color.NRGBA{uint8(x / 2), uint8(y / 2), 0, 255} })
	m := painted(scene.SlotBaseColor, grainy(256))
	m.Textures, m.Emissive = append(m.Textures, scene.TextureUse{Slot: scene.SlotEmissive, Image: ramp}), [3]float32{1, 1, 1}
	source := glb(node(shapes.Cube(1), m))
	free := bake(t, source, asKTX2, "outputs=mesh")
	memory, small := free.artifact("model.glb").GetGpuBytes(), free.image(t, scene.SlotEmissive).Width
	met := bake(t, source, asKTX2, "outputs=mesh", fmt.Sprint("max-gpu-bytes=", memory))
	if small == 512 || !bytes.Equal(met.Files["model.glb"], free.Files["model.glb"]) {
		t.Errorf("the ramp is %d wide, and a budget that is met gives %v", small, met.Manifest.Findings)
	}
	tight := bake(t, source, asKTX2, "outputs=mesh", "textures=keep", fmt.Sprint("max-gpu-bytes=", memory-1000))
	if base := tight.image(t, scene.SlotBaseColor).Width; base < 200 || tight.image(t, scene.SlotEmissive).Width > small {
		t.Errorf("a budget that is just missed gives %v", tight.Manifest.Findings)
	}
}

func TestASmallPNGStaysRatherThanBeSqueezed(t *testing.T) {
	t.Parallel()
	rings := picture(256, func(x, y int) color.NRGBA {
		ring := uint8(math.Hypot(float64(x-100), float64(y-140)) / 7)
		return color.NRGBA{ring * 90, ring * 50, ring * 170, 255}
	})
	source := glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, rings)))
	b := bake(t, source, asKTX2, "outputs=mesh", fmt.Sprint("max-bytes=", len(source)+200))
	if !bytes.Equal(b.image(t, scene.SlotBaseColor).Data, rings.Data) || !b.found("TEXTURE_UNCOMPRESSED") {
		t.Errorf("a PNG of %d bytes gives %v", len(rings.Data), b.Manifest.Findings)
	}
}

func TestGlossKeepsMoreOfANormalMap(t *testing.T) {
	t.Parallel()
	swell := picture(512, func(x, y int) color.NRGBA {
		u, v := 0.3*math.Sin(float64(x)/5), 0.3*math.Sin(float64(y)/5)
		return color.NRGBA{uint8(128 + 127*u), uint8(128 + 127*v), uint8(128 + 127*math.Sqrt(1-u*u-v*v)), 255}
	})
	sideAt := func(roughness float32) int {
		m := painted(scene.SlotNormal, swell)
		m.Roughness = roughness
		return bake(t, glb(node(shapes.Cube(1), m)), asKTX2, "outputs=mesh").image(t, scene.SlotNormal).Width
	}
	if matte, polished := sideAt(1), sideAt(0.1); matte >= 512 || polished != 512 {
		t.Errorf("it is %d wide when matte, and %d when polished", matte, polished)
	}
}

// waved is a dense ball whose vertex colours have some waves across it.
func waved(waves float64) []byte {
	ball := shapes.With(shapes.Bare(shapes.Icosphere(5)), mesh.Color, func(at mesh.Vec3) []float32 {
		return []float32{float32(0.5 + 0.45*math.Sin(waves*float64(at.X))), 0.3, float32(0.5 + 0.45*math.Sin(waves*float64(at.Y)))}
	})
	return glb(node(ball, nil))
}

// hooped is a dense ball with a few sharp hoops of black and white.
func hooped() []byte {
	ball := shapes.With(shapes.Bare(shapes.Icosphere(5)), mesh.Color, func(at mesh.Vec3) []float32 {
		grey := float32(int(2*at.X+2) % 2)
		return []float32{grey, grey, grey}
	})
	for face := range slices.Chunk(ball.Attribute(mesh.Color).Values, 9) {
		copy(face, slices.Repeat(face[:3], 3))
	}
	return glb(node(ball, nil))
}

// Each halving here loses at most a fifth of what would be noticed, or over five times that.
// The hoops also take few bytes in KTX2, where noise would be halved to save some.
func TestTheSizeOfABakedMapFollowsItsContent(t *testing.T) {
	slow(t)
	t.Parallel()
	for want, source := range map[int][]byte{128: waved(0.1), 256: waved(6), 512: hooped()} {
		for _, format := range []string{"core", "ktx2"} {
			b := bake(t, source, "image-format="+format, "faces=500", "textures=bake", "max-texture-size=512", "outputs=mesh")
			if img := b.image(t, scene.SlotBaseColor); img.Width != want || (img.MIME == imaging.MIMEKTX2) != (format == "ktx2") {
				t.Errorf("%s gives %v, want %d wide", format, img.Header, want)
			}
		}
	}
}

func TestOnlyThePublishedDraftIsCompressed(t *testing.T) {
	t.Parallel()
	// The kept image is 12 dB short of ending the contest. A new map must hold all six sides in as many texels, so it loses by 4 dB.
	chequers := picture(128, func(x, y int) color.NRGBA {
		grey := uint8(30 + (x/16+y/16)%2*200)
		return color.NRGBA{grey, grey, grey, 255}
	})
	source := glb(node(shapes.CubeSphere(20), painted(scene.SlotBaseColor, chequers)))
	calls, o := map[string]int{}, options(asKTX2, "faces=400", "max-texture-size=128", "outputs=mesh")
	o.Timed = func(step string, _ time.Duration) { calls[step]++ }
	b := baked{must(pipeline.Bake(t.Context(), sourceOf(source), o))}
	for _, img := range b.scene(t).Images() {
		if _, is := img.Encoded().Universal(); !is {
			t.Errorf("%q is %v", img.Name, img.Header)
		}
	}
	if calls["reduce/compress"] != 1 || calls["reduce/gate"] != 3 {
		t.Errorf("two drafts took %v", calls)
	}
}

func TestKTX2IsEqualAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	source := glb(node(shapes.CubeSphere(12), painted(scene.SlotBaseColor, grainy(128))))
	settings := []string{asKTX2, "faces=300", "textures=bake", "max-texture-size=256", "outputs=mesh"}
	alone := bake(t, source, settings...)
	runtime.GOMAXPROCS(4)
	if !bytes.Equal(alone.Files["model.glb"], bake(t, source, settings...).Files["model.glb"]) {
		t.Error("four threads give other bytes")
	}
}
