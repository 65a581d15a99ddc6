package e2e_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/internal/sample"
)

const crate = `mtllib wood.mtl
usemtl wood
v 0 0 0
v 1 0 0
v 0 1 0
v 0 0 1
vt 0 0
f 1/1 3/1 2/1
f 1/1 2/1 4/1
f 1/1 4/1 3/1
f 2/1 3/1 4/1
`

func greyPNG() []byte {
	var file bytes.Buffer
	must(0, png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 2))))
	return file.Bytes()
}

// It runs alone, as views are drawn at a low priority and parallel tests would starve them.
func TestStudioFromUploadToReexportInChromium(t *testing.T) {
	models := t.TempDir()
	must(0, os.CopyFS(models, character()))
	if err := os.CopyFS(models, fstest.MapFS{
		"toadstool.glb":               {Data: model(2000)},
		"sentry.vox":                  {Data: sample.Rig()},
		"sentry.yaml":                 {Data: []byte(sample.RigRecipe)},
		"props/broken.glb":            {Data: model(100)[:300]},
		"props/notes.txt":             {Data: []byte("to do")},
		"props/.hidden.glb":           {},
		"props/crate/crate.obj":       {Data: []byte(crate)},
		"props/crate/wood.mtl":        {Data: []byte("newmtl wood\nmap_Kd maps/Érable.png\n")},
		"props/crate/maps/Érable.png": {Data: greyPNG()},
	}); err != nil {
		t.Fatal(err)
	}
	driveStudio(t, "journey.js", embedded(t, "--tokens", tokensFile(t)), models)
}

// driveStudio runs a script of browser/studio against a service that has the tokens of tokensFile. Its address needs a scheme only for TLS.
func driveStudio(t *testing.T, script, address, models string) {
	t.Helper()
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	cmd := exec.CommandContext(t.Context(), "node", "browser/studio/"+script, address, models, tokenOf("admin"), tokenOf("read"))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v; 'make tools' installs the browsers and the npm packages\n%s", err, output)
	}
}

func TestStudioFilesNeedNoTokenAndCarryThePolicy(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--tokens", tokensFile(t))
	for path, kind := range map[string]string{
		"/":                "text/html",
		"/studio/main.js":  "text/javascript",
		"/studio/base.css": "text/css",
		"/studio/icon.svg": "image/svg+xml",
	} {
		_, header := call(t, 200, "GET "+address+path, nil)
		contains(t, header.Get("Content-Type"), kind)
		policy := header.Get("Content-Security-Policy")
		contains(t, policy, "default-src 'none';", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none'")
		call(t, 304, "GET "+address+path, nil, "If-None-Match", header.Get("ETag"))
	}
	call(t, 404, "GET "+address+"/studio/nope.js", nil)
	call(t, 404, "GET "+address+"/studio/..%2Fstudio.go", nil)
}

func TestADashInThePathStandsForTheIDInTheQuery(t *testing.T) {
	t.Parallel()
	address := shared(t)
	dash := address + "/v1/assets/-/"
	for query, id := range map[string]string{"": "-", "&id=.": ".", "&id=a%2F..%2F%25%23+b": "a/../%# b"} {
		_, accepted := call(t, 202, "PUT "+dash+"source?unbaked=true"+query, model(100))
		if job := lastEvent(t, address, accepted); job.GetManifest().GetAsset() != id {
			t.Fatalf("got %v, want the asset %q", job, id)
		}
		text, _ := call(t, 200, "GET "+dash+"revisions?pageSize=1"+query, nil)
		contains(t, text, `"asset":"`+id+`"`)
	}
	call(t, 400, "GET "+dash+"revisions?id=", nil)
}
