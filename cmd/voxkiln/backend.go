package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/internal/store"
	"github.com/voxkiln/voxkiln/pipeline"
	"github.com/voxkiln/voxkiln/workers"
)

// backendFlags are what serve and worker share.
type backendFlags struct {
	redis, s3    string
	instanceRole bool
	concurrency  int
	limits       *pipeline.Limits
}

// defaultConcurrency is low because each job uses every core.
func defaultConcurrency() int { return max(1, runtime.GOMAXPROCS(0)/2) }

func addBackendFlags(flags *pflag.FlagSet) *backendFlags {
	f := &backendFlags{limits: addLimitFlags(flags)}
	flags.StringVar(&f.redis, "redis", "", "the queue's `URL`: redis[s]://[USER:PASSWORD@]HOST:PORT[/DB]")
	flags.StringVar(&f.s3, "s3", "", "the store's `URL`: http[s]://HOST:PORT/BUCKET, with keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	flags.BoolVar(&f.instanceRole, "s3-instance-role", false, "without keys, take credentials from the cloud's instance role")
	flags.IntVar(&f.concurrency, "concurrency", defaultConcurrency(), "run at most `N` jobs at once")
	fromEnvironment(flags, "redis", "s3", "s3-instance-role", "concurrency")
	return f
}

// A backend is a store and a queue, with the jobs that live in them.
type backend struct {
	store   store.Store
	queue   workers.Queue
	catalog *catalog.Catalog
	jobs    *workers.Manager
	logger  *slog.Logger
}

func newBackend(s store.Store, queue workers.Queue, logger *slog.Logger) *backend {
	c := catalog.New(s)
	return &backend{store: s, queue: queue, catalog: c, jobs: workers.NewManager(c, queue, logger), logger: logger}
}

func openEmbedded(ctx context.Context, dir string, logger *slog.Logger) (*backend, error) {
	s, err := store.OpenDir(dir)
	if err != nil {
		return nil, err
	}
	b := newBackend(s, workers.NewLocalQueue(), logger)
	if err := b.jobs.Recover(ctx); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (f *backendFlags) openCluster(ctx context.Context, logger *slog.Logger) (*backend, error) {
	if f.redis == "" || f.s3 == "" {
		return nil, usagef("a cluster needs both --redis and --s3")
	}
	redis.SetLogger(redisLogger{logger})
	queue, err := workers.OpenRedisQueue(ctx, f.redis, logger)
	if errors.Is(err, workers.ErrRedisURL) {
		return nil, usagef("--redis: %w", err)
	} else if err != nil {
		return nil, err
	}
	s, err := store.OpenS3(ctx, store.S3Config{
		URL: f.s3, InstanceRole: f.instanceRole,
		AccessKey: os.Getenv("AWS_ACCESS_KEY_ID"), SecretKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
	})
	if err != nil {
		_ = queue.Close()
		return nil, err
	}
	return newBackend(s, queue, logger), nil
}

func (b *backend) close() {
	if err := errors.Join(b.queue.Close(), b.store.Close()); err != nil {
		b.logger.Warn("the store or the queue did not close", "error", err)
	}
}

// run reconciles jobs beside the tasks, until ctx ends or one of them fails.
func (b *backend) run(ctx context.Context, tasks ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { b.jobs.Reconcile(ctx); return nil })
	for _, task := range tasks {
		group.Go(func() error { return task(ctx) })
	}
	return group.Wait()
}

// worker returns the task that runs jobs, each in a new process of this program.
func (b *backend) worker(concurrency int, limits pipeline.Limits) func(context.Context) error {
	return func(ctx context.Context) error {
		self, err := executable()
		if err != nil {
			return err
		}
		return b.jobs.Work(ctx, workers.WorkOptions{Concurrency: concurrency, Command: []string{self, childName}, Limits: limits})
	}
}

// executable names this program. On Linux the name outlives an upgrade that replaces its file.
func executable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}

func (f *backendFlags) check() error {
	if f.concurrency < 1 {
		return usagef("--concurrency is %d: give at least 1", f.concurrency)
	}
	return nil
}

// redisLogger quietens go-redis, which reports every failed dial.
type redisLogger struct{ logger *slog.Logger }

func (l redisLogger) Printf(ctx context.Context, format string, args ...any) {
	l.logger.DebugContext(ctx, "redis", "message", fmt.Sprintf(format, args...))
}
