package rig

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/levels"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

func (r *rig) modelFile() string { return recipe.LevelFile(recipe.ModelFile, r.level) }

func (r *rig) voxelsFile() string { return recipe.LevelFile(recipe.VoxelsFile, r.level) }

// addLevels gives a voxel source its further levels of detail. They are resampled from the finished
// rig, so that they have its palette and its recolourings.
func (b *builder) addLevels(ctx context.Context, out *Result) error {
	all, err := b.findLevels(ctx, out)
	if err != nil {
		return err
	}
	chained := out.blockMesh != nil && recipe.Chains(b.settings)
	if out.blockMesh != nil {
		err = measureLevels(ctx, all)
	}
	if err == nil && chained {
		err = b.chainLevels(ctx, all)
	}
	for _, level := range all[1:] {
		for _, f := range level.Files {
			f.Lod = new(uint32(level.level))
			if !chained || !level.isOwnMesh(f) {
				out.Files = append(out.Files, f)
			}
		}
		out.findings.Take(level.findings)
	}
	return err
}

// findLevels returns the finest level, and each that is smaller than the one above.
func (b *builder) findLevels(ctx context.Context, finest *Result) ([]*Result, error) {
	all, above := []*Result{finest}, math.MaxInt32
	if finest.blockMesh != nil {
		above = int(finest.blockMesh.Cost.Triangles)
	} else if b.settings.GetAutoLods() {
		above = finest.leastFaces()
	}
	plan := levels.Plan{Settings: b.settings}
	for step, more := plan.Next(above); more; step, more = plan.Next(above) {
		// Rounding can add faces, as to a fence, and no level is to cost more than the one before.
		level, faces, err := b.levelBelow(ctx, all, min(step.Most, above))
		switch {
		case step.Ends(err, &finest.findings):
			return all, nil
		case err != nil:
			return nil, err
		case level.blockMesh != nil && faces >= above:
			step.Skip(above, &finest.findings)
		default:
			all, above = append(all, level), faces
		}
	}
	return all, nil
}

// levelBelow returns the level after some others, with at most half the density of the last, and the faces of its block mesh.
func (b *builder) levelBelow(ctx context.Context, finer []*Result, mostFaces int) (level *Result, faces int, err error) {
	coarse, err := b.coarsened(ctx, finer[0].rig, 2*finer[len(finer)-1].cellSize(), len(finer), mostFaces)
	if err != nil {
		return nil, 0, err
	}
	level = &Result{rig: coarse}
	if err := b.writeLevel(ctx, level, mostFaces); err != nil {
		return nil, 0, err
	}
	faces = mostFaces
	if level.blockMesh != nil {
		faces = int(level.blockMesh.Cost.Triangles)
	}
	return level, faces, b.judge(level, "give --lods more faces")
}

// coarsened returns the rig with about the smallest cells, of some size or more, at which its block mesh has at most some faces.
func (b *builder) coarsened(ctx context.Context, r *rig, cellSize float64, level, mostFaces int) (best *rig, err error) {
	const closeEnough = 1.08
	size := (&Result{rig: r}).Bounds().Size()
	// tooFine is the largest size that is known not to fit, or may not be used.
	for tooFine := cellSize; best == nil || best.cellSize() > closeEnough*tooFine; {
		if best != nil {
			cellSize = math.Sqrt(tooFine * best.cellSize())
		}
		coarse, faces, err := b.levelAt(ctx, r, cellSize, mostFaces)
		switch {
		case err != nil:
			return nil, err
		case faces <= mostFaces:
			best = coarse
			best.level = level
		case best == nil && cellSize > float64(max(size.X, size.Y, size.Z))/2:
			check := budget.Check{
				Unit: "faces at the least", Figure: float64(faces), Limit: float64(mostFaces),
				Remedy: "give --lods more faces, or merge parts in the recipe",
				Fixes:  []*voxkilnv1.Fix{fault.Set(&voxkilnv1.Recipe{AutoLods: new(true)})},
			}
			return nil, check.Failure(recipe.LevelFile(recipe.ModelFile, level))
		default:
			// Faces fall about with the square of the density.
			tooFine = cellSize
			cellSize *= max(math.Sqrt(float64(faces)/float64(mostFaces)), 1.1)
		}
	}
	return best, nil
}

// levelAt returns the rig with cells of another size, and the fewest faces that its block mesh can have.
func (b *builder) levelAt(ctx context.Context, r *rig, cellSize float64, mostFaces int) (*rig, int, error) {
	coarse, err := b.resampledRig(ctx, r, cellSize)
	if err != nil {
		return nil, 0, err
	}
	if least := coarse.leastFaces(); least > mostFaces {
		return coarse, least, nil
	}
	s, err := coarse.blocks(0, 1)
	if err != nil {
		return nil, 0, err
	}
	return coarse, s.Faces(), nil
}

// resampledRig returns a copy of a voxel source's rig with cells of another size.
func (b *builder) resampledRig(ctx context.Context, r *rig, cellSize float64) (*rig, error) {
	out := &rig{palette: r.palette, materials: r.materials, recolourings: r.recolourings}
	for _, p := range r.parts {
		out.parts = append(out.parts, new(*p))
	}
	for _, p := range out.parts {
		if p.parent != nil {
			p.parent = out.parts[slices.Index(r.parts, p.parent)]
		}
	}
	same := voxelize.Stretch{Scale: recipe.Vector(nil, 1)}
	var err error
	out.resampled, err = b.resample(ctx, out.parts, func(*part) voxelize.Stretch { return same }, same.Scale, cellSize)
	if err != nil {
		return nil, err
	}
	out.open()
	return out, nil
}

func (b *builder) writeLevel(ctx context.Context, level *Result, mostFaces int) error {
	if recipe.Wants(b.settings, voxkilnv1.KindVoxels) {
		if err := b.writeAssembled(ctx, level); err != nil {
			return err
		}
	}
	return b.writeBlocks(ctx, level, mostFaces)
}
