package catalog

import (
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A mender replaces one version of a record that is damaged or missing. It returns ErrNotFound if it has nothing to go by.
type mender func(ctx context.Context, key string, lost store.Version) error

// readMended reads a record, and first has it mended if it is damaged or missing.
func readMended[T any, R record[T]](ctx context.Context, s store.Store, key string, mend mender) (R, error) {
	r, _, err := read[T, R](ctx, s, key)
	version, lost := lossOf(err)
	if !lost {
		return r, err
	}
	if failure := mend(ctx, key, version); errors.Is(failure, ErrNotFound) {
		return nil, err
	} else if failure != nil {
		return nil, failure
	}
	r, _, err = read[T, R](ctx, s, key)
	return r, err
}

func (r *request) hollow() bool { return !isID(r.job) }

func (*request) expendable() {}

func lostFailure(message, remedy string) *voxkilnv1.Failure {
	return &voxkilnv1.Failure{Reason: voxkilnv1.ReasonInternal, Message: message, Remedy: remedy}
}

// Lost reports whether the record only stands in for one that was damaged.
func (j *Job) Lost() bool { return j.Kind == "" && j.State == voxkilnv1.StateFailed }

// mendJob is the mender that ends a job whose record is damaged, so that nothing waits for it.
func (c *Catalog) mendJob(ctx context.Context, key string, lost store.Version) error {
	id := idOf(key)
	if lost == store.Absent {
		return ErrNotFound
	}
	const remedy = "look at the asset's revisions, and upload or re-export it again if this one is not there"
	job := &voxkilnv1.Job{
		Id:         id,
		State:      voxkilnv1.StateFailed,
		Failure:    lostFailure("the job's record was damaged, so its work and its outcome are unknown", remedy),
		CreateTime: timestamppb.New(timeOf(id)),
		EndTime:    timestamppb.Now(),
	}
	return replaceAndTell(ctx, c, key, &Job{Job: job, Lane: Background}, lost)
}

// allOpenJobs returns the ids of the jobs that have a marker, in any lane.
func (c *Catalog) allOpenJobs(ctx context.Context) (all []string, err error) {
	for _, lane := range Lanes {
		ids, err := c.OpenJobs(ctx, lane)
		if err != nil {
			return nil, err
		}
		all = append(all, ids...)
	}
	return all, nil
}

// marker returns the key that a job must have, or "" if it has ended.
func (j *Job) marker() string {
	if j.Ended() {
		return ""
	}
	return j.Lane.markers() + j.Id
}

// marker returns the key that a batch must have, or "" if it has ended.
func (b *Batch) marker() string {
	if b.State != voxkilnv1.StateRunning {
		return ""
	}
	return Round{Batch: b.Id, Number: b.Round}.marker()
}

// peek is Stat for a small object that is often missing. S3 then answers with one request, where Stat must also ask after the bucket.
func (c *Catalog) peek(ctx context.Context, key string) (store.Info, error) {
	body, info, err := c.store.Open(ctx, key)
	if err == nil {
		_ = body.Close() // Nothing was read.
	}
	return info, err
}

// lacks reports whether a marker, which may be "", is missing.
func (c *Catalog) lacks(ctx context.Context, marker string) (bool, error) {
	if marker == "" {
		return false, nil
	}
	_, err := c.store.Stat(ctx, marker)
	if errors.Is(err, ErrNotFound) {
		return true, nil
	}
	return false, storeError(err)
}

// keepMarked writes a marker that is missing. If its work has just ended, it is only litter.
func (c *Catalog) keepMarked(ctx context.Context, marker string) error {
	missing, err := c.lacks(ctx, marker)
	if !missing {
		return err
	}
	return c.markOpen(ctx, marker)
}

// KeepJobOpen restores the marker of a job that has not ended.
func (c *Catalog) KeepJobOpen(ctx context.Context, job *Job) error {
	return c.keepMarked(ctx, job.marker())
}

// KeepBatchOpen restores the marker of a batch that is running.
func (c *Catalog) KeepBatchOpen(ctx context.Context, b *Batch) error {
	return c.keepMarked(ctx, b.marker())
}
