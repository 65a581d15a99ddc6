package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var updateManifests = flag.Bool("update", false, "rewrite the golden manifests, which games in the field may still be served")

// fieldsOf adds each path in a JSON value, with its type, to fields.
func fieldsOf(path string, value any, fields map[string]bool) map[string]bool {
	fields[fmt.Sprintf("%s (%T)", path, value)] = true
	switch value := value.(type) {
	case object:
		for name, member := range value {
			fieldsOf(path+"."+name, member, fields)
		}
	case []any:
		for _, element := range value {
			fieldsOf(path+"[]", element, fields)
		}
	}
	return fields
}

// The loadout vectors hold the readers to the same files. Figures may move, and fields may be added.
func TestTheServiceStillWritesEveryFieldOfTheGoldenManifests(t *testing.T) {
	t.Parallel()
	address := shared(t)
	for id, upload := range map[string]struct {
		query  string
		source []byte
	}{
		"baked":      {"filename=a.glb&faces=400&lods=200&textures=none&compress=meshopt&outputs=mesh,voxels&resolution=8", model(1000)},
		"imported":   {"filename=a.glb&unbaked=true", model(200)},
		"parted":     {"filename=a.glb&faces=1000&textures=keep&outputs=mesh&rule=node:+Gem,+lock:+true", must(os.ReadFile(chest(t)))},
		"unloadable": {"filename=a.obj&unbaked=true", []byte("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")},
	} {
		_, accepted := call(t, 202, "PUT "+address+"/v1/assets/"+id+"/source?"+upload.query, upload.source)
		lastEvent(t, address, accepted)
		path := "../client/testdata/manifests/" + id + ".json"
		if *updateManifests {
			indented, _ := voxkiln(t, 0, "manifest", id, "--server", address)
			if err := os.WriteFile(path, []byte(indented), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		golden := must(os.ReadFile(path))
		if err := protojson.Unmarshal(golden, &voxkilnv1.Manifest{}); err != nil {
			t.Errorf("the schema no longer has all of %s: %v", path, err)
		}
		served, _ := call(t, 200, "GET "+address+"/v1/assets/"+id+"/manifest", nil)
		written := fieldsOf("manifest", fromJSON[any]([]byte(served)), map[string]bool{})
		for field := range fieldsOf("manifest", fromJSON[any](golden), map[string]bool{}) {
			if !written[field] {
				t.Errorf("%s has %s, which the service no longer writes", path, field)
			}
		}
	}
}
