package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/quality"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A job is the state that the stages pass along.
type job struct {
	source Source
	recipe *voxkilnv1.Recipe
	limits scene.Limits
	// advance hears the share of the current stage that is done.
	advance func(done float64)

	scene    *scene.Scene
	images   *shade.Images
	findings fault.Findings
	// cost and described are the source's, before any change.
	cost      scene.Cost
	described *voxkilnv1.Source

	// reference is the source as the gate sees it.
	reference *quality.Reference
	// detail is what reductions start from: no finer than they can use, and without what is hidden.
	detail *draft
	// model is model.glb as it was read back.
	model *scene.Scene

	artifacts []*voxkilnv1.Artifact
	files     map[string][]byte
}

type stage struct {
	name string
	// weight is the stage's rough share of the time, for progress.
	weight float64
	// output names what the stage is for, or is empty if everything needs it.
	output string
	run    func(*job, context.Context) error
}

var (
	preparing = []stage{
		{"read", 2, "", (*job).read},
		{"repair", 0.5, "", (*job).repair},
		{"weld", 2, "", (*job).weld},
	}
	baking = slices.Concat(preparing, []stage{
		{"voxelise", 2, outputVoxels, (*job).voxelise},
		{"survey", 4, outputMesh, (*job).survey},
		{"reduce", 20, outputMesh, (*job).reduceAll},
		{"preview", 0.5, outputPreview, (*job).preview},
	})
)

// Bake makes the artifacts that a recipe asks for. Equal sources and recipes
// give equal bytes on one architecture, at any thread count.
func Bake(ctx context.Context, source Source, opt Options) (*Result, error) {
	j, err := run(ctx, source, opt, baking)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(j.artifacts, func(a, b *voxkilnv1.Artifact) int {
		return slices.Index(allOutputs, a.Kind) - slices.Index(allOutputs, b.Kind)
	})
	name := j.described.Name
	manifest := &voxkilnv1.Manifest{
		FormatVersion: voxkilnv1.ManifestFormatVersion, PipelineVersion: Version,
		Asset: cmp.Or(opt.Asset, strings.TrimSuffix(name, path.Ext(name)), name), Revision: 1,
		Source: j.described, Recipe: j.recipe, Artifacts: j.artifacts, Findings: j.findings,
	}
	if model, found := j.files[modelName]; found {
		manifest.MeshSizeBytes, manifest.Quality = new(uint32(len(model))), j.artifacts[0].Quality
	}
	return &Result{Manifest: manifest, Files: j.files}, nil
}

func run(ctx context.Context, source Source, opt Options, stages []stage) (j *job, err error) {
	j = &job{source: source, limits: opt.Limits.resolve(), images: shade.NewImages(), files: map[string][]byte{}}
	if j.recipe, err = (Profiles{}).Resolve(opt.Recipe); err != nil {
		return nil, err
	}
	stages = slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.output != "" && !j.wants(s.output) })
	var total, done float64
	for _, s := range stages {
		total += s.weight
	}
	for _, s := range stages {
		j.advance = func(share float64) {
			if opt.Progress != nil {
				opt.Progress(s.name, (done+share*s.weight)/total)
			}
		}
		j.advance(0)
		if err := j.attempt(ctx, s); err != nil {
			return nil, err
		}
		done += s.weight
	}
	return j, nil
}

// attempt runs a stage, and makes a bug in it the failure of one asset and not of a whole batch.
func (j *job) attempt(ctx context.Context, s stage) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(voxkilnv1.ReasonInternal, "report this as a bug, with the source file", "the %s stage crashed: %v", s.name, cause)
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.run(j, ctx)
}

func (j *job) wants(output string) bool { return slices.Contains(j.recipe.Outputs, output) }

// publish adds a file that has passed its checks to the result.
func (j *job) publish(a *voxkilnv1.Artifact, data []byte) {
	sum := sha256.Sum256(data)
	a.SizeBytes, a.Sha256 = uint32(len(data)), hex.EncodeToString(sum[:])
	j.artifacts, j.files[a.Name] = append(j.artifacts, a), data
}
