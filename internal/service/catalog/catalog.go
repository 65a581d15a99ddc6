// Package catalog keeps sources, artifacts, published revisions and job records
// in a store. It knows nothing of geometry.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxkiln/voxkiln/internal/base/wake"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

var (
	// ErrNotFound means that the store answered, and holds no such thing.
	ErrNotFound = store.ErrNotFound
	// ErrUnavailable means that the store did not answer, or refused. A write
	// that ends with it may still have landed.
	ErrUnavailable = errors.New("the store is unavailable")
)

// A Catalog is safe for concurrent use, by any number of processes.
type Catalog struct {
	store noticing
	// presigner is nil if the store is none.
	presigner store.Presigner
	places    places
	// digests, by key, and grants save the reads that keep a caller to its scope. searches has a semaphore for each scope.
	digests  memo[string, digest]
	grants   memo[grant, time.Time]
	searches sync.Map
	// drawings holds the keys of the views jobs that a listing has met.
	drawings memo[string, bool]
	// announce may be nil.
	announce func(ctx context.Context, batch bool)
	// wantsEvents says that this process has a webhook.
	wantsEvents atomic.Bool
	eventsSeen  wake.Signal
	index       *index
	// indexWork gets a value when the index may have changes to take in.
	indexWork wake.Signal
}

// New returns the catalog in s, which the caller still has to close.
func New(s store.Store) *Catalog {
	c := &Catalog{eventsSeen: wake.New(), index: newIndex(), indexWork: wake.New()}
	c.store = noticing{s, c.indexWork.Send}
	c.presigner, _ = s.(store.Presigner)
	return c
}

// Ping returns an error unless the store answers.
func (c *Catalog) Ping(ctx context.Context) error {
	return storeError(c.store.Ping(ctx))
}

// CheckRoom returns an error that is space.ErrFull if the store is known to have no space for new work.
func (c *Catalog) CheckRoom(ctx context.Context) error {
	return storeError(c.store.CheckRoom(ctx))
}

// storeError marks every error of the store but ErrNotFound as an outage.
func storeError(err error) error {
	if err == nil || errors.Is(err, store.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
