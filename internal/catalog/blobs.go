package catalog

import (
	"context"
	"fmt"
	"io"
)

// A Blob names a source or an artifact by its content.
type Blob struct {
	// SHA256 is in lower-case hexadecimal.
	SHA256 string `json:"sha256"`
	Size   int64  `json:"sizeBytes"`
}

// PutSource stores an upload, which the caller has hashed.
func (c *Catalog) PutSource(ctx context.Context, blob Blob, body io.ReaderAt) error {
	return c.put(ctx, sourcePrefix, blob, body)
}

// OpenSource streams a source for as long as ctx lasts, and gives its size.
func (c *Catalog) OpenSource(ctx context.Context, sha256 string) (io.ReadSeekCloser, int64, error) {
	return c.open(ctx, sourcePrefix, sha256)
}

// PutArtifact stores a result, which the caller has hashed. It writes even what
// is there already, so that an object's age is the time since its last use.
func (c *Catalog) PutArtifact(ctx context.Context, blob Blob, body io.ReaderAt) error {
	return c.put(ctx, artifactPrefix, blob, body)
}

// OpenArtifact streams an artifact for as long as ctx lasts, and gives its size.
func (c *Catalog) OpenArtifact(ctx context.Context, sha256 string) (io.ReadSeekCloser, int64, error) {
	return c.open(ctx, artifactPrefix, sha256)
}

// IsSHA256 reports whether text has the form of a Blob's hash.
func IsSHA256(text string) bool { return sha256Pattern.MatchString(text) }

func (c *Catalog) put(ctx context.Context, prefix string, blob Blob, body io.ReaderAt) error {
	if !IsSHA256(blob.SHA256) {
		return fmt.Errorf("%q is not a SHA-256 hash", blob.SHA256)
	}
	return storeError(c.store.Put(ctx, prefix+blob.SHA256, body, blob.Size))
}

func (c *Catalog) open(ctx context.Context, prefix, sha256 string) (io.ReadSeekCloser, int64, error) {
	if !IsSHA256(sha256) {
		return nil, 0, ErrNotFound
	}
	body, info, err := c.store.Open(ctx, prefix+sha256)
	return body, info.Size, storeError(err)
}
