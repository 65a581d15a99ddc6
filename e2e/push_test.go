package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const pushedProject = `sources: art
output: out
profiles: {small: {extends: mobile, maxTextureSize: 256}}
assets:
  - {match: '**', recipe: {outputs: mesh}}
  - {match: 'props/**', recipe: {profile: small, engine: three}, tags: [props]}
  - {match: hero/Hero, recipe: {clips: ['anims/*']}}
  - {match: sentry, recipe: {outputs: voxels}}
`

// A checkout is one copy of a project, and the flags with which it pushes.
type checkout struct {
	t     *testing.T
	dir   string
	flags []string
}

func newCheckout(t *testing.T, files fstest.MapFS, flags ...string) checkout {
	c := checkout{t, t.TempDir(), flags}
	must(0, os.CopyFS(c.dir, files))
	return c
}

func (c checkout) save(name string, data []byte) {
	must(0, os.WriteFile(filepath.Join(c.dir, name), data, 0o600))
}

// push returns all that was printed.
func (c checkout) push(code int, flags ...string) string {
	c.t.Helper()
	stdout, stderr := voxkiln(c.t, code, slices.Concat([]string{"push", c.dir}, c.flags, flags)...)
	return stdout + stderr
}

func TestAPushPublishesWhatABuildMakesAndSendsEachSourceOnce(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--tokens", teamsFile(t))
	c := newCheckout(t, fstest.MapFS{
		"voxkiln.yaml":         {Data: []byte(pushedProject)},
		"art/props/barrel.glb": {Data: model(300)},
		"art/props/keg.glb":    {Data: model(300)},
		"art/props/crate.obj":  {Data: []byte(crate)},
		"art/props/wood.mtl":   {Data: []byte("newmtl wood\nmap_Kd ../maps/wood.png\n")},
		"art/maps/wood.png":    {Data: greyPNG()},
		"art/sentry.vox":       {Data: sample.Rig()},
	}, "--server", address, "--token", tokenOf("ann"))
	must(0, os.CopyFS(filepath.Join(c.dir, "art"), character()))
	contains(t, c.push(2), `give --id-prefix "crimson/"`)
	c.flags = append(c.flags, "--id-prefix", "crimson/")
	contains(t, c.push(0, "--dry-run"), "crimson/props/keg: new", "5 new, 0 unchanged. Nothing was pushed")
	contains(t, c.push(0), "5 published, 0 unchanged; 4 sources sent")
	contains(t, c.push(0), "5 unchanged; 0 sources sent")

	voxkiln(t, 0, "build", c.dir)
	service := dial(t, address, client.WithToken(tokenOf("ann")))
	for _, id := range []string{"props/barrel", "props/crate", "sentry", "hero/Hero"} {
		built := decode(t, string(must(os.ReadFile(filepath.Join(c.dir, "out", outdir.ManifestPath(id))))), &voxkilnv1.Manifest{})
		pushed := must(service.Manifest(t.Context(), "crimson/"+id))
		if built.Artifacts[0].Sha256 != pushed.Artifacts[0].Sha256 || !slices.Equal(built.Tags, pushed.Tags) {
			t.Errorf("%s was built as %v, and pushed as %v", id, built, pushed)
		}
	}

	c.save("art/props/barrel.voxkiln.yaml", []byte("maxBytes: 10"))
	contains(t, c.push(1), "barrel.glb: OVER_BUDGET", "4 unchanged, 1 failed; 0 sources sent")
	c.save("art/props/barrel.voxkiln.yaml", []byte("faces: 200"))
	must(0, os.Rename(filepath.Join(c.dir, "art/props/keg.glb"), filepath.Join(c.dir, "art/cask.glb")))
	contains(t, c.push(0), "200 triangles", "2 published, 3 unchanged; 0 sources sent")
	c.save("art/maps/wood.png", append(greyPNG(), 0))
	contains(t, c.push(0, "--json"), `{"asset":"crimson/props/crate","source":"props/crate.obj","state":"published"`, `"sent":true`)

	c.save("art/cask.voxkiln.yaml", []byte("faces: 900000"))
	contains(t, c.push(1), "cask.glb: by the service's profiles", "only an admin's recipe may exceed its profile", "4 unchanged, 1 failed")
}

func TestAPushLeavesTheLaterWorkOfOthersAlone(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--tokens", teamsFile(t))
	files := fstest.MapFS{
		"voxkiln.yaml":           {Data: []byte("sources: art\noutput: out\nassets: [{match: '**', recipe: {outputs: mesh}}]")},
		"art/chair.glb":          {Data: model(100)},
		"art/chair.voxkiln.yaml": {Data: []byte("tags: [seat, draft]")},
	}
	as := func(name string) []string { return []string{"--server", address, "--token", tokenOf(name)} }
	ann := newCheckout(t, files, append(as("ann"), "--id-prefix=crimson/")...)
	bob := newCheckout(t, files, append(as("bob"), "--id-prefix=crimson/")...)
	published := func() *voxkilnv1.Manifest {
		return must(dial(t, address, client.WithToken(tokenOf("ann"))).Manifest(t.Context(), "crimson/chair"))
	}
	ann.push(0)
	contains(t, bob.push(0), "1 unchanged")
	bob.save("art/chair.glb", model(120))
	bob.push(0)
	contains(t, ann.push(1), "has revision 1", "revision 2 (by bob, on 20", "1 behind")
	if m := published(); m.Revision != 2 {
		t.Fatalf("a copy that was out of date published %v", m)
	}

	bob.save("art/chair.glb", model(100))
	contains(t, bob.push(0), "published as revision 3", "0 sources sent")
	voxkiln(t, 0, append([]string{"tag", "crimson/chair", "--add", "approved"}, as("ann")...)...)
	bob.save("art/chair.voxkiln.yaml", []byte("tags: [seat, oak]"))
	contains(t, bob.push(0), "1 retagged")
	if m := published(); m.Revision != 3 || !slices.Equal(slices.Sorted(slices.Values(m.Tags)), []string{"approved", "oak", "seat"}) {
		t.Errorf("after an edit of the tags, the manifest is %v", m)
	}

	ann.save("art/chair.glb", model(120))
	ann.push(1)
	ann.push(0, "--force")
	if m := published(); m.Revision != 4 || !slices.Equal(m.Tags, []string{"draft", "seat"}) {
		t.Errorf("after a forced push, the manifest is %v", m)
	}
}

func TestAPushOfOneChangeBringsBackNothingThatOthersReplaced(t *testing.T) {
	t.Parallel()
	profiles := filepath.Join(t.TempDir(), "profiles.yaml")
	must(0, os.WriteFile(profiles, []byte("mobile: {maxTextureSize: 64}"), 0o600))
	address := embedded(t, "--profiles", profiles)
	files := fstest.MapFS{
		"voxkiln.yaml":  {Data: []byte("sources: art\noutput: out\nassets: [{match: '**', recipe: {outputs: mesh}}]")},
		"art/chair.glb": {Data: model(100)},
	}
	const chair, sidecar = "art/chair.glb", "art/chair.voxkiln.yaml"
	ann := newCheckout(t, files, "--server", address)
	bob := newCheckout(t, files, "--server", address)
	ann.push(0)
	bob.save(chair, model(120))
	contains(t, bob.push(0), "published as revision 2, over revision 1")

	ann.save(sidecar, []byte("height: 2"))
	contains(t, ann.push(1), "has the source of revision 1", "1 behind")
	ann.save(chair, []byte("junk"))
	contains(t, ann.push(1), "1 failed")
	ann.save(chair, model(100))
	ann.save(sidecar, nil)
	contains(t, ann.push(1), "has revision 1", "1 behind") // The bake that failed took a later number than bob's.

	ann.save(chair, model(120))
	ann.save(sidecar, []byte("height: 2"))
	contains(t, ann.push(0), "published as revision 4")
	bob.save(chair, model(140))
	contains(t, bob.push(1), "has the settings of revision 2", "1 behind")
	bob.save(chair, model(100)) // He takes back his own change, which nobody has touched.
	bob.save(sidecar, []byte("height: 2"))
	if said := bob.push(0); strings.Contains(said, "profile") {
		t.Errorf("the profile game is the same on both sides, but it says %s", said)
	}

	voxkiln(t, 0, "delete", "chair", "--server", address)
	contains(t, bob.push(1), "was deleted from the service", "1 behind")
	bob.save(sidecar, []byte("profile: mobile"))
	contains(t, bob.push(0, "--force"), `The service's profile "mobile" is not the project's`, "1 published")
}

func TestAPushWaitsForTheBakesThatTheLastOneQueued(t *testing.T) {
	t.Parallel()
	env := clusterEnvironment(t)
	address := serve(t, env, "--no-worker").Announced
	files := fstest.MapFS{
		"voxkiln.yaml":  {Data: []byte("sources: art\noutput: out")},
		"art/chair.glb": {Data: model(100)},
	}
	c := newCheckout(t, files, "--server", address)
	first := c.push(0, "--no-wait")
	contains(t, first, "1 queued, 0 unchanged; 1 source sent")
	contains(t, c.push(0, "--no-wait"), first[:len("chair: queued as job ")+24], "0 sources sent")
	contains(t, newCheckout(t, files, c.flags...).push(0, "--no-wait"), first[:len("chair: queued as job ")+24])
	other := newCheckout(t, files, c.flags...)
	other.save("art/chair.glb", model(120))
	contains(t, other.push(1, "--no-wait"), "has reached the service first", "1 behind")
	start(t, launch.WorkerReady, env, "worker")
	c.push(0)
	if m := must(dial(t, address).Manifest(t.Context(), "chair")); m.Revision != 1 {
		t.Errorf("the pushes published revision %d", m.Revision)
	}
}
