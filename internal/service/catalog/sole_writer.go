package catalog

import (
	"context"
	"sync/atomic"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// A soleWriter is the store of one key that others seldom write. It answers the first Get
// after a Swap from memory. If that is out of date, the next Swap conflicts, and the next Get reads.
type soleWriter struct {
	store.Store
	last atomic.Pointer[written]
}

type written struct {
	data    []byte
	version store.Version
}

func (s *soleWriter) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if last := s.last.Swap(nil); last != nil {
		return last.data, last.version, nil
	}
	return s.Store.Get(ctx, key)
}

func (s *soleWriter) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	version, err := s.Store.Swap(ctx, key, data, old)
	if err == nil {
		s.last.Store(&written{data, version})
	}
	return version, err
}
