package workers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The stages before and after the pipeline's own.
const (
	stageFetch   = "fetch"
	stagePublish = "publish"
)

// The pipeline's progress fills this part of a job's.
const pipelineStart, pipelineEnd = 0.02, 0.95

// maxStrikes is how often a step may fail while the store works otherwise.
const maxStrikes = 4

// An attempt is one worker's run of a job that it has claimed.
type attempt struct {
	*Manager
	job     *catalog.Job
	options WorkOptions

	mu       sync.Mutex
	stage    string
	progress float64
	moved    bool
}

// run takes the job as far as stored artifacts. It returns an error only when
// ctx ends or the job is taken away; whatever else goes wrong is an outcome.
func (a *attempt) run(ctx context.Context) (outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var heart sync.WaitGroup
	heart.Go(func() { stop(a.heartbeat(ctx)) })
	defer heart.Wait()
	defer stop(nil)

	o, err := a.produce(ctx)
	switch {
	case err == nil, errors.Is(err, errNotHeld):
		return o, err
	case ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	}
	return outcome{failure: internalFailure(err)}, nil
}

func internalFailure(err error) *voxkilnv1.Failure {
	return fault.New(voxkilnv1.ReasonInternal, "look for this job in the worker's log, then upload again", "%v", err)
}

func (a *attempt) produce(ctx context.Context) (outcome, error) {
	if a.job.Kind == voxkilnv1.JobBake {
		// This only saves work, so an error can pass: publishing checks again.
		if current, err := a.catalog.Current(ctx, a.job.Asset); err == nil && current.Manifest.GetRevision() > a.job.Revision {
			return superseded(a.job, current.Manifest.GetRevision()), nil
		}
	}
	dir, err := newScratch()
	if err != nil {
		return outcome{}, err
	}
	defer dir.remove()
	if err := a.persist(ctx, func() error { return a.fetchSource(ctx, dir) }); err != nil {
		return outcome{}, fmt.Errorf("fetch the source: %w", err)
	}
	o, err := a.spawn(ctx, dir)
	if err != nil || o.manifest == nil {
		return o, err
	}
	o.manifest.Asset, o.manifest.Revision = a.job.Asset, a.job.Revision
	a.report(stagePublish, pipelineEnd)
	return o, a.storeArtifacts(ctx, dir, o.manifest)
}

// persist repeats a step until it works. An outage of the store costs the job
// nothing, but a step that keeps failing while heartbeats land will not heal.
func (a *attempt) persist(ctx context.Context, step func() error) error {
	for strikes := 0; ; {
		err := step()
		if err == nil || ctx.Err() != nil {
			return err
		}
		a.logger.Warn("a step of the job failed", "job", a.job.Id, "error", err)
		if a.beat(ctx) == nil {
			strikes++
		}
		if strikes == maxStrikes || !sleep(ctx, a.timing.retry) {
			return err
		}
	}
}

// report notes progress for the next heartbeat. Progress never goes back.
func (a *attempt) report(stage string, progress float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stage, a.progress, a.moved = stage, max(a.progress, progress), true
}

// heartbeat rewrites the record until ctx ends or the job is taken away.
func (a *attempt) heartbeat(ctx context.Context) error {
	for last := time.Now(); sleep(ctx, a.timing.progress); {
		a.mu.Lock()
		due := a.moved || time.Since(last) >= a.timing.heartbeat
		a.mu.Unlock()
		if !due {
			continue
		}
		last = time.Now()
		if err := a.beat(ctx); errors.Is(err, errNotHeld) {
			return err
		}
	}
	return ctx.Err()
}

func (a *attempt) beat(ctx context.Context) error {
	_, err := a.updateHeld(ctx, a.job, func(job *catalog.Job) {
		a.mu.Lock()
		defer a.mu.Unlock()
		job.Stage, job.Progress, a.moved = a.stage, a.progress, false
	})
	return err
}
