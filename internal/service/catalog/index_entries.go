package catalog

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/service/search"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

// A reading is what an asset's records said at one time.
type reading struct {
	entry search.Entry
	// current is the manifest record. shown is the same, or for a deleted asset the revision that it had last.
	current, shown *Revision
	// broken is set if the entry is search.Unreadable.
	broken *UnreadableError
	// version is the manifest record's, and former the key of shown, if that is in the history.
	version store.Version
	former  string
}

// spends reports whether the change that a notice tells of was over, one way or the other, by the time of the reading.
func (r *reading) spends(notice string) bool {
	return notice != noticeKey(r.entry.ID, string(r.version)) && (r.former == "" || notice != noticeKey(r.entry.ID, r.former))
}

// readEntry derives an asset's entry from its records. It writes nothing, and only an outage is an error.
func (c *Catalog) readEntry(ctx context.Context, asset string) (*reading, error) {
	r := &reading{entry: search.Entry{ID: asset}}
	var err error
	r.current, r.version, err = read[Revision](ctx, c.store, manifestKey(asset))
	if errors.As(err, &r.broken) {
		r.version = r.broken.version
	}
	if _, lost := lossOf(err); lost {
		r.current, err = c.currentCopy(ctx, asset)
	}
	switch {
	case errors.Is(err, ErrUnavailable):
		return nil, err
	case err != nil && r.broken != nil:
		r.entry.State = search.Unreadable
		return r, nil
	case err != nil:
		return r, nil
	}
	r.broken = nil
	if !r.current.deleted {
		r.show(r.current, search.Published)
		return r, nil
	}
	last, err := c.hold(ctx, revisionKey(asset, r.current.replaced))
	if last != nil {
		r.former = last.key
		r.show(last.Revision, search.Deleted)
	}
	return r, err
}

func (r *reading) show(shown *Revision, state search.State) {
	cost := shown.Manifest.Footprint()
	r.shown = shown
	r.entry.State = state
	r.entry.SizeBytes = int64(cost.SizeBytes)
	r.entry.GPUBytes = int64(cost.GpuBytes)
	r.entry.Tags = shown.Input.Tags
	if !r.current.Time.IsZero() {
		r.entry.Time = r.current.Time.UnixMicro()
	} else if isID(r.current.Job) { // An earlier release recorded no time, and its job's is close.
		r.entry.Time = timeOf(r.current.Job).UnixMicro()
	}
}

// readEntries is readEntry for several assets at once. It keeps no record, since each can take a megabyte.
func (c *Catalog) readEntries(ctx context.Context, assets []string) ([]*reading, error) {
	readings := make([]*reading, len(assets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, asset := range assets {
		group.Go(func() error {
			r, err := c.readEntry(ctx, asset)
			if err == nil {
				readings[i] = &reading{entry: r.entry, version: r.version, former: r.former}
			}
			return err
		})
	}
	return readings, group.Wait()
}

// deriveTable reads the entry of every asset whose id starts with a prefix.
func (c *Catalog) deriveTable(ctx context.Context, prefix string) (*search.Table, error) {
	table := &search.Table{}
	for after := ""; ; {
		infos, err := listOwn(ctx, c.store, manifestPrefix+escapeID(prefix), after, longListing)
		if err != nil {
			return nil, err
		}
		assets := make([]string, len(infos))
		for i, info := range infos {
			assets[i] = assetOf(info.Key)
			after = info.Key
		}
		readings, err := c.readEntries(ctx, assets)
		if err != nil {
			return nil, err
		}
		for _, r := range readings {
			table.Set(r.entry)
		}
		if len(infos) < longListing {
			return table, nil
		}
	}
}
