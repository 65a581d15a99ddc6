package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An Input is what a user uploaded: all that it takes to bake again.
type Input struct {
	Source   Blob
	Filename string
	// Recipe is the user's own, with no profile's values filled in. It may be nil.
	Recipe *voxkilnv1.Recipe
	Tags   []string
}

func (in *Input) with(f fields) fields {
	f["source"], f["filename"], f["givenRecipe"], f["tags"] = &in.Source, &in.Filename, message(&in.Recipe), &in.Tags
	return f
}

// A head hands out an asset's revision numbers, and names its newest upload.
type head struct {
	stamp
	asset    string
	revision uint32
	job      string
	input    Input
}

func (h *head) fields() fields {
	return h.input.with(fields{"asset": &h.asset, "revision": &h.revision, "job": &h.job})
}

// nextRevision gives job a number above every earlier one of its asset.
func (c *Catalog) nextRevision(ctx context.Context, job *Job) (uint32, error) {
	h, err := update(ctx, c.store, headKey(job.Asset), func(h *head, _ bool) error {
		h.asset, h.job, h.input = job.Asset, job.Id, job.Input
		h.revision++
		return nil
	})
	if err != nil {
		return 0, err
	}
	return h.revision, nil
}

// A Revision is one published result of an asset.
type Revision struct {
	stamp
	Manifest *voxkilnv1.Manifest
	// Job is the id of the job that made it.
	Job   string
	Input Input
}

func (r *Revision) fields() fields {
	return r.Input.with(fields{"manifest": message(&r.Manifest), "job": &r.Job})
}

// A SupersededError refuses a revision because a later one is published.
type SupersededError struct{ By uint32 }

func (e *SupersededError) Error() string {
	return fmt.Sprintf("revision %d is already published", e.By)
}

// Publish makes next its asset's current revision, or returns a
// *SupersededError. Its artifacts must be stored already. Publishing a revision
// again changes nothing and succeeds, even after a later one has replaced it.
func (c *Catalog) Publish(ctx context.Context, next Revision) error {
	asset, number := next.Manifest.GetAsset(), next.Manifest.GetRevision()
	_, err := update(ctx, c.store, manifestKey(asset), func(current *Revision, found bool) error {
		switch published := current.Manifest.GetRevision(); {
		case published == number:
			return errUnchanged
		case published > number:
			if _, err := c.formerRevision(ctx, asset, number); err == nil {
				return errUnchanged
			} else if !errors.Is(err, ErrNotFound) {
				return err
			}
			return &SupersededError{By: published}
		case found:
			// Keeping the revision that leaves, not the one that arrives, means
			// that the history holds only what readers could have seen.
			if err := c.keep(ctx, current); err != nil {
				return err
			}
		}
		*current = Revision{stamp: stamp{serial: current.serial}, Manifest: next.Manifest, Job: next.Job, Input: next.Input}
		return nil
	})
	return err
}

func (c *Catalog) keep(ctx context.Context, r *Revision) error {
	data, err := encode(r)
	if err != nil {
		return err
	}
	key := revisionKey(r.Manifest.GetAsset(), r.Manifest.GetRevision())
	return storeError(c.store.Put(ctx, key, bytes.NewReader(data), int64(len(data))))
}

// Current returns the revision of an asset that readers get.
func (c *Catalog) Current(ctx context.Context, asset string) (*Revision, error) {
	r, _, err := read[Revision](ctx, c.store, manifestKey(asset))
	return r, err
}

// Revision returns a revision that is, or once was, an asset's current one.
func (c *Catalog) Revision(ctx context.Context, asset string, number uint32) (*Revision, error) {
	if r, err := c.Current(ctx, asset); err != nil || r.Manifest.GetRevision() == number {
		return r, err
	}
	return c.formerRevision(ctx, asset, number)
}

func (c *Catalog) formerRevision(ctx context.Context, asset string, number uint32) (*Revision, error) {
	r, _, err := read[Revision](ctx, c.store, revisionKey(asset, number))
	return r, err
}

// ListAssets returns the current revisions of the assets whose ids start with
// prefix, in byte order of their ids, and the next page's token.
func (c *Catalog) ListAssets(ctx context.Context, prefix string, page Page) ([]*Revision, string, error) {
	return list(ctx, c.store, manifestPrefix+escapeID(prefix), page, func(*Revision) bool { return true })
}
