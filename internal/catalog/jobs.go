package catalog

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Job is the record of one job: what clients see, and what workers need.
type Job struct {
	stamp
	*voxkilnv1.Job
	Input Input
	// Resolved is the recipe to run, which needs no profile.
	Resolved *voxkilnv1.Recipe
	// Owner is the token of the attempt that holds a running job.
	Owner string
	// Losses counts the attempts whose worker went silent.
	Losses int
	// Publishing is the manifest of a running job whose artifacts are all
	// stored. Any process can finish the job from it.
	Publishing *voxkilnv1.Manifest
}

func (j *Job) fields() fields {
	return j.Input.with(fields{
		"job": message(&j.Job), "resolvedRecipe": message(&j.Resolved),
		"owner": &j.Owner, "losses": &j.Losses, "publishing": message(&j.Publishing),
	})
}

// Serial rises with each write of the record.
func (j *Job) Serial() uint64 { return j.serial }

// CreateJob records a queued job for a source that is stored already, and gives
// a bake its revision. kind is a value of Job.Kind; only a bake has an asset.
func (c *Catalog) CreateJob(ctx context.Context, kind, asset string, input Input, resolved *voxkilnv1.Recipe) (*Job, error) {
	now := time.Now()
	job := Job{Input: input, Resolved: resolved, Job: &voxkilnv1.Job{
		Id: newJobID(now), State: voxkilnv1.StateQueued, Kind: kind,
		Filename: input.Filename, CreateTime: timestamppb.New(now),
	}}
	if kind == voxkilnv1.JobBake {
		var err error
		job.Asset = asset
		if job.Revision, err = c.nextRevision(ctx, &job); err != nil {
			return nil, err
		}
	}
	// The marker comes first: one without a record is only litter, but a record
	// without a marker could wait for ever.
	if err := c.store.Put(ctx, openPrefix+job.Id, strings.NewReader(""), 0); err != nil {
		return nil, storeError(err)
	}
	return update(ctx, c.store, jobKey(job.Id), func(stored *Job, found bool) error {
		if found {
			return errUnchanged
		}
		*stored = job
		return nil
	})
}

// Job returns a job's record.
func (c *Catalog) Job(ctx context.Context, id string) (*Job, error) {
	if !jobIDPattern.MatchString(id) {
		return nil, ErrNotFound
	}
	job, _, err := read[Job](ctx, c.store, jobKey(id))
	return job, err
}

// UpdateJob applies change to a job's record atomically, and returns the result.
// change runs again whenever another writer gets in first; an error from it ends
// the update with nothing written.
func (c *Catalog) UpdateJob(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	if !jobIDPattern.MatchString(id) {
		return nil, ErrNotFound
	}
	return update(ctx, c.store, jobKey(id), func(job *Job, found bool) error {
		if !found {
			return ErrNotFound
		}
		return change(job)
	})
}

// ListJobs returns the jobs that keep accepts, newest first, and the next
// page's token.
func (c *Catalog) ListJobs(ctx context.Context, page Page, keep func(*Job) bool) ([]*Job, string, error) {
	return list(ctx, c.store, jobPrefix, page, keep)
}

// OpenJobs returns the ids of the jobs that have a marker, oldest first. Every
// job that has not ended has one.
func (c *Catalog) OpenJobs(ctx context.Context) ([]string, error) {
	const batch = 1000
	var ids []string
	for after := ""; ; {
		markers, err := c.store.List(ctx, openPrefix, after, batch)
		if err != nil {
			return nil, storeError(err)
		}
		for _, marker := range markers {
			ids, after = append(ids, strings.TrimPrefix(marker.Key, openPrefix)), marker.Key
		}
		if len(markers) < batch {
			return ids, nil
		}
	}
}

// CloseJob removes the marker of a job that has ended.
func (c *Catalog) CloseJob(ctx context.Context, id string) error {
	return storeError(c.store.Delete(ctx, openPrefix+id))
}
