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
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A job is the state that the stages pass along.
type job struct {
	source Source
	recipe *voxkilnv1.Recipe
	// limits are those that were given, with the defaults filled in.
	given  Limits
	limits Limits
	// advance hears the share of the current stage that is done.
	advance func(done float64)
	// timed starts a step of the current stage, and returns the function that ends it.
	timed func(step string) (end func())
	// aside holds a function that waits for each piece of work beside the stages.
	aside []func() error

	// One of scene and voxels is the source.
	scene  *scene.Scene
	voxels *vox.Scene
	// fromGLTF says that a game could have loaded the source, so that its size is worth keeping under.
	fromGLTF bool
	images   *shade.Images
	findings fault.Findings
	// cost and described are the source's, before any change.
	cost      scene.Cost
	described *voxkilnv1.Source

	sourceToAsset []float64

	// unthinned is the source with all its keyframes, if any were dropped.
	unthinned *scene.Scene
	// reference is the source as the gate sees it at rest, and posed in other poses.
	reference *quality.Reference
	posed     []posedReference
	// surveyed is set once the drawing of the reference has begun.
	surveyed bool
	// detail is what reductions start from: no finer than they can use, and without what is hidden.
	detail *draft
	// model is model.glb as it was read back.
	model *shade.Model
	built *voxelResult

	artifacts []*voxkilnv1.Artifact
	files     map[string][]byte
}

type stage struct {
	name string
	// weight is the stage's rough share of the time, for progress.
	weight float64
	// needed says whether the job needs the stage, once the stages before it have run.
	needed func(*job) bool
	run    func(*job, context.Context) error
}

func always(*job) bool       { return true }
func fromMesh(j *job) bool   { return j.voxels == nil }
func animated(j *job) bool   { return j.scene != nil && len(j.scene.Clips) > 0 }
func reducing(j *job) bool   { return j.voxels == nil && j.wants(outputMesh) }
func previewing(j *job) bool { return j.wants(outputPreview) }
func voxelising(j *job) bool {
	return j.voxels != nil || j.wants(outputVoxels) || j.wants(outputBlocks)
}

var (
	preparing = []stage{
		{"read", 2, always, (*job).read},
		{"repair", 0.5, fromMesh, (*job).repair},
		{"weld", 2, fromMesh, (*job).weld},
		{"orient", 0.1, orienting, (*job).orient},
	}
	baking = slices.Concat(preparing, []stage{
		{"clips", 0.2, animated, (*job).thinClips},
		{"voxelise", 4, voxelising, (*job).voxelise},
		{"survey", 4, reducing, (*job).survey},
		{"reduce", 20, reducing, (*job).reduceAll},
		{"preview", 1, previewing, (*job).preview},
	})
)

// Bake makes the artifacts that a recipe asks for. Equal sources and recipes
// give equal bytes on one architecture, at any thread count.
func Bake(ctx context.Context, source Source, opt Options) (*Result, error) {
	j, err := run(ctx, source, opt, baking)
	if err != nil {
		return nil, err
	}
	return j.result(opt), nil
}

func (j *job) result(opt Options) *Result {
	slices.SortStableFunc(j.artifacts, func(a, b *voxkilnv1.Artifact) int {
		return slices.Index(allOutputs, a.Kind) - slices.Index(allOutputs, b.Kind)
	})
	name := j.described.Name
	manifest := &voxkilnv1.Manifest{
		FormatVersion: voxkilnv1.ManifestFormatVersion, PipelineVersion: Version,
		Asset: cmp.Or(opt.Asset, strings.TrimSuffix(name, path.Ext(name)), name), Revision: 1,
		Source: j.described, Recipe: j.recipe, Artifacts: j.artifacts, Findings: j.findings, SourceToAsset: j.sourceToAsset,
	}
	if j.built != nil {
		manifest.Parts, manifest.Variants = j.built.described, j.built.variants
	}
	if model, found := j.files[modelName]; found {
		manifest.MeshSizeBytes, manifest.Quality = new(uint32(len(model))), j.artifacts[0].Quality
	}
	return &Result{Manifest: manifest, Files: j.files}
}

func (j *job) wants(output string) bool { return slices.Contains(j.recipe.Outputs, output) }

// publish adds a file that has passed its checks to the result.
func (j *job) publish(a *voxkilnv1.Artifact, data []byte) {
	sum := sha256.Sum256(data)
	a.SizeBytes, a.Sha256 = uint32(len(data)), hex.EncodeToString(sum[:])
	j.artifacts, j.files[a.Name] = append(j.artifacts, a), data
}
