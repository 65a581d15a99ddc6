package e2e_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func importModel(t *testing.T, c *client.Client, id string, triangles int, tags ...string) {
	header := &voxkilnv1.SourceHeader{Asset: id, Unbaked: true, Tags: tags}
	job := must(c.Upload(t.Context(), header, bytes.NewReader(model(triangles)), nil))
	if job = must(c.Wait(t.Context(), job.Id)); job.State != voxkilnv1.StateSucceeded {
		t.Fatal(job)
	}
}

func TestSearchSortAndTotalReachEveryFrontEndAndCaller(t *testing.T) {
	t.Parallel()
	env := clusterEnvironment(t)
	start(t, launch.WorkerReady, env, "worker")
	writer := dial(t, serve(t, env, "--no-worker").Announced)
	front := serve(t, env, "--no-worker")
	finds := func(want string, args ...string) {
		t.Helper()
		stdout, _ := voxkiln(t, 0, append([]string{"assets", "--json", "--server", front.Announced}, args...)...)
		var ids []string
		for line := range strings.Lines(stdout) {
			ids = append(ids, decode(t, line, &voxkilnv1.Manifest{}).Asset)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%q finds %q, want %q", args, got, want)
		}
	}
	finds("")
	importModel(t, writer, "trellis_lamp_post", 800, "street")
	importModel(t, writer, "PostLamp", 200, "street", "old")
	importModel(t, writer, "rug", 400)
	finds("PostLamp trellis_lamp_post", "--search", "lamp post")
	finds("rug PostLamp trellis_lamp_post", "--sort", "date")
	finds("trellis_lamp_post rug", "--sort", "size", "--limit", "2")
	finds("PostLamp rug trellis_lamp_post", "--sort", "gpu", "--reverse")

	must(writer.TagAsset(t.Context(), &voxkilnv1.TagAssetRequest{Asset: "rug", Add: []string{"street"}}))
	must(writer.DeleteAsset(t.Context(), "PostLamp"))
	finds("rug trellis_lamp_post", "--tag", "street")
	front.Kill()
	front = serve(t, env, "--no-worker")
	finds("PostLamp", "--deleted")
	must(writer.Rollback(t.Context(), &voxkilnv1.RollbackRequest{Asset: "PostLamp"}))
	finds("", "--deleted")

	run := func(code int, args ...string) string {
		stdout, stderr := voxkiln(t, code, append([]string{"assets", "--server", front.Announced}, args...)...)
		return stdout + stderr
	}
	contains(t, run(0, "--limit", "1", "--sort", "date"), "published", "PostLamp", "1 of 3 assets.")
	contains(t, run(0, "--count"), "3 assets\n  street   3\n  old      1\n")
	contains(t, run(0, "--count", "--json", "--tag", "old"), `{"total":1,"tags":[{"tag":"old","assets":1},`)
	contains(t, run(2, "--sort", "weight"), `"weight"`, "name, date, size or gpu")
	contains(t, run(2, "--limit", "0"), "at least 1")

	var ids []string
	for m, err := range writer.Assets(t.Context(), &voxkilnv1.ListAssetsRequest{Sort: "size", PageSize: 1, Offset: 1}) {
		ids = append(ids, must(m, err).Asset)
	}
	if !slices.Equal(ids, []string{"rug", "PostLamp"}) {
		t.Errorf("the pages after an offset have %q", ids)
	}
	text, _ := call(t, 200, "GET "+front.Announced+"/v1/assets?sort=size&pageSize=1", nil)
	token := decode(t, text, &voxkilnv1.ListAssetsResponse{}).NextPageToken
	call(t, 400, "GET "+front.Announced+"/v1/assets?sort=date&pageToken="+token, nil)
}

func TestATeamsTotalAndTagsAreOnlyItsOwn(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--tokens", teamsFile(t))
	root, crimson := newTeam(t, address, "root"), newTeam(t, address, "crimson")
	for _, id := range []string{"crimson/lamp", "violet/lamp", "violet/old", "zinc/lamp"} {
		importModel(t, root.Client, id, 100, "shared", "of "+id)
	}
	must(root.DeleteAsset(t.Context(), "violet/old"))
	for want, request := range map[string]*voxkilnv1.ListAssetsRequest{
		"2 [shared:2 of crimson/lamp:1 of zinc/lamp:1]": {Query: "lamp"},
		"1 [of zinc/lamp:1 shared:1]":                   {Prefix: "z"},
		"0 []":                                          {Deleted: true},
	} {
		request.CountTags = 10
		found := must(crimson.Search(t.Context(), request))
		var tags []string
		for _, count := range found.Tags {
			tags = append(tags, fmt.Sprint(count.Tag, ":", count.Assets))
		}
		if got := fmt.Sprint(found.Total, " ", tags); got != want {
			t.Errorf("%v finds %q, want %q", request, got, want)
		}
	}
}
