// Package gate decides whether a result is damaged, by comparing it with its source.
package gate

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// MostColourError is in levels of 255.
const MostColourError = 14

// Checks returns the limits on a result's figures, which are far above what honest reduction gives.
// Lit quality has none, because it depends more on the source's detail than on any damage.
// A colour limit of 0 is none.
func Checks(q *voxkilnv1.Quality, colour float64) []budget.Check {
	checks := []budget.Check{
		{Name: "holePercent", Unit: "% of the picture shows holes or the inside", Figure: q.HolePercent, Limit: 2},
		{Name: "strayPercent", Unit: "% of the visible surface is lost or out of place", Figure: q.StrayPercent, Limit: 1},
		{Name: "outlinePercent", Unit: "% of the outline differs", Figure: q.OutlinePercent, Limit: 25},
		{Name: "meanGapPercent", Unit: "% of the diagonal lies between the surfaces, on average", Figure: q.MeanGapPercent, Limit: 3},
	}
	if colour > 0 {
		checks = append(checks, budget.Check{
			Name: "colourError", Unit: " levels of 255 is the error in colour", Figure: q.ColourError, Limit: colour,
		})
	}
	return checks
}

// Damage returns the first limit that is broken, or nil.
func Damage(q *voxkilnv1.Quality, colour float64) *budget.Check {
	for _, c := range Checks(q, colour) {
		if !c.Holds() {
			return &c
		}
	}
	return nil
}

// A Reference is a source as the gate sees it, at rest and in a few poses. Its pictures are drawn when they are first needed.
type Reference struct {
	rest  *quality.Reference
	posed []posedReference
}

type posedReference struct {
	pose scene.Pose
	*quality.Reference
}

// Survey returns the reference for a source that has all its keyframes.
func Survey(source *scene.Scene, images *shade.Images) (*Reference, fault.Findings, error) {
	var findings fault.Findings
	if source.Undecodable() {
		findings.Add(fault.TextureUnseen,
			"voxkiln cannot read the pixels of KTX2 images: they pass through, but the gate and the preview do not show them")
	}
	model, err := shade.NewModel(source.Instances(), images)
	if err != nil {
		return nil, nil, err
	}
	r := &Reference{rest: quality.NewReference(model)}
	for _, pose := range quality.Poses(source) {
		model, err := shade.NewModel(source.Posed(pose).Instances(), images)
		if err != nil {
			return nil, nil, err
		}
		r.posed = append(r.posed, posedReference{pose, quality.NewReference(model)})
	}
	return r, findings, nil
}

// Model returns the source at rest.
func (r *Reference) Model() *shade.Model { return r.rest.Model() }

// Prefetch draws the source ahead of Judge, on one thread. It changes no result.
func (r *Reference) Prefetch(ctx context.Context) { r.rest.Prepare(ctx) }

// Judge compares a scene with the source, at rest and in each pose. It also returns the scene at rest.
func (r *Reference) Judge(s *scene.Scene, colour float64) (*voxkilnv1.Quality, *shade.Model, error) {
	images := shade.NewImages()
	rest, err := shade.NewModel(s.Instances(), images)
	if err != nil {
		return nil, nil, err
	}
	q := r.rest.Compare(rest)
	q.Passed = Damage(q, colour) == nil
	for _, reference := range r.posed {
		model, err := shade.NewModel(s.Posed(reference.pose).Instances(), images)
		if err != nil {
			return nil, nil, err
		}
		quality.Include(q, reference.Compare(model), reference.pose)
		if q.Passed && Damage(q, colour) != nil {
			q.Passed, q.DamagedPose = false, new(reference.pose.String())
		}
	}
	return q, rest, nil
}
