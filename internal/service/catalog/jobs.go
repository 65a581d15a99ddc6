package catalog

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Lane is a kind of work that has a queue of its own.
type Lane string

// Uploads and validations are interactive. Imports, re-exports and views are background work.
const (
	Interactive Lane = "interactive"
	Background  Lane = "background"
)

// Lanes lists them all.
var Lanes = []Lane{Interactive, Background}

func (l Lane) markers() string { return openPrefix + string(l) + "/" }

// A Job is the record of one job: what clients see, and what workers need.
type Job struct {
	stamp
	*voxkilnv1.Job
	Input Input
	// Resolved is the recipe to run, which needs no profile.
	Resolved *voxkilnv1.Recipe
	Lane     Lane
	// Origin is that of the revision that a re-export publishes.
	Origin uint32
	// Before is what the revision that a re-export starts from costs.
	Before *voxkilnv1.Footprint
	// Trace is the W3C traceparent of the call that made the job, if it was traced.
	Trace string
	// Subject is what a views job draws, and Shot says how.
	Subject *voxkilnv1.Manifest
	Shot    *voxkilnv1.Shot
	// Drawn is the id of that asset, which outlasts Subject.
	Drawn string
	// Scope is that of the caller who asked for the job.
	Scope Scope
	// Owner is the token of the attempt that holds a running job.
	Owner string
	// Losses counts the attempts whose worker went silent.
	Losses int
	// Publishing is the manifest of a running job whose artifacts are all
	// stored. Any process can finish the job from it.
	Publishing *voxkilnv1.Manifest

	// writer is set in what UpdateJob returns.
	writer *soleWriter
}

func (j *Job) fields() fields {
	return j.Input.with(fields{
		"job": message(&j.Job), "resolvedRecipe": message(&j.Resolved),
		"owner": &j.Owner, "losses": &j.Losses, "publishing": message(&j.Publishing),
		"lane": &j.Lane, "origin": &j.Origin, "trace": &j.Trace, "subject": message(&j.Subject),
		"before": message(&j.Before), "drawn": &j.Drawn, "scope": &j.Scope, "shot": message(&j.Shot),
	})
}

func (j *Job) hollow() bool { return j.Job == nil }

func (j *Job) fits(key string) bool { return j.Id == idOf(key) }

// Serial rises with each write of the record.
func (j *Job) Serial() uint64 { return j.serial }

// CreateJob records a job whose source is stored already, unless its id is taken, and
// returns the record of that id. A queued job of an asset is given its revision.
func (c *Catalog) CreateJob(ctx context.Context, job Job) (created *Job, err error) {
	job.Job = proto.CloneOf(job.Job)
	job.Filename = job.Input.Filename
	job.CreateTime = timestamppb.Now()
	if !job.Ended() {
		if job.Asset != "" {
			job.Revision, err = c.nextRevision(ctx, job.Asset, &job)
			if err != nil {
				return nil, err
			}
		}
		// The marker comes first: one without a record is only litter, but a record
		// without a marker could wait for ever.
		if err := c.markOpen(ctx, job.Lane.markers()+job.Id); err != nil {
			return nil, err
		}
	}
	created, err = updateAndTell(ctx, c, c.store, jobKey(job.Id), func(stored *Job, found bool) error {
		if found {
			return errUnchanged
		}
		*stored = job
		return nil
	})
	if err == nil && !created.Ended() && time.Since(job.CreateTime.AsTime()) > LitterTime/2 {
		err = c.markOpen(ctx, job.Lane.markers()+job.Id)
	}
	return created, err
}

// LitterTime is how long a marker may wait for its record.
const LitterTime = 5 * time.Minute

func (c *Catalog) mark(ctx context.Context, key string) error {
	return storeError(c.store.Put(ctx, key, strings.NewReader(""), 0))
}

// marked returns the rest of each key that starts with prefix.
func (c *Catalog) marked(ctx context.Context, prefix string) (names []string, err error) {
	err = eachPage(ctx, c.store, prefix, func(markers []store.Info) error {
		for _, marker := range markers {
			names = append(names, strings.TrimPrefix(marker.Key, prefix))
		}
		return nil
	})
	return names, err
}

// Job returns a job's record.
func (c *Catalog) Job(ctx context.Context, id string) (*Job, error) {
	if !isID(id) {
		return nil, ErrNotFound
	}
	return readMended[Job](ctx, c.store, jobKey(id), c.mendJob)
}

// UpdateJob applies change to a job's record atomically, and returns the result.
// change runs again whenever another writer gets in first; an error from it ends
// the update with nothing written.
func (c *Catalog) UpdateJob(ctx context.Context, id string, change func(*Job) error) (*Job, error) {
	if !isID(id) {
		return nil, ErrNotFound
	}
	return c.updateJob(ctx, &soleWriter{Store: c.store}, id, change)
}

// UpdateJobAgain is UpdateJob for a job that it, or UpdateJob, has returned. It saves
// a read unless another has written the record since, and change may first see it as it was.
func (c *Catalog) UpdateJobAgain(ctx context.Context, job *Job, change func(*Job) error) (*Job, error) {
	if job.writer == nil {
		return c.UpdateJob(ctx, job.Id, change)
	}
	return c.updateJob(ctx, job.writer, job.Id, change)
}

func (c *Catalog) updateJob(ctx context.Context, writer *soleWriter, id string, change func(*Job) error) (*Job, error) {
	return updateAndTell(ctx, c, writer, jobKey(id), func(job *Job, found bool) error {
		if !found {
			return ErrNotFound
		}
		job.writer = writer
		return change(job)
	})
}

// ListJobs returns the caller's jobs that keep accepts, newest first, and the next
// page's token.
func (c *Catalog) ListJobs(ctx context.Context, page Page, keep func(*Job) bool) ([]*Job, string, error) {
	page.sieve = sieveFor[Job](ctx, c)
	return list(ctx, c.store, jobPrefix, page, keep)
}

// ListJobsButViews is ListJobs for the jobs of every other kind. Views jobs can far outnumber those, so none is read twice.
func (c *Catalog) ListJobsButViews(ctx context.Context, page Page, keep func(*Job) bool) ([]*Job, string, error) {
	inScope := sieveFor[Job](ctx, c)
	page.sieve = func(infos []store.Info) ([]store.Info, error) {
		infos = slices.DeleteFunc(infos, func(info store.Info) bool {
			_, known := c.drawings.get(info.Key)
			return known
		})
		if inScope == nil {
			return infos, nil
		}
		return inScope(infos)
	}
	return list(ctx, c.store, jobPrefix, page, func(job *Job) bool {
		if job.Kind == voxkilnv1.JobViews {
			c.drawings.set(jobKey(job.Id), true)
			return false
		}
		return keep(job)
	})
}

// OpenJobs returns the ids of a lane's jobs that have a marker, oldest first. Every
// job that has not ended has one.
func (c *Catalog) OpenJobs(ctx context.Context, lane Lane) ([]string, error) {
	return c.marked(ctx, lane.markers())
}

// CloseJob removes the marker of a job that has ended.
func (c *Catalog) CloseJob(ctx context.Context, lane Lane, id string) error {
	return storeError(c.store.Delete(ctx, lane.markers()+id))
}

// A request binds an idempotency key to the job that it first made.
type request struct {
	stamp
	job, content string
}

func (r *request) fields() fields { return fields{"job": &r.job, "content": &r.content} }

// ErrKeyReused refuses an idempotency key that came with another upload before.
var ErrKeyReused = errors.New("the idempotency key was used for another source, asset or recipe: give each upload its own")

// JobFor returns the same new job id for every call with a key, whose content must be the same too.
func (c *Catalog) JobFor(ctx context.Context, key, content string) (string, error) {
	r, err := update(ctx, c.store, digestKey(requestPrefix, key), func(r *request, found bool) error {
		if found {
			return errUnchanged
		}
		r.job = NewID()
		r.content = content
		return nil
	})
	if err != nil {
		return "", err
	}
	if r.content != content {
		return "", ErrKeyReused
	}
	return r.job, nil
}

// KeyKnown reports whether JobFor has seen a key.
func (c *Catalog) KeyKnown(ctx context.Context, key string) bool {
	_, err := c.store.Stat(ctx, digestKey(requestPrefix, key))
	return err == nil
}
