package e2e_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func submit(b *testing.B, c *client.Client, header *voxkilnv1.SourceHeader, source []byte) *voxkilnv1.Job {
	return must(c.Submit(b.Context(), header, io.NewSectionReader(bytes.NewReader(source), 0, int64(len(source))), nil))
}

func watchUntil(b *testing.B, c *client.Client, id string, reached func(*voxkilnv1.Job) bool) *voxkilnv1.Job {
	for job, err := range c.Watch(b.Context(), id) {
		if reached(must(job, err)) {
			return job
		}
	}
	b.Fatal("the job ended first")
	return nil
}

func BenchmarkServiceRerunAfterAKill(b *testing.B) {
	env := clusterEnvironment(b)
	c := dial(b, serve(b, env, "--no-worker").Announced)
	source := model(830_000)
	var longest time.Duration
	for i := 0; b.Loop(); i++ {
		doomed := start(b, launch.WorkerReady, env, "worker")
		id := submit(b, c, &voxkilnv1.SourceHeader{Asset: "a"}, append(source, fmt.Sprint(i)...)).Id
		watchUntil(b, c, id, func(job *voxkilnv1.Job) bool { return job.Progress > 0.1 })
		other := start(b, launch.WorkerReady, env, "worker")
		doomed.Kill()
		killed := time.Now()
		rerun := watchUntil(b, c, id, func(job *voxkilnv1.Job) bool { return job.Attempts == 2 })
		longest = max(longest, rerun.StartTime.AsTime().Sub(killed))
		must(c.Wait(b.Context(), id))
		_ = other.Stop()
	}
	b.ReportMetric(longest.Seconds(), "s-longest")
}

// startDelay times a small upload from its first byte to its job's start.
func startDelay(b *testing.B, c *client.Client) time.Duration {
	source := append(model(200), time.Now().String()...)
	sent := time.Now()
	id := submit(b, c, &voxkilnv1.SourceHeader{Asset: "upload", Recipe: &voxkilnv1.Recipe{Outputs: []string{"mesh"}}}, source).Id
	return must(c.Wait(b.Context(), id)).StartTime.AsTime().Sub(sent)
}

func reportDelays(b *testing.B, when string, delays []time.Duration) {
	slices.Sort(delays)
	b.ReportMetric(float64(delays[len(delays)/2].Milliseconds()), "ms-median-"+when)
	b.ReportMetric(float64(delays[len(delays)-1].Milliseconds()), "ms-longest-"+when)
}

// BenchmarkServiceReexport kills every process a third of the way through 1,000 different assets.
func BenchmarkServiceReexport(b *testing.B) {
	const assets = 1000
	env := clusterEnvironment(b)
	front := frontEnd(b, env, "--no-worker")
	worker := restartable(b, start(b, launch.WorkerReady, env, "worker", "--background-concurrency", "2"))
	c := dial(b, front.Announced)
	source := model(200)
	var idle, busy []time.Duration
	for range 41 {
		idle = append(idle, startDelay(b, c))
	}
	var imports []string
	for i := range assets {
		header := &voxkilnv1.SourceHeader{Asset: fmt.Sprint("small/", i), Unbaked: true}
		imports = append(imports, submit(b, c, header, append(source, fmt.Sprint(i)...)).Id)
	}
	for _, id := range imports {
		must(c.Wait(b.Context(), id))
	}
	for runs := 1; b.Loop(); runs++ {
		recipe := &voxkilnv1.Recipe{Outputs: []string{"mesh", "voxels"}, Resolution: new(uint32(15 + runs))}
		batch := must(c.Reexport(b.Context(), &voxkilnv1.Reexport{Prefix: "small/", Recipe: recipe}))
		for restarted := false; batch.State == voxkilnv1.StateRunning; batch = must(c.Batch(b.Context(), batch.Id)) {
			if !restarted && batch.Succeeded > assets/3 {
				worker.Kill()
				front.crash(0)
				worker.crash(0)
				c = dial(b, front.Announced)
				restarted = true
			}
			busy = append(busy, startDelay(b, c))
			time.Sleep(2 * time.Second)
		}
		b.StopTimer()
		for i := range assets {
			revisions := 0
			for range c.Revisions(b.Context(), fmt.Sprint("small/", i)) {
				revisions++
			}
			if revisions != 1+runs || batch.Succeeded != assets {
				b.Fatalf("asset %d has %d revisions, after %v", i, revisions, batch)
			}
		}
		b.StartTimer()
	}
	reportDelays(b, "idle", idle)
	reportDelays(b, "busy", busy)
}

func BenchmarkServiceEightLargeUploads(b *testing.B) {
	source := model(1_020_000) // about 110 MB
	for name, front := range map[string]func() *launch.Process{
		"cluster":  func() *launch.Process { return serve(b, clusterEnvironment(b), "--no-worker") },
		"embedded": func() *launch.Process { return serve(b, nil, "--data", b.TempDir()) },
	} {
		b.Run(name, func(b *testing.B) {
			server := front()
			defer server.Kill()
			for b.Loop() {
				var uploads sync.WaitGroup
				for i := range 8 {
					c := dial(b, server.Announced)
					uploads.Go(func() { submit(b, c, &voxkilnv1.SourceHeader{Asset: fmt.Sprint(i)}, source) })
				}
				uploads.Wait()
			}
			b.ReportMetric(peakMiB(server), "MiB-peak")
			b.ReportMetric(float64(len(source))/1e6, "MB-each")
		})
	}
}

func peakMiB(p *launch.Process) float64 {
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))))
	return float64(must(strconv.Atoi(string(peak[1])))) / 1024
}
