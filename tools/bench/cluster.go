package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/launch"
)

// variants returns models of one size, no two of which are equal.
func (b *bench) variants(of input) []input {
	derive := b.derived(of)
	models := make([]input, b.models)
	for i := range models {
		models[i] = derive(fmt.Sprintf("model-%03d.glb", i), "stretch", strconv.Itoa(i))
	}
	return models
}

func assetOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".glb") }

// locally shares the models between several commands that run at once.
func (b *bench) locally(models []input, commands int) *trial {
	commands = min(commands, len(models))
	work := fmt.Sprintf("bake of %d models, in commands at once: %d", len(models), commands)
	bake := func(paths []string, dir string) (total sample, err error) {
		samples := make([]sample, commands)
		errs := make([]error, commands)
		var running sync.WaitGroup
		start := time.Now()
		for i := range commands {
			share := paths[i*len(paths)/commands : (i+1)*len(paths)/commands]
			out := dir
			if len(share) == 1 {
				out = filepath.Join(dir, assetOf(share[0]))
			}
			running.Go(func() {
				samples[i], _, errs[i] = timed(b.ctx, nil, append([]string{b.voxkiln, "bake", "-o", out}, share...)...)
			})
		}
		running.Wait()
		total.wall = time.Since(start)
		for _, s := range samples {
			total.cpu += s.cpu
			total.peak = max(total.peak, s.peak)
		}
		if err := errors.Join(errs...); err != nil {
			return total, err
		}
		total.made, err = checkAll(paths, dir)
		return total, err
	}
	return b.add(trial{tool: "voxkiln", work: work, runs: b.clusterRuns, inputs: models, run: bake})
}

func checkAll(paths []string, dir string) (made string, err error) {
	for _, path := range paths {
		if _, err := checkBaked(filepath.Join(dir, assetOf(path))); err != nil {
			return "", fmt.Errorf("%s: %w", assetOf(path), err)
		}
	}
	return fmt.Sprint(len(paths), " assets"), nil
}

// clustered times one upload of all the models to an empty cluster, until the last is published.
// Its processor time is that of every process, from its start to its end.
func (b *bench) clustered(models []input) *trial {
	work := fmt.Sprintf("upload of %d models, to Redis, MinIO, a front end and a worker", len(models))
	upload := func(paths []string, dir string) (s sample, err error) {
		var c cluster
		defer func() { s.cpu += c.stop() }()
		address, err := c.start(b.voxkiln, dir)
		if err != nil {
			return s, err
		}
		s, _, err = timed(b.ctx, nil, append([]string{b.voxkiln, "upload", "--server", address}, paths...)...)
		if err != nil {
			return s, err
		}
		s.peak = 0 // It is only the client's.
		for _, path := range paths {
			asset := assetOf(path)
			out := filepath.Join(dir, asset)
			if _, _, err := timed(b.ctx, nil, b.voxkiln, "fetch", "--server", address, asset, "-o", out); err != nil {
				return s, err
			}
		}
		s.made, err = checkAll(paths, dir)
		return s, err
	}
	return b.add(trial{tool: "voxkiln", work: work, runs: b.clusterRuns, inputs: models, run: upload})
}

// A cluster is its processes, in the order of their start.
type cluster []*launch.Process

// start returns the address of the front end.
func (c *cluster) start(voxkiln, dir string) (string, error) {
	redis, err := launch.Redis()
	if err != nil {
		return "", orMissing(err, "Redis")
	}
	*c = append(*c, redis.Process)
	minio, err := launch.MinIO(filepath.Join(dir, "minio"), launch.NoMD5)
	if err != nil {
		return "", orMissing(err, "MinIO")
	}
	*c = append(*c, minio.Process)
	start := func(ready string, args ...string) (string, error) {
		cmd := exec.Command(voxkiln, args...)
		cmd.Env = environment("VOXKILN_REDIS="+redis.URL, "VOXKILN_S3="+minio.URL+"/voxkiln",
			"AWS_ACCESS_KEY_ID="+minio.AccessKey, "AWS_SECRET_ACCESS_KEY="+minio.SecretKey)
		process, err := launch.Start(cmd, ready)
		if err != nil {
			return "", err
		}
		*c = append(*c, process)
		return process.Announced, nil
	}
	if _, err := start(launch.WorkerReady, "worker"); err != nil {
		return "", err
	}
	return start(launch.Serving, "serve", "--no-worker", "--listen", "127.0.0.1:0")
}

func orMissing(err error, server string) error {
	if errors.Is(err, launch.ErrMissing) {
		return &missingError{server, "run `scripts/tools.sh redis minio`"}
	}
	return err
}

// stop returns the processor time that the cluster took.
func (c cluster) stop() (cpu time.Duration) {
	for _, process := range slices.Backward(c) {
		_ = process.Stop() // It has ended, whatever its exit code.
		cpu += process.CPU()
	}
	return cpu
}
