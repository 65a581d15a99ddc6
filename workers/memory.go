package workers

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

// A memoryPool admits jobs, first come first served, while their estimates fit a worker's
// memory. An upload that needs more than all of it runs alone. Background jobs together
// count for at most half, and never queue ahead of an upload, so that they leave it room.
type memoryPool struct {
	size            int64
	all, background *semaphore.Weighted
}

func newMemoryPool(size int64) *memoryPool {
	return &memoryPool{size: size, all: semaphore.NewWeighted(size), background: semaphore.NewWeighted(size / 2)}
}

// A lease is one job's share of a pool.
type lease struct {
	*memoryPool
	lane  catalog.Lane
	alone bool
	// held counts in all, and heldBehind in background.
	held, heldBehind int64
}

func (p *memoryPool) lease(lane catalog.Lane, alone bool) *lease {
	return &lease{memoryPool: p, lane: lane, alone: alone}
}

// resize grows the lease. It gives up what it has first, so that no two jobs wait for each
// other. It calls waiting before any wait, and admitted after it.
func (l *lease) resize(ctx context.Context, bytes int64, waiting, admitted func()) error {
	behind := l.lane == catalog.Background && !l.alone
	bytes = min(max(bytes, 1), l.size)
	if l.alone {
		bytes = l.size
	} else if behind {
		bytes = min(bytes, l.size/2)
	}
	if bytes <= l.held {
		return nil
	}
	l.release()
	take := func(from *semaphore.Weighted, n int64, held *int64) error {
		if !from.TryAcquire(n) {
			waiting()
			defer admitted()
			if behind && from == l.all {
				for !from.TryAcquire(n) {
					if !sleep(ctx, 100*time.Millisecond) {
						return ctx.Err()
					}
				}
			} else if err := from.Acquire(ctx, n); err != nil {
				return err
			}
		}
		*held = n
		return nil
	}
	if behind {
		if err := take(l.background, bytes, &l.heldBehind); err != nil {
			return err
		}
	}
	return take(l.all, bytes, &l.held)
}

func (l *lease) release() {
	l.all.Release(l.held)
	l.background.Release(l.heldBehind)
	l.held, l.heldBehind = 0, 0
}
