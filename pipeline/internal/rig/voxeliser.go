package rig

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// faintest is the alpha under which a blended surface makes no voxel.
const faintest = 0.05

// A voxeliser is the voxelSource of a mesh.
type voxeliser struct {
	*builder
	// meshes are what the default scene draws, where it draws it, and drawn says whose each is.
	meshes []voxelize.Mesh
	drawn  []drawing
}

type drawing struct {
	node      *scene.Node
	primitive *scene.Primitive
}

func (b *builder) newVoxeliser() *voxeliser {
	v := &voxeliser{builder: b}
	for _, in := range b.scene.Shown() {
		primitives, _ := in.Mesh.Surfaces()
		for _, p := range primitives {
			m := voxelize.Mesh{Positions: in.Positions(p), Indices: p.Geometry.Indices}
			v.meshes = append(v.meshes, m)
			v.drawn = append(v.drawn, drawing{in.Node, p})
		}
	}
	return v
}

// paint gives the meshes their colours, which decodes the textures.
func (v *voxeliser) paint() error {
	for i, d := range v.drawn {
		p := d.primitive
		surface, err := shade.NewSurface(p, v.images)
		if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok && failure.Reason == voxkilnv1.ReasonUnsupported {
			v.findings.Add(fault.VoxelsWithoutTexture, "%s; the voxels have only its material's colour", failure.Message)
			plain := *p
			plain.Material = p.Material.Clone()
			plain.Material.Textures = nil
			surface, err = shade.NewSurface(&plain, v.images)
		}
		if err != nil {
			return err
		}
		cutoff := float32(faintest)
		if p.Material != nil && p.Material.AlphaMode == scene.AlphaMask {
			cutoff = p.Material.AlphaCutoff
		}
		v.meshes[i].Color = func(triangle int, u, v float32) (r, g, b float32, visible bool) {
			c := surface.At(triangle, u, v)
			return c.R, c.G, c.B, c.A >= cutoff
		}
		if surface.Textured() {
			v.meshes[i].Texels = surface.Texels
		}
	}
	return nil
}

func (v *voxeliser) longest() float64 {
	size := voxelize.Bounds(v.meshes).Size()
	return float64(max(size.X, size.Y, size.Z))
}

func (b *builder) fill(ctx context.Context, meshes []voxelize.Mesh, opt voxelize.Options) (*voxelize.Grid, error) {
	opt.MaxVoxels = int(b.settings.GetMaxVoxels())
	if b.settings.GetFill() == recipe.FillSurface {
		return voxelize.Surface(ctx, meshes, opt)
	}
	return voxelize.Solid(ctx, meshes, opt)
}

// estimate scales a coarse grid's surface by the square, and its volume by the cube.
func (v *voxeliser) estimate(ctx context.Context, d density) (float64, error) {
	const coarse = 64
	cells := v.longest() / d.cellSize(v.longest())
	opt := voxelize.Options{Resolution: int(min(max(math.Round(cells), 1), coarse)), MaxVoxels: coarse * coarse * coarse}
	shell, err := voxelize.Surface(ctx, v.meshes, opt)
	if err != nil {
		return 0, err
	}
	k := max(1, cells/coarse)
	surface := float64(shell.Count()) * k * k
	if v.settings.GetFill() == recipe.FillSurface {
		return math.Round(surface), nil
	}
	solid, err := voxelize.Solid(ctx, v.meshes, opt)
	if err != nil {
		return 0, err
	}
	interior := float64(solid.Count() - shell.Count())
	return math.Round(surface/2 + max(surface/2, (interior+min(interior, float64(shell.Count())/2))*k*k*k)), nil
}

func (v *voxeliser) rig(ctx context.Context, d density) (*rig, error) {
	if !v.inParts() {
		opt := voxelize.Options{Resolution: d.resolution}
		if d.resolution == 0 {
			opt.CellSize = d.cellSize(0)
		}
		g, err := v.fill(ctx, v.meshes, opt)
		if err != nil {
			return nil, err
		}
		box := g.Bounds()
		whole := &part{frame: mesh.Identity(), grid: g, placed: []*voxelize.Grid{g}}
		whole.pivot = [3]float64{float64(box.Center().X), float64(box.Min.Y), float64(box.Center().Z)}
		return &rig{parts: []*part{whole}, palette: g.Palette}, nil
	}

	all, shapes := v.cut()
	out, err := applyRules(all, v.settings.Parts)
	if err != nil {
		return nil, err
	}
	parts := out.parts
	out.parts, out.source = nil, v.scene
	var grids []*voxelize.Grid
	opt, total := voxelize.Options{CellSize: d.cellSize(v.longest()), Anchored: true}, 0
	for _, p := range parts {
		var placed []voxelize.Mesh
		for _, member := range all {
			if member.leader() == p {
				s := member.stretch()
				by := mesh.Matrix{0: s.Scale[0], 5: s.Scale[1], 10: s.Scale[2], 12: s.Shift[0], 13: s.Shift[1], 14: s.Shift[2], 15: 1}
				placed = append(placed, moved(shapes[member], by)...)
			}
		}
		copy(p.frame[12:], p.pivot[:])
		toOwn, _ := p.frame.Inverse()
		p.placed = make([]*voxelize.Grid, 1)
		p.grid, err = v.fill(ctx, moved(placed, toOwn), opt)
		if err == nil {
			p.placed[0], err = v.fill(ctx, placed, opt)
		}
		if errors.Is(err, voxelize.ErrEmpty) {
			out.findings.Add(fault.PartRemoved, "the part %q has no visible surface, and was left out", p.name)
			for _, child := range parts {
				if child.parent == p {
					child.parent = p.parent
				}
			}
			continue
		} else if err != nil {
			return nil, err
		}
		total += p.grid.Count()
		if total > 2*int(v.settings.GetMaxVoxels()) {
			return nil, &voxelize.CountError{Limit: int(v.settings.GetMaxVoxels())}
		}
		out.parts = append(out.parts, p)
		grids = append(grids, p.grid, p.placed[0])
	}
	if len(out.parts) == 0 {
		return nil, voxelize.ErrEmpty
	}
	// Some of the palette stays free for the variants' own colours.
	out.palette = voxelize.SharePalette(255-min(len(v.variantColours()), 128), grids...)
	return out, nil
}

func moved(meshes []voxelize.Mesh, by mesh.Matrix) []voxelize.Mesh {
	out := slices.Clone(meshes)
	for i := 0; i < len(out) && by != mesh.Identity(); i++ {
		out[i].Positions = slices.Clone(out[i].Positions)
		for k, p := range out[i].Positions {
			out[i].Positions[k] = by.Point(p)
		}
	}
	return out
}
