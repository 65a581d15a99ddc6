package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// source returns a small model whose bytes differ with n.
func source(n int) []byte { return fmt.Append(must(sample.RawExport(200)), n) }

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func decode[M proto.Message](data []byte, into M) M {
	return must(into, voxkilnv1.DecodeJSON(data, into))
}

// A protocol is a way to upload a source, and to follow its job to the end.
type protocol struct {
	upload func(r *rig, header *voxkilnv1.SourceHeader, source []byte) *voxkilnv1.Job
	watch  func(r *rig, id string) *voxkilnv1.Job
}

var protocols = []protocol{
	{(*rig).uploadByRPC, (*rig).watchByRPC},
	{(*rig).uploadByHTTP, (*rig).watchByHTTP},
}

func (r *rig) uploadByRPC(header *voxkilnv1.SourceHeader, source []byte) *voxkilnv1.Job {
	header = proto.CloneOf(header)
	header.Recipe = &voxkilnv1.Recipe{Outputs: []string{"mesh"}, Textures: new("none")}
	return must(r.Upload(r.t.Context(), header, bytes.NewReader(source), nil))
}

func (r *rig) uploadByHTTP(header *voxkilnv1.SourceHeader, source []byte) *voxkilnv1.Job {
	path := fmt.Sprintf("/v1/assets/%s/source?outputs=mesh&textures=none&unbaked=%t", header.Asset, header.Unbaked)
	got := r.call(http.MethodPut, path, source, "Idempotency-Key", header.IdempotencyKey)
	if got.status != http.StatusAccepted {
		r.t.Errorf("an upload is answered with %d: %s", got.status, got.body)
	}
	return decode(got.body, &voxkilnv1.Job{})
}

func (r *rig) watchByRPC(id string) *voxkilnv1.Job { return must(r.Wait(r.t.Context(), id)) }

func (r *rig) watchByHTTP(id string) *voxkilnv1.Job {
	events := bytes.Split(r.call(http.MethodGet, "/v1/jobs/"+id+"/events", nil).body, []byte("data: "))
	return decode(events[len(events)-1], &voxkilnv1.Job{})
}

// checkArtifact downloads a file in every way.
func (r *rig) checkArtifact(a *voxkilnv1.Artifact) {
	body := must(r.Download(r.t.Context(), a))
	defer body.Close()
	whole := must(io.ReadAll(body)) // The client checks the hash.

	path := "/v1/artifacts/" + a.Sha256
	for _, accepted := range []string{"identity", "gzip", "zstd"} {
		got := r.call(http.MethodGet, path, nil, "Accept-Encoding", accepted)
		var decoded io.Reader = bytes.NewReader(got.body)
		switch got.header.Get("Content-Encoding") { // There is none while every encoder is busy.
		case "gzip":
			decoded = must(gzip.NewReader(decoded))
		case "zstd":
			decoded = must(zstd.NewReader(decoded, zstd.WithDecoderConcurrency(1)))
		}
		if !bytes.Equal(must(io.ReadAll(decoded)), whole) {
			r.t.Errorf("%s has other bytes as %s", a.Name, accepted)
		}
	}
	if part := r.call(http.MethodGet, path, nil, "Range", "bytes=2-99"); !bytes.Equal(part.body, whole[2:100]) {
		r.t.Errorf("a range of %s has other bytes", a.Name)
	}
}

// play does what a game does with an asset that may be changing. It returns the revision that it loaded, or 0.
func (r *rig) play(asset string, seen uint32) uint32 {
	m, err := r.Manifest(r.t.Context(), asset)
	if status.Code(err) == codes.NotFound {
		return 0
	}
	if must(m, err).Revision == seen {
		return seen
	}
	for _, path := range []string{"/v1/assets", "/v1/jobs", "/v1/service", "/metrics", "/readyz"} {
		if got := r.call(http.MethodGet, path, nil); got.status != http.StatusOK {
			r.t.Errorf("%s is answered with %d: %s", path, got.status, got.body)
		}
	}
	for _, a := range m.Artifacts {
		r.checkArtifact(a)
	}
	later := decode(r.call(http.MethodGet, "/v1/assets/"+asset+"/manifest", nil).body, &voxkilnv1.Manifest{})
	if later.Revision < m.Revision {
		r.t.Errorf("%s is at revision %d over gRPC, and then at %d over HTTP", asset, m.Revision, later.Revision)
	}
	loadout := &voxkilnv1.CheckLoadoutRequest{Items: []*voxkilnv1.LoadoutItem{{Asset: asset}, {Asset: "absent"}}}
	overHTTP := r.call(http.MethodPost, "/v1/loadouts:check", must(voxkilnv1.EncodeJSON(loadout)))
	for _, plan := range []*voxkilnv1.CheckLoadoutResponse{
		must(r.CheckLoadout(r.t.Context(), loadout)),
		decode(overHTTP.body, &voxkilnv1.CheckLoadoutResponse{}),
	} {
		if !plan.Items[0].GetFits() || plan.Items[1].GetFits() {
			r.t.Errorf("the loadout of %s and an absent asset is %v", asset, plan)
		}
	}
	return m.Revision
}

// startPlayers plays each revision of the assets that it sees, until stop is called. Each player then makes one more round.
func (r *rig) startPlayers(assets []string) (stop func()) {
	var players sync.WaitGroup
	done := make(chan struct{})
	for _, asset := range slices.Repeat(assets, 2) {
		players.Go(func() {
			var seen uint32
			for last := false; !last; {
				select {
				case <-done:
					last = true
				case <-time.After(100 * time.Millisecond): // Leave the cores to the jobs.
				}
				revision := r.play(asset, seen)
				if revision < seen || last && revision == 0 {
					r.t.Errorf("%s went from revision %d to %d", asset, seen, revision)
				}
				seen = revision
			}
		})
	}
	return func() {
		close(done)
		players.Wait()
	}
}

func TestUploadsWatchersAndPlayersAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, newConfig(t))
	r.work()
	assets := []string{"oak", "elm"}
	defer r.startPlayers(assets)()

	// Each asset gets a bake and an import by each protocol, and each job a watcher by each.
	jobs := make([]*voxkilnv1.Job, 8)
	var callers sync.WaitGroup
	for i := range jobs {
		callers.Go(func() {
			header := &voxkilnv1.SourceHeader{Asset: assets[i%2], Unbaked: i/2%2 == 0}
			jobs[i] = protocols[i/4].upload(r, header, source(i))
			for _, p := range protocols {
				callers.Go(func() {
					if job := p.watch(r, jobs[i].Id); job.State != voxkilnv1.StateSucceeded && job.State != voxkilnv1.StateSuperseded {
						t.Errorf("a job ended as %v", job)
					}
				})
			}
		})
	}
	callers.Wait()
	for i, job := range jobs {
		m := must(r.Manifest(t.Context(), job.Asset))
		if m.Revision != 4 || (job.Revision == 4) != (m.Source.Sha256 == hashOf(source(i))) {
			t.Errorf("after the upload of revision %d, %s is at %d, with the source %v", job.Revision, job.Asset, m.Revision, m.Source)
		}
	}

	batch := must(r.Reexport(t.Context(), &voxkilnv1.Reexport{All: true}))
	for later, err := range r.WatchBatch(t.Context(), batch.Id) {
		batch = must(later, err)
	}
	if batch.Succeeded != uint32(len(assets)) {
		t.Errorf("the re-export ended as %v", batch)
	}
}

func TestRacingRepeatsOfAnUploadMakeOneJob(t *testing.T) {
	t.Parallel()
	r := newRig(t, newConfig(t))
	header := &voxkilnv1.SourceHeader{Asset: "a", IdempotencyKey: "key"}
	ids := make([]string, 8)
	var callers sync.WaitGroup
	for i := range ids {
		callers.Go(func() { ids[i] = protocols[i%2].upload(r, header, source(0)).Id })
	}
	callers.Wait()
	if distinct := slices.Compact(ids); len(distinct) != 1 {
		t.Errorf("the jobs are %v", distinct)
	}
}

func TestStoppingEndsEveryWatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, newConfig(t))
	id := r.uploadByRPC(&voxkilnv1.SourceHeader{Asset: "a"}, source(0)).Id
	var watching, watchers sync.WaitGroup
	for range 4 {
		watching.Add(1)
		watchers.Go(func() {
			started := sync.OnceFunc(watching.Done)
			for _, err := range r.Watch(t.Context(), id) {
				started()
				if err != nil && !strings.Contains(err.Error(), "the job is safe") {
					t.Errorf("a watch ends with %v", err)
				}
			}
		})
	}
	watching.Wait()
	r.stop()
	watchers.Wait()
}

// A panicking store cannot read a manifest.
type panicking struct{ store.Store }

func (s panicking) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if strings.HasPrefix(key, "manifests/") {
		panic(key)
	}
	return s.Store.Get(ctx, key)
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	s := must(store.OpenDir(t.TempDir()))
	t.Cleanup(func() { s.Close() })
	config.Catalog = catalog.New(panicking{s})
	r := newRig(t, config)
	if _, err := r.Manifest(t.Context(), "a"); status.Code(err) != codes.Internal {
		t.Errorf("the call that panics gives %v", err)
	}
	if _, err := r.Job(t.Context(), "a"); status.Code(err) != codes.NotFound {
		t.Errorf("the next call gives %v", err)
	}
}
