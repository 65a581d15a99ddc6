package e2e_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

type object = map[string]any

// loadoutVectors are the answers that the service and both clients must give.
type loadoutVectors struct {
	Defaults  object
	Manifests []json.RawMessage
	Cases     []struct {
		Name    string
		Request json.RawMessage
		Items   []object
		Totals  object
	}
	Invalid []struct {
		Request json.RawMessage
		Error   string
	}
}

func fromJSON[T any](data []byte) (value T) {
	err := json.Unmarshal(data, &value)
	return must(value, err)
}

// serveVectors starts a service that has the vectors' manifests, which no bake would write.
func serveVectors(t *testing.T, args ...string) (loadoutVectors, string) {
	vectors := fromJSON[loadoutVectors](must(os.ReadFile("../client/testdata/loadouts.json")))
	for _, path := range must(filepath.Glob("../client/testdata/manifests/*.json")) {
		vectors.Manifests = append(vectors.Manifests, must(os.ReadFile(path)))
	}
	dir := t.TempDir()
	s := must(store.OpenDir(dir))
	for _, text := range vectors.Manifests {
		m := decode(t, string(text), &voxkilnv1.Manifest{})
		m.Revision = 1
		must(catalog.New(s).Publish(t.Context(), catalog.Revision{Manifest: m, Job: "vectors"}))
	}
	s.Close()
	return vectors, serve(t, nil, append([]string{"--data", dir}, args...)...).Announced
}

func checkInGo(t *testing.T, c *client.Client, text []byte) (*voxkilnv1.CheckLoadoutResponse, error) {
	request := decode(t, string(text), &voxkilnv1.CheckLoadoutRequest{})
	options := client.LoaderOptions{Budget: request.Budget, AllLevels: request.AllLevels}
	if request.Parser != nil {
		options.Extensions = append([]string{}, request.Parser.Extensions...)
	}
	loader, err := c.NewLoader(options)
	if err != nil {
		return nil, err
	}
	return loader.Check(t.Context(), request.Items)
}

func TestLoadoutVectors(t *testing.T) {
	t.Parallel()
	vectors, address := serveVectors(t)
	c := dial(t, address)
	route := "POST " + address + "/v1/loadouts:check"
	for _, want := range vectors.Cases {
		t.Run(want.Name, func(t *testing.T) {
			text, _ := call(t, 200, route, want.Request)
			var got struct {
				Fits           bool
				Items          []object
				Totals, Budget object
			}
			if err := json.Unmarshal([]byte(text), &got); err != nil || len(got.Items) != len(want.Items) {
				t.Fatalf("%v in %s", err, text)
			}
			fits := true
			for i, item := range want.Items {
				fields := maps.Clone(item)
				fields["fits"] = item["reason"] == nil
				fits = fits && item["reason"] == nil
				for name, value := range fields {
					if got.Items[i][name] != value {
						t.Errorf("item %d has the %s %v, want %v", i, name, got.Items[i][name], value)
					}
				}
				if artifact, _ := got.Items[i]["artifact"].(object); artifact["lod"] != item["lod"] && artifact["lod"] != nil {
					t.Errorf("item %d has the artifact %v", i, artifact)
				}
			}
			budget := maps.Clone(vectors.Defaults)
			maps.Copy(budget, fromJSON[struct{ Budget object }](want.Request).Budget)
			if got.Fits != fits || !reflect.DeepEqual(got.Totals, want.Totals) || !reflect.DeepEqual(got.Budget, budget) {
				t.Errorf("got %s\nwant the totals %v of %v", text, want.Totals, budget)
			}
			if local, err := checkInGo(t, c, want.Request); !proto.Equal(local, decode(t, text, &voxkilnv1.CheckLoadoutResponse{})) {
				t.Errorf("the Go client gives %v, %v\nand the service %s", local, err, text)
			}
		})
	}
	for _, want := range vectors.Invalid {
		text, _ := call(t, 400, route, want.Request)
		contains(t, fromJSON[struct{ Message string }]([]byte(text)).Message, want.Error)
		_, err := checkInGo(t, c, want.Request)
		if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want.Error) {
			t.Errorf("the Go client gives %v for %s", err, want.Request)
		}
	}
	call(t, 400, route, []byte(`{"budget":{"totalByte":1}}`))
	call(t, 400, route, []byte(`{"items":[`+strings.Repeat(`{"asset":"a"},`, 1000)+`{"asset":"a"}]}`))
	call(t, 200, route, nil, "Origin", "https://game.example")
	call(t, 403, route, nil, "Host", "elsewhere.test")
}

func TestALoadoutMayNameItsEngine(t *testing.T) {
	t.Parallel()
	address := shared(t)
	_, accepted := call(t, 202, "PUT "+address+"/v1/assets/packed/source?outputs=mesh&textures=none&compress=meshopt", model(100))
	lastEvent(t, address, accepted)
	check := func(status int, fields string) string {
		text, _ := call(t, status, "POST "+address+"/v1/loadouts:check", []byte(`{"items": [{"asset": "packed"}], `+fields+`}`))
		return text
	}
	contains(t, check(200, `"engine": "three"`), `"fits":true`)
	contains(t, check(200, `"engine": "core"`), "NEEDS_EXTENSION")
	contains(t, check(400, `"engine": "godto"`), "godot")
	contains(t, check(400, `"engine": ""`), "use one of core, three")
	contains(t, check(400, `"engine": "core", "parser": {}`), "give one of them")
}

func TestLoadoutCommand(t *testing.T) {
	t.Parallel()
	_, address := serveVectors(t, "--profiles", writeFile(t, "p.yaml", []byte("watch: {extends: mobile, maxBytes: 1MB}")))
	run := func(code int, args ...string) string {
		stdout, stderr := voxkiln(t, code, append([]string{"loadout", "--server", address}, args...)...)
		return strings.Join(strings.Fields(stdout+stderr), " ")
	}
	table := run(1, "tower:201", "Crate: copy/..:2", "Game: Main Building")
	contains(t, table, "tower 201 LOD 2 1.0 MB 1.0 MB 100,500", "Crate: copy/.. 2 LOD 0", "total 1.4 MB 2.0 MB 101,700")
	contains(t, table, "Game: Main Building: too detailed: model.glb has 109.51 MB")
	contains(t, run(0, "tower", "--asset-bytes", "5MB"), "LOD 1")
	mobile := run(0, "tower", "--profile", "mobile", "--total-triangles", "700", "--json")
	contains(t, mobile, `"lod":2`, `"assetBytes":2000000,`, `"totalBytes":24000000,`, `"totalTriangles":700,`, `"totalDrawCalls":300}`)
	contains(t, run(0, "village:4"), "village 4 LOD 0 1.0 KB 1.0 KB 400 240", "1,000,000 5,000")
	contains(t, run(1, "village:4", "--total-draw-calls", "239"), "240 draw calls, over the limit of 239 draw calls", "--join")
	contains(t, run(1, "village:6", "--profile", "mobile"), "360 draw calls, over the limit of 300")
	contains(t, run(0, "tower", "--profile", "watch", "--json"), `"assetBytes":1000000,`, `"totalBytes":24000000,`)
	contains(t, run(0, "big textures", "--profile", "hero"), "LOD 0")
	contains(t, run(2, "tower", "--profile", "mobil"), "did you mean")
	contains(t, run(2, "tower:0"), `the count of "tower" is 0`)
	contains(t, run(2, "tower", "--total-bytes", "0"), "above 0")
	contains(t, run(2, "tower", "--total-bytes", "1,5MB"), "without commas")

	path := writeFile(t, "a.glb", model(200))
	voxkiln(t, 0, "upload", path, "--id", "tower:7", "--outputs", "mesh", "--textures", "none", "--server", address)
	contains(t, run(0, "tower:7", "tower:7:3", "tower:07"), "tower:7 1 LOD 0", "tower:7 3 LOD 0", "tower 7 LOD 0")
}
