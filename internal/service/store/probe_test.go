package store_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
)

// careless ignores the conditions of some writes.
type careless struct {
	store.Store
	ignores func(store.Version) bool
}

func (c careless) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	if c.ignores(old) {
		return "any", c.Put(ctx, key, bytes.NewReader(data), int64(len(data)))
	}
	return c.Store.Swap(ctx, key, data, old)
}

func TestProbeRefusesAStoreThatIgnoresConditions(t *testing.T) {
	t.Parallel()
	s, err := store.OpenS3(t.Context(), testservers.S3(t))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, creating := range []bool{true, false} {
		ignores := func(old store.Version) bool { return (old == store.Absent) == creating }
		if err := store.Probe(t.Context(), careless{s, ignores}); !errors.Is(err, store.ErrUnconditional) {
			t.Errorf("ignoring conditions when creating is %t gives %v", creating, err)
		}
	}
	err = store.Probe(t.Context(), s)
	if left, _ := s.List(t.Context(), "", "", 10); err != nil || len(left) > 0 {
		t.Errorf("MinIO gives %v, and keeps %v", err, left)
	}
}
