package catalog

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// mostMemos bounds a memo, which starts afresh when it is full.
const mostMemos = 500_000

// A memo is a map that is safe for concurrent use, and may forget.
type memo[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	value, found := m.values[key]
	return value, found
}

func (m *memo[K, V]) set(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil || len(m.values) >= mostMemos {
		m.values = map[K]V{}
	}
	m.values[key] = value
}

// A digest is what decides who may see a record, and which artifacts and sources that lets them use.
// Digests are kept in memory, so the store needs no index by scope, and a record is seldom read twice for one.
type digest struct {
	// reach never changes.
	reach  Scope
	hashes []string
	// settled is the object as it was listed, if it was old enough by then for any later write to change its time.
	settled store.Info
}

const settleTime = time.Minute

type digestible[T any] interface {
	record[T]
	digest() digest
}

func (r *Revision) digest() digest {
	d := digest{reach: Scope{r.Manifest.Asset}, hashes: []string{sourceGrant(r.Input.Source.SHA256)}}
	for _, a := range r.Manifest.Artifacts {
		d.hashes = append(d.hashes, a.Sha256)
	}
	return d
}

// digest has only a job's source and views, as what it published is in a revision.
func (j *Job) digest() digest {
	d := digest{reach: j.Reach(), hashes: []string{sourceGrant(j.Input.Source.SHA256)}}
	for _, view := range j.Views {
		d.hashes = append(d.hashes, view.Sha256)
	}
	return d
}

func (b *Batch) digest() digest { return digest{reach: b.Reach()} }

// visible returns the objects whose records a scope covers, and the hashes that they name. A record that cannot be read is no scope's.
func visible[T any, R digestible[T]](
	ctx context.Context, c *Catalog, scope Scope, infos []store.Info,
) (seen []store.Info, hashes []string, err error) {
	digests := map[string]digest{}
	var unknown []store.Info
	for _, info := range infos {
		d, known := c.digests.get(info.Key)
		unchanged := d.settled.Size == info.Size && d.settled.Modified.Equal(info.Modified)
		if known && (unchanged || !scope.Covers(d.reach)) {
			digests[info.Key] = d
		} else {
			unknown = append(unknown, info)
		}
	}
	for some := range runs(unknown, maxPageSize) {
		asked := time.Now()
		records, _, err := readAll[T, R](ctx, c.store, some)
		if err != nil {
			return nil, nil, err
		}
		for i, r := range records {
			if r == nil {
				continue
			}
			d := r.digest()
			if asked.Sub(some[i].Modified) > settleTime {
				d.settled = some[i]
			}
			digests[some[i].Key] = d
			c.digests.set(some[i].Key, d)
		}
	}
	seen = slices.DeleteFunc(slices.Clone(infos), func(info store.Info) bool { return !scope.Covers(digests[info.Key].reach) })
	for _, info := range seen {
		hashes = append(hashes, digests[info.Key].hashes...)
	}
	return seen, hashes, nil
}

// sieveFor returns the Page.sieve of the caller's scope, for records whose keys do not tell whose they are.
func sieveFor[T any, R digestible[T]](ctx context.Context, c *Catalog) func([]store.Info) ([]store.Info, error) {
	scope := CallerOf(ctx).Scope
	if scope.Whole() {
		return nil
	}
	return func(infos []store.Info) ([]store.Info, error) {
		seen, _, err := visible[T, R](ctx, c, scope, infos)
		return seen, err
	}
}
