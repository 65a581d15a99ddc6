package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Blob names a source or an artifact by its content.
type Blob struct {
	// SHA256 is in lower-case hexadecimal.
	SHA256 string `json:"sha256"`
	Size   int64  `json:"sizeBytes"`
}

// PutSource stores an upload, which the caller has hashed.
func (c *Catalog) PutSource(ctx context.Context, blob Blob, body io.ReaderAt) error {
	c.grantSource(ctx, blob.SHA256)
	return c.put(ctx, sourcePrefix, blob, body)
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

func (c *Catalog) put(ctx context.Context, prefix string, blob Blob, body io.ReaderAt) error {
	if !checksum.Valid(blob.SHA256) {
		return fmt.Errorf("%q is not a SHA-256 hash", blob.SHA256)
	}
	for key := prefix + blob.SHA256; ; {
		if err := c.store.Put(ctx, key, store.Hashed{ReaderAt: body, SHA256: blob.SHA256}, blob.Size); err != nil {
			return storeError(err)
		}
		if safe, err := c.spared(ctx, key); safe || err != nil {
			return err
		}
	}
}

func (c *Catalog) open(ctx context.Context, prefix, sha256 string) (io.ReadSeekCloser, int64, error) {
	if !checksum.Valid(sha256) {
		return nil, 0, ErrNotFound
	}
	body, info, err := c.store.Open(ctx, prefix+sha256)
	return body, info.Size, storeError(err)
}

// ErrDamaged means that some bytes are not those of their Blob.
var ErrDamaged = errors.New("it is damaged")

// Check reads r to its end, and returns an error unless it held the blob.
func (b Blob) Check(r io.Reader) error {
	hash := sha256.New()
	size, err := io.CopyBuffer(hash, r, make([]byte, min(max(b.Size, 4<<10), 256<<10)))
	if err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); size != b.Size || sum != b.SHA256 {
		return fmt.Errorf("%w: it has %d bytes with the hash %s, and should have %d with %s", ErrDamaged, size, sum, b.Size, b.SHA256)
	}
	return nil
}

// BlobOf names an artifact's content.
func BlobOf(a *voxkilnv1.Artifact) Blob { return Blob{SHA256: a.Sha256, Size: int64(a.SizeBytes)} }

// copyOut writes a stored blob to w, and checks it.
func (c *Catalog) copyOut(ctx context.Context, prefix string, blob Blob, w io.Writer) error {
	body, _, err := c.open(ctx, prefix, blob.SHA256)
	if err != nil {
		return err
	}
	defer body.Close()
	return blob.Check(io.TeeReader(body, w))
}

// CopySource writes a stored source to w, and checks it.
func (c *Catalog) CopySource(ctx context.Context, blob Blob, w io.Writer) error {
	return c.copyOut(ctx, sourcePrefix, blob, w)
}

// CopyArtifact writes a stored artifact to w, and checks it.
func (c *Catalog) CopyArtifact(ctx context.Context, blob Blob, w io.Writer) error {
	return c.copyOut(ctx, artifactPrefix, blob, w)
}

// RenewSource readies a stored source for a new job, as PutSource does an upload.
func (c *Catalog) RenewSource(ctx context.Context, blob Blob) error {
	return c.renew(ctx, sourcePrefix, blob)
}

// renew checks a stored blob and writes it again, so that a collection leaves it alone.
func (c *Catalog) renew(ctx context.Context, prefix string, blob Blob) error {
	return c.copyBlob(ctx, prefix, prefix, blob)
}

// copyBlob checks a blob under one prefix, and writes it under another.
func (c *Catalog) copyBlob(ctx context.Context, from, to string, blob Blob) error {
	file, err := os.CreateTemp("", "voxkiln-renew-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := c.copyOut(ctx, from, blob, file); err != nil {
		return err
	}
	return c.put(ctx, to, blob, file)
}

// HasArtifacts returns ErrNotFound unless all of a manifest's artifacts are stored.
func (c *Catalog) HasArtifacts(ctx context.Context, m *voxkilnv1.Manifest) error {
	for _, a := range m.Artifacts {
		if _, err := c.store.Stat(ctx, artifactPrefix+a.Sha256); err != nil {
			return storeError(err)
		}
	}
	return nil
}
