package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/collide"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	"github.com/voxkiln/voxkiln/pipeline/internal/prepare"
	"github.com/voxkiln/voxkiln/pipeline/internal/progress"
	"github.com/voxkiln/voxkiln/pipeline/internal/reduce"
	"github.com/voxkiln/voxkiln/pipeline/internal/rig"
	"github.com/voxkiln/voxkiln/pipeline/internal/source"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// read runs the first stage of every job, and waits for the job to be admitted.
func read(ctx context.Context, r *runner, src Source) (*source.Model, *voxkilnv1.Source, error) {
	model, err := run(ctx, r, stageRead, func(progress.Stage) (*source.Model, fault.Findings, error) {
		return source.Read(ctx, src.file(), r.plan.settings, r.opt.Limits)
	})
	if err != nil {
		return nil, nil, err
	}
	described := model.Describe(src.file())
	r.plan.voxels = model.Voxels != nil
	r.plan.animated = model.Scene != nil && len(model.Scene.Clips) > 0
	r.plan.displaced = unitLeft(model, r.plan.settings) != 1 || r.plan.voxels && model.Reading() != scene.Reading{}
	if r.opt.Admit != nil {
		r.opt.Admit(peakMemory(model, described.GetVoxels(), r.plan.settings))
	}
	return model, described, nil
}

// unitLeft returns the length in metres of a model's numbers as they were read. Every reader but glTF's has applied the recipe's unit.
func unitLeft(model *source.Model, settings *voxkilnv1.Recipe) float64 {
	if model.Format.Loadable {
		return cmp.Or(recipe.UnitLength(settings), 1)
	}
	return 1
}

// peakMemory estimates a job's, in bytes, from what its source holds.
func peakMemory(model *source.Model, voxels uint32, settings *voxkilnv1.Recipe) int64 {
	const least, perVoxel = 128 << 20, 32
	return least + impostorMemory(model.Cost, settings) + meshMemory(model.Scene, model.Cost, settings) + perVoxel*int64(voxels)
}

// A prepared source is what every output is made from. Its Cost is still that of the file.
type prepared struct {
	source.Model
	// sourceToAsset is nil unless its reader or the recipe has moved it.
	sourceToAsset *mesh.Matrix
	images        *shade.Images
	settings      *voxkilnv1.Recipe
	limits        Limits
	// findings are the job's.
	findings *fault.Findings
}

// prepareModel runs the stages that follow reading in every job but an import.
func prepareModel(ctx context.Context, r *runner, model *source.Model) (*prepared, error) {
	p := &prepared{Model: *model, settings: r.plan.settings, limits: r.opt.Limits, findings: &r.findings}
	p.images = imagesFor(ctx, p.Scene, p.settings)
	if p.Voxels != nil && slices.ContainsFunc(p.settings.Rules, parts.NeedsMesh) {
		f := fault.New(voxkilnv1.ReasonEmptyResult, "use the recipe's parts for a voxel source, or remove the rules",
			"the source is voxels, for which a rule can only give a node and join")
		return nil, fault.WithFixes(f, recipe.WithoutRules(p.settings.Rules, parts.NeedsMesh))
	}
	assigned, err := run(ctx, r, stageParts, func(progress.Stage) (*scene.Scene, fault.Findings, error) {
		s, findings, err := parts.Assign(model.Scene, p.settings.Rules, p.images)
		if err == nil && recipe.Chains(p.settings) {
			findings.Take(parts.Chain(s))
		}
		return s, findings, err
	})
	if err != nil {
		return nil, err
	}
	repaired, err := run(ctx, r, stageRepair, func(progress.Stage) (*scene.Scene, fault.Findings, error) {
		if !p.Format.Loadable {
			r.findings.Take(prepare.ShedHighlightMaps(assigned, p.settings))
		}
		return prepare.Repair(ctx, assigned, p.settings, p.limits, p.images)
	})
	if err != nil {
		return nil, err
	}
	if repaired != nil { // It may have new images.
		p.images.Expect(repaired)
	}
	p.Scene, err = run(ctx, r, stageWeld, func(progress.Stage) (*scene.Scene, fault.Findings, error) {
		return prepare.Weld(repaired, p.limits)
	})
	if err != nil {
		return nil, err
	}
	p.sourceToAsset, err = run(ctx, r, stageOrient, func(progress.Stage) (*mesh.Matrix, fault.Findings, error) {
		if p.Voxels != nil {
			placed, err := prepare.OrientVoxels(p.Voxels, p.Axes, p.settings)
			return placed, nil, err
		}
		return prepare.Orient(p.Scene, unitLeft(model, p.settings), p.settings)
	})
	if err != nil {
		return nil, err
	}
	if fromFile := model.Reading().FromFile(); fromFile != mesh.Identity() {
		p.sourceToAsset = new(cmp.Or(p.sourceToAsset, new(mesh.Identity())).Mul(&fromFile))
	}
	if p.Scene != nil {
		p.Scene.Recentre()
		r.findings.Take(prepare.CheckSize(p.Scene, p.Format, model.Reading(), p.settings))
	}
	_, err = run(ctx, r, stageEngine, func(progress.Stage) (any, fault.Findings, error) {
		return nil, prepare.SuitEngine(p.Scene, p.settings), nil
	})
	return p, err
}

// survey makes the gate's reference for a reduction.
func (p *prepared) survey(ctx context.Context) (*gate.Reference, error) {
	return gate.Survey(ctx, prepare.Uninstanced(p.Scene, p.settings), p.settings, p.images)
}

// imagesFor returns the cache for a job's images. s is nil for a voxel source.
func imagesFor(ctx context.Context, s *scene.Scene, settings *voxkilnv1.Recipe) *shade.Images {
	if s == nil {
		return shade.NewImages()
	}
	return budget.Images(ctx, s, settings)
}

// load reads and prepares a source whose description nobody needs.
func load(ctx context.Context, r *runner, src Source) (*prepared, error) {
	model, _, err := read(ctx, r, src)
	if err != nil {
		return nil, err
	}
	return prepareModel(ctx, r, model)
}

// forVoxels returns the request for the voxels of s, which is the prepared scene or a copy with fewer keyframes.
func (p *prepared) forVoxels(s *scene.Scene) rig.Request {
	return rig.Request{
		Scene: s, Voxels: p.Voxels, SourceToAsset: p.sourceToAsset,
		Files: p.Files, Load: p.loadBeside, Settings: p.settings, Limits: p.limits, Images: p.images,
	}
}

// forCollision returns the request for collision shapes. Those of a voxel source are made from its published voxels.
func (p *prepared) forCollision(voxels *rig.Result) collide.Request {
	request := collide.Request{Scene: p.Scene, Settings: p.settings, Limits: p.limits}
	if p.Voxels != nil {
		request.Voxels = voxels.Placed()
	}
	return request
}

// loadBeside prepares a side file that a variant takes its shape from.
func (p *prepared) loadBeside(ctx context.Context, name string, data []byte, settings *voxkilnv1.Recipe) (rig.Request, error) {
	r, err := newRunner(Options{Recipe: settings, Limits: p.limits}, preparing)
	if err != nil {
		return rig.Request{}, err
	}
	other, err := load(ctx, r, Source{Name: name, Data: bytes.NewReader(data), Size: int64(len(data)), Files: p.Files})
	if err != nil {
		return rig.Request{}, err
	}
	for _, f := range r.findings {
		if f.Code == fault.UnknownBlock.Code {
			p.findings.Add(fault.UnknownBlock, "%.300q: %s", name, f.Message)
		}
	}
	return other.forVoxels(other.Scene), nil
}

// forMeshes is forVoxels for a reduction, less its reference.
func (p *prepared) forMeshes(s *scene.Scene) reduce.Request {
	s = prepare.Uninstanced(s, p.settings) // Voxels keep the instances of a node as one part.
	request := reduce.Request{Scene: s, SourceBytes: int(p.settings.GetMaxBytes()), Settings: p.settings, Limits: p.limits,
		Images: p.images}
	// Only the size of a plain file that a game could have loaded compares with a result's.
	if p.Format.Loadable && !slices.ContainsFunc(p.Cost.Requires, isCompression) {
		request.SourceBytes = int(p.Cost.FileBytes)
	}
	return request
}

func isCompression(extension string) bool { return strings.HasSuffix(extension, "_compression") }
