package workers

import (
	"context"
	"sync"
)

type localQueue struct {
	mu      sync.Mutex
	changed sync.Cond
	order   []string
	waiting map[string]bool
}

// NewLocalQueue returns a queue within this process. It starts empty, and
// Manager.Recover fills it from the records.
func NewLocalQueue() Queue {
	q := &localQueue{waiting: map[string]bool{}}
	q.changed.L = &q.mu
	return q
}

func (q *localQueue) Notify(_ context.Context, id string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.waiting[id] {
		q.waiting[id], q.order = true, append(q.order, id)
		q.changed.Broadcast()
	}
	return nil
}

func (q *localQueue) Consume(ctx context.Context, concurrency int, handle func(string)) error {
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.changed.Broadcast()
	})
	var slots sync.WaitGroup
	for range concurrency {
		slots.Go(func() {
			for id, ok := q.take(ctx); ok; id, ok = q.take(ctx) {
				handle(id)
			}
		})
	}
	slots.Wait()
	return nil
}

// take waits for the oldest notice, or for ctx to end.
func (q *localQueue) take(ctx context.Context) (id string, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.order) == 0 && ctx.Err() == nil {
		q.changed.Wait()
	}
	if ctx.Err() != nil {
		return "", false
	}
	id, q.order = q.order[0], q.order[1:]
	delete(q.waiting, id)
	return id, true
}

func (*localQueue) Ping(context.Context) error { return nil }
func (*localQueue) Close() error               { return nil }
