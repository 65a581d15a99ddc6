// Command cluster runs a voxkiln cluster on loopback until it is interrupted:
// Redis, MinIO, a front end and workers. `make cluster` builds and starts it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/voxkiln/voxkiln/internal/service/launch"
)

type cluster struct {
	binary, dir, listen string
	workers             int

	running []*launch.Process
	// lost ends the cluster when one of its processes does.
	lost context.CancelCauseFunc
}

func main() {
	var c cluster
	flag.StringVar(&c.binary, "voxkiln", filepath.Join("bin", "voxkiln"), "the voxkiln `binary` to run")
	flag.StringVar(&c.dir, "data", ".cluster", "the `folder` for data, logs and credentials")
	flag.StringVar(&c.listen, "listen", "127.0.0.1:7420", "the front end's `address`")
	flag.IntVar(&c.workers, "workers", 2, "how many workers to start")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := c.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func (c *cluster) run(ctx context.Context) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.dir, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return err
	case !locked:
		return fmt.Errorf("another cluster is using %s: stop it, or give another -data folder", c.dir)
	}
	defer lock.Close()

	running, lost := context.WithCancelCause(ctx)
	c.lost = lost
	defer c.stop()
	address, err := c.start()
	if err != nil {
		return err
	}
	fmt.Printf(`Redis, MinIO, a front end and %d workers are running.

  Upload a model:   %s upload --server %s MODEL.glb
  Add a worker:     . %s && %[2]s worker
  Logs and data:    %[5]s

The cluster is ready on %[3]s
Press Ctrl-C to stop it.
`, c.workers, c.binary, address, filepath.Join(c.dir, "env"), c.dir)

	<-running.Done()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// start returns the address of the front end.
func (c *cluster) start() (string, error) {
	redis, err := launch.Redis()
	if err != nil {
		return "", err
	}
	c.keep("Redis", redis.Process)
	minio, err := launch.MinIO(filepath.Join(c.dir, "minio"), launch.NoMD5)
	if err != nil {
		return "", err
	}
	c.keep("MinIO", minio.Process)

	env := []string{
		"VOXKILN_REDIS=" + redis.URL,
		"VOXKILN_S3=" + minio.URL + "/voxkiln",
		"AWS_ACCESS_KEY_ID=" + minio.AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + minio.SecretKey,
	}
	script := "export " + strings.Join(env, "\nexport ") + "\n"
	if err := os.WriteFile(filepath.Join(c.dir, "env"), []byte(script), 0o600); err != nil {
		return "", err
	}

	frontEnd, err := c.voxkiln("front-end", launch.Serving, env, "serve", "--no-worker", "--listen", c.listen)
	if err != nil {
		return "", err
	}
	for i := range c.workers {
		if _, err := c.voxkiln(fmt.Sprint("worker-", i+1), launch.WorkerReady, env, "worker"); err != nil {
			return "", err
		}
	}
	return frontEnd.Announced, nil
}

func (c *cluster) voxkiln(name, ready string, env []string, args ...string) (*launch.Process, error) {
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(c.binary, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = log
	process, err := launch.Start(cmd, ready)
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	c.keep(name, process)
	return process, nil
}

func (c *cluster) keep(name string, process *launch.Process) {
	c.running = append(c.running, process)
	go func() {
		<-process.Done()
		c.lost(fmt.Errorf("%s ended after printing:\n%s", name, process.Output()))
	}()
}

// stop ends the workers first and the servers last, so that nothing loses what it needs.
func (c *cluster) stop() {
	for _, process := range slices.Backward(c.running) {
		_ = process.Stop() // It has ended, whatever its exit code.
	}
	os.Remove(filepath.Join(c.dir, "env"))
}
