package workers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/voxkiln/voxkiln/internal/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (a *attempt) fetchSource(ctx context.Context, dir *scratch) error {
	body, _, err := a.catalog.OpenSource(ctx, a.job.Input.Source.SHA256)
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.Create(sourcePath(dir.path))
	if err != nil {
		return err
	}
	return errors.Join(verify(io.TeeReader(body, file), a.job.Input.Source), file.Close())
}

// storeArtifacts stores the files that manifest lists, each once it has proved
// to be what the manifest says.
func (a *attempt) storeArtifacts(ctx context.Context, dir *scratch, manifest *voxkilnv1.Manifest) error {
	for i, artifact := range manifest.Artifacts {
		blob := catalog.Blob{SHA256: artifact.Sha256, Size: int64(artifact.SizeBytes)}
		if err := a.storeArtifact(ctx, artifactPath(dir.path, i), blob); err != nil {
			return fmt.Errorf("store the artifact %q: %w", artifact.Name, err)
		}
	}
	return nil
}

func (a *attempt) storeArtifact(ctx context.Context, path string, blob catalog.Blob) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := verify(file, blob); err != nil {
		return err
	}
	return a.persist(ctx, func() error { return a.catalog.PutArtifact(ctx, blob, file) })
}

// verify reads r to its end, and returns an error unless it held want.
func verify(r io.Reader, want catalog.Blob) error {
	hash := sha256.New()
	size, err := io.Copy(hash, r)
	if err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); size != want.Size || sum != want.SHA256 {
		return fmt.Errorf("it has %d bytes with the hash %s, and should have %d with %s", size, sum, want.Size, want.SHA256)
	}
	return nil
}
