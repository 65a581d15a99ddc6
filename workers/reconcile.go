package workers

import (
	"context"
	"errors"
	"time"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A job that has outlived suspectLosses workers runs alone from then on, so that a
// guilty one takes no other down with it, and an innocent one is spared. At maxLosses it fails.
const suspectLosses, maxLosses = 2, 5

// Jobs start in order, so those behind the first queueHead that still wait are very
// likely waiting too. Only one sweep in fullSweeps reads their records again.
const queueHead, fullSweeps = 4, 5

// Reconcile repairs what lost notices and dead workers leave behind, until ctx
// ends. Every process runs it, so none is special.
func (m *Manager) Reconcile(ctx context.Context) {
	r := reconciler{Manager: m, stall: m.timing.stall}
	for outage := false; ctx.Err() == nil; sleep(ctx, m.timing.sweep) {
		err := r.sweep(ctx)
		switch {
		case err != nil && !outage && ctx.Err() == nil:
			m.logger.Warn("jobs wait for the store to return", "error", err)
		case err == nil && outage:
			m.logger.Info("the store has returned")
		}
		outage = err != nil
	}
}

// Recover queues every job that has not ended, without waiting to see whether a
// running one is alive. Call it before Work, and only when no other process can
// have the store open.
func (m *Manager) Recover(ctx context.Context) error {
	r := reconciler{Manager: m}
	return r.sweep(ctx)
}

// A reconciler times records on its own clock, so machines' clocks need not agree.
type reconciler struct {
	*Manager
	stall     time.Duration
	seen      map[string]sighting
	queueDown bool
	sweeps    int
	// running and queued are what the sweep has found so far.
	running map[string]bool
	queued  []*catalog.Job
}

// A sighting says since when a record has had a serial, which is 0 for no record.
type sighting struct {
	serial uint64
	since  time.Time
	// waiting is the job, if it was in line for its first attempt and the queue was told.
	waiting *catalog.Job
}

// sweep visits the open jobs. An outage of the store ends it and resets its
// timers, because no worker could have written a heartbeat either.
func (r *reconciler) sweep(ctx context.Context) error {
	earlier := r.seen
	r.seen = map[string]sighting{}
	r.running = map[string]bool{}
	r.queueDown = false
	r.sweeps++
	for _, lane := range catalog.Lanes {
		if err := r.sweepLane(ctx, lane, earlier); err != nil {
			r.seen = nil
			return err
		}
	}
	r.backlog.noteRunning(r.running)
	return nil
}

func (r *reconciler) sweepLane(ctx context.Context, lane catalog.Lane, earlier map[string]sighting) error {
	ids, err := r.catalog.OpenJobs(ctx, lane)
	if err != nil {
		return err
	}
	others := len(r.running)
	age := time.Duration(0)
	r.queued = nil
	inLine := 0
	for _, id := range ids {
		if last := earlier[id]; last.waiting != nil && inLine >= queueHead && r.sweeps%fullSweeps != 0 {
			r.seen[id] = last
			r.queued = append(r.queued, last.waiting)
			continue
		}
		switch err := r.visit(ctx, lane, id, earlier[id]); {
		case errors.Is(err, catalog.ErrUnavailable):
			return err
		case err != nil && !errors.Is(err, errNotHeld):
			r.logger.Error("the job cannot be reconciled", "job", id, "error", err)
		}
		if r.seen[id].waiting != nil {
			inLine++
		}
	}
	for _, job := range r.queued {
		age = max(age, time.Since(job.CreateTime.AsTime()))
	}
	r.metrics.QueueDepth.WithLabelValues(string(lane)).Set(float64(len(r.queued)))
	r.metrics.QueueAge.WithLabelValues(string(lane)).Set(age.Seconds())
	r.metrics.Running.WithLabelValues(string(lane)).Set(float64(len(r.running) - others))
	return nil
}

func (r *reconciler) visit(ctx context.Context, lane catalog.Lane, id string, last sighting) error {
	asked := time.Now()
	// unchanged returns the least time for which the record has had this serial.
	unchanged := func(serial uint64) time.Duration {
		if last.since.IsZero() || last.serial != serial {
			last = sighting{serial: serial, since: time.Now()}
		}
		r.seen[id] = last
		return max(asked.Sub(last.since), 0)
	}
	job, err := r.catalog.Job(ctx, id)
	switch {
	case errors.Is(err, catalog.ErrNotFound):
		if unchanged(0) >= catalog.LitterTime {
			return r.catalog.CloseJob(ctx, lane, id)
		}
	case err != nil:
		return err
	case job.Ended():
		return r.catalog.CloseJob(ctx, lane, id)
	case job.State == voxkilnv1.StateQueued:
		r.queued = append(r.queued, job)
		r.wake(ctx, job)
		if !r.queueDown && !goesFirst(job) {
			r.seen[id] = sighting{waiting: job}
		}
	case unchanged(job.Serial()) >= r.stall:
		return r.rescue(ctx, job)
	default:
		r.running[id] = true
	}
	return nil
}

// wake tries a queue that is down only once a sweep.
func (r *reconciler) wake(ctx context.Context, job *catalog.Job) {
	r.queueDown = r.queueDown || !r.notify(ctx, job)
}

// rescue takes a job from a worker that has gone silent.
func (r *reconciler) rescue(ctx context.Context, stalled *catalog.Job) error {
	if stalled.Publishing != nil {
		o, err := r.publish(ctx, stalled)
		if err != nil {
			return err
		}
		return r.finish(ctx, stalled, o)
	}
	job, err := r.catalog.UpdateJob(ctx, stalled.Id, func(job *catalog.Job) error {
		if job.Serial() != stalled.Serial() {
			return errNotHeld
		}
		if job.Stage != stageWait { // One that waits can have done no harm.
			job.Losses++
		}
		if job.Losses < maxLosses {
			requeue(job)
			return nil
		}
		outcome{failure: fault.New(voxkilnv1.ReasonWorkerLost, "check the workers' logs and memory, then upload again",
			"%d workers went silent while running this job, the last in the stage %q", job.Losses, job.Stage)}.end(job)
		return nil
	})
	if err != nil {
		return err
	}
	r.metrics.Rescued.Inc()
	if job.Ended() {
		r.retire(ctx, job)
		return nil
	}
	r.logger.Warn("job requeued, because its worker went silent", "job", job.Id, "losses", job.Losses)
	r.wake(ctx, job)
	return nil
}
