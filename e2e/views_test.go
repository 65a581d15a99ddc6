package e2e_test

import (
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// overlap returns the share of the pixels that either picture covers which both do.
func overlap(a, b image.Image) float64 {
	var both, either float64
	x := a.(*image.NRGBA).Pix
	y := b.(*image.NRGBA).Pix
	for i := 3; i < len(x); i += 4 {
		both += float64(min(x[i], y[i]))
		either += float64(max(x[i], y[i]))
	}
	return both / either
}

// It runs alone, as views are drawn at a low priority and parallel tests would starve them.
func TestViewsLineUpAndAreDrawnOnce(t *testing.T) {
	dir := t.TempDir()
	address := embedded(t, "--data", dir)
	glb := writeFile(t, "mesh.glb", model(4000))
	voxkiln(t, 0, "upload", glb, "--faces", "800", "--textures", "none", "--up", "z", "--height", "3", "--ground", "--server", address)
	vox := writeFile(t, "rig.vox", sample.Rig())
	voxkiln(t, 0, "upload", vox, "--scale", "0.1926", "--vpm", "32", "--outputs", "voxels", "--server", address)
	ask := func(asset string) string {
		text, _ := call(t, 200, "POST "+address+"/v1/assets/"+asset+"/views", nil)
		return decode(t, text, &voxkilnv1.RenderViewsResponse{}).Job.Id
	}
	for asset, want := range map[string]string{"mesh": "source result wireframe voxels error", "rig": "source voxels"} {
		job := must(dial(t, address).Wait(t.Context(), ask(asset)))
		var names []string
		var source image.Image
		for _, view := range job.Views {
			data, _ := call(t, 200, "GET "+address+"/v1/artifacts/"+view.Sha256, nil)
			picture := must(png.Decode(strings.NewReader(data)))
			names = append(names, view.Name)
			if source == nil {
				source = picture
			}
			if share := overlap(source, picture); share < 0.8 || picture.Bounds().Dx() != int(view.Frames*view.Side) {
				t.Errorf("the %s view of %s is %v, and overlaps the source's by %.2f", view.Name, asset, picture.Bounds(), share)
			}
		}
		if got := strings.Join(names, " "); got != want || ask(asset) != job.Id {
			t.Fatalf("%s has the views %q from %v, want %q from one job", asset, got, job, want)
		}
		listed, _ := voxkiln(t, 0, "jobs", "--server", address)
		drawn, _ := voxkiln(t, 0, "jobs", "--kind", "views", "--server", address)
		if strings.Contains(listed, job.Id) || !strings.Contains(drawn, job.Id) {
			t.Errorf("the jobs are\n%s\nand those of views\n%s", listed, drawn)
		}
		if err := os.Remove(filepath.Join(dir, "artifacts", job.Views[0].Sha256)); asset == "rig" && (err != nil || ask(asset) == job.Id) {
			t.Errorf("a view that is gone is not drawn again: %v", err)
		}
	}
}

func TestAnyKeptRevisionIsDrawnAndEqualShotsShareAJob(t *testing.T) {
	address := embedded(t)
	glb := writeFile(t, "mesh.glb", model(200))
	for _, height := range []string{"1", "3"} {
		voxkiln(t, 0, "upload", glb, "--height", height, "--outputs", "mesh", "--server", address)
	}
	route := "POST " + address + "/v1/assets/mesh/views"
	ask := func(body string) *voxkilnv1.Job {
		text, _ := call(t, 200, route, []byte(body))
		return must(dial(t, address).Wait(t.Context(), decode(t, text, &voxkilnv1.RenderViewsResponse{}).Job.Id))
	}
	first := ask(`{"revision": 1, "shot": {"turn": 3, "views": ["result", "source"]}}`)
	second := ask(`{"shot": {"turn": 3, "views": ["result", "source"]}}`)
	if ratio := second.Views[1].Windows[0].Radius / first.Views[1].Windows[0].Radius; math.Abs(ratio-3) > 0.01 {
		t.Errorf("the second revision is drawn %v times as large as the first, want 3", ratio)
	}
	if again := ask(`{"revision": 2, "shot": {"turn": 3, "part": 7, "views": ["source", "voxels", "result"]}}`); again.Id != second.Id {
		t.Errorf("the same pictures are drawn by the jobs %s and %s", second.Id, again.Id)
	}
	call(t, 404, route, []byte(`{"revision": 3}`))
	call(t, 400, route, []byte(`{"revision": 0}`))
	call(t, 400, route, []byte(`{"shot": {"level": 1}}`))
	voxkiln(t, 0, "delete", "mesh", "--server", address)
	call(t, 404, route, nil)
	ask(`{"revision": 2, "shot": {"turn": 0}}`)
}

func TestRetryAndSearch(t *testing.T) {
	t.Parallel()
	env := clusterEnvironment(t)
	address := serve(t, env, "--no-worker").Announced
	c := dial(t, address)
	long := strings.Repeat("É", 60) + " Tower"
	var retried []string
	for _, id := range []string{"Old TOWER", "tree", long} {
		path := writeFile(t, "a.glb", model(200))
		stdout, _ := voxkiln(t, 0, "upload", path, "--id", id, "--outputs", "voxels", "--no-wait", "--json", "--server", address)
		job := address + "/v1/jobs/" + decode(t, stdout, &voxkilnv1.Job{}).Id
		call(t, 400, "POST "+job+"/retry", nil)
		call(t, 200, "POST "+job+"/cancel", nil)
		text, _ := call(t, 200, "POST "+job+"/retry", nil)
		retried = append(retried, decode(t, text, &voxkilnv1.RetryJobResponse{}).Job.Id)
	}
	start(t, "is ready", env, "worker")
	voxkiln(t, 0, append([]string{"watch", "--server", address}, retried...)...)
	for query, want := range map[string]string{
		"tower":     "Old TOWER," + long + ",",
		"e\u0301 t": long + ",",
		"id":        "",
		"":          "Old TOWER,tree," + long + ",",
	} {
		var got string
		for m, err := range c.Assets(t.Context(), &voxkilnv1.ListAssetsRequest{Query: query, PageSize: 1}) {
			got += must(m, err).Asset + ","
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}
