package pipeline_test

import (
	"bytes"
	"image/color"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func grainy(side int) *scene.Image {
	random := rand.New(rand.NewPCG(9, 9))
	return picture(side, func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(200*x/side + random.IntN(30)), uint8(200*y/side + random.IntN(30)), 90, 255}
	})
}

func TestTexturesGiveWayBeforeFaces(t *testing.T) {
	slow(t)
	t.Parallel()
	source := glb(node(shapes.CubeSphere(10), painted(scene.SlotBaseColor, grainy(512))))
	for _, c := range []struct {
		setting, finding string
		allFaces         bool
	}{
		{"max-bytes=200KB", "TEXTURE_RECOMPRESSED", true}, {"max-bytes=40KB", "TEXTURE_RESIZED", true},
		{"max-gpu-bytes=400KB", "TEXTURE_RESIZED", true}, {"max-bytes=15KB", "FACES_LOWERED", false},
	} {
		b := bake(t, source, c.setting, "textures=keep", "outputs=mesh")
		a, r := b.artifact("model.glb"), b.Manifest.Recipe
		used := max(float64(a.SizeBytes)/float64(r.GetMaxBytes()), a.GetGpuBytes()/r.GetMaxGpuBytes())
		if used > 1 || used < 0.7 || !b.found(c.finding) || (a.GetTriangles() == 1200) != c.allFaces {
			t.Errorf("%s: %.2f of it is used by %v, with %v", c.setting, used, a, b.Manifest.Findings)
		}
	}
	if f := refusal(t, voxkilnv1.ReasonOverBudget, source, "max-bytes=900", "outputs=mesh"); f.figure > 4000 {
		t.Errorf("got %+v, want the smallest size reached", f)
	}
}

func TestAReducedModelIsNoLargerThanItsSource(t *testing.T) {
	t.Parallel()
	lean := bake(t, glb(node(shapes.Bumpy(4, 0.05), nil)), "outputs=mesh").Files["model.glb"]
	for _, faces := range []string{"5000", "2500"} {
		if b := bake(t, lean, "faces="+faces, "outputs=mesh"); len(b.Files["model.glb"]) > len(lean) {
			t.Errorf("at %s faces, %d bytes became %d", faces, len(lean), len(b.Files["model.glb"]))
		}
	}
}

func TestAShrunkJPEGDoesNotGrow(t *testing.T) {
	t.Parallel()
	pixels := must(png.Decode(bytes.NewReader(grainy(512).Data)))
	for _, quality := range []int{50, 70} {
		var photo bytes.Buffer
		if err := jpeg.Encode(&photo, pixels, &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		b := bake(t, glb(node(shapes.Cube(1), painted(scene.SlotBaseColor, must(scene.NewImage(photo.Bytes()))))), "max-texture-size=448",
			"textures=keep", "outputs=mesh")
		got, lit := b.scene(t).Images()[0], b.artifact("model.glb").Quality.LitDb
		if got.Width != 448 || len(got.Data) > photo.Len() || lit < 40 {
			t.Errorf("at quality %d, %d bytes became %d, %d wide and at %.1f dB", quality, photo.Len(), len(got.Data), got.Width, lit)
		}
	}
}

func TestMeshoptIsSmallerAndLooksTheSame(t *testing.T) {
	t.Parallel()
	source := must(sample.RawExport(5000))
	plain, packed := bake(t, source, "outputs=mesh").artifact("model.glb"), bake(t, source, "outputs=mesh",
		"compress=meshopt").artifact("model.glb")
	if 2*packed.SizeBytes > plain.SizeBytes || packed.Quality.LitDb < 45 || !slices.Equal(packed.Requires,
		[]string{"EXT_meshopt_compression", "KHR_mesh_quantization"}) {
		t.Errorf("%d bytes became %v", plain.SizeBytes, packed)
	}
}

func TestEachLevelOfDetailHasItsOwnFigures(t *testing.T) {
	t.Parallel()
	b := bake(t, must(sample.RawExport(20_000)), "faces=2000", "lods=300,800", "max-texture-size=256")
	var names []string
	for _, a := range b.Manifest.Artifacts {
		names = append(names, a.Name)
	}
	if !slices.Equal(names, []string{"model.glb", "model.lod1.glb", "model.lod2.glb", "voxels.vox", "preview.png"}) {
		t.Fatalf("the artifacts are %v", names)
	}
	for lod, faces := range []int{2000, 800, 300} {
		a, finer := b.Manifest.Artifacts[lod], b.Manifest.Artifacts[max(0, lod-1)]
		drawn := readGLB(t, b.Files[a.Name]).Meshes()[0].Primitives[0].Geometry.Triangles()
		if drawn != faces || int(a.GetTriangles()) != faces || int(a.GetLod()) != lod || a.SizeBytes > finer.SizeBytes ||
			a.GetGpuBytes() > finer.GetGpuBytes() ||
			a.Quality.MeanGapPercent < finer.Quality.MeanGapPercent {
			t.Errorf("%d faces are drawn by %v", drawn, a)
		}
	}
	preview := must(png.Decode(bytes.NewReader(b.Files["preview.png"])))
	var reds [2]int
	for i := range 512 * 512 {
		if red, green, _, _ := preview.At(i%512, i/512).RGBA(); red > 3*green {
			reds[i/512/300]++
		}
	}
	if _, _, _, corner := preview.At(0, 0).RGBA(); reds[0] < 20_000 || reds[1] > 100 || corner != 0 {
		t.Errorf("above and below, %v pixels show the red cap, and the corner has an alpha of %d", reds, corner)
	}
}

func TestAnImageIsChargedFromItsHeader(t *testing.T) {
	t.Parallel()
	huge := must(scene.NewImage([]byte(formattest.PNGHeader(8192))))
	quad := shapes.Ground(1, func(_, _ float64) float64 { return 0 })
	report := must(pipeline.Validate(t.Context(), sourceOf(glb(node(quad, painted(scene.SlotBaseColor, huge)))), options()))
	if gpu := report.Source.GpuBytes; gpu < 357.9e6 || gpu > 358e6 || report.WithinBudget {
		t.Errorf("it is charged %v bytes", gpu)
	}
}
