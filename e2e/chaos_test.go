//go:build unix

package e2e_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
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
	s3 := must(launch.MinIO(t.TempDir()))
	minio := restartable(t, s3.Process)
	queue := must(launch.Redis())
	t.Cleanup(queue.Kill)
	env := environmentOf(queue.URL, store.S3Config{URL: s3.URL + "/chaos", AccessKey: s3.AccessKey, SecretKey: s3.SecretKey})
	front := frontEnd(t, env, "--no-worker")
	var workers [2]*victim
	for i := range workers {
		workers[i] = restartable(t, start(t, launch.WorkerReady, env, "worker"))
	}
	wiper := redis.NewClient(must(redis.ParseURL(queue.URL)))
	defer wiper.Close()
	chaos(t, front.Announced, []hazard{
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
	})
}

func TestChaosWhenEmbedded(t *testing.T) {
	t.Parallel()
	server := frontEnd(t, nil, "--data", t.TempDir(), "--concurrency", "2")
	kill := hazard{"kill the server", func() { server.crash(0) }}
	chaos(t, server.Announced, []hazard{kill, kill, kill})
}

type hazard struct {
	name   string
	strike func()
}

// chaos uploads different sources to a few assets, and strikes with each hazard in turn as they go.
func chaos(t *testing.T, address string, hazards []hazard) {
	const assets, uploadsPerStrike = 5, 4
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	c := dial(t, address, client.WithReconnectTime(5*time.Minute))
	ctx, stop := context.WithCancel(t.Context())
	var poller, striking sync.WaitGroup
	defer poller.Wait()
	defer stop()
	defer striking.Wait()
	poller.Go(func() { t.Logf("the poller checked %d manifests", poll(ctx, t, c, assets)) })

	var jobs []string
	var turns []int
	newest := map[string]string{}
	strikes := map[string]int{}
	for i := range *chaosBakes {
		asset := fmt.Sprint("asset ", random.IntN(assets))
		source := append(model(3000), fmt.Sprint(i)...)
		recipe := &voxkilnv1.Recipe{Faces: new(uint32(400 + i)), MaxTextureSize: new(uint32(128))}
		header := &voxkilnv1.SourceHeader{Asset: asset, Recipe: recipe}
		job := must(c.Submit(ctx, header, io.NewSectionReader(bytes.NewReader(source), 0, int64(len(source))), nil))
		jobs = append(jobs, job.Id)
		newest[asset] = fmt.Sprintf("%x", sha256.Sum256(source))
		if i%uploadsPerStrike != 1 {
			continue
		}
		// A fault comes a moment after this job starts, while the next ones are being sent.
		striking.Wait()
		for job, err := range c.Watch(ctx, job.Id) {
			if err != nil || job.State != voxkilnv1.StateQueued {
				break
			}
		}
		if len(turns) == 0 {
			turns = random.Perm(len(hazards))
		}
		h := hazards[turns[0]]
		delay := time.Duration(random.IntN(200)) * time.Millisecond
		turns = turns[1:]
		strikes[h.name]++
		striking.Go(func() {
			time.Sleep(delay)
			h.strike()
		})
	}
	striking.Wait()

	states := map[string]int{}
	repeated := 0
	for _, id := range jobs {
		job := must(c.Wait(ctx, id))
		states[job.State]++
		if job.State != voxkilnv1.StateSucceeded && job.State != voxkilnv1.StateSuperseded {
			t.Errorf("a job ended as %v", job)
		} else if job.Attempts > 1 {
			repeated++
		}
	}
	recorded := 0
	for range c.Jobs(ctx, nil) {
		recorded++
	}
	if recorded != len(jobs) {
		t.Errorf("%d uploads made %d jobs", len(jobs), recorded)
	}
	for asset, hash := range newest {
		if m := must(c.Manifest(ctx, asset)); m.Source.Sha256 != hash {
			t.Errorf("%s ended on revision %d, which is not its newest upload", asset, m.Revision)
		}
	}
	verified, _ := voxkiln(t, 0, "verify", "--server", address)
	t.Logf("seed %d: after %v the jobs ended as %v, %d of them on a later attempt. %s", *chaosSeed, strikes, states, repeated, verified)
}

// poll fails the test on a manifest that goes back, vanishes or names an artifact that cannot be had.
func poll(ctx context.Context, t *testing.T, c *client.Client, assets int) (checked int) {
	seen := map[string]uint32{}
	for i := 0; ctx.Err() == nil; i++ {
		time.Sleep(20 * time.Millisecond)
		asset := fmt.Sprint("asset ", i%assets)
		m, err := c.Manifest(ctx, asset)
		if status.Code(err) == codes.NotFound && seen[asset] > 0 || err == nil && m.Revision < seen[asset] {
			t.Errorf("%s went from revision %d to %d (%v)", asset, seen[asset], m.GetRevision(), err)
		}
		if err != nil {
			continue
		}
		for _, a := range m.Artifacts {
			if m.Revision == seen[asset] {
				break
			}
			body, err := c.Download(ctx, a)
			if err == nil {
				_, err = io.Copy(io.Discard, body)
				body.Close()
			}
			if err != nil && ctx.Err() == nil {
				t.Errorf("%s of %s, revision %d: %v", a.Name, asset, m.Revision, err)
			}
		}
		checked++
		seen[asset] = m.Revision
	}
	return checked
}
