package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"time"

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
		var kept *spare
		kept, err = c.currentCopy(ctx, asset)
		if kept != nil && (r.broken != nil || !kept.first()) {
			r.current = kept.tip()
		}
	}
	if errors.Is(err, ErrUnavailable) {
		return nil, err
	}
	if r.current == nil {
		if r.broken != nil {
			r.entry.State = search.Unreadable
		}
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
	r.entry.Time = dateOf(r.current.Time, r.current.Job)
}

// dateOf falls back on the time of a revision's job, since an earlier release recorded no other.
func dateOf(published time.Time, job string) int64 {
	switch {
	case !published.IsZero():
		return published.UnixMicro()
	case isID(job):
		return timeOf(job).UnixMicro()
	}
	return 0
}

// skimEntry is readEntry that decodes only what an entry needs, if the asset is published. That is most of the time that a build takes.
func (c *Catalog) skimEntry(ctx context.Context, asset string) (*reading, error) {
	data, version, err := c.store.Get(ctx, manifestKey(asset))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, storeError(err)
	}
	type cost struct {
		SizeBytes uint32
		GpuBytes  float64
	}
	var record struct {
		FormatVersion int
		Deleted       bool
		Job           string
		Time          time.Time
		Tags          []string
		Manifest      struct {
			Asset     string
			Source    cost
			Artifacts []cost
		}
	}
	if json.Unmarshal(data, &record) != nil || record.FormatVersion != formatVersion || record.Deleted || record.Manifest.Asset != asset {
		return c.readEntry(ctx, asset)
	}
	paid := append(record.Manifest.Artifacts, record.Manifest.Source)[0] // As in Manifest.Footprint.
	return &reading{version: version, entry: search.Entry{
		ID:        asset,
		State:     search.Published,
		Time:      dateOf(record.Time, record.Job),
		SizeBytes: int64(paid.SizeBytes),
		GPUBytes:  int64(paid.GpuBytes),
		Tags:      record.Tags,
	}}, nil
}

// readEntries is readEntry for several assets at once. It keeps no record, since each can take a megabyte.
func (c *Catalog) readEntries(ctx context.Context, assets []string) ([]*reading, error) {
	readings := make([]*reading, len(assets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, asset := range assets {
		group.Go(func() error {
			r, err := c.skimEntry(ctx, asset)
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
	const longListing = 20_000 // A folder is read whole for each listing.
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
