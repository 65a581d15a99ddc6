package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// A spare is the copy of an asset's manifest record. Nothing else could give that record back:
// a rollback, a deletion and an edit of tags have no job.
type spare struct {
	Revision
	// next is set while the record is being changed, to what it becomes. For an asset's first record, both are the same.
	next *Revision
}

const nextField = "next"

func spareOf(r, next *Revision) *spare {
	kept := &spare{Revision: *r, next: next}
	kept.others = maps.Clone(r.others)
	delete(kept.others, nextField) // A record that was restored from a copy may have kept it.
	return kept
}

func (s *spare) fields() fields {
	all := s.Revision.fields()
	all[nextField] = nested(&s.next)
	return all
}

func (s *spare) fits(key string) bool {
	return s.Revision.fits(key) && (s.next == nil || s.next.fits(key) && !s.newerThan(s.next))
}

func (*spare) expendable() {}

// tip returns the record as it is once any change has been finished.
func (s *spare) tip() *Revision { return cmp.Or(s.next, &s.Revision) }

// first reports whether the copy is of an asset's first record, which may not have been written yet.
func (s *spare) first() bool { return s.next != nil && s.is(s.next) }

// is reports whether two records are of the same revision, after the same edits of its tags.
func (r *Revision) is(other *Revision) bool {
	return r.Job == other.Job && r.Input.TagEdits == other.Input.TagEdits
}

// newerThan goes by the numbers alone.
func (r *Revision) newerThan(other *Revision) bool {
	byNumber := cmp.Compare(r.Manifest.GetRevision(), other.Manifest.GetRevision())
	return cmp.Or(byNumber, cmp.Compare(r.Input.TagEdits, other.Input.TagEdits)) > 0
}

// standing returns an asset's manifest record, which may be a deletion's.
func (c *Catalog) standing(ctx context.Context, asset string) (*Revision, error) {
	return readMended[Revision](ctx, c.store, manifestKey(asset), c.mendManifest)
}

// follows reports whether r is a later revision than another, or the same but for later edits of its tags.
func (r *Revision) follows(other *Revision) bool {
	if r.Job != other.Job {
		return r.Manifest.Revision > other.Manifest.Revision
	}
	return r.Input.TagEdits > other.Input.TagEdits && difference(r, other.withLatestTags(r)) == ""
}

// outdated reports whether a copy is sure to be later than a manifest record that was read after it.
func (c *Catalog) outdated(ctx context.Context, manifest, kept *Revision) (bool, error) {
	if later := kept.follows(manifest); !later || kept.Job == manifest.Job {
		return later, nil
	}
	former, err := c.hold(ctx, revisionKey(manifest.Manifest.Asset, manifest.Manifest.Revision))
	return former != nil && former.Job == manifest.Job, err
}

// keepCopy makes r, which is or was a manifest record, its asset's copy, unless that is as new.
func (c *Catalog) keepCopy(ctx context.Context, r *Revision) error {
	_, err := update(ctx, c.store, copyKey(r.Manifest.GetAsset()), func(kept *spare, found bool) error {
		landed := kept.next != nil && kept.next.is(r)
		if found && !landed && !r.newerThan(&kept.Revision) {
			return errUnchanged
		}
		*kept = *spareOf(r, nil)
		return nil
	})
	return err
}

// currentCopy returns an asset's copy, or ErrNotFound if there is none that can be trusted.
func (c *Catalog) currentCopy(ctx context.Context, asset string) (*spare, error) {
	for behind := store.Absent; ; {
		kept, version, err := read[spare](ctx, c.store, copyKey(asset))
		if errors.Is(err, ErrUnavailable) {
			return nil, err
		} else if err != nil || version == behind {
			return nil, ErrNotFound
		}
		last, err := c.lastInHistory(ctx, asset)
		if err != nil {
			return nil, err
		} else if last < kept.tip().Manifest.Revision {
			return kept, nil
		}
		// It has been replaced: since it was read, or else by an earlier release, which wrote the copy last.
		behind = version
	}
}

// mendManifest is the mender that restores a manifest record from its copy. It finishes
// any change that the copy names, since a reader may have seen that before the damage.
func (c *Catalog) mendManifest(ctx context.Context, key string, lost store.Version) error {
	kept, err := c.currentCopy(ctx, assetOf(key))
	if err != nil {
		return err
	} else if kept.next != nil {
		return c.finishChange(ctx, kept, lost)
	}
	return replace(ctx, c.store, key, &kept.Revision, lost)
}
