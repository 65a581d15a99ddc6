// Package build brings a project's static tree up to date with its sources.
//
// Beside each manifest, the tree holds a record of what it was made from, by content, so a tree that is committed
// is up to date in any clone. What only saves time is kept apart from the tree, in a cache beside the project's file.
package build

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A State is what a build did with an asset.
type State string

// The states of an asset. A retagged one needed no bake.
const (
	Unchanged State = "unchanged"
	Baked     State = "baked"
	Retagged  State = "retagged"
	Failed    State = "failed"
)

// An Asset is the outcome for one model.
type Asset struct {
	ID string
	// Path is the model's under the sources, with forward slashes.
	Path  string
	State State
	// Before and After are its manifest in the tree, or nil if there is none. After a failure they are the same.
	Before, After *voxkilnv1.Manifest
	// Err is a *voxkilnv1.Failure unless the environment failed.
	Err error
	// Tried says that its model was read. It is not for a failure that was known already.
	Tried bool
}

// A Loadout is the outcome of one of the project's, for the assets as they are after the build.
type Loadout struct {
	Name string
	Plan *voxkilnv1.CheckLoadoutResponse
}

// A Result is what a build did.
type Result struct {
	// Assets are in order of their ids, and Loadouts in that of the project's file.
	Assets   []*Asset
	Loadouts []Loadout
	// Gone holds the ids that an earlier build wrote, and that the project no longer has. Pruned says that they were removed.
	Gone   []string
	Pruned bool
	// Notes are sentences about what was passed over, or may be a slip.
	Notes []string
}

// Count returns how many assets are in a state.
func (r *Result) Count(state State) (count int) {
	for _, a := range r.Assets {
		if a.State == state {
			count++
		}
	}
	return count
}

// A Builder builds a project, once or many times in turn. It does not try a refused asset again until something of it changes.
type Builder struct {
	// Concurrency is the most bakes at once, and Memory the most bytes for them together. The defaults are one a core, and 2 GiB.
	Concurrency int
	Memory      int64
	Limits      pipeline.Limits
	// Settle is how long its files must have been left alone before an asset is published, and how long it must be gone to be pruned.
	Settle time.Duration
	// Prune removes what is gone.
	Prune bool
	// Progress hears how many of the assets that may have changed are finished, and the share of their work that is.
	// Finished hears of each asset that was not unchanged. Either may be nil, and no calls of them overlap.
	Progress func(finished, all int, share float64)
	Finished func(*Asset)
	// Waiting, unless it is nil, is called before waiting for another build of the project to end.
	Waiting func()

	refusals map[string]*refusal
}

// A run is one build.
type run struct {
	*Builder
	project *project.Project
	sources *os.Root
	tree    *tree
	cache   *cache
	lookups *lookups
	memory  *memory
	meter   *meter
}

// A job is one asset's part in a run.
type job struct {
	*project.Asset
	result *Asset
	// settings is the hash of the recipe.
	settings string
	// record is nil if the tree has none, and refusal unless the pipeline has refused the asset as it is.
	record  *record
	refusal *refusal
	// intact says that the files which it was made from, and those which were made, are as they were.
	intact bool
}

// Build bakes the assets that have changed, and checks the loadouts. An asset that fails is no error of the build.
// Whenever it stops, each manifest in the tree is whole, and has its artifacts.
func (b *Builder) Build(ctx context.Context, p *project.Project) (*Result, error) {
	cache, err := openCache(ctx, p.Dir(), b.Waiting)
	if err != nil {
		return nil, err
	}
	defer cache.close()
	plan, err := p.Plan(ctx)
	if err != nil {
		return nil, err
	}
	r := &run{Builder: b, project: p, cache: cache, memory: newMemory(cmp.Or(b.Memory, 2<<30))}
	if r.sources, err = os.OpenRoot(p.Sources); err != nil {
		return nil, err
	}
	defer r.sources.Close()
	r.lookups = &lookups{files: r.sources.FS()}
	if r.tree, err = openTree(p); err != nil {
		return nil, err
	}
	r.tree.RemoveLeftovers(time.Now().Add(-time.Hour)) // A younger one may be a download's.

	result := &Result{Notes: plan.Notes}
	jobs, err := r.newJobs(plan.Assets)
	if err != nil {
		return nil, err
	}
	r.work(ctx, jobs)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	b.refusals = map[string]*refusal{}
	for _, j := range jobs {
		result.Assets = append(result.Assets, j.result)
		b.refusals[j.ID] = j.refusal
	}
	cache.complete = true
	result.Gone = r.tree.gone(plan.Assets)
	var doomed []string
	if b.Prune {
		if result.Gone, err = r.stillGone(ctx, result.Gone); err != nil {
			return nil, err
		}
		doomed = result.Gone
		result.Pruned = true
	}
	if err := r.tree.sweep(doomed); err != nil {
		return nil, err
	}
	result.Loadouts, err = r.checkLoadouts(result)
	return result, err
}

func (r *run) newJobs(assets []*project.Asset) ([]*job, error) {
	jobs := make([]*job, len(assets))
	hashes := map[*voxkilnv1.Recipe]string{}
	for i, a := range assets {
		if a.Recipe != nil && hashes[a.Recipe] == "" {
			encoded, err := voxkilnv1.EncodeJSON(a.Recipe)
			if err != nil {
				return nil, err
			}
			hashes[a.Recipe] = hashOf(encoded)
		}
		jobs[i] = &job{Asset: a, result: &Asset{ID: a.ID, Path: a.Path}, settings: hashes[a.Recipe], record: r.tree.records[a.ID]}
	}
	return jobs, nil
}

// work first finds what has changed, so that progress is over that alone.
func (r *run) work(ctx context.Context, jobs []*job) {
	parallel.Each(len(jobs), func(i int) { r.examine(ctx, jobs[i]) })
	var open []*job
	for _, j := range jobs {
		if j.result.State != Unchanged {
			open = append(open, j)
		}
	}
	r.meter = &meter{builder: r.Builder, all: len(open), shares: map[*job]float64{}}
	var group errgroup.Group
	group.SetLimit(cmp.Or(r.Concurrency, runtime.GOMAXPROCS(0)))
	for _, j := range open {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if j.result.Err == nil {
				j.result.Err = r.update(ctx, j)
			}
			if j.result.Err != nil {
				j.result.State = Failed
			}
			if !errors.Is(j.result.Err, context.Canceled) {
				r.meter.finish(j)
			}
			return nil
		})
	}
	_ = group.Wait() // Each job keeps its own error.
}
