package e2e_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const texturedOBJ = "mtllib sign.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"

func nodeOf(name string, g *mesh.Mesh) *scene.Node {
	return &scene.Node{Label: scene.Label{Name: name}, Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g}}}}
}

// chest writes a model that has a gem inside it, and a collider around it.
func chest(t *testing.T) (path string) {
	return writeFile(t, "chest.glb", must(gltf.Write(&scene.Scene{Roots: []*scene.Node{
		nodeOf("Chest", shapes.Icosphere(4)),
		nodeOf("Gem", shapes.Place(shapes.Icosphere(2), 0.3, mesh.Vec3{})),
		nodeOf("UCX_Chest", shapes.Place(shapes.Icosphere(0), 1.5, mesh.Vec3{})),
	}})))
}

// signWithoutImage writes an OBJ whose material names an image that is not there.
func signWithoutImage(t *testing.T) (path string) {
	path = writeFile(t, "sign.obj", []byte(texturedOBJ))
	put(t, filepath.Join(filepath.Dir(path), "sign.mtl"), []byte("newmtl paint\nmap_Kd wood.png\n"))
	return path
}

func facesOf(m *voxkilnv1.Manifest) map[string]uint32 {
	faces := map[string]uint32{}
	for _, p := range m.MeshParts {
		faces[p.Node+" "+p.Role] = p.FacesAfter
	}
	return faces
}

func TestTheServiceTreatsPartsAndLossesAsBakeDoes(t *testing.T) {
	t.Parallel()
	address := shared(t)
	// both needs the service to publish the bytes and the parts that bake gives.
	both := func(id, path string, settings ...string) *voxkilnv1.Manifest {
		t.Helper()
		local := t.TempDir()
		fetched := t.TempDir()
		stdout, _ := voxkiln(t, 0, append([]string{"bake", path, "-o", local, "--json"}, settings...)...)
		baked := decode(t, stdout, &voxkilnv1.Manifest{})
		voxkiln(t, 0, append([]string{"upload", path, "--id", id, "--server", address}, settings...)...)
		stdout, _ = voxkiln(t, 0, "fetch", id, "-o", fetched, "--server", address, "--json")
		m := decode(t, stdout, &voxkilnv1.Manifest{})
		for _, a := range baked.Artifacts {
			if !bytes.Equal(must(os.ReadFile(filepath.Join(local, a.Name))), must(os.ReadFile(filepath.Join(fetched, a.Name)))) {
				t.Errorf("%s of %s differs from the local bake", a.Name, id)
			}
		}
		if !slices.EqualFunc(m.MeshParts, baked.MeshParts, func(a, b *voxkilnv1.MeshPart) bool { return proto.Equal(a, b) }) {
			t.Errorf("%s has the parts %v, and the local bake %v", id, m.MeshParts, baked.MeshParts)
		}
		return m
	}
	neither := func(path string, settings []string, says ...string) {
		t.Helper()
		for _, args := range [][]string{{"bake", path, "-o", t.TempDir()}, {"upload", path, "--id", "parts/refused", "--server", address}} {
			_, stderr := voxkiln(t, 1, append(args, settings...)...)
			contains(t, stderr, says...)
		}
	}

	source := chest(t)
	small := []string{"--faces", "1000", "--resolution", "16", "--max-texture-size", "128"}
	faces := facesOf(both("parts/chest", source, small...))
	if faces["UCX_Chest collider"] != 20 || faces["Gem visual"] == 0 || faces["Gem visual"] >= 320 {
		t.Errorf("by default the parts have %v", faces)
	}
	const lock = "node: Ge*, lock: true"
	inFile := writeFile(t, "r.yaml", []byte("rules: [{node: UCX_*, remove: true}]"))
	ruled := both("parts/ruled", source, append(small, "--recipe", inFile, "--rule", lock)...)
	if faces := facesOf(ruled); faces["Gem visual"] != 320 || faces["UCX_Chest collider"] != 0 {
		t.Errorf("with rules the parts have %v", faces)
	}
	neither(source, []string{"--rule", "node: Gen, lock: true"}, "selects no part", `"Gem"`)

	query := url.Values{
		"faces": {"1000"}, "resolution": {"16"}, "max-texture-size": {"128"}, "rule": {"node: UCX_*, remove: true", lock},
	}
	upload := "PUT " + address + "/v1/assets/parts%2Fhttp/source?"
	_, accepted := call(t, 202, upload+query.Encode(), must(os.ReadFile(source)))
	if m := lastEvent(t, address, accepted).GetManifest(); !proto.Equal(m.GetRecipe(), ruled.Recipe) {
		t.Errorf("over HTTP the recipe is %v, want %v", m.GetRecipe(), ruled.Recipe)
	}
	text, _ := call(t, 400, upload+"rule=node:+Gem,+lokc:+true", nil)
	contains(t, text, "did you mean")

	for range 2 {
		voxkiln(t, 0, "reexport", "parts/ruled", "--rule", "node: Chest, weight: 2", "--server", address)
	}
	if rules := must(dial(t, address).Manifest(t.Context(), "parts/ruled")).Recipe.Rules; len(rules) != 3 {
		t.Errorf("after two re-exports that add one rule to two, there are %v", rules)
	}

	sign := signWithoutImage(t)
	neither(sign, nil, "LOSS", "wood.png", "--allow TEXTURE_WITHOUT_IMAGE")
	allowed := both("parts/sign", sign, "--allow", "TEXTURE_WITHOUT_IMAGE", "--fail-on", "warning")
	if f := allowed.Findings[0]; f.Code != "TEXTURE_WITHOUT_IMAGE" || f.Severity != voxkilnv1.SeverityWarning {
		t.Errorf("the allowed loss is reported as %v", f)
	}
	neither(writeFile(t, "oak.glb", model(200)), []string{"--fail-on", "TEXTURE_WITHOUT_UV", "--fail-on", "REMESHED"},
		"FINDING", "TEXTURE_WITHOUT_UV")
}

func TestReportsNamePartsAndCauses(t *testing.T) {
	t.Parallel()
	source := chest(t)
	dir := t.TempDir()
	result := filepath.Join(dir, "model.glb")
	stdout, _ := voxkiln(t, 0, "bake", source, "-o", dir, "--outputs", "mesh", "--faces", "1000", "--textures", "keep")
	contains(t, stdout, "it is 2 m wide, 2 m tall and 2 m deep", "the worst part is ", "helpers: UCX_Chest (collider)")
	stdout, _ = voxkiln(t, 0, "validate", result, "--against", source)
	contains(t, stdout, "within the budgets", "mean gap of a part", "the worst part is ")
	if untitled := regexp.MustCompile(`[a-z](Percent|Error)`).FindString(stdout); untitled != "" {
		t.Errorf("a check has no title in:\n%s", stdout)
	}

	voxkiln(t, 0, "bake", source, "-o", dir, "--outputs", "mesh", "--faces", "1000", "--textures", "keep", "--remove-hidden")
	stdout, _ = voxkiln(t, 1, "validate", result, "--against", source)
	contains(t, stdout, "DAMAGED", "it has lost ", `"Gem"`)
	voxkiln(t, 0, "validate", result, "--against", source, "--remove-hidden")

	stdout, _ = voxkiln(t, 1, "validate", signWithoutImage(t))
	contains(t, stdout, "within the budgets of profile game, but a bake would FAIL on a loss", "--allow TEXTURE_WITHOUT_IMAGE")
	stdout, _ = voxkiln(t, 1, "validate", writeFile(t, "oak.glb", model(200)), "--fail-on", "warning", "--faces", "100")
	contains(t, stdout, "OVER the budgets of profile game, and a bake would FAIL on a finding")
	_, stderr := voxkiln(t, 2, "validate", source, "--rule", "node: Gem")
	contains(t, stderr, `--rule "node: Gem"`, "sets nothing")
}

func TestAnAssetFromBeforeLossesFailedStaysUsable(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := serve(t, nil, "--data", dir)
	voxkiln(t, 0, "upload", signWithoutImage(t), "--allow", "TEXTURE_WITHOUT_IMAGE", "--resolution", "4", "--server", first.Announced)
	first.Kill()
	record := filepath.Join(dir, "manifests", "id-sign.json")
	old := regexp.MustCompile(`"allow":\[.*?\],`).ReplaceAll(must(os.ReadFile(record)), nil)
	put(t, record, regexp.MustCompile(`"pipelineVersion":"\d+"`).ReplaceAll(old, []byte(`"pipelineVersion":"1"`)))

	address := embedded(t, "--data", dir)
	c := dial(t, address)
	text, _ := call(t, 200, "POST "+address+"/v1/assets/sign/views", nil)
	if job := must(c.Wait(t.Context(), decode(t, text, &voxkilnv1.RenderViewsResponse{}).Job.Id)); len(job.Views) == 0 {
		t.Errorf("its views end as %v", job)
	}
	stdout, _ := voxkiln(t, 1, "reexport", "--outdated", "--server", address)
	contains(t, stdout, "LOSS", "wood.png", "--allow TEXTURE_WITHOUT_IMAGE")
	voxkiln(t, 0, "fetch", "sign", "-o", t.TempDir(), "--server", address)
	stdout, _ = voxkiln(t, 0, "reexport", "--outdated", "--allow", "TEXTURE_WITHOUT_IMAGE", "--server", address)
	contains(t, stdout, "succeeded")
}

func TestALargeManifestPassesEveryPath(t *testing.T) {
	t.Parallel()
	const parts, assets = 500, 3
	var s scene.Scene
	bolt := nodeOf("", shapes.Cube(1)).Mesh
	for i := range parts {
		place := scene.Transform{Translation: &[3]float64{float64(i % 100 * 3), 0, float64(i / 100 * 3)}}
		s.Roots = append(s.Roots, &scene.Node{Label: scene.Label{Name: fmt.Sprintf("Bolt %03000d", i)}, Mesh: bolt, Transform: place})
	}
	source := writeFile(t, "bolts.glb", must(gltf.Write(&s)))
	address := embedded(t)
	run := func(args ...string) string {
		stdout, _ := voxkiln(t, 0, append(args, "--server", address)...)
		return stdout
	}
	for i := range assets {
		run("upload", source, "--id", fmt.Sprint("bolts", i), "--outputs", "mesh", "--textures", "keep")
	}
	run("reexport", "bolts0")
	for _, c := range []struct {
		args      []string
		manifests int
	}{
		{[]string{"assets"}, assets},
		{[]string{"jobs"}, assets + 1},
		{[]string{"revisions", "bolts0"}, 2},
		{[]string{"fetch", "--all", "--tree", "-o", t.TempDir()}, assets},
	} {
		if n := strings.Count(run(append(c.args, "--json")...), `"facesAfter"`); n != c.manifests*parts {
			t.Errorf("%s gives %d parts, want %d", c.args[0], n, c.manifests*parts)
		}
	}
	for _, listing := range []string{"assets", "jobs"} {
		page, _ := call(t, 200, "GET "+address+"/v1/"+listing, nil)
		if len(page) > 4<<20 { // What a gRPC client accepts by default.
			t.Errorf("a page of %s has %d bytes", listing, len(page))
		}
	}
	run("rollback", "bolts0")
	run("gc")
	contains(t, run("verify"), "0 problems")
}
