package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

// PresignArtifact returns a URL that reads an artifact straight from the store, for at most a time.
func (c *Catalog) PresignArtifact(ctx context.Context, sha256 string, lifetime time.Duration) (store.Link, error) {
	switch {
	case c.presigner == nil:
		return store.Link{}, errors.New("only an S3 store has presigned URLs")
	case !checksum.Valid(sha256):
		return store.Link{}, ErrNotFound
	}
	signed, err := c.presigner.Presign(ctx, artifactPrefix+sha256, lifetime)
	return signed, storeError(err)
}
