package gate

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The names of the checks on parts.
const (
	checkPartGap    = "partGapPercent"
	checkPartStray  = "partStrayPercent"
	checkPartColour = "partColourError"
	checkCrossed    = "crossedPercent"
	checkLosses     = "losses"
)

// limits are those that depend on the recipe and the level. They are far above what honest reduction gives.
type limits struct {
	colour, partColour, partGap, partStray float64
	// crossed is that of the worst part, once that is known.
	crossed float64
	// vertexColours is set when the user has asked for those, which cannot hold a texture's detail.
	vertexColours bool
	// mayLoseParts is set when the user has accepted that.
	mayLoseParts bool
}

func limitsFor(settings *voxkilnv1.Recipe, standard Standard) limits {
	slack, partSlack := 1.0, 1.0
	if standard.Level {
		slack, partSlack = 1.5, 2
	}
	return limits{
		colour: 14 * slack, partColour: 40 * slack, partGap: 3 * partSlack, partStray: 10 * partSlack, crossed: 1,
		vertexColours: settings.GetTextures() == recipe.TexturesNone,
		mayLoseParts:  recipe.Allows(settings, fault.PartLost),
	}
}

// Checks returns each figure beside its limit. Lit quality has none, because it depends more on the source's detail than on any damage.
func (v *Verdict) Checks() []budget.Check {
	checks := v.shapeChecks()
	if !v.limits.vertexColours {
		checks = append(checks, budget.Check{
			Name: "colourError", Unit: " levels of 255 is the error in colour", Figure: v.ColourError, Limit: v.limits.colour,
		})
	}
	return append(checks, []budget.Check{
		{Name: checkLosses, Figure: float64(len(v.Losses))},
		{Name: checkPartGap, Unit: "% of its size lies between it and its source", Figure: v.PartGapPercent, Limit: v.limits.partGap},
		{Name: checkPartStray, Unit: "% of its surface is lost or out of place", Figure: v.PartStrayPercent, Limit: v.limits.partStray},
		{Name: checkPartColour, Unit: " levels of 255 is the error in its colour", Figure: v.PartColourError, Limit: v.limits.partColour},
		{Name: checkCrossed, Unit: "% of it has sunk under the layer below", Figure: v.CrossedPercent, Limit: v.limits.crossed},
	}...)
}

// shapeChecks are those on the pictures that no colour changes.
func (v *Verdict) shapeChecks() []budget.Check {
	return []budget.Check{
		{Name: "holePercent", Unit: "% of the picture shows holes or the inside", Figure: v.HolePercent, Limit: 2},
		{Name: "strayPercent", Unit: "% of the visible surface is lost or out of place", Figure: v.StrayPercent, Limit: 1},
		{Name: "outlinePercent", Unit: "% of the outline differs", Figure: v.OutlinePercent, Limit: 25},
		{Name: "meanGapPercent", Unit: "% of the diagonal lies between the surfaces, on average", Figure: v.MeanGapPercent, Limit: 3},
	}
}

// Damage returns the first limit that is broken, or nil.
func (v *Verdict) Damage() *budget.Check {
	for _, c := range v.Checks() {
		if !c.Holds() {
			return &c
		}
	}
	return nil
}

// blamesParts reports whether some part is gone or damaged.
func (v *Verdict) blamesParts() bool {
	return v.lostPart || slices.ContainsFunc(v.Checks(), func(c budget.Check) bool { return !c.Holds() && v.blamed[c.Name] != "" })
}

// OnlyPartsFail reports whether some part is gone or damaged, in a model whose shape as a whole is sound.
func (v *Verdict) OnlyPartsFail() bool {
	return v.blamesParts() && !v.Misshapen()
}

// Misshapen reports whether the pictures show damage that no better colours could mend.
func (v *Verdict) Misshapen() bool {
	return slices.ContainsFunc(v.shapeChecks(), func(c budget.Check) bool { return !c.Holds() })
}

// Failure refuses a file that has not passed. remedy says how to give it more faces or bytes.
func (v *Verdict) Failure(file string, faces int64, remedy string) error {
	c := v.Damage()
	where := v.blamed[c.Name]
	if v.blamesParts() {
		remedy += ", or accept the loss with --allow " + fault.PartLost.Code
	}
	if c.Name == checkLosses {
		return fault.New(voxkilnv1.ReasonLoss, remedy, "%s would lose %s at %s faces", file, v.Losses[0], figures.Count(faces))
	}
	if v.DamagedPose != nil {
		where = *v.DamagedPose
	}
	if where != "" {
		where = " (" + where + ")"
	}
	shown := max(c.Figure, c.Limit+0.1) // Rounded down, it would seem to be within the limit.
	f := fault.New(voxkilnv1.ReasonQualityTooLow, remedy, "%s would be damaged at %s faces%s: %.1f%s, over the limit of %v",
		file, figures.Count(faces), where, shown, c.Unit, c.Limit)
	f.Figure, f.Limit = &c.Figure, &c.Limit
	return f
}
