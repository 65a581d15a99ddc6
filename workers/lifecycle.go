package workers

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// errNotHeld means that a job has ended, or belongs to another attempt.
var errNotHeld = errors.New("the job is not this attempt's")

// claim gives a queued job to owner. It can be repeated after an error that
// left the outcome unknown.
func (m *Manager) claim(ctx context.Context, id, owner string) (*catalog.Job, error) {
	return m.catalog.UpdateJob(ctx, id, func(job *catalog.Job) error {
		if job.Owner == owner {
			return nil
		}
		if job.State != voxkilnv1.StateQueued {
			return errNotHeld
		}
		job.State, job.Owner, job.Stage = voxkilnv1.StateRunning, owner, stageFetch
		job.StartTime = timestamppb.Now()
		job.Attempts++
		return nil
	})
}

// updateHeld changes a job's record only while held's owner still has it.
func (m *Manager) updateHeld(ctx context.Context, held *catalog.Job, change func(*catalog.Job)) (*catalog.Job, error) {
	return m.catalog.UpdateJob(ctx, held.Id, func(job *catalog.Job) error {
		if job.State != voxkilnv1.StateRunning || job.Owner != held.Owner {
			return errNotHeld
		}
		change(job)
		return nil
	})
}

// requeue puts a running job's record back to wait for a worker.
func requeue(job *catalog.Job) {
	job.State, job.Owner, job.Stage, job.Progress, job.StartTime = voxkilnv1.StateQueued, "", "", 0, nil
}

// An outcome is how a job ends. One field is set.
type outcome struct {
	manifest *voxkilnv1.Manifest
	report   *voxkilnv1.Report
	failure  *voxkilnv1.Failure
}

// end gives a record its last state. A failed job keeps its stage, to show where.
func (o outcome) end(job *catalog.Job) {
	job.Manifest, job.Report, job.Failure = o.manifest, o.report, o.failure
	job.Owner, job.Publishing, job.EndTime = "", nil, timestamppb.Now()
	switch {
	case o.failure == nil:
		job.State, job.Stage, job.Progress = voxkilnv1.StateSucceeded, "", 1
	case o.failure.Reason == voxkilnv1.ReasonSuperseded:
		job.State, job.Stage = voxkilnv1.StateSuperseded, ""
	default:
		job.State = voxkilnv1.StateFailed
	}
}

func superseded(job *catalog.Job, by uint32) outcome {
	return outcome{failure: fault.New(voxkilnv1.ReasonSuperseded, "upload this source again if it should be the current one",
		"revision %d of %q was not published, because the later revision %d already is", job.Revision, job.Asset, by)}
}

// publish swaps in the manifest that a job's record holds. The revision check
// in the catalog, not ownership of the job, is what stops a stale worker.
func (m *Manager) publish(ctx context.Context, job *catalog.Job) (outcome, error) {
	err := m.catalog.Publish(ctx, catalog.Revision{Manifest: job.Publishing, Job: job.Id, Input: job.Input})
	if late, ok := errors.AsType[*catalog.SupersededError](err); ok {
		return superseded(job, late.By), nil
	}
	return outcome{manifest: job.Publishing}, err
}

// finish writes the last record of a job that held's owner has.
func (m *Manager) finish(ctx context.Context, held *catalog.Job, o outcome) error {
	job, err := m.updateHeld(ctx, held, o.end)
	if err == nil {
		m.retire(ctx, job)
	}
	return err
}

// retire logs a job that has just ended, and removes its marker.
func (m *Manager) retire(ctx context.Context, job *catalog.Job) {
	logger := m.logger.With("job", job.Id, "asset", job.Asset,
		"took", job.EndTime.AsTime().Sub(job.StartTime.AsTime()).Round(time.Millisecond))
	if job.Failure != nil {
		logger = logger.With("reason", job.Failure.Reason, "message", job.Failure.Message)
	}
	logger.Info("job " + job.State)
	if err := m.catalog.CloseJob(ctx, job.Id); err != nil && ctx.Err() == nil {
		logger.Warn("the job's marker is left for the reconciler", "error", err)
	}
}
