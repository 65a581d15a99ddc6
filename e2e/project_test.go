package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestABuildsExitCodesAndJSON(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	save := func(name, text string) { must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	must(0, os.CopyFS(dir, fstest.MapFS{"art/props/barrel.glb": {Data: model(100)}, "art/bad.glb": {Data: []byte("junk")}}))
	voxkiln(t, 2, "build", dir)
	voxkiln(t, 0, "init", dir)
	voxkiln(t, 2, "init", dir)

	const project = "sources: art\noutput: out\nassets: [{match: '**', recipe: {outputs: mesh, textures: none}}]\n"
	save("voxkiln.yaml", project)
	stdout, stderr := voxkiln(t, 1, "build", dir, "--json")
	contains(t, stderr, "bad.glb: UNSUPPORTED")
	contains(t, stdout, `{"asset":"bad","source":"bad.glb","state":"failed","failure":{"reason":"UNSUPPORTED"`)
	contains(t, stdout, `"state":"baked","manifest":{`)
	if lines := strings.Count(stdout, "\n"); lines != 2 {
		t.Errorf("%d lines for 2 assets", lines)
	}

	save("art/bad.voxkiln.yaml", "skip: true")
	voxkiln(t, 0, "build", dir)
	save("voxkiln.yaml", project+"loadouts: {many: {items: [{asset: props/barrel, count: 900000}]}, typo: {items: [props/barel]}}")
	stdout, _ = voxkiln(t, 1, "build", dir)
	contains(t, stdout, "loadout many: does not fit", "triangles", `did you mean "props/barrel"?`, "0 baked, 1 unchanged")
	save("voxkiln.yaml", project+"loadout: {}")
	_, stderr = voxkiln(t, 2, "build", dir)
	contains(t, stderr, "voxkiln.yaml: line 4", `did you mean "loadouts"?`)
}

func TestARemedyThatNamesAFlagSaysWhatToWriteInAProject(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(0, os.CopyFS(dir, fstest.MapFS{
		"voxkiln.yaml":  {Data: []byte("sources: art\noutput: out\nassets: [{match: '**', recipe: {outputs: mesh}}]")},
		"art/crate.obj": {Data: []byte(crate)},
		"art/tower.obj": {Data: []byte("v 0 0 0\nv 900 0 0\nv 0 900 0\nf 1 2 3\n")},
	}))
	sidecar, report := filepath.Join(dir, "art", "crate.voxkiln.yaml"), filepath.Join(dir, "report.md")
	const line = "allow: MATERIALS_MISSING"
	stdout, stderr := voxkiln(t, 1, "build", dir, "--report", report)
	contains(t, stderr, `write "`+line+`" in `+sidecar)
	contains(t, string(must(os.ReadFile(report))), line)
	contains(t, stdout, "UNLIKELY_SIZE", `for --unit, write "unit: ..." in `)
	must(0, os.WriteFile(sidecar, []byte(line), 0o600))
	voxkiln(t, 0, "build", dir)

	_, stderr = voxkiln(t, 2, "build", dir, "--ground")
	contains(t, stderr, `write "ground: true" in a recipe of voxkiln.yaml`)
	_, stderr = voxkiln(t, 2, "build", filepath.Join(dir, "art", "crate.obj"))
	contains(t, stderr, "is a model, and no project")
}
