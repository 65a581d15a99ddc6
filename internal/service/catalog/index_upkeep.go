package catalog

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/service/search"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

const (
	// mostNotices is how many spent notices may stay, which every search lists.
	mostNotices = 16
	// mostChanges is how many changes a root holds before a new table takes them, and keptChanges how many it holds then.
	mostChanges, keptChanges = 1000, 250
	// indexPause is the least time between rounds of upkeep.
	indexPause = time.Second
	// abandonedTime is how long a notice may wait for its change before its writer is taken for dead.
	abandonedTime = time.Minute
)

// KeepIndex loads or builds the index, and then keeps it quick to search, until ctx ends. Searches are right without it.
// It makes no request while nothing changes. It tells failed of each round that fails.
func (c *Catalog) KeepIndex(ctx context.Context, failed func(error)) {
	for {
		if err := c.TidyIndex(ctx); err != nil && ctx.Err() == nil {
			failed(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-c.indexWork:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(indexPause):
		}
	}
}

// untidy reports whether the stored index is due to be written. That of a later release is left alone.
func (ix *index) untidy() bool {
	if ix.root == nil {
		return ix.fault == nil || ix.fault.damaged()
	}
	return len(ix.spent) > mostNotices
}

// TidyIndex is one round of KeepIndex.
func (c *Catalog) TidyIndex(ctx context.Context) error {
	var d *draft
	var abandoned []string
	err := c.withIndex(ctx, c.index, func() {
		if c.index.untidy() {
			d = c.index.draft()
		}
		for _, notice := range c.index.notices {
			if _, spent := c.index.spent[notice.Key]; !spent && time.Since(notice.Modified) > abandonedTime {
				abandoned = append(abandoned, notice.Key)
			}
		}
	})
	if err != nil || d == nil && abandoned == nil {
		return err
	}
	if err := c.CheckRoom(ctx); err != nil { // The store's reserve is for deletions.
		return err
	}
	for _, notice := range abandoned {
		err = errors.Join(err, c.fence(ctx, notice))
	}
	if d != nil {
		err = errors.Join(err, c.saveIndex(ctx, c.index, d))
	}
	return err
}

// fence spends a notice by rewriting the record that it names. If its writer was only slow, that tries again, with a new notice.
func (c *Catalog) fence(ctx context.Context, notice string) error {
	asset := assetOf(notice)
	if _, err := c.latest(ctx, asset); errors.Is(err, ErrUnavailable) { // It finishes a change that has reached the copy.
		return err
	}
	current, err := c.hold(ctx, manifestKey(asset))
	if current == nil || notice != noticeKey(asset, string(current.version)) {
		return err
	}
	return replace(ctx, c.store, current.key, current.Revision, current.version)
}

// A draft is a root that is yet to be stored.
type draft struct {
	root     *root
	replaces store.Version
	// table is set if the root needs a new one, in the place of formerTable.
	table       *search.Table
	formerTable string
	// spent holds the keys of the notices that the root makes needless.
	spent []string
}

func (ix *index) draft() *draft {
	d := &draft{replaces: ix.version, spent: slices.Sorted(maps.Keys(ix.spent))}
	if ix.root == nil {
		d.root = &root{lineage: NewID()}
		d.table = ix.table
		return d
	}
	d.root = new(*ix.root)
	d.root.changes = slices.Clone(d.root.changes)
	for _, notice := range d.spent {
		d.root.changes = append(d.root.changes, ix.table.Get(assetOf(notice)))
		d.root.last++
	}
	if len(d.root.changes) > mostChanges {
		d.root.changes = d.root.changes[len(d.root.changes)-keptChanges:]
		d.table = ix.table
		d.formerTable = ix.root.table
	}
	return d
}

// saveIndex stores a draft, unless another process has changed the root since. Then that one has done the work.
func (c *Catalog) saveIndex(ctx context.Context, ix *index, d *draft) error {
	if d.table != nil {
		if err := c.putTable(ctx, d.root, d.table); err != nil {
			return err
		}
	}
	d.root.format = formatVersion
	d.root.token = rand.Text()
	data, err := encode(d.root)
	if err != nil {
		return fmt.Errorf("encode the record %q: %w", rootKey, err)
	}
	version, err := c.store.Swap(ctx, rootKey, data, d.replaces)
	if errors.Is(err, store.ErrConflict) {
		return c.discard(ctx, d)
	} else if err != nil {
		return storeError(err)
	}
	if err := ix.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	if ix.version == d.replaces { // The table has all that the root has, so nothing need be read again.
		ix.root = d.root
		ix.version = version
		ix.fault = nil
	}
	ix.turn.Release(1)
	if d.formerTable != "" {
		d.spent = append(d.spent, tablePrefix+d.formerTable)
	}
	return c.deleteAll(ctx, d.spent)
}

func (c *Catalog) putTable(ctx context.Context, r *root, table *search.Table) error {
	data, err := table.Encode()
	if err != nil {
		return fmt.Errorf("encode the index: %w", err)
	}
	r.table = NewID()
	r.tableSHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
	r.tabled = r.last
	return storeError(c.store.Put(ctx, tablePrefix+r.table, bytes.NewReader(data), int64(len(data))))
}

// discard removes the table of a draft that met a conflict, unless that was with its own write, whose response was lost.
func (c *Catalog) discard(ctx context.Context, d *draft) error {
	if d.table == nil {
		return nil
	}
	stored, _, err := read[root](ctx, c.store, rootKey)
	if err != nil || stored.table == d.root.table {
		return err
	}
	return storeError(c.store.Delete(ctx, tablePrefix+d.root.table))
}

func (c *Catalog) deleteAll(ctx context.Context, keys []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for _, key := range keys {
		group.Go(func() error { return storeError(c.store.Delete(ctx, key)) })
	}
	return group.Wait()
}

// sweepIndex removes the tables that a process stored, or replaced, just before it died.
func (g *collector) sweepIndex(ctx context.Context) error {
	r, _, err := read[root](ctx, g.store, rootKey)
	if errors.Is(err, ErrUnavailable) {
		return err
	} else if r == nil {
		return nil
	}
	return g.each(ctx, tablePrefix, g.Grace, func(key string) bool { return key == tablePrefix+r.table }, g.removeRecord)
}
