package e2e_test

import (
	"bytes"
	"encoding/base64"
	endian "encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// glbOf wraps some JSON in a GLB.
func glbOf(text string) []byte {
	text += strings.Repeat(" ", -len(text)&3)
	header := must(endian.Append([]byte("glTF"), endian.LittleEndian, []uint32{2, uint32(20 + len(text)), uint32(len(text))}))
	return slices.Concat(header, []byte("JSON"), []byte(text))
}

// dracoBall is a red ball that Draco's own encoder has compressed. The file may require further extensions.
func dracoBall(t *testing.T, requires ...string) []byte {
	ball := shapes.Icosphere(2)
	var positions []float32
	for _, at := range ball.Positions {
		positions = append(positions, at.X, at.Y, at.Z)
	}
	attribute := object{"Name": "POSITION", "Width": 3, "Values": positions}
	job := object{"speed": 5, "mesh": object{"Indices": ball.Indices, "Attributes": []object{attribute}}}
	cmd := exec.CommandContext(t.Context(), "node", "../internal/format/draco/testdata/reference.js")
	cmd.Stdin = bytes.NewReader(must(json.Marshal([]object{job})))
	stream := fromJSON[[]struct{ Data []byte }](must(cmd.Output()))[0].Data
	return glbOf(fmt.Sprintf(`{"asset": {"version": "2.0"}, "extensionsUsed": %[1]s, "extensionsRequired": %[1]s,
		"scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
		"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0, 0, 1], "metallicFactor": 0}}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0,
			"extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}],
		"accessors": [{"componentType": 5126, "count": %d, "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1]},
			{"componentType": 5123, "count": %d, "type": "SCALAR"}],
		"bufferViews": [{"buffer": 0, "byteLength": %[4]d}],
		"buffers": [{"byteLength": %[4]d, "uri": "data:application/octet-stream;base64,%s"}]}`,
		must(json.Marshal(append(requires, "KHR_draco_mesh_compression"))),
		len(ball.Positions), len(ball.Indices), len(stream), base64.StdEncoding.EncodeToString(stream)))
}

func TestLoadersKeepToTheirDecoders(t *testing.T) {
	t.Parallel()
	site, _ := exampleSite(t)
	address := embedded(t, "--cors-origin", site)
	voxkiln(t, 0, "upload", writeFile(t, "packed.glb", stillEgg()), "--outputs", "mesh", "--textures", "keep",
		"--engine", "three", "--server", address)
	importModels(t, address, map[string][]byte{"draco": dracoBall(t), "pointing": dracoBall(t, "KHR_animation_pointer")})

	loader := must(dial(t, address).NewLoader(client.LoaderOptions{Extensions: []string{"KHR_draco_mesh_compression"}}))
	before := downloads(t, address)
	outcomes := must(loader.LoadAll(t.Context(), items("packed", "draco"), nil))
	refusal := outcomes[0].Err
	if !errors.Is(refusal, client.ErrNeedsExtension) || errors.Is(refusal, client.ErrTooDetailed) || outcomes[1].Err != nil {
		t.Errorf("the Go loader gives %v", outcomes)
	}
	if n := downloads(t, address) - before; n != 1 {
		t.Errorf("the Go loader requested %d files", n)
	}
	stdout, _ := voxkiln(t, 1, "loadout", "packed", "--engine", "godot", "--server", address)
	contains(t, stdout, "packed: needs an extension: model.glb requires EXT_meshopt_compression, KHR_mesh_quantization,")

	ids := []string{"packed", "draco", "pointing"}
	var boards []string
	for _, id := range ids {
		boards = append(boards, board(site, "server", "http://"+address, id))
	}
	for i, got := range viewInChromium(t, boards...) {
		label, files := ids[i], 1
		if label == "pointing" {
			label, files = "needs an extension", 0
		}
		if got.Labels[0] != label || len(got.Artifacts) != files || (got.RedPixels > 1000) != (files > 0) {
			t.Errorf("%s: the board shows %q in %d red pixels, after %d requests", ids[i], got.Slots, got.RedPixels, len(got.Artifacts))
		}
	}
}

func TestAnAssetMovesBetweenEngines(t *testing.T) {
	t.Parallel()
	address := embedded(t)
	source := writeFile(t, "egg.glb", stillEgg())
	expect := func(want string, args ...string) {
		t.Helper()
		voxkiln(t, 0, append(args, "--server", address)...)
		m := must(dial(t, address).Manifest(t.Context(), "egg"))
		got := fmt.Sprint(m.Recipe.GetEngine(), " ", m.Recipe.GetCompress(), " ", m.Recipe.GetImageFormat(), " ", m.Artifacts[0].Requires)
		if got != want {
			t.Errorf("after %q it is %q, want %q", args, got, want)
		}
	}
	const packed = " meshopt ktx2 [EXT_meshopt_compression KHR_mesh_quantization KHR_texture_basisu]"
	expect("three"+packed, "upload", source, "--outputs", "mesh", "--textures", "keep", "--engine", "three")
	expect("godot none ktx2 [KHR_texture_basisu]", "upload", source, "--engine", "godot")
	expect("bevy none core []", "reexport", "egg", "--engine", "bevy")
	expect("babylon"+packed, "reexport", "egg", "--engine", "babylon")
	_, stderr := voxkiln(t, 2, "upload", source, "--engine", "bevy", "--compress", "meshopt", "--server", address)
	contains(t, stderr, "Bevy does not load EXT_meshopt_compression")

	model := baked(t, source, "--compress", "meshopt", "--textures", "keep")
	stdout, _ := voxkiln(t, 1, "validate", model, "--engine", "godot")
	contains(t, stdout, "it would NOT LOAD in Godot 4", "bake it with --engine godot")
	stdout, _ = voxkiln(t, 0, "validate", model, "--engine", "unity", "--json")
	if check := decode(t, stdout, &voxkilnv1.Report{}).Engine; !check.GetLoads() {
		t.Errorf("got %v", check)
	}
}
