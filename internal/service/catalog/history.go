package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// ErrNoRevision refuses a rollback of an asset that exists, to a revision that does not.
var ErrNoRevision = errors.New("no such revision is kept")

// A LostRevisionError refuses to choose a revision for a deleted asset, since damage took the one that was published last.
type LostRevisionError struct {
	// Kept is the last revision that there is.
	Kept uint32
}

func (e *LostRevisionError) Error() string {
	return fmt.Sprintf("the revision that was published last is lost: give another's number, such as %d, the last that is kept", e.Kept)
}

// ListRevisions returns the revisions that an asset has had, oldest first, and the next page's token.
func (c *Catalog) ListRevisions(ctx context.Context, asset string, page Page) ([]*Revision, string, error) {
	current, err := c.standing(ctx, asset)
	if err != nil {
		return nil, "", err
	}
	history, next, err := list(ctx, c.store, historyPrefix(asset), page, func(r *Revision) bool {
		return r.Manifest.GetRevision() < current.Manifest.GetRevision()
	})
	if err == nil && next == "" && !current.deleted {
		history = append(history, current)
	}
	return history, next, err
}

// Kept returns one of the revisions that ListRevisions lists.
func (c *Catalog) Kept(ctx context.Context, asset string, number uint32) (*Revision, error) {
	current, err := c.standing(ctx, asset)
	switch {
	case err != nil:
		return nil, err
	case number == current.Manifest.GetRevision() && !current.deleted:
		return current, nil
	case number >= current.Manifest.GetRevision():
		return nil, ErrNoRevision
	}
	former, _, err := read[Revision](ctx, c.store, revisionKey(asset, number))
	if errors.Is(err, ErrNotFound) {
		return nil, ErrNoRevision
	}
	return former, err
}

// Rollback publishes a former revision again, or with 0 the one that the current one
// replaced. It takes a new number, so that no job accepted before can undo it.
func (c *Catalog) Rollback(ctx context.Context, asset string, number uint32) (*voxkilnv1.Manifest, error) {
	current, err := c.latest(ctx, asset)
	if err != nil {
		return nil, err
	}
	number = cmp.Or(number, current.replaced)
	if number == 0 && current.deleted {
		if last, err := c.lastInHistory(ctx, asset); err != nil || last > 0 {
			return nil, cmp.Or(err, error(&LostRevisionError{Kept: last}))
		}
	}
	if number == current.Manifest.GetRevision() && !current.deleted {
		return current.Manifest, nil
	}
	former, _, err := read[Revision](ctx, c.store, revisionKey(asset, number))
	if err == nil {
		err = c.restore(ctx, former, number < current.floor)
	}
	if errors.Is(err, ErrNotFound) {
		return nil, ErrNoRevision
	} else if err != nil {
		return nil, err
	}
	next := Revision{Manifest: proto.CloneOf(former.Manifest), Job: NewID(), Input: former.Input, By: CallerOf(ctx).Name}
	next.Manifest.RestoredFrom = &number
	next.Manifest.Revision, err = c.nextRevision(ctx, asset, nil)
	if err != nil {
		return nil, err
	}
	return c.Publish(ctx, next)
}

// restore checks a revision's artifacts. If it is garbage, it also saves its files from a collection.
func (c *Catalog) restore(ctx context.Context, r *Revision, garbage bool) error {
	for _, a := range r.Manifest.Artifacts {
		if err := c.renew(ctx, artifactPrefix, BlobOf(a)); err != nil {
			return fmt.Errorf("the artifact %q: %w", a.Name, err)
		}
	}
	if garbage {
		return c.renew(ctx, sourcePrefix, r.Input.Source)
	}
	return nil
}

// Delete unpublishes an asset, supersedes the jobs that it has, and returns its manifest,
// which has only the id if none was published, or it is damaged.
func (c *Catalog) Delete(ctx context.Context, asset string) (*voxkilnv1.Manifest, error) {
	current, err := c.standing(ctx, asset)
	if broken, ok := errors.AsType[*UnreadableError](err); ok && broken.damaged() {
		return c.deleteDamaged(ctx, asset, broken.version)
	} else if errors.Is(err, ErrNotFound) {
		current = &Revision{deleted: true}
		err = nil
	}
	if err == nil && current.deleted { // Nothing is published, but a job may be about to.
		var h *head
		h, err = c.head(ctx, asset, current.Manifest.GetRevision())
		if err == nil && h.revision <= current.Manifest.GetRevision() {
			err = ErrNotFound
		}
		current.Manifest = &voxkilnv1.Manifest{Asset: asset}
	}
	if err != nil {
		return nil, err
	}
	tombstone, err := c.tombstone(ctx, asset)
	if err != nil {
		return nil, err
	}
	_, err = c.Publish(ctx, tombstone)
	return current.Manifest, err
}

func (c *Catalog) tombstone(ctx context.Context, asset string) (Revision, error) {
	number, err := c.nextRevision(ctx, asset, nil)
	manifest := &voxkilnv1.Manifest{Asset: asset, Revision: number}
	return Revision{Manifest: manifest, Job: NewID(), By: CallerOf(ctx).Name, deleted: true}, err
}

// deleteDamaged swaps a tombstone for one version of a record that Publish cannot read.
func (c *Catalog) deleteDamaged(ctx context.Context, asset string, damaged store.Version) (*voxkilnv1.Manifest, error) {
	tombstone, err := c.tombstone(ctx, asset)
	if err != nil {
		return nil, err
	}
	tombstone.floor = tombstone.Manifest.Revision
	tombstone.floorTime = time.Now().UTC()
	if err := replaceAndTell(ctx, c, manifestKey(asset), &tombstone, damaged); err != nil {
		return nil, err
	}
	current, err := c.standing(ctx, asset)
	if err != nil || !current.deleted {
		return c.Delete(ctx, asset)
	}
	return &voxkilnv1.Manifest{Asset: asset}, c.keepCopy(ctx, current)
}

// ReplacedSince returns a *SupersededError if an upload or a rollback has been published since a revision was the current one.
func (c *Catalog) ReplacedSince(ctx context.Context, current *Revision, number uint32) error {
	if current.Manifest.GetRevision() == number {
		return nil
	}
	// The numbers alone do not tell: an upload that a re-export overtook stems from a number below the re-export's.
	stem := number
	former, _, err := read[Revision](ctx, c.store, revisionKey(current.Manifest.GetAsset(), number))
	if err == nil {
		stem = former.Stem()
	} else if errors.Is(err, ErrUnavailable) {
		return err
	}
	if current.Stem() != stem {
		return &SupersededError{By: current.Manifest.GetRevision()}
	}
	return nil
}
