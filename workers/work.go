package workers

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/pipeline"
)

// settleTimeout bounds the last writes of a worker that is stopping.
const settleTimeout = 5 * time.Second

// WorkOptions say how a process runs jobs.
type WorkOptions struct {
	// Concurrency is the most jobs at once. It must be at least 1.
	Concurrency int
	// Command is a program that calls RunChild, and its arguments.
	Command []string
	Limits  pipeline.Limits
}

// Work runs jobs until ctx ends. It then stops their child processes and hands
// the jobs back to the queue, at no cost to them.
func (m *Manager) Work(ctx context.Context, options WorkOptions) error {
	if options.Concurrency < 1 || len(options.Command) == 0 {
		return errors.New("a worker needs a concurrency of at least 1 and a command")
	}
	removeAbandonedScratch()
	return m.queue.Consume(ctx, options.Concurrency, func(id string) {
		// errNotHeld is the ordinary end of a repeated notice.
		if err := m.handle(ctx, id, options); err != nil && !errors.Is(err, errNotHeld) {
			m.logger.Warn("the job is left for the reconciler", "job", id, "error", err)
		}
	})
}

// handle claims a job and sees it to its end, or back to the queue.
func (m *Manager) handle(ctx context.Context, id string, options WorkOptions) error {
	// Changes of state use a context that outlasts ctx, so that stopping does not
	// cut one short.
	settling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(settleTimeout, cancel) })()

	var job *catalog.Job
	owner := rand.Text()
	err := m.outlastOutage(settling, func() (err error) {
		job, err = m.claim(settling, id, owner)
		return err
	})
	if err != nil {
		return err
	}
	m.logger.Info("job started", "job", id, "asset", job.Asset, "attempt", job.Attempts)

	a := &attempt{Manager: m, job: job, options: options, stage: job.Stage}
	o, err := a.run(ctx)
	switch {
	case errors.Is(err, errNotHeld):
		m.logger.Warn("job dropped, because it is no longer this worker's", "job", id)
		return nil
	case err != nil:
		return m.handBack(settling, job)
	}
	return m.outlastOutage(settling, func() error { return m.conclude(settling, job, o) })
}

// conclude publishes a bake and ends the job. It can be repeated after an error.
func (m *Manager) conclude(ctx context.Context, held *catalog.Job, o outcome) error {
	if o.manifest != nil {
		job, err := m.updateHeld(ctx, held, func(job *catalog.Job) { job.Stage, job.Publishing = stagePublish, o.manifest })
		if err != nil {
			return err
		}
		if o, err = m.publish(ctx, job); err != nil {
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
	notify(ctx, m.queue, m.logger, held.Id)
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
