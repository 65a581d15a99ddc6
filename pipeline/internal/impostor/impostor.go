// Package impostor makes an asset's last level of detail: a few masked cards with pictures of its source.
package impostor

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/cards"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// sizes are the texels along the model's longest side, in the order in which they are tried.
var sizes = []int{128, 96, 64, 48, 32, 24, 16}

// fairSize is enough to show a model's shape, so arrangements are compared at it.
const fairSize = 64

// chainShare is the most of each byte budget that the impostor takes from a chain.
const chainShare = 0.25

// A Request is what an impostor is made from. Make changes none of it.
type Request struct {
	// Scene is the source in the pose to draw, and Images holds its images.
	Scene    *scene.Scene
	Images   *shade.Images
	Settings *voxkilnv1.Recipe
	Limits   recipe.Limits
}

// A Result is an impostor, within its budgets and undamaged, which has yet to Follow the meshes.
type Result struct {
	*draft
	file     artifact.File
	findings fault.Findings
	settings *voxkilnv1.Recipe
	limits   recipe.Limits
}

// A maker holds what all drafts share.
type maker struct {
	Request
	model *shade.Model
	views *cards.Views
}

// Make draws, fits and judges the impostor. It returns nil, with a finding, for a source that has no more faces than its cards.
func Make(ctx context.Context, request Request) (*Result, fault.Findings, error) {
	var findings fault.Findings
	request.Scene = request.Scene.Displayed()
	model, err := shade.NewInstanced(request.Scene.Shown(), request.Images)
	if err != nil {
		return nil, nil, err
	}
	views, err := cards.ViewsOf(ctx, model)
	if err != nil {
		return nil, nil, err
	}
	m := &maker{Request: request, model: model, views: views}
	best, err := m.arrange(ctx)
	if err != nil {
		return nil, nil, err
	}
	if best == nil {
		skip(model.Faces(), &findings)
		return nil, findings, nil
	}
	d, err := m.fit(ctx, *best, &findings)
	if err != nil {
		return nil, nil, err
	}
	file := d.glb.File(recipe.ImpostorFile, voxkilnv1.KindImpostor)
	file.Textures = new(recipe.TexturesBake)
	if err := m.judge(ctx, d, file.Artifact); err != nil {
		return nil, nil, err
	}
	return &Result{draft: d, file: file, findings: findings, settings: m.Settings, limits: m.Limits}, nil, nil
}

// A draft is the impostor at one size.
type draft struct {
	scene  *scene.Scene
	glb    artifact.GLB
	texels int
}

// fit returns the largest draft that is within the budgets.
func (m *maker) fit(ctx context.Context, a arrangement, findings *fault.Findings) (*draft, error) {
	var broken error
	for _, texels := range sizes {
		s, err := m.finish(ctx, a, texels)
		if err != nil {
			return nil, err
		}
		encoding := artifact.EncodingFor(m.Settings)
		encoding.ExactPositions = true // So few vertices gain nothing by rounding.
		glb, err := artifact.WriteGLB(ctx, recipe.ImpostorFile, s, encoding, m.Limits)
		if err != nil {
			return nil, err
		}
		if err := m.overBudget(glb.Cost); err != nil {
			broken = err
			continue
		}
		if broken != nil {
			findings.Add(fault.ImpostorShrunk, "the impostor has %d texels along the model, not %d, to fit its budgets", texels, sizes[0])
		}
		return &draft{s, glb, texels}, nil
	}
	return nil, broken
}

func (m *maker) overBudget(cost scene.Cost) error {
	for _, check := range budget.Mesh(m.Settings, cost, nil) {
		name := recipe.ImpostorFile
		if recipe.Chains(m.Settings) && (check.Name == budget.FileBytes || check.Name == budget.GPUBytes) {
			name = "the impostor, which may take a quarter of a chain,"
			check.Limit *= chainShare
		}
		if !check.Holds() {
			check.Remedy += ", or leave impostor out of --outputs"
			return m.avoidable(check.Failure(name))
		}
	}
	return nil
}

// avoidable adds to a failure the fix of making no impostor.
func (m *maker) avoidable(err error) error {
	return fault.WithFixes(err, recipe.WithoutOutput(m.Settings, voxkilnv1.KindImpostor))
}
