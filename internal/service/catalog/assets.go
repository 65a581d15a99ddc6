package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An Input is what a user uploaded: all that it takes to bake again.
type Input struct {
	Source   Blob
	Filename string
	// Recipe is the user's own, with no profile's values filled in. It may be nil.
	Recipe *voxkilnv1.Recipe
	Tags   []string
	// TagEdits counts the edits of the asset's tags that Tags allows for. Publishing applies any later ones.
	TagEdits uint32
}

func (in *Input) with(f fields) fields {
	f["source"] = &in.Source
	f["filename"] = &in.Filename
	f["givenRecipe"] = message(&in.Recipe)
	f["tags"] = &in.Tags
	f["tagEdits"] = &in.TagEdits
	return f
}

// A Revision is one published result of an asset.
type Revision struct {
	stamp
	Manifest *voxkilnv1.Manifest
	// Job is the id of the job that made it.
	Job   string
	Input Input
	// Origin is the number taken by the upload, rollback or deletion that it stems
	// from, or 0 if that is its own. A re-export inherits it, and so never undoes a later one.
	Origin uint32
	// By is the name of the caller who asked for it, if any. Time is when it was published, or zero if that was not recorded.
	By   string
	Time time.Time
	// Expected, if it is set, is the only revision that Publish may replace with it. It is not stored.
	Expected *uint32
	// deleted marks the record that stands in for a deleted asset, and fences its older jobs.
	deleted bool
	// replaced is the revision that was published before.
	replaced uint32
	// floor is the number of the asset's last deletion, below which all is garbage.
	floor     uint32
	floorTime time.Time
	tagLog    tagLog
}

func (r *Revision) fields() fields {
	return r.Input.with(fields{
		"manifest": message(&r.Manifest), "job": &r.Job, "origin": &r.Origin,
		"deleted": &r.deleted, "replaced": &r.replaced, "floor": &r.floor, "floorTime": &r.floorTime,
		"tagLog": &r.tagLog, "by": &r.By, "time": &r.Time,
	})
}

func (r *Revision) hollow() bool { return r.Manifest == nil }

func (r *Revision) fits(key string) bool {
	asset := r.Manifest.Asset
	return key == manifestKey(asset) || key == copyKey(asset) || key == revisionKey(asset, r.Manifest.Revision)
}

// Stem returns the Origin of a re-export of r.
func (r *Revision) Stem() uint32 { return cmp.Or(r.Origin, r.Manifest.GetRevision()) }

// A SupersededError refuses a revision because of a later one.
type SupersededError struct {
	By    uint32
	Cause Cause
	// expected is the revision that the upload named, for the causes Unexpected and Preceded.
	expected uint32
}

// A Cause is the kind of change that supersedes a revision.
type Cause int

const (
	// Replaced is an upload or a rollback that is published.
	Replaced Cause = iota
	// Deleted is a deletion.
	Deleted
	// Revised is a re-export that has changed the settings.
	Revised
	// Uploading is an upload that is yet to be published.
	Uploading
	// Unexpected is anything but the revision that an upload expects to replace.
	Unexpected
	// Preceded is an upload that is yet to be published, and came before one that expects a revision.
	Preceded
)

func (e *SupersededError) Error() string {
	switch e.Cause {
	case Deleted:
		return "the asset has been deleted"
	case Revised:
		return fmt.Sprintf("a re-export has since given the asset other settings, which revision %d has", e.By)
	case Uploading:
		return fmt.Sprintf("revision %d is being uploaded, with other settings", e.By)
	case Unexpected:
		return fmt.Sprintf("the upload expects to replace %s, but %s is published", revisionOrNone(e.expected), revisionOrNone(e.By))
	case Preceded:
		return fmt.Sprintf("the upload expects to replace %s, but revision %d is being uploaded", revisionOrNone(e.expected), e.By)
	}
	return fmt.Sprintf("the later revision %d is already published", e.By)
}

// outranks returns a *SupersededError if r is later than a revision of that origin and number.
func (r *Revision) outranks(origin, number uint32) error {
	switch {
	case cmp.Or(cmp.Compare(r.Stem(), cmp.Or(origin, number)), cmp.Compare(r.Manifest.GetRevision(), number)) <= 0:
		return nil
	case r.deleted:
		return &SupersededError{By: r.Manifest.GetRevision(), Cause: Deleted}
	}
	return &SupersededError{By: r.Manifest.GetRevision()}
}

// Superseded returns a *SupersededError if it is too late for a job to publish.
func (c *Catalog) Superseded(ctx context.Context, job *Job) error {
	current, err := c.standing(ctx, job.Asset)
	if err != nil {
		return err
	}
	return cmp.Or(current.meets(job.ExpectedRevision), current.outranks(job.Origin, job.Revision))
}

// Publish makes next its asset's current revision and returns its manifest, or a
// *SupersededError. Its artifacts must be stored already. An upload that a re-export of an older
// source has overtaken gets a new number, so that numbers only rise. Publishing a revision
// again changes nothing and succeeds, even after a later one has replaced it.
func (c *Catalog) Publish(ctx context.Context, next Revision) (published *voxkilnv1.Manifest, err error) {
	asset := next.Manifest.GetAsset()
	number := next.Manifest.GetRevision()
	_, err = c.updateStanding(ctx, asset, func(current *Revision, found bool) error {
		published = current.Manifest
		if found && current.Job == next.Job {
			return errUnchanged
		}
		if late := cmp.Or(current.meets(next.Expected), current.outranks(next.Origin, number)); late != nil {
			former, err := c.madeBy(ctx, asset, number, next.Job)
			published = former
			if err != nil || former == nil {
				return cmp.Or(err, late)
			}
			return errUnchanged
		}
		arriving := next
		arriving.stamp = stamp{serial: current.serial}
		arriving.Manifest = proto.CloneOf(next.Manifest)
		arriving.Origin = next.Stem()
		arriving.Time = time.Now().UTC()
		arriving.replaced = current.Manifest.GetRevision()
		arriving.floor = current.floor
		arriving.floorTime = current.floorTime
		arriving.tagLog = current.tagLog
		arriving.setTags(current.tagsFor(next.Input), current.Input.TagEdits)
		if arriving.replaced >= number {
			var err error
			arriving.Manifest.Revision, err = c.nextRevision(ctx, asset, nil)
			if err != nil {
				return err
			}
		}
		if next.deleted {
			arriving.floor = arriving.Manifest.Revision
			arriving.floorTime = time.Now().UTC()
		}
		if current.deleted {
			arriving.replaced = current.replaced
			if next.Manifest.RestoredFrom != nil {
				arriving.floor = 0 // Whatever a collection has left of the history comes back too.
			}
		}
		*current = arriving
		published = arriving.Manifest
		return nil
	})
	if err != nil {
		return nil, err
	}
	return published, nil
}

// madeBy returns the manifest that a job once published, from some number on, or nil.
func (c *Catalog) madeBy(ctx context.Context, asset string, from uint32, job string) (*voxkilnv1.Manifest, error) {
	const furthest = 64
	infos, err := listOwn(ctx, c.store, historyPrefix(asset), revisionKey(asset, from-1), furthest)
	if err != nil {
		return nil, err
	}
	history, _, err := readAll[Revision](ctx, c.store, infos)
	if at := slices.IndexFunc(history, func(r *Revision) bool { return r != nil && r.Job == job }); at >= 0 {
		return history[at].Manifest, nil
	}
	return nil, err
}

// Current returns the revision of an asset that readers get.
func (c *Catalog) Current(ctx context.Context, asset string) (*Revision, error) {
	r, err := c.standing(ctx, asset)
	if err == nil && r.deleted {
		return nil, ErrNotFound
	}
	return r, err
}

// ListAssets returns the current revisions that keep accepts, of the caller's assets whose
// ids start with prefix, in byte order of their ids, and the next page's token. Unlike Search, it reads every record.
func (c *Catalog) ListAssets(ctx context.Context, prefix string, page Page, keep func(*Revision) bool) ([]*Revision, string, error) {
	page.mend = c.mendManifest
	page.ranges = CallerOf(ctx).Scope.ranges(manifestPrefix, prefix)
	return list(ctx, c.store, manifestPrefix+escapeID(prefix), page, func(r *Revision) bool { return !r.deleted && keep(r) })
}

// Has reports whether the upload has all the tags.
func (in *Input) Has(tags []string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(in.Tags, tag) })
}
