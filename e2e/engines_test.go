package e2e_test

import (
	"bytes"
	endian "encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func pngOf(side int, at func(u, v float64) (r, g, b float64)) *scene.Image {
	pixels := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		r, g, b := at(float64(i%side)/float64(side), float64(i/side)/float64(side))
		pixels.SetNRGBA(i%side, i/side, color.NRGBA{R: uint8(255 * r), G: uint8(255 * g), B: uint8(255 * b), A: 255})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, pixels)
	return must(scene.NewImage(encoded.Bytes()))
}

// newEgg has a reddish colour map and a rippled normal map.
func newEgg() *scene.Node {
	m := scene.DefaultMaterial()
	m.Metallic = 0
	grain := rand.New(rand.NewPCG(1, 1)) // Without it the PNG is smaller than any KTX2, and a tight budget keeps that.
	m.Textures = []scene.TextureUse{
		{Slot: scene.SlotBaseColor, Image: pngOf(256, func(u, v float64) (r, g, b float64) {
			return 0.9 + 0.01*grain.Float64(), 0.6 * u * u, 0.6 * v * v
		})},
		{Slot: scene.SlotNormal, Image: pngOf(256, func(u, v float64) (r, g, b float64) {
			x, y := 0.5*math.Sin(40*u), 0.5*math.Sin(40*v)
			return (x + 1) / 2, (y + 1) / 2, (math.Sqrt(1-x*x-y*y) + 1) / 2
		})},
	}
	ball := shapes.Bare(shapes.Icosphere(3))
	ball = shapes.With(ball, mesh.Normal, func(at mesh.Vec3) []float32 { return []float32{at.X, at.Y, at.Z} })
	ball = shapes.With(ball, "TEXCOORD_0", func(at mesh.Vec3) []float32 { return []float32{0.5 + 0.49*at.X, 0.5 + 0.49*at.Y} })
	return &scene.Node{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: ball, Material: m}}}}
}

// stillEgg bakes several times faster than a tumbler, as it is judged in one pose.
func stillEgg() []byte { return must(gltf.Write(&scene.Scene{Roots: []*scene.Node{newEgg()}})) }

// tumbler is an egg that a clip turns, slides and stretches.
func tumbler() []byte {
	egg, clip := newEgg(), &scene.Clip{}
	for _, path := range []scene.Path{scene.PathRotation, scene.PathTranslation, scene.PathScale} {
		keys := &scene.Keyframes{}
		for i := range 301 {
			time := float64(i) / 100
			wave := math.Sin(math.Pi * time * 5 / 2) // It peaks at one second.
			sin, cos := math.Sincos(0.6 * wave)
			keys.Times = append(keys.Times, float32(time))
			keys.Values = append(keys.Values, map[scene.Path][]float32{
				scene.PathRotation:    {0, float32(0.6 * sin), float32(0.8 * sin), float32(cos)},
				scene.PathTranslation: {0, float32(0.4 * wave), 0},
				scene.PathScale:       {float32(1 + 0.3*wave), 1, 1},
			}[path]...)
		}
		clip.Channels = append(clip.Channels, &scene.Channel{Node: egg, Path: path, Sampler: keys})
	}
	return must(gltf.Write(&scene.Scene{Roots: []*scene.Node{egg}, Clips: []*scene.Clip{clip}}))
}

type engineView struct {
	Colours, Lit           []byte
	Triangles, GPUTextures int
}

// viewInEngine draws the files of a site in three.js or Babylon.js. It holds the engine's row of the table to what is installed.
func viewInEngine(t *testing.T, name, site string, files ...string) []engineView {
	t.Helper()
	seen := printedBy[struct {
		Views     []engineView
		Supported [][]string
		Problems  []string
	}](t, "browser/engines/run.js", append([]string{site, name}, files...)...)
	if len(seen.Problems) > 0 || len(seen.Supported) == 0 {
		t.Errorf("the page reports %q, and %d lists of extensions", seen.Problems, len(seen.Supported))
	}
	engine, _ := recipe.EngineNamed(name)
	for _, list := range seen.Supported {
		if got, want := slices.Sorted(slices.Values(list)), slices.Sorted(slices.Values(engine.Extensions)); !slices.Equal(got, want) {
			t.Errorf("the engine supports %q\nbut the table has %q", got, want)
		}
	}
	return seen.Views
}

// basisModes names the mode of each KTX2 image in a GLB, by the colour model in its data format descriptor.
func basisModes(glb []byte) string {
	var modes []string
	const identifier, descriptorOffsetAt, modelInDescriptor = "\xabKTX 20\xbb\r\n\x1a\n", 48, 12
	for _, rest := range bytes.Split(glb, []byte(identifier))[1:] {
		descriptor := int(endian.LittleEndian.Uint32(rest[descriptorOffsetAt-len(identifier):]))
		modes = append(modes, map[byte]string{163: "ETC1S", 166: "UASTC"}[rest[descriptor+modelInDescriptor-len(identifier)]])
	}
	return strings.Join(modes, ", ")
}

func TestEnginesDrawWhatIsBakedForThem(t *testing.T) {
	t.Parallel()
	moving, still := writeFile(t, "moving.glb", tumbler()), writeFile(t, "still.glb", stillEgg())
	bake := func(t *testing.T, source string, args ...string) []byte {
		return must(os.ReadFile(baked(t, source, append(args, "--textures", "keep")...)))
	}
	core := bake(t, moving, "--engine", "core")
	contains(t, string(core), `"componentType":5122`)
	for _, engine := range []string{"three", "babylon"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			packed := bake(t, moving, "--engine", engine)
			contains(t, string(packed), recipe.ExtMeshopt, recipe.ExtQuantisation, recipe.ExtKTX2, `"byteStride":16,`)
			contains(t, basisModes(packed), "UASTC")
			// A bake turns to ETC1S when it is short of bytes. If it never does, it fails on its budget in the end.
			tight := packed
			for !strings.Contains(basisModes(tight), "ETC1S") || len(tight) == len(packed) {
				tight = bake(t, still, "--engine", engine, "--max-bytes", fmt.Sprint(len(tight)*92/100))
			}
			site, tree := exampleSite(t)
			must(0, os.CopyFS(tree, fstest.MapFS{
				"source.glb": {Data: tumbler()}, "core.glb": {Data: core}, "packed.glb": {Data: packed}, "tight.glb": {Data: tight},
			}))

			views := viewInEngine(t, engine, site, "/tree/source.glb", "/tree/packed.glb", "/tree/tight.glb",
				"/tree/source.glb#1", "/tree/packed.glb#1", "/tree/core.glb#1")
			if moved := difference(views[0].Colours, views[3].Colours); moved < 50 || difference(views[0].Lit, views[0].Colours) < 50 {
				t.Errorf("the clip changes the source's picture by %d, or the light does not", moved)
			}
			for _, c := range []struct {
				name                              string
				source, result, gpuTextures, most int
			}{
				{"in UASTC", 0, 1, 2, 6},
				{"in ETC1S", 0, 2, 2, 12},
				{"in a compressed clip", 3, 4, 2, 6},
				{"in a clip of 16-bit rotations", 3, 5, 0, 1},
			} {
				want, got := views[c.source], views[c.result]
				colours, lit := difference(want.Colours, got.Colours), difference(want.Lit, got.Lit)
				outline := math.Abs(float64(pixels(want.Colours, 0, 0, 0, 0) - pixels(got.Colours, 0, 0, 0, 0)))
				figures := fmt.Sprintf("%d faces and %d KTX2 textures, off by %d unlit, %d lit and %v pixels of outline",
					got.Triangles, got.GPUTextures, colours, lit, outline)
				t.Log(c.name, figures)
				if got.Triangles != 1280 || got.GPUTextures != c.gpuTextures || max(colours, lit) > c.most || outline > 5 {
					t.Errorf("%s: %s", c.name, figures)
				}
			}
		})
	}
}
