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

// draw does a views job, with whichever of the viewed files the asset has.
func draw(r exchange.Request, source pipeline.Source, options pipeline.Options) (*voxkilnv1.Job, error) {
	baked := &pipeline.Result{Manifest: &voxkilnv1.Manifest{}, Files: map[string][]byte{}}
	if err := voxkilnv1.DecodeJSON(r.Subject, baked.Manifest); err != nil {
		return nil, err
	}
	for i, name := range recipe.ViewedFiles() {
		data, err := os.ReadFile(r.Dir.Viewed(i))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		baked.Files[name] = data
	}
	views, files, err := pipeline.Views(context.Background(), source, baked, options)
	if err != nil {
		return nil, err
	}
	return &voxkilnv1.Job{Views: views}, writeFiles(r.Dir, views, files)
}
