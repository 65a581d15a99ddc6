package child

import (
	"context"
	"errors"
	"os"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

// draw does a views job.
func draw(r exchange.Request, source pipeline.Source, options pipeline.Options) (*voxkilnv1.Job, error) {
	baked := &pipeline.Result{Manifest: &voxkilnv1.Manifest{}, Files: map[string][]byte{}}
	options.Shot = &voxkilnv1.Shot{}
	if err := errors.Join(voxkilnv1.DecodeJSON(r.Subject, baked.Manifest), voxkilnv1.DecodeJSON(r.Shot, options.Shot)); err != nil {
		return nil, err
	}
	for i, artifact := range recipe.ViewedFiles(baked.Manifest, options.Shot).All(baked.Manifest) {
		data, err := os.ReadFile(r.Dir.Viewed(i))
		if err != nil {
			return nil, err
		}
		baked.Files[artifact.Name] = data
	}
	views, files, err := pipeline.Views(context.Background(), source, baked, options)
	if err != nil {
		return nil, err
	}
	return &voxkilnv1.Job{Views: views}, writeFiles(r.Dir, views, files)
}
