package pipeline

import (
	"cmp"
	"context"
	"path"
	"time"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// run takes a source through some stages. Nothing that it started is still running when it returns.
func run(ctx context.Context, source Source, opt Options, stages []stage) (j *job, err error) {
	j = &job{source: source, given: opt.Limits, limits: opt.Limits.WithDefaults(), images: shade.NewImages(), files: map[string][]byte{}}
	if j.recipe, err = (Profiles{}).Resolve(opt.Recipe); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err = j.runStages(ctx, opt, stages); err != nil {
		stop()
	}
	for _, wait := range j.aside {
		err = cmp.Or(err, wait())
	}
	if err != nil {
		return nil, err
	}
	return j, nil
}

func (j *job) runStages(ctx context.Context, opt Options, stages []stage) error {
	var done float64
	for i, s := range stages {
		if !s.needed(j) {
			continue
		}
		var left float64
		for _, later := range stages[i:] {
			if later.needed(j) {
				left += later.weight
			}
		}
		span := (1 - done) * s.weight / left
		j.advance = func(share float64) {
			if opt.Progress != nil {
				opt.Progress(s.name, done+share*span)
			}
		}
		j.timed = func(step string) func() {
			start := time.Now()
			return func() {
				if opt.Timed != nil {
					opt.Timed(path.Join(s.name, step), time.Since(start))
				}
			}
		}
		if j.advance(0); ctx.Err() != nil {
			return ctx.Err()
		}
		end := j.timed("")
		err := attempt(s.name, func() error { return s.run(j, ctx) })
		if end(); err != nil {
			return err
		}
		if done += span; i == 0 && opt.Admit != nil {
			opt.Admit(j.memory())
		}
	}
	return nil
}

// beside starts some of a stage's work, to fill the time in which later stages
// leave a core idle. It must change nothing that they read.
func (j *job) beside(stage string, do func() error) {
	var err error
	wait := parallel.Start(func() { err = attempt(stage, do) })
	j.aside = append(j.aside, func() error { wait(); return err })
}

// memory estimates the job's peak, in bytes, from what the source holds.
func (j *job) memory() int64 {
	const least, perTriangle, perVoxel = 128 << 20, 256, 32
	return least + perTriangle*j.cost.Triangles + 2*j.cost.GPUBytes + perVoxel*int64(j.described.GetVoxels())
}

// attempt makes a bug in a stage the failure of one asset and not of a whole batch.
func attempt(stage string, do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(voxkilnv1.ReasonInternal, "report this as a bug, with the source file", "the %s stage crashed: %v", stage, cause)
		}
	}()
	return do()
}
