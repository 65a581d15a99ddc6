package workers

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/base/reuse"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
)

// settleTimeout bounds the last writes of a worker that is stopping.
const settleTimeout = 5 * time.Second

// WorkOptions say how a process runs jobs.
type WorkOptions struct {
	// Concurrency and Background are the most jobs at once from the interactive lane and from
	// the background lane. The lanes share no slot, so a re-export never keeps an upload waiting.
	Concurrency, Background int
	// Memory is the bytes that the jobs' processes may have together. JobMemory is a hard cap on each.
	Memory, JobMemory int64
	// Timeout is a hard cap on the time of a job's process, less its wait for memory.
	Timeout time.Duration
	// Drain is how long running jobs may go on once the worker is stopping. It alone may be 0.
	Drain time.Duration
	// Command is a program that calls child.Run, and its arguments.
	Command []string
	Limits  recipe.Limits
}

// A worker is what the jobs of one process share.
type worker struct {
	*Manager
	options WorkOptions
	memory  *memoryPool
	spare   reuse.Slot[*scratch]
}

// Work runs jobs until ctx ends, and lets those that are running drain. It then stops
// their child processes and hands the jobs back to the queue, at no cost to them.
func (m *Manager) Work(ctx context.Context, options WorkOptions) error {
	least := min(int64(options.Concurrency), int64(options.Background), options.Memory, options.JobMemory, int64(options.Timeout))
	if least < 1 || len(options.Command) == 0 {
		return errors.New("a worker needs a command, and concurrency, memory and a timeout above 0")
	}
	removeAbandonedScratch()
	w := &worker{Manager: m, options: options, memory: &memoryPool{size: options.Memory}}
	defer w.spare.Clear()
	lanes, ctx := errgroup.WithContext(ctx)
	draining, cancel := outlasting(ctx, options.Drain)
	defer cancel()
	handle := func(id string) {
		if !w.awaitScratch(ctx) {
			return // The reconciler repeats the notice.
		}
		// errNotHeld is the ordinary end of a repeated notice.
		if err := w.handle(draining, id); err != nil && !errors.Is(err, errNotHeld) {
			m.logger.Warn("the job is left for the reconciler", "job", id, "error", err)
		}
	}
	lanes.Go(func() error {
		return m.queue.consume(ctx, queuesOf(catalog.Interactive), options.Concurrency, handle)
	})
	lanes.Go(func() error {
		return m.queue.consume(ctx, queuesOf(catalog.Background), options.Background, handle)
	})
	return lanes.Wait()
}

// outlasting returns a context that ends some time after ctx does.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}

// handle claims a job and sees it to its end, or back to the queue.
func (w *worker) handle(ctx context.Context, id string) error {
	// Changes of state use a context that outlasts ctx, so that stopping does not
	// cut one short.
	settling, cancel := outlasting(ctx, settleTimeout)
	defer cancel()

	var job *catalog.Job
	owner := rand.Text()
	err := w.outlastOutage(settling, func() (err error) {
		job, err = w.claim(settling, id, owner)
		return err
	})
	if err != nil {
		return err
	}
	w.logger.Info("job started", "job", id, "asset", job.Asset, "attempt", job.Attempts, telemetry.By(job.CreatedBy))
	if job.Attempts == 1 {
		w.metrics.Waits.WithLabelValues(string(job.Lane)).Observe(max(0, time.Since(job.CreateTime.AsTime()).Seconds()))
	}
	ctx, end := telemetry.Start(telemetry.Continue(ctx, job.Trace), "job", "job", id, "asset", job.Asset, "kind", job.Kind)
	settling = telemetry.Continue(settling, telemetry.Parent(ctx))

	o, err := (&attempt{worker: w, job: job}).run(ctx)
	if o.failure != nil {
		defer end(o.failure)
	} else {
		defer end(err)
	}
	switch {
	case errors.Is(err, errNotHeld):
		w.logger.Info("job dropped, because it was cancelled or taken over", "job", id)
		return nil
	case err != nil:
		return w.handBack(settling, job)
	}
	return w.outlastOutage(settling, func() error { return w.conclude(settling, job, o) })
}

// conclude publishes a bake and ends the job. It can be repeated after an error.
func (m *Manager) conclude(ctx context.Context, held *catalog.Job, o outcome) error {
	if o.manifest != nil {
		job, err := m.updateHeld(ctx, held, func(job *catalog.Job) {
			job.Stage = stagePublish
			job.Progress = max(job.Progress, o.reached.Progress)
			job.Publishing = o.manifest
			job.Reused = o.reused
		})
		if err != nil {
			return err
		}
		o, err = m.publish(ctx, job)
		if err != nil {
			return err
		}
	}
	return m.finish(ctx, held, o)
}

func (m *Manager) handBack(ctx context.Context, held *catalog.Job) error {
	if _, err := m.updateHeld(ctx, held, requeue); err != nil {
		return err
	}
	m.logger.Info("job handed back", "job", held.Id)
	m.notify(ctx, held)
	return nil
}

// outlastOutage repeats call for as long as the store is unavailable.
func (m *Manager) outlastOutage(ctx context.Context, call func() error) error {
	for {
		if err := call(); !errors.Is(err, catalog.ErrUnavailable) || !sleep(ctx, m.timing.retry) {
			return err
		}
	}
}
