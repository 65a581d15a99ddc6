package workers

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

// The stages besides the pipeline's own. In stageWait, a job waits for memory, and in stageNoSpace for a full disk or store.
const (
	stageFetch   = "fetch"
	stageWait    = "wait"
	stageNoSpace = "no-space"
	stageStore   = "store"
	stagePublish = "publish"
)

// The pipeline's progress fills this part of a job's.
const pipelineStart, pipelineEnd = 0.02, 0.95

// maxStrikes is how often a step may fail while the store works otherwise.
const maxStrikes = 4

// An attempt is one worker's run of a job that it has claimed.
type attempt struct {
	*worker
	job *catalog.Job
	// setbacks counts the steps that failed and were repeated.
	setbacks int

	mu       sync.Mutex
	stage    string
	progress float64
	// endStage measures the stage that is under way.
	endStage func()
}

// run takes the job as far as stored artifacts. It returns an error only when ctx ends,
// the job is taken away or it should run elsewhere; whatever else goes wrong is an outcome.
func (a *attempt) run(ctx context.Context) (outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var heart sync.WaitGroup
	heart.Go(func() { stop(a.heartbeat(ctx)) })
	heart.Go(func() { a.sendPulses(ctx) })
	defer heart.Wait()
	defer stop(nil)

	a.report(ctx, stageFetch, 0)
	o, err := a.produce(ctx)
	if scratchIsFull(err) || o.failedForSpace() {
		o, err = a.lackSpace(ctx)
	}
	a.endStage()
	o.reached = a.latest()
	switch {
	case err == nil, errors.Is(err, errNotHeld), errors.Is(err, errNoSpace):
		return o, err
	case ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	}
	return outcome{failure: internalFailure(err), reached: o.reached}, nil
}

func internalFailure(err error) *voxkilnv1.Failure {
	if record, ok := errors.AsType[*catalog.UnreadableError](err); ok {
		return fault.New(voxkilnv1.ReasonInternal, record.Remedy(), "%s", record.Fault())
	}
	return exchange.InternalFailure(err)
}

func (a *attempt) produce(ctx context.Context) (o outcome, err error) {
	if a.job.Asset == "" {
		return a.compute(ctx)
	}
	// These two only save work, so an error can pass: publishing checks again.
	if late, ok := errors.AsType[*catalog.SupersededError](a.catalog.Superseded(ctx, a.job)); ok {
		return superseded(a.job, late), nil
	}
	work, err := a.work()
	if err != nil {
		return o, err
	}
	o.manifest, err = a.catalog.Recall(ctx, work)
	if err == nil {
		o.reused = true
		a.metrics.Reused.Inc()
	} else {
		o, err = a.compute(ctx)
		if err != nil || o.manifest == nil {
			return o, err
		}
		if err := a.catalog.Remember(ctx, work, o.manifest); err != nil {
			a.logger.Warn("the result will not be reused", "job", a.job.Id, "error", err)
		}
	}
	m := o.manifest
	m.Asset = a.job.Asset
	m.Revision = a.job.Revision
	m.Tags = a.job.Input.Tags
	m.Source.Name = a.job.Filename
	return o, nil
}

// work is equal for jobs that give equal results. A file's ending can decide its format.
// Each scope has its own results, since a reuse would show that another has baked the same source.
func (a *attempt) work() (string, error) {
	settings, err := proto.MarshalOptions{Deterministic: true}.Marshal(a.job.Resolved)
	ending := strings.ToLower(path.Ext(a.job.Filename))
	work := fmt.Sprintf("%s %s %s %q %x", a.job.Kind, recipe.PipelineVersion, a.job.Input.Source.SHA256, ending, settings)
	return a.job.Scope.Key(work), err
}

// compute runs the pipeline on the source, and stores its artifacts.
func (a *attempt) compute(ctx context.Context) (o outcome, err error) {
	dir, err := a.takeScratch()
	if err != nil {
		return outcome{}, err
	}
	defer func() { a.releaseScratch(dir, err != nil || o.failure != nil) }()
	if err := a.persist(ctx, func() error { return errors.Join(a.fetchSource(ctx, dir), a.fetchViewed(ctx, dir)) }); err != nil {
		return outcome{}, fmt.Errorf("fetch the source: %w", err)
	}
	o, err = a.spawn(ctx, dir)
	files := append(artifactsOf(o.views), o.manifest.GetArtifacts()...)
	if err != nil || len(files) == 0 {
		return o, err
	}
	a.report(ctx, stageStore, pipelineEnd)
	return o, a.storeArtifacts(ctx, dir, files)
}

// persist repeats a step until it works. A store that is down or full costs the job
// nothing, but a step that keeps failing while heartbeats land will not heal.
func (a *attempt) persist(ctx context.Context, step func() error) error {
	stage := a.latest().Stage
	defer a.report(ctx, stage, 0)
	for strikes := 0; ; {
		err := step()
		if err == nil || ctx.Err() != nil || scratchIsFull(err) {
			return err
		}
		a.setbacks++
		switch {
		case !space.IsFull(err):
			a.logger.Warn("a step of the job failed", "job", a.job.Id, "error", err)
			strikes += a.strike(ctx)
		case a.latest().Stage != stageNoSpace:
			a.logger.Warn("the job waits for the store to have space", "job", a.job.Id, "error", err)
			a.report(ctx, stageNoSpace, 0)
		}
		if strikes == maxStrikes || !sleep(ctx, a.timing.retry) {
			return err
		}
	}
}

// strike returns 1 if the store takes a heartbeat, and so is not what failed a step.
func (a *attempt) strike(ctx context.Context) int {
	if err := a.beat(ctx); err != nil {
		return 0
	}
	return 1
}

// report notes progress for the next pulse. Progress never goes back.
func (a *attempt) report(ctx context.Context, stage string, progress float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if stage != a.stage {
		if a.endStage != nil {
			a.endStage()
		}
		start := time.Now()
		_, end := telemetry.Start(ctx, stage)
		a.endStage = func() {
			end(nil)
			a.metrics.Stages.WithLabelValues(stage).Observe(time.Since(start).Seconds())
		}
	}
	a.stage = stage
	a.progress = max(a.progress, progress)
}

func (a *attempt) latest() pulse {
	a.mu.Lock()
	defer a.mu.Unlock()
	return pulse{Stage: a.stage, Progress: a.progress}
}

// heartbeat rewrites the record until ctx ends or the job is taken away. It goes to
// the store and not the queue, so that losing the queue takes no job from its worker.
func (a *attempt) heartbeat(ctx context.Context) error {
	for sleep(ctx, a.timing.heartbeat) {
		if err := a.beat(ctx); errors.Is(err, errNotHeld) {
			return err
		}
	}
	return ctx.Err()
}

func (a *attempt) beat(ctx context.Context) error {
	_, err := a.updateHeld(ctx, a.job, a.latest().apply)
	return err
}
