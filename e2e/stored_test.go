package e2e_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestAFailedJobsSourceIsBakedAgainWithOtherSettingsAndNoBytes(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	address := serve(t, nil, "--data", data).Announced
	source := model(800)
	_, accepted := call(t, 202, "PUT "+address+"/v1/assets/chair/source?filename=chair.glb&max-bytes=10&tag=seat", source)
	failed := lastEvent(t, address, accepted)
	hash := fmt.Sprintf("%x", sha256.Sum256(source))
	if failed.Failure == nil || failed.SourceSha256 != hash || failed.Recipe.GetMaxBytes() != 10 || fmt.Sprint(failed.Tags) != "[seat]" {
		t.Fatalf("the first job ended as %v", failed)
	}

	again := "PUT " + address + "/v1/assets/chair/source?filename=chair.glb&outputs=mesh&faces=300&stored="
	_, accepted = call(t, 202, again+hash, nil)
	if m := lastEvent(t, address, accepted).Manifest; m.GetSource().GetSha256() != hash || m.Artifacts[0].GetTriangles() != 300 {
		t.Fatalf("the second job published %v", m)
	}
	text, _ := call(t, 400, again+hash, source)
	contains(t, text, "has a file too")
	text, _ = call(t, 400, again+"abc", nil)
	contains(t, text, "64 lower-case")
	call(t, 404, again+strings.Repeat("0", 64), nil)

	stored := must(filepath.Glob(filepath.Join(data, "sources", hash)))
	must(0, os.WriteFile(stored[0], source[:100], 0o600))
	text, _ = call(t, 404, again+hash, nil)
	contains(t, text, "upload the file itself")
}

func TestATeamBakesOnlyItsOwnStoredSourcesThroughAnyFrontEnd(t *testing.T) {
	t.Parallel()
	env := clusterEnvironment(t)
	first := serve(t, env, "--tokens", teamsFile(t)).Announced
	second := serve(t, env, "--no-worker", "--tokens", teamsFile(t)).Announced
	stored := func(tm *team, asset string, job *voxkilnv1.Job) codes.Code {
		header := &voxkilnv1.SourceHeader{Asset: asset, Unbaked: true, StoredSource: job.SourceSha256}
		_, err := tm.Upload(t.Context(), header, bytes.NewReader(nil), nil)
		return status.Code(err)
	}
	ann, bob, violet := newTeam(t, first, "ann"), newTeam(t, second, "bob"), newTeam(t, second, "violet")
	chair := ann.publish("crimson/chair", model(100), "")
	if code := stored(violet, "violet/chair", chair); code != codes.NotFound {
		t.Errorf("another team's source gave %v", code)
	}
	if code := stored(bob, "crimson/seat", chair); code != codes.OK {
		t.Errorf("the team's own source, under a new id, gave %v", code)
	}
	if code := stored(bob, "crimson/seat", &voxkilnv1.Job{SourceSha256: strings.Repeat("0", 64)}); code != codes.NotFound {
		t.Errorf("a source that never was gave %v", code)
	}
	if code := stored(bob, "crimson/table", ann.publish("crimson/table", model(120), "")); code != codes.OK {
		t.Errorf("the asset's own source, just after a search that missed, gave %v", code)
	}
}
