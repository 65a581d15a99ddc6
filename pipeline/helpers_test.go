package pipeline_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func node(g *mesh.Mesh, m *scene.Material) *scene.Node {
	return &scene.Node{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g, Material: m}}}}
}

func glb(nodes ...*scene.Node) []byte { return must(gltf.Write(&scene.Scene{Roots: nodes})) }

func picture(side int, at func(x, y int) color.NRGBA) *scene.Image {
	pixels := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		pixels.SetNRGBA(i%side, i/side, at(i%side, i/side))
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, pixels)
	return must(scene.NewImage(encoded.Bytes()))
}

func plain(side int, c color.NRGBA) *scene.Image {
	return picture(side, func(_, _ int) color.NRGBA { return c })
}

func painted(slot scene.Slot, img *scene.Image) *scene.Material {
	m := scene.DefaultMaterial()
	m.Textures = []scene.TextureUse{{Slot: slot, Image: img}}
	return m
}

func sourceOf(data []byte) pipeline.Source {
	return pipeline.Source{Name: "test.glb", Data: bytes.NewReader(data), Size: int64(len(data))}
}

// options takes settings as "name=value".
func options(settings ...string) pipeline.Options {
	values := map[string]string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	var base *voxkilnv1.Recipe
	if text, given := values["recipe"]; given {
		base = must(pipeline.ParseRecipe([]byte(text)))
		delete(values, "recipe")
	}
	return pipeline.Options{Recipe: must(pipeline.Override(base, values))}
}

type baked struct{ *pipeline.Result }

func bake(t testing.TB, data []byte, settings ...string) baked {
	t.Helper()
	result, err := pipeline.Bake(t.Context(), sourceOf(data), options(settings...))
	if err != nil {
		t.Fatal(err)
	}
	return baked{result}
}

type figures struct {
	message, remedy string
	figure, limit   float64
}

func refusal(t *testing.T, reason string, data []byte, settings ...string) figures {
	t.Helper()
	result, err := pipeline.Bake(t.Context(), sourceOf(data), options(settings...))
	failure, _ := errors.AsType[*voxkilnv1.Failure](err)
	if result != nil || failure.GetReason() != reason || failure.GetRemedy() == "" {
		t.Fatalf("got %v, want %s with a remedy and no result", err, reason)
	}
	return figures{failure.Message, failure.Remedy, failure.GetFigure(), failure.GetLimit()}
}

func readGLB(t testing.TB, data []byte) *scene.Scene {
	t.Helper()
	in := gltf.Input{Data: bytes.NewReader(data), Size: int64(len(data)), Limits: recipe.DefaultLimits()}
	s, _, err := gltf.Read(t.Context(), in, &fault.Findings{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (b baked) scene(t testing.TB) *scene.Scene { return readGLB(t, b.Files["model.glb"]) }

func (b baked) primitive(t testing.TB) *scene.Primitive { return b.scene(t).Meshes()[0].Primitives[0] }

func readVox(data []byte) *voxelize.Grid {
	return must(voxelize.Union(must(vox.Read(data, 1<<24)).Shown(0)...))
}

func (b baked) voxels() *voxelize.Grid { return readVox(b.Files["voxels.vox"]) }

func (b baked) artifact(name string) *voxkilnv1.Artifact {
	all := b.Manifest.Artifacts
	return all[slices.IndexFunc(all, func(a *voxkilnv1.Artifact) bool { return a.Name == name })]
}

func (b baked) found(code string) bool {
	return slices.ContainsFunc(b.Manifest.Findings, func(f *voxkilnv1.Finding) bool { return f.Code == code })
}

// slow leaves a test that takes seconds to `make test`.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow")
	}
}
