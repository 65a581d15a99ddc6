package workers

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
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
		job.State = voxkilnv1.StateRunning
		job.Owner = owner
		job.Stage = stageFetch
		job.StartTime = timestamppb.Now()
		job.Attempts++
		return nil
	})
}

// updateHeld changes a job's record only while held's owner still has it.
func (m *Manager) updateHeld(ctx context.Context, held *catalog.Job, change func(*catalog.Job)) (*catalog.Job, error) {
	return m.catalog.UpdateJobAgain(ctx, held, func(job *catalog.Job) error {
		if job.State != voxkilnv1.StateRunning || job.Owner != held.Owner {
			return errNotHeld
		}
		change(job)
		return nil
	})
}

// requeue puts a running job's record back to wait for a worker.
func requeue(job *catalog.Job) {
	job.State = voxkilnv1.StateQueued
	job.Owner = ""
	job.Stage = ""
	job.Progress = 0
	job.StartTime = nil
}

// An outcome is how a job ends. It has a manifest, a report, views or a failure.
type outcome struct {
	// reused says that the manifest is a stored result's.
	reused   bool
	manifest *voxkilnv1.Manifest
	report   *voxkilnv1.Report
	views    []*voxkilnv1.View
	failure  *voxkilnv1.Failure
	// unmet makes a job that was superseded count as failed.
	unmet bool
	// reached is how far the attempt got, if that is known.
	reached pulse
}

// end gives a record its last state. A failed job keeps its stage, to show where.
func (o outcome) end(job *catalog.Job) {
	if o.reached.Stage != "" {
		o.reached.apply(job)
	}
	job.Manifest = o.manifest
	job.Report = o.report
	job.Views = o.views
	job.Failure = withResetRemedy(o.failure, job.Job)
	job.Owner = ""
	job.Publishing = nil
	job.Subject = nil
	job.Shot = nil
	job.EndTime = timestamppb.Now()
	switch {
	case o.failure == nil:
		job.State = voxkilnv1.StateSucceeded
		job.Stage = ""
		job.Progress = 1
		job.Revision = o.manifest.GetRevision()
	case o.failure.Reason == voxkilnv1.ReasonSuperseded && !o.unmet:
		job.State = voxkilnv1.StateSuperseded
		job.Stage = ""
	case o.failure.Reason == voxkilnv1.ReasonCancelled:
		job.State = voxkilnv1.StateCancelled
	default:
		job.State = voxkilnv1.StateFailed
	}
}

// UnexpectedRemedy is for an upload that finds another revision than the one that it expects to replace.
const UnexpectedRemedy = "look at the asset's revisions, and upload again expecting the latest if this one should replace it"

func superseded(job *catalog.Job, late *catalog.SupersededError) outcome {
	if job.Batch != "" {
		return outcome{failure: fault.New(voxkilnv1.ReasonSuperseded, "re-export it again if that is still wanted",
			"%q was left as it is, because the version that the batch selected is no longer the latest: %v", job.Asset, late)}
	}
	if job.ExpectedRevision != nil {
		return outcome{unmet: true, failure: fault.New(voxkilnv1.ReasonSuperseded, UnexpectedRemedy,
			"revision %d of %q was not published, because %v", job.Revision, job.Asset, late)}
	}
	return outcome{failure: fault.New(voxkilnv1.ReasonSuperseded, "upload this source again if it should be the current one",
		"revision %d of %q was not published, because %v", job.Revision, job.Asset, late)}
}

var cancelled = outcome{failure: fault.New(voxkilnv1.ReasonCancelled, "send it again if it is still wanted", "the job was cancelled")}

// Cancel ends a job, unless it has ended or is publishing, and returns it either
// way. Its worker stops the child process at the next heartbeat.
func (m *Manager) Cancel(ctx context.Context, id string) (*catalog.Job, error) {
	job, err := m.catalog.UpdateJob(ctx, id, func(job *catalog.Job) error {
		if job.Ended() || job.Publishing != nil {
			return errNotHeld
		}
		m.freshen(ctx, job)
		cancelled.end(job)
		return nil
	})
	if errors.Is(err, errNotHeld) {
		return m.catalog.Job(ctx, id)
	} else if err == nil {
		m.retire(ctx, job)
	}
	return job, err
}

// publish swaps in the manifest that a job's record holds. The revision check
// in the catalog, not ownership of the job, is what stops a stale worker.
func (m *Manager) publish(ctx context.Context, job *catalog.Job) (outcome, error) {
	ctx, end := telemetry.Start(ctx, stagePublish)
	var published *voxkilnv1.Manifest
	// An outage may have outlasted the grace that keeps unpublished artifacts from a collection.
	err := m.catalog.HasArtifacts(ctx, job.Publishing)
	if err == nil {
		err = m.laterUpload(ctx, job)
	}
	if err == nil {
		revision := catalog.Revision{Manifest: job.Publishing, Job: job.Id, Input: job.Input, Origin: job.Origin}
		revision.By = job.CreatedBy
		revision.Expected = job.ExpectedRevision
		published, err = m.catalog.Publish(ctx, revision)
	}
	end(err)
	if late, ok := errors.AsType[*catalog.SupersededError](err); ok {
		return superseded(job, late), nil
	} else if errors.Is(err, catalog.ErrNotFound) {
		return outcome{failure: internalFailure(errors.New("an artifact was removed from the store before it was published"))}, nil
	} else if err != nil && !errors.Is(err, catalog.ErrUnavailable) {
		return outcome{failure: internalFailure(err)}, nil
	}
	return outcome{manifest: published}, err
}

// finish writes the last record of a job that held's owner has.
func (m *Manager) finish(ctx context.Context, held *catalog.Job, o outcome) error {
	job, err := m.updateHeld(ctx, held, o.end)
	if err == nil {
		m.retire(ctx, job)
	}
	return err
}

// retire logs and counts a job that has just ended, and removes its marker.
func (m *Manager) retire(ctx context.Context, job *catalog.Job) {
	logger := m.logger.With("job", job.Id, "asset", job.Asset, telemetry.By(job.CreatedBy),
		"took", job.EndTime.AsTime().Sub(job.CreateTime.AsTime()).Round(time.Millisecond))
	if job.Failure != nil {
		logger = logger.With("reason", job.Failure.Reason, "message", job.Failure.Message)
	}
	logger.Info("job " + job.State)
	m.metrics.Ended.WithLabelValues(job.Kind, job.State, job.Failure.GetReason()).Inc()
	if manifest := job.Manifest; manifest != nil {
		m.metrics.BytesSaved.Add(max(0, float64(manifest.GetSource().GetSizeBytes())-float64(manifest.Footprint().SizeBytes)))
	}
	if err := m.catalog.CloseJob(ctx, job.Lane, job.Id); err != nil && ctx.Err() == nil {
		logger.Warn("the job's marker is left for the reconciler", "error", err)
	}
}
