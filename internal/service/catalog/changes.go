package catalog

// The store cannot write two keys at once, so a change of an asset's manifest record takes these writes:
//
//  1. The index gets its notice.
//  2. The copy is swapped for one that holds both the record and what it becomes. This decides between rival changes.
//  3. The revision that leaves enters the history.
//  4. The manifest record is swapped. Readers now see the change.
//  5. The copy is swapped for one of the new record alone.
//
// So the copy is never behind the record, and either may be damaged at any point. From the second write on, any process
// can finish the change. The next change does so, and a mender, and the upkeep of the index once the notice is abandoned.

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// A pair is an asset's manifest record and its copy, with the versions to swap them by. Each is nil if it could not be read.
type pair struct {
	current              *Revision
	kept                 *spare
	version, keptVersion store.Version
	// foreign says that a later release wrote the copy.
	foreign bool
}

// latest is standing for a change that builds on the record. It first finishes a change that is under way, and mends
// a record that an older version has overwritten, as a partial restore does, since the change would replace the copy.
func (c *Catalog) latest(ctx context.Context, asset string) (*Revision, error) {
	p, err := c.settledPair(ctx, asset)
	return p.current, err
}

// settledPair returns the error of reading the manifest record, if that cannot be mended.
func (c *Catalog) settledPair(ctx context.Context, asset string) (pair, error) {
	for {
		p, unread := c.readPair(ctx, asset)
		if _, lost := lossOf(unread); unread != nil && !lost {
			return p, unread
		}
		if err := c.catchUp(ctx, asset, p); errors.Is(err, ErrNotFound) {
			return p, unread
		} else if err != nil {
			return pair{}, err
		}
	}
}

// readPair reads the copy first, since only a later read of the manifest record shows that it is behind.
func (c *Catalog) readPair(ctx context.Context, asset string) (p pair, err error) {
	p.kept, p.keptVersion, err = read[spare](ctx, c.store, copyKey(asset))
	if errors.Is(err, ErrUnavailable) {
		return p, err
	} else if err != nil {
		version, lost := lossOf(err)
		p.keptVersion = version
		p.foreign = !lost
	}
	p.current, p.version, err = read[Revision](ctx, c.store, manifestKey(asset))
	if err != nil {
		p.version, _ = lossOf(err)
	}
	return p, err
}

// catchUp brings a manifest record up to its copy. It returns ErrNotFound if there is nothing that it can do.
func (c *Catalog) catchUp(ctx context.Context, asset string, p pair) error {
	switch {
	case p.kept == nil:
		return ErrNotFound
	case p.current == nil:
		return c.mendManifest(ctx, manifestKey(asset), p.version)
	case p.kept.is(p.current) && !p.kept.tip().is(p.current):
		return c.finishChange(ctx, p.kept, p.version)
	}
	outdated, err := c.outdated(ctx, p.current, &p.kept.Revision)
	if err != nil {
		return err
	} else if !outdated {
		return ErrNotFound
	}
	return c.mendManifest(ctx, manifestKey(asset), p.version)
}

// updateStanding is updateAndTell for an asset's manifest record.
func (c *Catalog) updateStanding(ctx context.Context, asset string, change func(r *Revision, found bool) error) (*Revision, error) {
	for {
		p, err := c.settledPair(ctx, asset)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		next := p.current.clone()
		event, err := c.foretell(ctx, next, func() error { return change(next, p.current != nil) })
		if errors.Is(err, errUnchanged) && p.current != nil {
			_ = c.keepCopy(ctx, p.current) // Its writer may have died before the last write, which only tidies up.
			return p.current, nil
		} else if err != nil {
			return nil, err
		}
		next.format = formatVersion
		next.serial++
		next.token = rand.Text()
		if err := c.commit(ctx, p, next); err == nil {
			c.tell(ctx, event, next)
			return next, nil
		} else if !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
	}
}

// clone returns a record that a change may write to. That of nil is empty.
func (r *Revision) clone() *Revision {
	if r == nil {
		return &Revision{}
	}
	twin := *r
	twin.Manifest = proto.CloneOf(r.Manifest)
	twin.tagLog.Changes = slices.Clone(r.tagLog.Changes)
	return &twin
}

// commit makes the writes of a change. It returns store.ErrConflict if the change has to be worked out again.
func (c *Catalog) commit(ctx context.Context, p pair, next *Revision) error {
	asset := next.Manifest.Asset
	if err := c.store.notice(ctx, asset, string(p.version)); err != nil {
		return storeError(err)
	}
	both := spareOf(next, next)
	if p.current != nil {
		both = spareOf(p.current, next)
	}
	// A copy that is later even than the change may be the one that is right, so it is left for a repair to judge.
	copied := !p.foreign && (p.kept == nil || p.kept.next != nil || next.newerThan(&p.kept.Revision))
	var announced store.Version
	if copied {
		var err error
		announced, err = swap(ctx, c.store, copyKey(asset), both, p.keptVersion)
		if err != nil {
			return err
		}
	}
	if err := c.retire(ctx, both); err != nil {
		return err
	}
	if _, err := swap(ctx, c.store.Store, manifestKey(asset), next, p.version); errors.Is(err, store.ErrConflict) {
		return c.checkLanded(ctx, next)
	} else if err != nil || !copied {
		return err
	}
	// The change stands without this write, and the copy can restore it as it is.
	if _, err := swap(ctx, c.store, copyKey(asset), spareOf(next, nil), announced); errors.Is(err, store.ErrConflict) {
		_ = c.keepCopy(ctx, next)
	}
	return nil
}

// checkLanded returns store.ErrConflict unless next is the manifest record: another has finished the change, or an answer was lost.
func (c *Catalog) checkLanded(ctx context.Context, next *Revision) error {
	current, err := c.standing(ctx, next.Manifest.Asset)
	if errors.Is(err, ErrUnavailable) {
		return err
	} else if err != nil || difference(current, next) != "" {
		return store.ErrConflict
	}
	_ = c.keepCopy(ctx, next) // As in commit.
	return nil
}

// retire puts the revision that a change replaces in the history. Keeping the revision that leaves,
// not the one that arrives, means that the history holds only what readers could have seen.
func (c *Catalog) retire(ctx context.Context, change *spare) error {
	if change.deleted || change.Job == change.next.Job {
		return nil
	}
	return write(ctx, c.store, revisionKey(change.Manifest.Asset, change.Manifest.Revision), &change.Revision)
}

// finishChange makes the remaining writes of the change that a copy names, over one version of the manifest record.
func (c *Catalog) finishChange(ctx context.Context, change *spare, version store.Version) error {
	key := manifestKey(change.Manifest.Asset)
	if err := c.retire(ctx, change); err != nil {
		return err
	}
	if err := replace(ctx, c.store, key, change.next, version); err != nil {
		return err
	}
	if current, _ := c.hold(ctx, key); current != nil { // Another's write may have won.
		_ = c.keepCopy(ctx, current.Revision) // As in commit.
	}
	return nil
}
