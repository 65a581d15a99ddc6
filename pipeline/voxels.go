package pipeline

import (
	"context"
	"errors"
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const (
	voxelsName = "voxels.vox"
	// faintest is the alpha under which a blended surface makes no voxel.
	faintest = 0.05
)

// voxelise turns the full-detail surface into voxels.vox.
func (j *job) voxelise(ctx context.Context) error {
	meshes, err := j.paintedMeshes()
	if err != nil {
		return err
	}
	opt, longest := j.voxelOptions(meshes)
	asked := opt
	for {
		broken, err := j.tryVoxels(ctx, meshes, opt)
		if broken == nil {
			if opt != asked {
				j.findings.Warn("RESOLUTION_LOWERED", "the voxel resolution was lowered from %s to %d to fit the budgets",
					comma(math.Ceil(cellsAlong(longest, asked))), opt.Resolution)
			}
			return err
		}
		cells := math.Floor(cellsAlong(longest, opt))
		if !j.recipe.GetFitResolution() || cells <= 1 {
			if cells <= 1 {
				broken.remedy = "raise --max-bytes, or leave voxels out of --outputs"
			}
			return broken.failure(voxelsName)
		}
		// A surface has voxels in proportion to the square of its resolution.
		fitting := min(cells*math.Sqrt(broken.limit/broken.figure), cells-1, voxelize.MaxSide)
		opt.Resolution, opt.CellSize = max(1, int(fitting)), 0
	}
}

func (j *job) voxelOptions(meshes []voxelize.Mesh) (opt voxelize.Options, longest float64) {
	opt = voxelize.Options{Resolution: int(j.recipe.GetResolution()), MaxVoxels: int(j.recipe.GetMaxVoxels())}
	if j.recipe.Vpm != nil {
		opt.CellSize = 1 / j.recipe.GetVpm()
	}
	size := voxelize.Bounds(meshes).Size()
	return opt, float64(max(size.X, size.Y, size.Z))
}

func cellsAlong(length float64, opt voxelize.Options) float64 {
	if opt.Resolution > 0 {
		return float64(opt.Resolution)
	}
	return length / opt.CellSize
}

// tryVoxels publishes the voxels, or returns the budget that they break.
func (j *job) tryVoxels(ctx context.Context, meshes []voxelize.Mesh, opt voxelize.Options) (*budget, error) {
	const lower = "lower --resolution or --vpm"
	grid, err := voxelize.Surface(ctx, meshes, opt)
	if side, ok := errors.AsType[*voxelize.SideError](err); ok {
		if !j.recipe.GetFitResolution() {
			return nil, fault.Limit("the longest side of the voxel grid", side.Side, voxelize.MaxSide, lower+", and check that the model is in metres")
		}
		return &budget{figure: 1, limit: 1}, nil
	}
	if _, ok := errors.AsType[*voxelize.CountError](err); ok {
		limit := float64(opt.MaxVoxels)
		return &budget{
			unit: "voxels, by estimate", figure: max(limit+1, estimateVoxels(meshes, opt)), limit: limit,
			remedy: lower + ", or raise max-voxels in the recipe",
		}, nil
	}
	if errors.Is(err, voxelize.ErrEmpty) {
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, "check the model's scale and transparency, or bake with --outputs mesh",
			"the model has no visible surface to voxelise")
	}
	if err != nil {
		return nil, err
	}

	data, toAsset := vox.Write(grid)
	size := budget{unit: "bytes", figure: float64(len(data)), limit: float64(j.recipe.GetMaxBytes()), remedy: lower + ", or raise --max-bytes"}
	if !size.holds() {
		return &size, nil
	}
	read, err := vox.Read(data, int64(opt.MaxVoxels))
	if err != nil {
		return nil, unsound(ctx, voxelsName, err)
	}
	cells := read.Size()
	j.publish(&voxkilnv1.Artifact{
		Name: voxelsName, Kind: voxkilnv1.KindVoxels,
		Voxels: new(uint32(read.Count())), Bricks: new(uint32(read.Bricks())),
		Grid:           []uint32{uint32(cells[0]), uint32(cells[1]), uint32(cells[2])},
		VoxelsPerMetre: new(1 / grid.CellSize), VoxelToAsset: toAsset[:],
	}, data)
	return nil, nil
}

// estimateVoxels counts the cells that the triangles' three shadows cover. It is
// high for surfaces that lie within a cell of each other.
func estimateVoxels(meshes []voxelize.Mesh, opt voxelize.Options) float64 {
	var shadows float64
	for _, m := range meshes {
		for at := 0; at < len(m.Indices); at += 3 {
			a := m.Positions[m.Indices[at]]
			n := m.Positions[m.Indices[at+1]].Sub(a).Cross(m.Positions[m.Indices[at+2]].Sub(a))
			shadows += float64(max(n.X, -n.X)+max(n.Y, -n.Y)+max(n.Z, -n.Z)) / 2
		}
	}
	size := voxelize.Bounds(meshes).Size()
	longest := float64(max(size.X, size.Y, size.Z))
	perMetre := cellsAlong(longest, opt) / longest
	box := 1.0
	for _, side := range []float32{size.X, size.Y, size.Z} {
		box *= max(1, math.Ceil(float64(side)*perMetre))
	}
	if estimate := math.Ceil(min(shadows*perMetre*perMetre, box)); estimate >= 1 {
		return min(estimate, 1<<53)
	}
	return 1
}

// placedMeshes returns what the default scene draws, where it draws it.
func placedMeshes(s *scene.Scene) (meshes []voxelize.Mesh, primitives []*scene.Primitive) {
	for _, in := range s.Instances() {
		own, _ := surfaces(in.Mesh)
		for _, p := range own {
			meshes = append(meshes, voxelize.Mesh{Positions: in.Positions(p), Indices: p.Geometry.Indices})
		}
		primitives = append(primitives, own...)
	}
	return meshes, primitives
}

func (j *job) paintedMeshes() ([]voxelize.Mesh, error) {
	meshes, primitives := placedMeshes(j.scene)
	for i, p := range primitives {
		surface, err := shade.NewSurface(p, j.images)
		if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok && failure.Reason == voxkilnv1.ReasonUnsupported {
			j.findings.Warn("VOXELS_WITHOUT_TEXTURE", "%s; the voxels have only its material's colour", failure.Message)
			plain := *p
			plain.Material = p.Material.Clone()
			plain.Material.Textures = nil
			surface, err = shade.NewSurface(&plain, j.images)
		}
		if err != nil {
			return nil, err
		}
		cutoff := float32(faintest)
		if p.Material != nil && p.Material.AlphaMode == scene.AlphaMask {
			cutoff = p.Material.AlphaCutoff
		}
		meshes[i].Color = func(triangle int, u, v float32) (r, g, b float32, visible bool) {
			c := surface.At(triangle, u, v)
			return c.R, c.G, c.B, c.A >= cutoff
		}
		if surface.Textured() {
			meshes[i].Texels = surface.Texels
		}
	}
	return meshes, nil
}
