package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/voxkiln/voxkiln/internal/service/search"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

const (
	indexPrefix = "index/"
	rootKey     = indexPrefix + "root.json"
	tablePrefix = indexPrefix + "tables/"
)

// A root is the record of the stored index: a table that is seldom written, and the changes since.
// Each asset's entry there is current, or the asset has a notice.
type root struct {
	stamp
	// lineage is new for each index that is built from the records. Changes are numbered within it.
	lineage string
	// table is the id of the stored table, which has the changes up to the number tabled.
	table, tableSHA256 string
	tabled             int
	// changes ends with the number last. It also has some that are in the table, so that a process that lags need not load that.
	changes []search.Entry
	last    int
}

func (r *root) fields() fields {
	return fields{
		"lineage": &r.lineage, "table": &r.table, "tableSha256": &r.tableSHA256, "tabled": &r.tabled,
		"changes": &r.changes, "last": &r.last,
	}
}

func (r *root) hollow() bool {
	_, reaches := r.since(r.tabled)
	return r.lineage == "" || !isID(r.table) || !reaches
}

// since returns the changes that follow a number, if it has them all.
func (r *root) since(number int) (changes []search.Entry, ok bool) {
	count := r.last - number
	if count < 0 || count > len(r.changes) {
		return nil, false
	}
	return r.changes[len(r.changes)-count:], true
}

// An index is one process's copy of the entries of all assets.
type index struct {
	// turn guards all but begun. A caller could not give up waiting for a mutex.
	turn *semaphore.Weighted
	// begun counts the refreshes, and finished is the number of the last that succeeded.
	begun    atomic.Uint64
	finished uint64

	// table is replaced and never changed, so a search can go on with it after its turn.
	table *search.Table
	// version is that of the root's record. root is nil if that was of no use, and the table was derived instead.
	version store.Version
	root    *root
	// fault is why the stored index was of no use, unless there was none.
	fault *UnreadableError
	// notices is the last listing of them. Those in spent have been applied to the table, since the root was read.
	notices []store.Info
	spent   map[string]store.Info
}

func newIndex() *index { return &index{turn: semaphore.NewWeighted(1)} }

// withIndex calls use, in its turn, once an index has every change that was made before the call. It writes nothing.
// Callers that wait together share one refresh.
func (c *Catalog) withIndex(ctx context.Context, ix *index, use func()) error {
	arrived := ix.begun.Load()
	if err := ix.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer ix.turn.Release(1)
	if ix.finished <= arrived {
		number := ix.begun.Add(1)
		ix.finished = 0 // One that fails halfway can leave older entries than the last did.
		if err := c.refresh(ctx, ix); err != nil {
			return err
		}
		ix.finished = number
	}
	use()
	return nil
}

// refresh lists the notices before it reads the root. A change enters the root before its notice goes, so this order misses none.
func (c *Catalog) refresh(ctx context.Context, ix *index) error {
	ix.notices = nil
	err := eachPage(ctx, c.store, noticePrefix, func(infos []store.Info) error {
		ix.notices = append(ix.notices, infos...)
		return nil
	})
	if err != nil {
		return err
	}
	if err := c.followRoot(ctx, ix); err != nil {
		return err
	}
	return c.applyNotices(ctx, ix)
}

// followRoot brings the table up to the stored index, or derives it if that is missing or of no use.
func (c *Catalog) followRoot(ctx context.Context, ix *index) error {
	var fault *UnreadableError
	for {
		data, version, err := c.store.Get(ctx, rootKey)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return storeError(err)
		}
		if ix.table != nil && version == ix.version {
			return nil
		}
		// A table may be missing only because a newer root has just replaced it, so a fault must stand for a second look.
		if version == store.Absent || fault != nil && fault.version == version {
			table, err := c.deriveTable(ctx, "")
			if err == nil {
				ix.adopt(table, nil, version)
				ix.fault = fault
			}
			return err
		}
		if err := c.loadRoot(ctx, ix, data, version); !errors.As(err, &fault) {
			return err
		}
	}
}

// loadRoot returns an *UnreadableError if the stored index is of no use.
func (c *Catalog) loadRoot(ctx context.Context, ix *index, data []byte, version store.Version) error {
	r, err := decode[root](data)
	if err != nil {
		return &UnreadableError{Key: rootKey, cause: err, version: version}
	}
	var table *search.Table
	var changes []search.Entry
	if ix.root != nil && ix.root.lineage == r.lineage {
		if r.last < ix.root.last {
			return &UnreadableError{Key: rootKey, cause: errors.New("an older one has overwritten it"), version: version, legible: true}
		}
		if missed, ok := r.since(ix.root.last); ok {
			table = ix.table.Clone()
			changes = missed
		}
	}
	if table == nil {
		table, err = c.loadTable(ctx, r, version)
		if err != nil {
			return err
		}
		changes, _ = r.since(r.tabled)
	}
	for _, e := range changes {
		table.Set(e)
	}
	ix.adopt(table, r, version)
	return nil
}

func (c *Catalog) loadTable(ctx context.Context, r *root, version store.Version) (*search.Table, error) {
	fault := &UnreadableError{Key: tablePrefix + r.table, version: version}
	file, info, err := c.store.Open(ctx, fault.Key)
	if errors.Is(err, ErrNotFound) {
		fault.cause = errors.New("it is missing")
		return nil, fault
	} else if err != nil {
		return nil, storeError(err)
	}
	defer file.Close()
	data := make([]byte, info.Size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, storeError(err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != r.tableSHA256 {
		fault.cause = errors.New("its hash is not the one that was recorded")
		return nil, fault
	}
	table, err := search.Decode(data)
	if err != nil {
		fault.cause = err
		return nil, fault
	}
	return table, nil
}

// adopt forgets which notices were applied, because the new table may have older entries than they gave.
func (ix *index) adopt(table *search.Table, r *root, version store.Version) {
	ix.table = table
	ix.root = r
	ix.version = version
	ix.fault = nil
	ix.spent = nil
}

// applyNotices reads the entries of the assets that have a notice which was not yet spent.
func (c *Catalog) applyNotices(ctx context.Context, ix *index) error {
	spent := map[string]store.Info{}
	open := map[string][]store.Info{}
	for _, notice := range ix.notices {
		if known, ok := ix.spent[notice.Key]; ok && known.Modified.Equal(notice.Modified) {
			spent[notice.Key] = notice
		} else {
			open[assetOf(notice.Key)] = append(open[assetOf(notice.Key)], notice)
		}
	}
	readings, err := c.readEntries(ctx, slices.Sorted(maps.Keys(open)))
	if err != nil {
		return err
	}
	if len(readings) > 0 {
		ix.table = ix.table.Clone()
	}
	for _, r := range readings {
		ix.table.Set(r.entry)
		for _, notice := range open[r.entry.ID] {
			if r.spends(notice.Key) {
				spent[notice.Key] = notice
			}
		}
	}
	ix.spent = spent
	return nil
}

func isIndexKey(key string) bool {
	id, isTable := strings.CutPrefix(key, tablePrefix)
	return key == rootKey || isTable && isID(id) || isNoticeKey(key)
}
