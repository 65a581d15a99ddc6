package e2e_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
)

func put(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// contentsOf returns all that is under dir, with nothing for a folder's content.
func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// refusedIn runs a command that must exit with 2 and leave dir as it was, and returns what it says.
func refusedIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	before := contentsOf(t, dir)
	_, stderr := voxkiln(t, 2, append(args, "-o", dir)...)
	if !maps.Equal(contentsOf(t, dir), before) {
		t.Errorf("%q changed the folder", args)
	}
	return stderr
}

func TestBakeLeavesAUsersFiles(t *testing.T) {
	t.Parallel()
	oak := writeFile(t, "oak.glb", model(200))
	for command, source := range map[string]string{"bake": oak, "voxelize": oak, "resample": writeFile(t, "rig.vox", sample.Rig())} {
		dir := t.TempDir()
		put(t, filepath.Join(dir, "preview.png"), []byte("my picture"))
		said := refusedIn(t, dir, command, source, "--timings")
		contains(t, said, "preview.png is not a file that voxkiln wrote", "--force")
		if strings.Contains(said, " ms") {
			t.Errorf("%s did its work before it refused:\n%s", command, said)
		}
		voxkiln(t, 0, command, source, "-o", dir, "--force")
	}

	dir := t.TempDir()
	bake := []string{"bake", oak, "--outputs", "mesh,voxels,blocks,preview", "--resolution", "8"}
	voxkiln(t, 0, append(bake, "-o", dir)...)
	whole := contentsOf(t, dir)
	if err := os.Remove(filepath.Join(dir, "manifest.json")); err != nil { // As a run that is killed leaves it.
		t.Fatal(err)
	}
	contains(t, refusedIn(t, dir, "bake", oak, "--resolution", "9"), "voxels.vox is not")
	voxkiln(t, 0, append(bake, "-o", dir)...)

	put(t, filepath.Join(dir, "model.glb"), bytes.Replace([]byte(whole["model.glb"]), []byte("paint"), []byte("stain"), 1))
	contains(t, refusedIn(t, dir, bake...), "model.glb has changed since voxkiln wrote it")
	voxkiln(t, 0, append(bake, "-o", dir, "--force")...)
	if !maps.Equal(contentsOf(t, dir), whole) {
		t.Error("--force gave other files")
	}
}

func TestAUsersFileStopsOnlyItsOwnInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put(t, filepath.Join(dir, "oak", "model.glb"), []byte("mine"))
	oak := writeFile(t, "oak.glb", model(200))
	elm := writeFile(t, "elm.glb", model(200))
	_, stderr := voxkiln(t, 2, "bake", oak, elm, "-o", dir, "--outputs", "mesh")
	contains(t, stderr, filepath.Join("oak", "model.glb"))
	if got := contentsOf(t, dir); got["oak/model.glb"] != "mine" || got["oak/manifest.json"] != "" || got["elm/manifest.json"] == "" {
		t.Errorf("the folder has %d entries, and not the right ones", len(got))
	}
}

func TestForceSparesSourcesAndForeignManifests(t *testing.T) {
	t.Parallel()
	oak := writeFile(t, "oak.glb", model(200))
	game := filepath.Dir(writeFile(t, "manifest.json", []byte(`{"name": "my game"}`)))
	contains(t, refusedIn(t, game, "bake", oak, "--force"), "not voxkiln's")

	source := writeFile(t, "model.glb", model(200))
	dir := filepath.Dir(source)
	contains(t, refusedIn(t, dir, "bake", source, "--force"), "model.glb is a source")
	contains(t, refusedIn(t, dir, "bake", dir, "--force"), "model.glb is a source")

	dir = t.TempDir()
	put(t, filepath.Join(dir, "sign.obj"), []byte(texturedOBJ))
	put(t, filepath.Join(dir, "sign.mtl"), []byte("newmtl paint\nmap_Kd preview.png\n"))
	put(t, filepath.Join(dir, "preview.png"), []byte("my texture"))
	contains(t, refusedIn(t, dir, "bake", filepath.Join(dir, "sign.obj"), "--force"), "preview.png is a source")

	dir = t.TempDir()
	source = filepath.Join(dir, "oak", "model.glb")
	put(t, source, model(300))
	_, stderr := voxkiln(t, 2, "bake", oak, source, "-o", dir, "--outputs", "mesh", "--force")
	contains(t, stderr, "model.glb is a source")
}

func TestFetchLeavesAUsersFiles(t *testing.T) {
	t.Parallel()
	address := shared(t)
	importModels(t, address, map[string][]byte{"theirs-a": model(200), "theirs-b": model(300)})
	dir := t.TempDir()
	one := []string{"fetch", "theirs-a", "--server", address}
	put(t, filepath.Join(dir, "model.glb"), []byte("mine"))
	contains(t, refusedIn(t, dir, one...), "model.glb is not a file that voxkiln wrote", "--force")
	voxkiln(t, 0, append(one, "-o", dir, "--force")...)
	put(t, filepath.Join(dir, "model.glb"), []byte("edited"))
	contains(t, refusedIn(t, dir, one...), "model.glb has changed")
	put(t, filepath.Join(dir, "model.glb"), model(200))
	voxkiln(t, 0, append(one, "-o", dir)...)

	dir = t.TempDir()
	both := []string{"fetch", "--prefix", "theirs-", "--server", address}
	put(t, filepath.Join(dir, "theirs-b", "model.glb"), []byte("mine"))
	contains(t, refusedIn(t, dir, both...), filepath.Join("theirs-b", "model.glb"))
	voxkiln(t, 0, append(both, "-o", dir, "--force")...)
}
