package rig

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// A resampling is what a rig's parts were made from, and what each became before any were merged.
type resampling struct {
	parts   []voxelize.Part
	results []*voxelize.Grid
}

// judge compares a result with the voxels that it was resampled from, and gives its files the figures. It refuses one that is damaged.
func (b *builder) judge(out *Result, remedy string) error {
	if out.resampled == nil {
		return nil
	}
	damage := voxelize.Compare(out.resampled.parts, out.resampled.results)
	rounded := func(x float64) float64 { return math.Round(100*x) / 100 }
	out.Quality = &voxkilnv1.Quality{
		Passed: true, OutlinePercent: rounded(100 * damage.Outline), ColourError: rounded(damage.Colour),
		CavitiesOpened: new(uint32(damage.Opened)), CavitiesFilled: new(uint32(damage.Filled)), PiecesBroken: new(uint32(damage.Broken)),
	}
	for _, f := range out.Files {
		if f.Name == out.voxelsFile() || f.Name == out.modelFile() {
			f.Quality = out.Quality
		}
	}
	for _, c := range []budget.Check{
		{Unit: "closed cavities have come open", Figure: float64(damage.Opened)},
		{Unit: "cavities are filled", Figure: float64(damage.Filled)},
		{Unit: "pieces have broken off", Figure: float64(damage.Broken)},
		{Unit: "per cent of the outline is out of place", Figure: out.Quality.OutlinePercent, Limit: 100 * voxelize.MostOutline},
		{Unit: "levels of 255 is the error in colour", Figure: out.Quality.ColourError, Limit: voxelize.MostColour},
	} {
		if c.Holds() {
			continue
		}
		out.Quality.Passed = false
		const damaged = "%s is damaged at %.4g voxels a metre: %v %s, over the limit of %v"
		facts := []any{out.voxelsFile(), 1 / out.cellSize(), c.Figure, c.Unit, c.Limit}
		if !recipe.Allows(b.settings, fault.VoxelsDamaged) {
			f := fault.New(voxkilnv1.ReasonQualityTooLow, remedy+", or accept it with --allow "+fault.VoxelsDamaged.Code, damaged, facts...)
			f.Figure, f.Limit = &c.Figure, &c.Limit
			return fault.WithFixes(f, recipe.Allowing(b.settings, fault.VoxelsDamaged.Code))
		}
		out.findings.Add(fault.VoxelsDamaged, damaged, facts...)
	}
	return nil
}
