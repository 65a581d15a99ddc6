package workers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// failedViewsLife is how long a failed views job answers for its asset, so that readers cannot keep workers busy.
const failedViewsLife = time.Minute

// Views returns the job that draws a checked shot of a revision, and starts one unless that is
// under way or its pictures are still stored. The lane may have limit open jobs.
func (m *Manager) Views(ctx context.Context, of *catalog.Revision, shot *voxkilnv1.Shot, limit int) (*voxkilnv1.Job, error) {
	asset := of.Manifest.Asset
	described, err := voxkilnv1.EncodeJSON(shot)
	if err != nil {
		return nil, err
	}
	// No upload's key has a NUL. Each job that no longer serves names the key of the next.
	for key := fmt.Sprintf("\x00shot %s %s %s %s", recipe.PipelineVersion, of.Job, described, asset); ; {
		id, err := m.catalog.JobFor(ctx, key, "")
		if err != nil {
			return nil, err
		}
		job, err := m.catalog.Job(ctx, id)
		if errors.Is(err, catalog.ErrNotFound) {
			// Shots are without number, so they leave half of the room to imports.
			if err := m.CheckRoom(ctx, voxkilnv1.JobViews, "", (limit+1)/2); err != nil {
				return nil, err
			}
			return m.start(ctx, catalog.Job{
				Job: &voxkilnv1.Job{Id: id, Kind: voxkilnv1.JobViews}, Input: of.Input, Subject: of.Manifest, Shot: shot, Drawn: asset,
			})
		} else if err != nil {
			return nil, err
		}
		err = m.catalog.HasArtifacts(ctx, &voxkilnv1.Manifest{Artifacts: artifactsOf(job.Views)})
		if !errors.Is(err, catalog.ErrNotFound) && (job.Failure == nil || time.Since(job.EndTime.AsTime()) < failedViewsLife) {
			return m.Describe(ctx, job), err
		}
		key = "\x00views after " + id
	}
}

func artifactsOf(views []*voxkilnv1.View) (artifacts []*voxkilnv1.Artifact) {
	for _, v := range views {
		artifacts = append(artifacts, &voxkilnv1.Artifact{Name: v.Name, Sha256: v.Sha256, SizeBytes: v.SizeBytes})
	}
	return artifacts
}

func (a *attempt) fetchViewed(ctx context.Context, dir *scratch) error {
	if a.job.Subject == nil {
		return nil
	}
	for i, artifact := range recipe.ViewedFiles(a.job.Subject, a.job.Shot).All(a.job.Subject) {
		file, err := os.Create(dir.Viewed(i))
		if err != nil {
			return err
		}
		if err := errors.Join(a.catalog.CopyArtifact(ctx, catalog.BlobOf(artifact), file), file.Close()); err != nil {
			return fmt.Errorf("%s: %w", artifact.Name, err)
		}
	}
	return nil
}
