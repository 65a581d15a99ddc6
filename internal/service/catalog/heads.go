package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// mostUploads bounds the uploads that a head remembers.
const mostUploads = 32

// A head hands out an asset's revision numbers. It can be derived from the asset's other records.
type head struct {
	stamp
	asset    string
	revision uint32
	// uploads holds the latest that were accepted, in the order of their stems. The first release kept none.
	uploads []upload
}

// An upload is a job that brings a new source, and the Stem of the revision that it would publish.
type upload struct {
	Job  string `json:"job"`
	Stem uint32 `json:"stem"`
}

func (h *head) fields() fields {
	return fields{"asset": &h.asset, "revision": &h.revision, "uploads": &h.uploads}
}

func (h *head) hollow() bool { return h.revision == 0 }

func (h *head) fits(key string) bool { return key == headKey(h.asset) }

func (*head) expendable() {}

// note remembers a job that has a number, if it is an upload.
func (h *head) note(job *Job, number uint32) {
	h.revision = max(h.revision, number)
	if job == nil || job.Batch != "" || job.Ended() {
		return
	}
	h.uploads = append(h.uploads, upload{Job: job.Id, Stem: cmp.Or(job.Origin, number)})
	slices.SortStableFunc(h.uploads, func(a, b upload) int { return cmp.Compare(a.Stem, b.Stem) })
	h.uploads = h.uploads[max(0, len(h.uploads)-mostUploads):]
}

// nextRevision returns a number above every earlier one of an asset, for a job or for none.
func (c *Catalog) nextRevision(ctx context.Context, asset string, job *Job) (uint32, error) {
	h, err := update(ctx, c.store, headKey(asset), func(h *head, found bool) error {
		if !found {
			if err := c.deriveHead(ctx, asset, h); err != nil {
				return err
			}
		}
		h.note(job, h.revision+1)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return h.revision, nil
}

// head returns an asset's head, which is empty if it has had no number. One that
// is damaged, or is behind a number that is known to be taken, is rebuilt first.
func (c *Catalog) head(ctx context.Context, asset string, taken uint32) (*head, error) {
	h, _, err := read[head](ctx, c.store, headKey(asset))
	if err == nil && h.revision >= taken {
		return h, nil
	} else if errors.Is(err, ErrNotFound) && taken == 0 {
		return &head{}, nil
	}
	return update(ctx, c.store, headKey(asset), func(h *head, _ bool) error {
		h.revision = max(h.revision, taken, 1)
		return c.deriveHead(ctx, asset, h)
	})
}

// deriveHead raises h to the highest number that an asset's manifest, history and recent jobs show.
func (c *Catalog) deriveHead(ctx context.Context, asset string, h *head) error {
	h.asset = asset
	current, err := c.standing(ctx, asset)
	if errors.Is(err, ErrUnavailable) {
		return err
	}
	if errors.Is(err, ErrNotFound) && h.revision == 0 {
		_, err := c.peek(ctx, headKey(asset))
		if errors.Is(err, ErrNotFound) { // The asset is new, so no job need be read.
			return nil
		}
	}
	last, err := c.lastInHistory(ctx, asset)
	if err != nil {
		return err
	}
	if current != nil {
		last = max(last, current.Manifest.GetRevision())
	} else if last > 0 {
		last++ // The revision that replaced it cannot be read.
	}
	h.revision = max(h.revision, last)
	recent, err := listOwn(ctx, c.store, jobPrefix, "", maxScanned)
	if err != nil {
		return err
	}
	return c.noteJobs(ctx, h, recent)
}

// noteJobs has a head remember those of its asset among some jobs and the open ones.
func (c *Catalog) noteJobs(ctx context.Context, h *head, infos []store.Info) error {
	open, err := c.allOpenJobs(ctx)
	if err != nil {
		return err
	}
	for _, id := range open {
		infos = append(infos, store.Info{Key: jobKey(id)})
	}
	for some := range runs(infos, maxPageSize) {
		jobs, _, err := readAll[Job](ctx, c.store, some)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if job != nil && job.Asset == h.asset {
				h.note(job, job.Revision)
			}
		}
	}
	return nil
}

// lastInHistory returns the number of the last revision of an asset that has been replaced, or 0.
func (c *Catalog) lastInHistory(ctx context.Context, asset string) (last uint32, err error) {
	names, err := c.marked(ctx, historyPrefix(asset))
	for _, name := range names {
		last = max(last, numberOf(name))
	}
	return last, err
}

// Previous returns what the next upload of an asset follows, and its number: the latest upload that may yet
// be published, or else the current revision. If there is neither, the input has no recipe and no tags.
func (c *Catalog) Previous(ctx context.Context, asset string) (previous Input, number uint32, err error) {
	current, err := c.latest(ctx, asset)
	if errors.Is(err, ErrNotFound) {
		current = &Revision{}
	} else if err != nil {
		return previous, 0, err
	}
	h, err := c.head(ctx, asset, current.Manifest.GetRevision())
	if err == nil && len(h.uploads) == 0 && h.revision > current.Manifest.GetRevision() {
		err = c.noteJobs(ctx, h, nil)
	}
	if err != nil {
		return previous, 0, err
	}
	job, err := c.underWay(ctx, h, current)
	if err != nil {
		return previous, 0, err
	} else if job != nil {
		return Input{Recipe: job.Input.Recipe, Tags: current.tagsFor(job.Input), TagEdits: current.Input.TagEdits}, job.Revision, nil
	}
	if current.deleted {
		return Input{TagEdits: current.Input.TagEdits}, 0, nil
	}
	return current.Input, current.Manifest.GetRevision(), nil
}

// UploadUnderWay returns the latest upload that may yet replace a current revision, or nil.
func (c *Catalog) UploadUnderWay(ctx context.Context, current *Revision) (*Job, error) {
	h, err := c.head(ctx, current.Manifest.GetAsset(), current.Manifest.GetRevision())
	if err != nil {
		return nil, err
	}
	return c.underWay(ctx, h, current)
}

func (c *Catalog) underWay(ctx context.Context, h *head, current *Revision) (*Job, error) {
	for _, u := range slices.Backward(h.uploads) {
		if u.Stem <= current.Stem() {
			break
		}
		job, err := c.Job(ctx, u.Job)
		if errors.Is(err, ErrUnavailable) {
			return nil, err
		}
		if err == nil && job.Failure == nil {
			return job, nil
		}
	}
	return nil, nil
}
