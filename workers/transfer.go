package workers

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// fetchSource writes over any source that the folder has, so as to use its pages.
func (a *attempt) fetchSource(ctx context.Context, dir *scratch) error {
	file, err := os.OpenFile(dir.Source(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	source := a.job.Input.Source
	return errors.Join(a.catalog.CopySource(ctx, source, file), file.Truncate(source.Size), file.Close())
}

// storeArtifacts stores the files that the child wrote, each once it has proved to be what the child says.
// If that had to wait for the store, a collection may have taken the first ones meanwhile, and it starts again.
func (a *attempt) storeArtifacts(ctx context.Context, dir *scratch, artifacts []*voxkilnv1.Artifact) error {
	for {
		setbacks := a.setbacks
		if err := a.storeEach(ctx, dir, artifacts); err != nil || a.setbacks == setbacks {
			return err
		}
		if err := a.catalog.HasArtifacts(ctx, &voxkilnv1.Manifest{Artifacts: artifacts}); !errors.Is(err, catalog.ErrNotFound) {
			return nil // Publishing looks again.
		}
	}
}

func (a *attempt) storeEach(ctx context.Context, dir *scratch, artifacts []*voxkilnv1.Artifact) error {
	for i, artifact := range artifacts {
		if err := a.storeArtifact(ctx, dir.Artifact(i), catalog.BlobOf(artifact)); err != nil {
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
	if err := blob.Check(file); err != nil {
		return err
	}
	return a.persist(ctx, func() error { return a.catalog.PutArtifact(ctx, blob, file) })
}
