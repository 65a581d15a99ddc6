package e2e_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

const longName = "props/trellis_lamp_post_with_ivy_variant_"

// teamStudio starts a service whose write tokens are a team's. The folder has its tokens.txt, and three models.
func teamStudio(t *testing.T, args ...string) (address, folder string) {
	const tokens = "admin %s name=ops\nread %s\n" +
		"write %[3]s name=props-team prefix=props/ prefix=shared/\nwrite %[3]s-2 name=night-build prefix=props/\n"
	folder = t.TempDir()
	must(0, os.CopyFS(folder, fstest.MapFS{
		"tokens.txt": {Data: fmt.Appendf(nil, tokens, tokenOf("admin"), tokenOf("read"), tokenOf("write"))},
		"a.glb":      {Data: model(100)},
		"b.glb":      {Data: model(200)},
		"c.glb":      {Data: model(300)},
	}))
	return embedded(t, append(args, "--tokens", filepath.Join(folder, "tokens.txt"))...), folder
}

// publishSmall publishes a small model under some ids, with the settings of a query.
func publishSmall(t *testing.T, address, query string, ids ...string) {
	t.Helper()
	bearer := "Bearer " + tokenOf("admin")
	source := model(100)
	for _, id := range ids {
		route := fmt.Sprintf("PUT %s/v1/assets/%s/source?%s", address, url.PathEscape(id), query)
		_, accepted := call(t, 202, route, source, "Authorization", bearer)
		events, _ := call(t, 200, "GET "+address+accepted.Get("Location")+"/events", nil, "Authorization", bearer)
		contains(t, events, "succeeded")
	}
}

func TestStudioLoadoutIsTrueToWhatIsTyped(t *testing.T) {
	t.Parallel()
	address, folder := teamStudio(t)
	publishSmall(t, address, "outputs=mesh,preview&textures=none", longName+"a", longName+"b")
	publishSmall(t, address, "outputs=mesh&textures=none&compress=meshopt", "packed")
	driveStudio(t, "loadout.js", address, folder)
}

func TestStudioSignOutEndsEverythingInEveryTab(t *testing.T) {
	t.Parallel()
	address, folder := teamStudio(t)
	publishSmall(t, address, "outputs=mesh&textures=none", "props/rock")
	driveStudio(t, "session.js", address, folder)
}

// It runs alone, as a batch is baked at a low priority and parallel tests would starve it.
func TestStudioReexportTotalsAsksAndRecords(t *testing.T) {
	address, folder := teamStudio(t, "--batch-window", "1")
	ids := []string{longName + "a", longName + "b", "not the team's"}
	for i := range 25 {
		ids = append(ids, fmt.Sprintf("props/tile%02d", i))
	}
	publishSmall(t, address, "unbaked=true&outputs=mesh", ids...)
	driveStudio(t, "reexport.js", address, folder)
}
