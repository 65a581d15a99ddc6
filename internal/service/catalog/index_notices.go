package catalog

import (
	"context"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

const noticePrefix = indexPrefix + "notices/"

// noticeKey returns the key of a notice: an empty file which says that an asset's entry in the index may be out of date.
//
// The store cannot write two keys at once, so a notice is written before its change, and names the thing that the change ends: a
// version of the manifest record, or the key of a revision. Once that thing is gone the notice is spent, since the change has
// landed or never can. So a writer may die or stall at any point, and has nothing to do afterwards.
func noticeKey(asset, ended string) string {
	return noticePrefix + escapeID(asset) + "." + shortHash(ended)
}

func isNoticeKey(key string) bool {
	name, hash, _ := strings.Cut(key, ".")
	return assetOf(key) != "" && name == noticePrefix+escapeID(assetOf(key)) && isHex(hash, len(shortHash("")))
}

// A noticing store writes a notice before each write that can change an entry, so no caller can forget to.
type noticing struct {
	store.Store
	noticed func()
}

func (s noticing) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	if strings.HasPrefix(key, manifestPrefix) {
		if err := s.notice(ctx, assetOf(key), string(old)); err != nil {
			return store.Absent, err
		}
	}
	return s.Store.Swap(ctx, key, data, old)
}

// Delete matters to the index because a deleted asset is listed for as long as it has a revision to restore.
func (s noticing) Delete(ctx context.Context, key string) error {
	if strings.HasPrefix(key, revisionPrefix) {
		if err := s.notice(ctx, assetOf(key), key); err != nil && !space.IsFull(err) { // gc has to run on a full store.
			return err
		}
	}
	return s.Store.Delete(ctx, key)
}

func (s noticing) notice(ctx context.Context, asset, ended string) error {
	defer s.noticed()
	return s.Put(ctx, noticeKey(asset, ended), strings.NewReader(""), 0)
}

// correctIndex has every process read an asset's entry afresh. Its notice is spent from the start.
func (c *Catalog) correctIndex(ctx context.Context, asset string) error {
	defer c.indexWork.Send()
	return c.mark(ctx, noticeKey(asset, NewID()))
}
