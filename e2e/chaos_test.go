//go:build unix

package e2e_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var (
	chaosBakes = flag.Int("chaos.bakes", 20, "how many bakes each chaos test runs")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "what decides the order of the uploads and the faults")
)

// A victim is a process that comes back.
type victim struct {
	*launch.Process
	t testing.TB
}

func restartable(t testing.TB, p *launch.Process) *victim {
	v := &victim{p, t}
	t.Cleanup(func() {
		v.Kill()
		if t.Failed() {
			t.Logf("a process printed:\n%s", v.Output())
		}
	})
	return v
}

func (v *victim) crash(down time.Duration) {
	v.Kill()
	time.Sleep(down)
	if again, err := v.Again(); err != nil {
		v.t.Error(err)
	} else {
		v.Process = again
	}
}

// frontEnd is a server whose port stays the same when it comes back.
func frontEnd(t testing.TB, env []string, args ...string) *victim {
	first := serve(t, env, args...)
	first.Kill()
	return restartable(t, serve(t, env, append(args, "--listen", first.Announced)...))
}

func TestChaosInACluster(t *testing.T) {
	t.Parallel()
	s3 := must(launch.MinIO(t.TempDir(), launch.NoMD5))
	minio := restartable(t, s3.Process)
	queue := must(launch.Redis())
	t.Cleanup(queue.Kill)
	proxy := testservers.ProxyTo(t, store.S3Config{URL: s3.URL + "/chaos", AccessKey: s3.AccessKey, SecretKey: s3.SecretKey})
	env := environmentOf(queue.URL, proxy.Config)
	front := frontEnd(t, env, "--no-worker")
	var workers [2]*victim
	for i := range workers {
		workers[i] = restartable(t, start(t, launch.WorkerReady, env, "worker"))
	}
	wiper := redis.NewClient(must(redis.ParseURL(queue.URL)))
	defer wiper.Close()
	bucket := must(store.OpenS3(t.Context(), proxy.Direct))
	defer bucket.Close()
	trial := newTrial(t, front.Announced)
	trial.run([]hazard{
		{"kill a worker", func() { workers[0].crash(0) }},
		{"freeze a worker until its job is taken", func() {
			frozen := workers[1].Process
			_ = frozen.Signal(syscall.SIGSTOP)
			time.AfterFunc(16*time.Second, func() { _ = frozen.Signal(syscall.SIGCONT) })
			workers[0], workers[1] = workers[1], workers[0]
		}},
		{"kill the front end", func() { front.crash(time.Second) }},
		{"wipe Redis", func() { must(wiper.FlushAll(context.Background()).Result()) }},
		{"restart MinIO", func() { minio.crash(3 * time.Second) }},
		{"slow the store", func() { slowDown(proxy, 3*time.Second) }},
		{"roll back", trial.rollBack},
		{"damage records", func() { trial.damage(bucketRecords(t, bucket)) }},
		{"collect garbage", func() {
			trial.discard()
			// The service allows no grace so short that a run this long would have garbage.
			tally, err := catalog.New(bucket).Collect(t.Context(), catalog.Collection{Grace: time.Minute, History: 24 * time.Hour})
			trial.collected(tally, err, time.Minute)
		}},
	})
}

func TestChaosWhenEmbedded(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := frontEnd(t, nil, "--data", data, "--concurrency", "2")
	trial := newTrial(t, server.Announced)
	kill := hazard{"kill the server", func() { server.crash(0) }}
	trial.run([]hazard{
		kill, kill, kill,
		{"roll back", trial.rollBack},
		{"damage records", func() { trial.damage(folderRecords(data)) }},
		{"collect garbage", func() {
			trial.discard()
			tally, err := trial.client.CollectGarbage(t.Context(), &voxkilnv1.CollectGarbageRequest{GraceSeconds: new(uint32(600))})
			trial.collected(tally, err, 10*time.Minute)
		}},
	})
}

// slowDown delays every call to the store for a while, and leaves one in fifty unanswered.
func slowDown(proxy *testservers.Proxy, span time.Duration) {
	var calls atomic.Int64
	proxy.Spoil(func(_ http.ResponseWriter, call testservers.Call) bool {
		n := calls.Add(1)
		if n%50 == 0 {
			return call.Ignore()
		}
		time.Sleep(time.Duration(25+n%8*25) * time.Millisecond)
		return false
	})
	time.Sleep(span)
	proxy.Heal()
}

// rollBack takes a few assets to their previous revisions. Some have none, or a damaged one.
func (t *trial) rollBack() {
	for range 3 {
		asset := assetName(t.random.IntN(t.assets))
		if m, err := t.client.Rollback(t.Context(), &voxkilnv1.RollbackRequest{Asset: asset}); err == nil {
			t.note(asset, version{m.Revision, m.Source.Sha256})
			t.count("rollbacks", 1)
		}
	}
}

// discarded starts the names of assets that are there only to be deleted.
const discarded = "discarded"

// discard makes garbage: of a source of its own, and of voxels that other assets come to have.
func (t *trial) discard() {
	source := append(model(200), fmt.Sprint(discarded, t.random.Int())...)
	recipe := &voxkilnv1.Recipe{Outputs: []string{voxkilnv1.KindVoxels}, Resolution: new(uint32(4 + t.random.IntN(29)))}
	asset := fmt.Sprint(discarded, t.random.Int()) // A later deletion of one name would start its grace again.
	job := t.submit(asset, source, recipe)
	if job := must(t.client.Wait(t.Context(), job.Id)); job.State != voxkilnv1.StateSucceeded {
		t.Errorf("a job ended as %v", job)
	}
	_, _ = t.client.DeleteAsset(t.Context(), asset) // A fault may stop it.
	if t.firstDiscard.IsZero() {
		t.firstDiscard = time.Now()
	}
}

// collected counts what a collection took, which must be something once garbage is well past its grace.
func (t *trial) collected(tally *voxkilnv1.CollectGarbageResponse, err error, grace time.Duration) {
	t.count("files collected", int(tally.GetArtifacts()+tally.GetSources()))
	// No job records a rollback, so gc cannot know its files. An operator then does as gc says.
	if len(tally.GetProblems()) > 0 {
		for _, err := range t.client.Verify(t.Context(), &voxkilnv1.VerifyRequest{Quick: true, Repair: true}) {
			if err == nil {
				t.count("pages repaired for gc", 1)
			}
		}
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && time.Since(t.firstDiscard) > 4*grace && t.done["files collected"] == 0 {
		t.Errorf("gc has collected nothing: %v", tally)
	}
}

// records list the keys in a folder of a store, and write over one.
type records struct {
	list  func(folder string) []string
	write func(key string, data []byte) error
}

func bucketRecords(t *testing.T, s store.Store) records {
	return records{
		list: func(folder string) (keys []string) {
			infos, _ := s.List(t.Context(), folder+"/", "", 1000) // MinIO may be starting.
			for _, info := range infos {
				keys = append(keys, info.Key)
			}
			return keys
		},
		write: func(key string, data []byte) error {
			return s.Put(t.Context(), key, bytes.NewReader(data), int64(len(data)))
		},
	}
}

func folderRecords(data string) records {
	return records{
		list: func(folder string) []string {
			nested := must(filepath.Glob(filepath.Join(data, folder, "*", "*.json")))
			return append(must(filepath.Glob(filepath.Join(data, folder, "*.json"))), nested...)
		},
		write: func(path string, content []byte) error { return os.WriteFile(path, content, 0o600) },
	}
}

// damage spoils a record of each kind that can be derived from others.
func (t *trial) damage(r records) {
	for _, folder := range []string{"heads", "manifests", "revisions", "results"} {
		keys := slices.DeleteFunc(r.list(folder), func(key string) bool { return strings.Contains(key, discarded) })
		content := []string{"", `{"formatVersion": 1, "manif`, "\x00\xff garbage"}[t.random.IntN(3)]
		if len(keys) > 0 && r.write(keys[t.random.IntN(len(keys))], []byte(content)) == nil {
			t.count("damaged "+folder, 1)
		}
	}
}
