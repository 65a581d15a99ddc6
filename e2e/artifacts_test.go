package e2e_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// importOne publishes a GLB as it is, and returns it with its hash.
func importOne(t *testing.T, address string) (glb, hash string) {
	source := model(2000)
	_, accepted := call(t, 202, "PUT "+address+"/v1/assets/a/source?filename=a.glb&unbaked=true", source)
	return string(source), lastEvent(t, address, accepted).Manifest.Artifacts[0].Sha256
}

// redirection returns where a GET is sent on to, without following it.
func redirection(t *testing.T, url string) (location, caching string) {
	t.Helper()
	response, err := http.DefaultTransport.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+url, nil)))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.Header.Get("Location"), response.Header.Get("Cache-Control")
}

func TestArtifactsAreCompressedAsNegotiated(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--cors-origin", "https://game.example")
	glb, hash := importOne(t, address)
	artifact := address + "/v1/artifacts/" + hash
	tags := map[string]string{}
	for accepted, want := range map[string]string{
		"gzip, deflate, br, zstd": "zstd", "GZIP": "gzip", "zstd;q=0.5, gzip": "gzip", "*": "zstd", "zstd; q=0, *": "gzip",
		"identity": "", "br": "", "gzip;q=0": "", "gzip;q=oops": "", "gzip;q=0.5, identity": "",
	} {
		body, header := call(t, 200, "GET "+artifact+"?redirect=true", nil, "Accept-Encoding", accepted)
		var decoded io.Reader = strings.NewReader(body)
		switch got := header.Get("Content-Encoding"); {
		case got != want || (len(body) < len(glb)/2) != (want != ""):
			t.Fatalf("%q gives %d bytes of %d as %q, want %q", accepted, len(body), len(glb), got, want)
		case got == "gzip":
			decoded = must(gzip.NewReader(decoded))
		case got == "zstd":
			decoded = must(zstd.NewReader(decoded, zstd.WithDecoderConcurrency(1)))
		}
		if string(must(io.ReadAll(decoded))) != glb {
			t.Errorf("%q gives other bytes", accepted)
		}
		tags[header.Get("ETag")] = want
		_, head := call(t, 200, "HEAD "+artifact, nil, "Accept-Encoding", accepted)
		_, same := call(t, 304, "GET "+artifact, nil, "Accept-Encoding", accepted, "If-None-Match", header.Get("ETag"))
		for _, h := range []http.Header{header, head, same} {
			caching := strings.Join(h.Values("Vary"), ",") + h.Get("Cache-Control") + h.Get("ETag")
			contains(t, caching, "Accept-Encoding", "Origin", "immutable", header.Get("ETag"))
		}
		if head.Get("Content-Encoding") != want || (head.Get("Content-Length") == "") != (want != "") {
			t.Errorf("HEAD with %q gives %v", accepted, head)
		}
	}
	if len(tags) != 3 {
		t.Errorf("the three codings have the tags %v", tags)
	}
	for tag, coding := range tags {
		want := glb[2:200]
		status := 206
		if coding != "" { // A download that began compressed must start again.
			want = glb
			status = 200
		}
		got, header := call(t, status, "GET "+artifact, nil, "Accept-Encoding", "gzip", "Range", "bytes=2-199", "If-Range", tag)
		if got != want || header.Get("Content-Encoding") != "" {
			t.Errorf("a range after %s has %d bytes, with %v", tag, len(got), header)
		}
	}
}

func TestLoadersAreSentToTheBucketOrTheCDN(t *testing.T) {
	t.Parallel()
	site, _ := exampleSite(t)
	address := cluster(t, "--presign", "10m", "--cors-origin", site)
	glb, hash := importOne(t, address)
	location, caching := redirection(t, address+"/v1/artifacts/"+hash+"?redirect=true")
	contains(t, location+caching, "X-Amz-Expires=600", "private, max-age=300")
	direct, header := call(t, 200, "GET "+strings.TrimPrefix(location, "http://"), nil, "Origin", "null")
	contains(t, header.Get("Cache-Control"), "immutable")
	unasked, _ := call(t, 200, "GET "+address+"/v1/artifacts/"+hash, nil)
	if direct != glb || unasked != glb || header.Get("Access-Control-Allow-Origin") == "" {
		t.Errorf("of %d bytes, the bucket gives %d with %v, and the service %d", len(glb), len(direct), header, len(unasked))
	}
	view := viewInChromium(t, board(site, "server", "http://"+address, "a"))[0]
	if view.Labels[0] != "a" || !slices.Equal(view.Artifacts, []string{hash, hash}) {
		t.Errorf("the board shows %q after requesting %q, want the asset by way of the bucket", view.Slots, view.Artifacts)
	}

	cdn := httptest.NewServer(http.NotFoundHandler())
	defer cdn.Close()
	address = embedded(t, "--artifact-base", cdn.URL+"/files")
	locations := map[string]string{hash + "?redirect=true": cdn.URL + "/files/" + hash, hash: "", "..%2Fjobs?redirect=true": ""}
	for query, want := range locations {
		if got, _ := redirection(t, address+"/v1/artifacts/"+query); got != want {
			t.Errorf("%s is sent to %q, want %q", query, got, want)
		}
	}
	for _, wrong := range [][]string{
		{"--presign", "10m"},
		{"--presign", "8d"},
		{"--artifact-base", "files"},
		{"--artifact-base", cdn.URL, "--presign", "10m"},
	} {
		_, stderr := voxkiln(t, 2, append([]string{"serve", "--listen", "127.0.0.1:0"}, wrong...)...)
		contains(t, stderr, wrong[0])
	}
}

func TestFetchWritesATree(t *testing.T) {
	t.Parallel()
	address := embedded(t)
	tree := t.TempDir()
	want := fromJSON[map[string]string](must(os.ReadFile("../client/testdata/tree.json")))
	c := dial(t, address)
	source := model(200)
	var artifact string
	for id := range want {
		job := must(c.Upload(t.Context(), &voxkilnv1.SourceHeader{Asset: id, Unbaked: true}, strings.NewReader(string(source)), nil))
		artifact = filepath.Join(tree, "artifacts", must(c.Wait(t.Context(), job.Id)).Manifest.Artifacts[0].Sha256)
	}
	fetch := func(code int, args ...string) string {
		stdout, stderr := voxkiln(t, code, append([]string{"fetch", "-o", tree, "--server", address}, args...)...)
		return stdout + stderr
	}
	contains(t, fetch(2, "--tree"), "--all")
	contains(t, fetch(2, "--tree", "--tag", "none"), "no such asset")
	contains(t, fetch(2, "--tree", "v2", "v3"), `"v3"`)
	if written := must(os.ReadDir(tree)); len(written) > 0 {
		t.Fatalf("refused commands wrote %v", written)
	}

	fetch(0, "--tree", "v2", "V2")
	if err := os.WriteFile(artifact, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, refusedIn(t, tree, "fetch", "--tree", "--all", "--server", address), filepath.Base(artifact), "--force")
	fetch(0, "--tree", "--all", "--force")
	for id, path := range want {
		if m := decode(t, string(must(os.ReadFile(filepath.Join(tree, path)))), &voxkilnv1.Manifest{}); m.Asset != id {
			t.Errorf("%s is the manifest of %q, want %q", path, m.Asset, id)
		}
	}
	if n := downloads(t, address); n != 2 || !slices.Equal(must(os.ReadFile(artifact)), source) || len(must(os.ReadDir(tree))) != 2 {
		t.Errorf("the shared file took %d downloads, want one and one to mend it, and the tree has %v", n, must(os.ReadDir(tree)))
	}

	folders := t.TempDir()
	voxkiln(t, 0, "fetch", "v2", "V2", "v2", "-o", folders, "--server", address)
	if models := must(filepath.Glob(filepath.Join(folders, "*", "model.glb"))); len(models) != 2 {
		t.Errorf("two assets were fetched as %v", models)
	}
}
