// Package workers runs voxkiln's jobs, from acceptance to a result or a reason.
//
// A job's record in the catalog is the truth, and every step is a
// compare-and-swap of it. A Queue only wakes workers. Each job runs in a child
// process, so a model that crashes a parser takes no other job with it.
package workers

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/voxkiln/voxkiln/internal/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// timing holds the intervals of the life cycle.
type timing struct {
	// progress and heartbeat are the least and most time between writes of a running job.
	progress, heartbeat time.Duration
	// sweep is the time between the reconciler's passes.
	sweep time.Duration
	// stall is how long a running job's record may stay unchanged.
	stall time.Duration
	// litter is how long a marker may wait for its record.
	litter time.Duration
	// retry is the pause after a failed call to the store.
	retry time.Duration
}

var defaultTiming = timing{
	progress: 200 * time.Millisecond, heartbeat: 2 * time.Second,
	sweep: 2 * time.Second, stall: 10 * time.Second, litter: 5 * time.Minute, retry: time.Second,
}

// notifyTimeout keeps a queue's outage from holding up an upload.
const notifyTimeout = time.Second

// A Manager moves the jobs of one catalog through their life cycle. Any number
// of processes may each have one.
type Manager struct {
	catalog *catalog.Catalog
	queue   Queue
	logger  *slog.Logger
	timing  timing
}

// NewManager returns a manager that does nothing until it is called.
func NewManager(c *catalog.Catalog, queue Queue, logger *slog.Logger) *Manager {
	return &Manager{catalog: c, queue: queue, logger: logger, timing: defaultTiming}
}

// A Submission is an upload that has been received whole and checked.
type Submission struct {
	// Kind is a value of Job.Kind. Only a bake has an Asset.
	Kind, Asset string
	Input       catalog.Input
	// Resolved is Input.Recipe with its profile's values filled in.
	Resolved *voxkilnv1.Recipe
	// Body holds the bytes that Input.Source names.
	Body io.ReaderAt
}

// Accept stores a submission and returns its job, which is then sure to end,
// even if the queue is down.
func (m *Manager) Accept(ctx context.Context, s Submission) (*voxkilnv1.Job, error) {
	if err := m.catalog.PutSource(ctx, s.Input.Source, s.Body); err != nil {
		return nil, fmt.Errorf("store the source: %w", err)
	}
	job, err := m.catalog.CreateJob(ctx, s.Kind, s.Asset, s.Input, s.Resolved)
	if err != nil {
		return nil, fmt.Errorf("record the job: %w", err)
	}
	m.logger.Info("job accepted", "job", job.Id, "kind", job.Kind, "asset", job.Asset, "bytes", s.Input.Source.Size)
	notify(ctx, m.queue, m.logger, job.Id)
	return job.Job, nil
}

// notify wakes a worker for a queued job, even after ctx has ended, and reports
// whether it could. If not, a reconciler will.
func notify(ctx context.Context, queue Queue, logger *slog.Logger, id string) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), notifyTimeout)
	defer cancel()
	err := queue.Notify(ctx, id)
	if err != nil {
		logger.Warn("the job waits for the queue to return", "job", id, "error", err)
	}
	return err == nil
}

// sleep waits for d, and reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
