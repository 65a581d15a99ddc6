package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// damageLimits are far above what honest reduction gives. Lit quality has none,
// because it depends more on the source's detail than on any damage.
func damageLimits(q *voxkilnv1.Quality, colour float64) []budget {
	limits := []budget{
		{name: "holePercent", unit: "% of the picture shows holes or the inside", figure: q.HolePercent, limit: 2},
		{name: "strayPercent", unit: "% of the visible surface is lost or out of place", figure: q.StrayPercent, limit: 1},
		{name: "outlinePercent", unit: "% of the outline differs", figure: q.OutlinePercent, limit: 25},
		{name: "meanGapPercent", unit: "% of the diagonal lies between the surfaces, on average", figure: q.MeanGapPercent, limit: 3},
	}
	if colour > 0 {
		limits = append(limits, budget{name: "colourError", unit: " levels of 255 is the error in colour", figure: q.ColourError, limit: colour})
	}
	return limits
}

func (j *job) takeReference() error {
	model, err := shade.NewModel(j.scene.Instances(), j.images)
	if err != nil {
		return err
	}
	j.reference = quality.NewReference(model)
	source := cmp.Or(j.unthinned, j.scene)
	for _, pose := range quality.Poses(source) {
		if model, err = shade.NewModel(source.Posed(pose).Instances(), j.images); err != nil {
			return err
		}
		j.posed = append(j.posed, posedReference{pose, quality.NewReference(model)})
	}
	return nil
}

type posedReference struct {
	pose scene.Pose
	*quality.Reference
}

// judge compares a scene with the job's source, at rest and in each pose. It also returns the scene at rest.
func (j *job) judge(s *scene.Scene, colour float64) (*voxkilnv1.Quality, *shade.Model, error) {
	images := shade.NewImages()
	rest, err := shade.NewModel(s.Instances(), images)
	if err != nil {
		return nil, nil, err
	}
	q := j.reference.Compare(rest)
	q.Passed = damage(q, colour) == nil
	for _, reference := range j.posed {
		model, err := shade.NewModel(s.Posed(reference.pose).Instances(), images)
		if err != nil {
			return nil, nil, err
		}
		quality.Include(q, reference.Compare(model), reference.pose)
		if q.Passed && damage(q, colour) != nil {
			q.Passed, q.DamagedPose = false, new(reference.pose.String())
		}
	}
	return q, rest, nil
}

// damage returns the first limit that is broken.
func damage(q *voxkilnv1.Quality, colour float64) *budget {
	limits := damageLimits(q, colour)
	if at := slices.IndexFunc(limits, func(b budget) bool { return !b.holds() }); at >= 0 {
		return &limits[at]
	}
	return nil
}

// mostColourError is in levels of 255.
const mostColourError = 14

// colourLimit is 0, for none, when the user has asked for vertex colours, which
// cannot hold a texture's detail. A level of detail is seen from further away.
func (s *search) colourLimit() float64 {
	switch {
	case s.recipe.GetTextures() == texturesNone:
		return 0
	case s.file != modelName:
		return 1.5 * mostColourError
	}
	return mostColourError
}

func (s *search) tooLow(c *candidate, remedy string) error {
	b := damage(c.quality, s.colourLimit())
	var pose string
	if c.quality.DamagedPose != nil {
		pose = " (" + *c.quality.DamagedPose + ")"
	}
	f := fault.New(voxkilnv1.ReasonQualityTooLow, remedy, "%s would be damaged at %s faces%s: %.1f%s, over the limit of %v",
		s.file, comma(c.cost.Triangles), pose, b.figure, b.unit, b.limit)
	f.Figure, f.Limit = &b.figure, &b.limit
	return f
}

// survey readies the source for the gate.
func (j *job) survey(context.Context) error {
	if j.hasKTX2() {
		j.findings.Add(fault.TextureUnseen, "voxkiln cannot read the pixels of KTX2 images: they pass through, but the gate and the preview do not show them")
	}
	if err := j.takeReference(); err != nil {
		return err
	}
	j.beside("survey", func() error {
		j.reference.Model().Tree()
		return nil
	})
	return nil
}
