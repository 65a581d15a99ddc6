package e2e_test

import (
	"bytes"
	endian "encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
)

// padded lengthens a GLB to about size bytes, with spaces after its JSON.
func padded(glb []byte, size int) []byte {
	order := endian.LittleEndian
	spaces := (size - len(glb)) &^ 3
	end := 20 + order.Uint32(glb[12:])
	glb = slices.Concat(glb[:end], bytes.Repeat([]byte(" "), spaces), glb[end:])
	order.PutUint32(glb[8:], uint32(len(glb)))
	order.PutUint32(glb[12:], end-20+uint32(spaces))
	return glb
}

// importModels publishes GLBs as they are, under their ids.
func importModels(t *testing.T, address string, models map[string][]byte) {
	t.Helper()
	dir := t.TempDir()
	for id, glb := range models {
		if err := os.WriteFile(filepath.Join(dir, id+".glb"), glb, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	voxkiln(t, 0, "import", dir, "--server", address)
}

// downloads returns how many requests for artifacts the service has answered, in any way.
func downloads(t *testing.T, address string) (total int) {
	metrics, _ := call(t, 200, "GET "+address+"/metrics", nil)
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, `voxkiln_calls_total{call="Download"`) {
			total += fromJSON[int]([]byte(line[strings.LastIndex(line, " "):]))
		}
	}
	return total
}

type boardView struct {
	Slots, Labels, Artifacts []string
	Status, Drawn            string
	RedPixels                int
	Secure                   bool
}

// exampleSite serves the repository as a plain file host does, with a folder of assets at /tree.
func exampleSite(t *testing.T) (origin, tree string) {
	tree = t.TempDir()
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir("..")))
	files.Handle("/tree/", http.StripPrefix("/tree", http.FileServer(http.Dir(tree))))
	site := httptest.NewServer(files)
	t.Cleanup(site.Close)
	return site.URL, tree
}

func board(origin, from, at string, assets ...string) string {
	return origin + "/examples/board/?" + url.Values{from: {at}, "asset": assets}.Encode()
}

func viewInChromium(t *testing.T, boards ...string) []boardView {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "node", append([]string{"browser/board.js"}, boards...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v; 'make tools' installs Chromium and the npm packages", err)
	}
	return fromJSON[[]boardView](output)
}

func TestTheBoardRefusesBeforeDownloading(t *testing.T) {
	t.Parallel()
	const markup, giant = "<img src=x onerror=alert(1)>", "Main Building"
	site, tree := exampleSite(t)
	address := embedded(t, "--cors-origin", site)

	upload := func(id, name string, source []byte, args ...string) {
		path := writeFile(t, name, source)
		voxkiln(t, 0, append([]string{"upload", path, "--id", id, "--outputs", "mesh", "--server", address}, args...)...)
	}
	upload("toadstool", "a.glb", model(4000), "--faces", "1500", "--max-texture-size", "256")
	upload(markup, "b.glb", model(2000), "--faces", "400", "--textures", "none", "--compress", "meshopt")
	upload("..", "c.vox", sample.Rig(), "--scale", "0.1926", "--vpm", "32")
	imports := map[string][]byte{giant: padded(model(70_000), 109_510_000)}
	statues := []string{}
	for i := range 5 {
		statues = append(statues, fmt.Sprint("statue ", i+1))
		imports[statues[i]] = padded(model(500+500*i), 20_000_000)
	}
	importModels(t, address, imports)
	voxkiln(t, 0, "fetch", "--tree", "toadstool", markup, "..", "-o", tree, "--server", address)
	c := dial(t, address)
	before := downloads(t, address)
	hashes := func(ids ...string) (all []string) {
		for _, id := range ids {
			all = append(all, must(c.Manifest(t.Context(), id)).Artifacts[0].Sha256)
		}
		return slices.Sorted(slices.Values(all))
	}
	fitting := hashes("toadstool", markup, "..")

	views := viewInChromium(t,
		board(site, "server", "http://"+address, "toadstool", giant, markup, ".."),
		board(site, "server", "http://"+address, statues...),
		board(strings.Replace(site, "127.0.0.1", "game.test", 1), "tree", "/tree", "toadstool", giant, markup, ".."),
		board(site, "server", "http://"+address, giant))
	for i, want := range []struct {
		name              string
		labels, requested []string
		text              string
	}{
		{"one asset is too large", []string{"toadstool", "too detailed", markup, ".."}, fitting, "109.51 MB, over the limit of 24 MB"},
		{"the loadout is too large", append(statues[:4:4], "too detailed"), hashes(statues[:4]...), "100 MB, over the limit of 96 MB"},
		{"unloading makes room", append([]string{"unloaded"}, statues[1:]...), hashes(statues[4]), "80 MB of 96 MB"},
		{"a tree, on an insecure page", []string{"toadstool", "not available", markup, ".."}, fitting, "not published"},
		{"a placeholder alone", []string{"too detailed"}, nil, "0 KB of 96 MB"},
	} {
		got := views[i]
		slices.Sort(got.Artifacts)
		if !slices.Equal(got.Labels, want.labels) || !slices.Equal(got.Artifacts, want.requested) {
			const format = "%s: the board shows %q after requesting %q, want %q after %q"
			t.Errorf(format, want.name, got.Slots, got.Artifacts, want.labels, want.requested)
		}
		if drawn := got.RedPixels > 1000; drawn != (want.requested != nil) || got.Secure == (i == 3) {
			t.Errorf("%s: %d pixels are of a toadstool, and the context is secure: %t", want.name, got.RedPixels, got.Secure)
		}
		contains(t, strings.Join(got.Slots, "\n")+got.Status, want.text)
	}
	if n := downloads(t, address) - before; n != 3+4+1 {
		t.Errorf("the service saw %d requests for bodies, want one for each of the 8 assets that fit", n)
	}
}

func TestTheBoardsLevelSwitchesItsTrees(t *testing.T) {
	t.Parallel()
	site, _ := exampleSite(t)
	address := embedded(t, "--cors-origin", site)
	upload := func(id string, source []byte, recipe string) {
		file := writeFile(t, "recipe.yaml", []byte(recipe))
		voxkiln(t, 0, "upload", writeFile(t, id+".glb", source), "--recipe", file, "--server", address)
	}
	upload("tree", must(sample.Tree()), sample.TreeRecipe)
	upload("windmill", must(sample.Windmill()), sample.WindmillRecipe)
	// An empty asset is as none, and the server needs no scheme.
	views := viewInChromium(t, board(site, "server", address, ""), board(site, "server", address, "tree", "a\nb"))
	if got := views[1].Labels; !slices.Equal(got, []string{"not loaded", "not loaded"}) {
		t.Errorf("with an id that is not valid, the board shows %q", got)
	}
	contains(t, views[1].Status, `"a\nb" is not valid`)
	view := views[0]
	want := []string{"windmill", "not available", "not available", "tree"}
	if !slices.Equal(view.Labels, want) || len(view.Artifacts) != 4 {
		t.Fatalf("the board shows %q after %d files, want %q after two models and their shapes", view.Slots, len(view.Artifacts), want)
	}
	contains(t, view.Slots[3], "at level 1", "at level 2", "as an impostor", "autumn")
	var triangles string
	var calls int
	if _, err := fmt.Sscanf(view.Drawn, "%s triangles in %d draw calls", &triangles, &calls); err != nil || calls < 10 || calls > 80 {
		t.Errorf("it draws %q, and the windmill alone has 84 parts", view.Drawn)
	}
}
