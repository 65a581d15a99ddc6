package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// voxelSource returns the job's, and the density that the recipe asks for. A
// voxel source keeps its own unless the user has set one.
func (j *job) voxelSource(coloured bool) (voxelSource, density, error) {
	asked := density{int(j.recipe.GetResolution()), j.recipe.GetVpm()}
	if j.voxels != nil {
		r := j.newResampler()
		if asked.resolution > 0 && j.recipe.GetFitResolution() {
			asked = r.own()
		}
		return r, asked, nil
	}
	v := j.newVoxeliser()
	if coloured {
		return v, asked, v.paint()
	}
	return v, asked, nil
}

// voxelise makes every voxel artifact, at the highest density up to the recipe's that fits the budgets.
func (j *job) voxelise(ctx context.Context) error {
	source, asked, err := j.voxelSource(true)
	if err != nil {
		return err
	}
	result, broken, err := j.tryDensity(ctx, source, asked)
	if broken != nil {
		var fitting density
		switch result, fitting, err = j.highestDensity(ctx, source, asked, broken); {
		case err != nil:
		case result == nil:
			err = broken.failure(broken.name)
		case !j.recipe.GetFitResolution():
			broken.remedy = fmt.Sprintf("the highest that fits is --%s; or %s", fitting, broken.remedy)
			err = broken.failure(broken.name)
		default:
			j.findings.Add(fault.ResolutionLowered, "the voxels were made at %s, not %s, to fit the budgets", fitting, asked)
		}
	}
	if err != nil {
		return err
	}
	j.findings.Take(result.findings)
	for _, f := range result.files {
		j.publish(f.Artifact, f.data)
	}
	j.built = result
	return nil
}

func (d density) String() string {
	if d.resolution > 0 {
		return fmt.Sprint("resolution ", d.resolution)
	}
	return fmt.Sprintf("vpm %.6g", d.perMetre)
}

// highestDensity searches below one that breaks a budget. It returns no result if none fits.
func (j *job) highestDensity(ctx context.Context, source voxelSource, asked density, broken *budget) (best *voxelResult, fitting density, err error) {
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
		guess := math.Floor(over * math.Pow(broken.limit/broken.figure, 1/2.6))
		if broken.figure <= broken.limit+1 { // The count stopped at the limit, so the figure says nothing.
			guess = math.Floor(over / 2)
		}
		if under > 0 {
			guess, climb = min(under+climb, math.Floor((under+over)/2)), 3*climb
		}
		guess = min(max(guess, under+1), over-1)
		result, next, err := j.tryDensity(ctx, source, at(guess))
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

// tryDensity returns the voxel artifacts, or the first budget that they break, named after its file.
func (j *job) tryDensity(ctx context.Context, source voxelSource, d density) (*voxelResult, *budget, error) {
	var result *voxelResult
	r, err := source.rig(ctx, d)
	if err == nil {
		result, err = j.writeRig(ctx, r)
	}
	if over, ok := errors.AsType[*overBudget](err); ok {
		return nil, &over.budget, nil
	}
	if side, ok := errors.AsType[*voxelize.SideError](err); ok {
		return nil, &budget{
			name: voxelsName, unit: "cells along a side", figure: float64(side.Side), limit: voxelize.MaxSide, remedy: "check that the model is in metres",
		}, nil
	}
	if _, ok := errors.AsType[*voxelize.CountError](err); ok {
		figure, err := source.estimate(ctx, d)
		b := j.voxelBudget(max(figure, float64(j.recipe.GetMaxVoxels())+1))
		b.name, b.unit = voxelsName, "voxels, by estimate"
		return nil, &b, err
	}
	if errors.Is(err, voxelize.ErrEmpty) {
		err = fault.New(voxkilnv1.ReasonEmptyResult, "check the model's scale and transparency, or bake with --outputs mesh",
			"the model has no visible surface to voxelise")
	}
	return result, nil, err
}

func (j *job) voxelBudget(voxels float64) budget {
	return budget{name: "voxels", unit: "voxels", figure: voxels, limit: float64(j.recipe.GetMaxVoxels()), remedy: "raise max-voxels in the recipe"}
}

// overBudget stops the writing of a rig.
type overBudget struct{ budget }

func (o *overBudget) Error() string { return o.failure(o.name).Error() }
