package build

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/pipeline"
)

// A Parcel is an asset's source as a service gets it: the model, or a zip of that and the files that it needs.
type Parcel struct {
	Filename, SHA256 string
	// Err is why there is none.
	Err error
}

// A packing is what a parcel was made from. While all of it holds, the parcel is the same.
type packing struct {
	Filename, SHA256 string
	// Named holds the pipeline's version, the model's path and the settings that name files.
	Named          string
	Files, Lookups map[string]string
}

// Parcels returns one for each of a project's assets. It reads only the files that have changed since it last ran.
func Parcels(ctx context.Context, p *project.Project, assets []*project.Asset, waiting func()) ([]Parcel, error) {
	cache, err := openCache(ctx, p.Dir(), waiting)
	if err != nil {
		return nil, err
	}
	defer cache.close()
	r := &run{project: p, cache: cache}
	if r.sources, err = os.OpenRoot(p.Sources); err != nil {
		return nil, err
	}
	defer r.sources.Close()
	r.lookups = &lookups{files: r.sources.FS()}
	parcels := make([]Parcel, len(assets))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // To find a model's side files is to hold it in memory.
	for i, a := range assets {
		group.Go(func() error {
			if parcels[i].Err = a.Err; a.Err == nil {
				packed, err := r.packing(ctx, a)
				parcels[i] = Parcel{packed.Filename, packed.SHA256, err}
			}
			return ctx.Err()
		})
	}
	return parcels, group.Wait()
}

func (r *run) packing(ctx context.Context, a *project.Asset) (packing, error) {
	named := fmt.Sprintf("%q %q %q %q", pipeline.Version, a.Path, a.Recipe.Clips, pipeline.VariantModels(a.Recipe))
	known := r.cache.earlier.Packings[a.ID]
	if known.Named == named && r.hasFiles(ctx, known.Files) && r.lookups.hold(known.Lookups) {
		r.cache.notePacking(a.ID, known, false)
		return known, nil
	}
	watched := newWatchedFS(r.sources.FS(), func(name string) string { return r.hashSource(ctx, name) })
	made := packing{Filename: path.Base(a.Path), Named: named, Files: watched.opened, Lookups: watched.lookups}
	model, file, err := r.openModel(ctx, a, watched)
	if err != nil {
		return made, err
	}
	defer file.Close()
	made.SHA256 = model.SHA256
	made.Files[a.Path] = model.SHA256
	pack, err := pipeline.Bundle(ctx, model, a.Recipe, pipeline.UploadLimits())
	if pack != nil && err == nil {
		hash := sha256.New()
		err = pack(hash)
		made.Filename += ".zip"
		made.SHA256 = hex.EncodeToString(hash.Sum(nil))
	}
	if err == nil && r.hasFiles(ctx, made.Files) {
		r.cache.notePacking(a.ID, made, true)
	}
	return made, err
}
