package build

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/heap"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An attempt is what came of giving a job to the pipeline.
type attempt struct {
	inputs
	lookups map[string]string
	// baked is nil after a failure, and if same is set: the model reads the files that it did before, so the bake was stopped.
	baked *pipeline.Result
	same  bool
	err   error
}

// update brings one asset up to date. It publishes nothing that was made of files which changed meanwhile.
func (r *run) update(ctx context.Context, j *job) error {
	const tries = 3
	j.result.Tried = true
	for range tries {
		a, err := r.attempt(ctx, j)
		if err != nil {
			return err
		}
		r.settle(ctx, a)
		steady := r.hasFiles(ctx, a.Files)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if steady {
			return r.conclude(j, a)
		}
		j.intact = false
	}
	return fault.Malformed("build again once it has been saved", "it or a side file kept changing while it was read")
}

// openModel returns an asset's model as a source, and its file for the caller to close.
func (r *run) openModel(ctx context.Context, a *project.Asset, files fs.FS) (model pipeline.Source, _ *os.File, _ error) {
	name := filepath.Join(r.project.Sources, a.Path)
	hash, err := r.cache.hash(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return model, nil, fault.Malformed("restore the file, or remove the link to it", "the file is not there")
	} else if err != nil {
		return model, nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return model, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return model, nil, errors.Join(err, file.Close())
	}
	model = pipeline.Source{Name: path.Base(a.Path), Data: file, Size: info.Size(), Files: files, Dir: path.Dir(a.Path), SHA256: hash}
	return model, file, nil
}

func (r *run) attempt(ctx context.Context, j *job) (*attempt, error) {
	watched := newWatchedFS(r.sources.FS(), func(name string) string { return r.hashSource(ctx, name) })
	source, file, err := r.openModel(ctx, j.Asset, watched)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lease := r.memory.lease(ctx, source.Size)
	defer lease.release()

	baking, stop := context.WithCancel(ctx)
	defer stop()
	heap.UseHugePages()
	a := &attempt{inputs: inputs{Pipeline: pipeline.Version, Recipe: j.settings, Source: j.Path}}
	a.baked, a.err = pipeline.Bake(baking, source, pipeline.Options{
		Asset: j.ID, Recipe: j.Recipe, Limits: r.Limits,
		Progress: func(_ string, done float64) { r.meter.advance(j, done) },
		Admit: func(bytes int64) {
			a.Read = watched.names()
			if a.same = j.intact && slices.Equal(a.Read, j.record.Read); a.same {
				stop()
			}
			lease.admit(baking, bytes)
		},
	})
	a.Files, a.lookups = watched.opened, watched.lookups
	a.Files[j.Path] = source.SHA256
	a.Searched = len(a.lookups) > 0
	if a.same {
		a.inputs = j.record.inputs
	}
	return a, nil
}

func (r *run) conclude(j *job, a *attempt) (err error) {
	manifest, state, made := j.result.Before, Unchanged, j.record
	switch {
	case a.same && slices.Equal(manifest.Tags, j.Tags):
	case a.same:
		manifest, state = proto.CloneOf(manifest), Retagged
		manifest.Tags = j.Tags
		made, err = r.tree.publish(&pipeline.Result{Manifest: manifest}, j.record.inputs)
	case a.err != nil:
		if failure, ok := errors.AsType[*voxkilnv1.Failure](a.err); ok && failure.Reason != voxkilnv1.ReasonInternal {
			j.refusal = &refusal{a.inputs, a.lookups, a.err}
		}
		return a.err
	default:
		manifest, state = a.baked.Manifest, Baked
		manifest.Tags = j.Tags
		made, err = r.tree.publish(a.baked, a.inputs)
	}
	if err != nil {
		return err
	}
	r.cache.noteLookups(j.ID, search{made.Manifest, a.lookups})
	j.result.After = manifest
	j.result.State = state
	return nil
}
