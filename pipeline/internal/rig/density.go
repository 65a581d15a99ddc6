package rig

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// voxelSource returns the builder's, and the density that the recipe asks for. A
// voxel source keeps its own unless the user has set one.
func (b *builder) voxelSource(coloured bool) (voxelSource, density, error) {
	asked := density{int(b.settings.GetResolution()), b.settings.GetVpm()}
	if b.voxels != nil {
		r := b.newResampler()
		if asked.resolution > 0 && b.settings.GetFitResolution() {
			asked = r.own()
		}
		return r, asked, nil
	}
	v := b.newVoxeliser()
	if coloured {
		return v, asked, v.paint()
	}
	return v, asked, nil
}

// build makes every voxel artifact, at the highest density up to the recipe's that fits the budgets.
func (b *builder) build(ctx context.Context) (*Result, error) {
	source, asked, err := b.voxelSource(true)
	if err != nil {
		return nil, err
	}
	result, broken, err := b.tryDensity(ctx, source, asked)
	if err != nil || broken == nil {
		return result, err
	}
	result, fitting, err := b.highestDensity(ctx, source, asked, broken)
	switch {
	case err != nil:
		return nil, err
	case result == nil:
		return nil, broken.Failure(broken.file)
	case !b.settings.GetFitResolution():
		broken.Remedy = fmt.Sprintf("the highest that fits is --%s; or %s", fitting, broken.Remedy)
		broken.Fixes = []*voxkilnv1.Fix{fault.Set(&voxkilnv1.Recipe{FitResolution: new(true)})}
		return nil, broken.Failure(broken.file)
	}
	b.findings.Add(fault.ResolutionLowered, "the voxels were made at %s, not %s, to fit the budgets", fitting, asked)
	return result, nil
}

func (d density) String() string {
	if d.resolution > 0 {
		return fmt.Sprint("resolution ", d.resolution)
	}
	return fmt.Sprintf("vpm %.6g", d.perMetre)
}

// highestDensity searches below one that breaks a budget. It returns no result if none fits.
func (b *builder) highestDensity(
	ctx context.Context, source voxelSource, asked density, broken *overBudget,
) (best *Result, fitting density, err error) {
	// Densities are tried in whole steps: of cells, or of voxels a metre to two digits or more.
	step, over := 1.0, float64(asked.resolution)
	if asked.resolution == 0 {
		step = min(1, math.Pow(10, math.Floor(math.Log10(min(asked.perMetre, voxelize.MaxSide/source.longest())))-1))
		over = math.Ceil(asked.perMetre/step - 1e-9)
	}
	at := func(steps float64) density {
		if asked.resolution > 0 {
			return density{resolution: int(steps)}
		}
		return density{perMetre: steps * step}
	}
	under, climb := 0.0, 1.0
	for over-under > 1 {
		// Faces and hollow grids grow with the square of the density, and solid ones with the cube.
		guess := math.Floor(over * math.Pow(broken.Limit/broken.Figure, 1/2.6))
		if broken.Figure <= broken.Limit+1 { // The count stopped at the limit, so the figure says nothing.
			guess = math.Floor(over / 2)
		}
		if under > 0 {
			guess = min(under+climb, math.Floor((under+over)/2))
			climb *= 3
		}
		guess = min(max(guess, under+1), over-1)
		result, next, err := b.tryDensity(ctx, source, at(guess))
		failure, _ := errors.AsType[*voxkilnv1.Failure](err)
		switch {
		case failure.GetReason() == voxkilnv1.ReasonEmptyResult: // So coarse that a variant changes nothing.
			return best, fitting, nil
		case err != nil:
			return nil, fitting, err
		case next != nil:
			over, broken = guess, next
		default:
			under, best, fitting = guess, result, at(guess)
		}
	}
	return best, fitting, nil
}

// tryDensity returns the voxel artifacts, or the first budget that they break.
func (b *builder) tryDensity(ctx context.Context, source voxelSource, d density) (*Result, *overBudget, error) {
	var result *Result
	r, err := source.rig(ctx, d)
	if err == nil {
		result, err = b.writeRig(ctx, r)
	}
	if over, ok := errors.AsType[*overBudget](err); ok {
		return nil, over, nil
	}
	if side, ok := errors.AsType[*voxelize.SideError](err); ok {
		return nil, &overBudget{recipe.VoxelsFile, budget.Check{
			Unit: "cells along a side", Figure: float64(side.Side), Limit: voxelize.MaxSide, Remedy: "check that the model is in metres",
		}}, nil
	}
	if _, ok := errors.AsType[*voxelize.CountError](err); ok {
		figure, err := source.estimate(ctx, d)
		count := budget.Voxels(b.settings, max(figure, float64(b.settings.GetMaxVoxels())+1))
		count.Unit = "voxels, by estimate"
		return nil, &overBudget{recipe.VoxelsFile, count}, err
	}
	if errors.Is(err, voxelize.ErrEmpty) {
		empty := fault.New(voxkilnv1.ReasonEmptyResult, "check the model's scale and transparency, or bake with --outputs mesh",
			"the model has no visible surface to voxelise")
		err = fault.WithFixes(empty, fault.Set(&voxkilnv1.Recipe{Outputs: []string{voxkilnv1.KindMesh, voxkilnv1.KindPreview}}))
	}
	return result, nil, err
}

// overBudget stops the writing of a rig.
type overBudget struct {
	file string
	budget.Check
}

func (o *overBudget) Error() string { return o.Failure(o.file).Error() }
