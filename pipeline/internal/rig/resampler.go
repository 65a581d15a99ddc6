package rig

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/voxelize"
)

// A resampler is the voxelSource of a .vox file.
type resampler struct {
	*builder
	// cell is the size in the asset's metres of a cell of the file, along each axis.
	cell [3]float64
}

func (b *builder) newResampler() *resampler {
	if b.sourceToAsset != nil {
		return &resampler{b, vox.CellSides(b.sourceToAsset)}
	}
	r := &resampler{b, recipe.Vector(b.settings.Scale, 1)}
	for axis := range r.cell {
		r.cell[axis] /= b.settings.GetSourceVpm()
	}
	return r
}

// own is the density at which the source loses nothing.
func (r *resampler) own() density {
	return density{perMetre: 1 / min(math.Abs(r.cell[0]), math.Abs(r.cell[1]), math.Abs(r.cell[2]))}
}

func (r *resampler) longest() float64 {
	box := mesh.EmptyBox()
	for _, o := range r.voxels.Objects {
		if !o.Hidden {
			box = box.Union(vox.Opening(o.Frames)[0].Bounds())
		}
	}
	size := box.Size()
	return max(math.Abs(float64(size.X)*r.cell[0]), math.Abs(float64(size.Y)*r.cell[1]), math.Abs(float64(size.Z)*r.cell[2]))
}

// pieces returns the parts and props at the source's own density, each with its frames in placed.
func (r *resampler) pieces() (all, props []*part, err error) {
	if !r.inParts() {
		whole, frames := &part{frame: mesh.Identity()}, len(r.voxels.Objects[0].Frames)
		for frame := 0; frame < frames && err == nil; frame++ {
			var g *voxelize.Grid
			g, err = voxelize.Union(r.voxels.Shown(frame)...)
			whole.placed = append(whole.placed, g)
		}
		return []*part{whole}, nil, err
	}
	made := map[*vox.Object]*part{}
	for _, o := range r.voxels.Objects {
		p := &part{name: o.Name, frame: mesh.Identity(), placed: o.Frames, scale: recipe.Vector(nil, 1)}
		for axis := range p.pivot {
			p.pivot[axis] = o.Pivot[axis]*r.cell[axis] + 0
		}
		if o.Hidden {
			props = append(props, p)
		} else {
			made[o] = p
			all = append(all, p)
		}
	}
	for o, p := range made {
		p.parent = made[o.Parent]
	}
	nameParts(slices.Concat(all, props))
	return all, props, nil
}

func (r *resampler) stretchOf(p *part) voxelize.Stretch {
	s := p.stretch()
	for axis := range s.Scale {
		s.Scale[axis] *= r.cell[axis]
	}
	return s
}

func (r *resampler) estimate(_ context.Context, d density) (voxels float64, err error) {
	all, _, err := r.pieces()
	if err == nil {
		_, err = applyRules(all, r.settings.Parts)
	}
	cellSize := d.cellSize(r.longest())
	for i := 0; i < len(all) && err == nil; i++ {
		s := r.stretchOf(all[i]).Scale
		for _, frame := range all[i].placed {
			voxels += math.Ceil(float64(frame.Count()) * math.Abs(s[0]*s[1]*s[2]) / (cellSize * cellSize * cellSize))
		}
	}
	return voxels, err
}

func (r *resampler) rig(ctx context.Context, d density) (*rig, error) {
	all, props, err := r.pieces()
	if err != nil {
		return nil, err
	}
	out, err := applyRules(all, r.settings.Parts)
	if err != nil {
		return nil, err
	}
	out.palette, out.materials = slices.Clone(r.voxels.Palette), maps.Clone(r.voxels.Materials)
	if len(r.settings.Variants) > 0 {
		out.props = props
	}
	cellSize, sources, left := d.cellSize(r.longest()), make([]*voxelize.Grid, len(all)), 2*int(r.settings.GetMaxVoxels())
	const recognisable = 8 // cells along the longest side
	if was, now := r.longest()*r.own().perMetre, r.longest()/cellSize; now < recognisable && 2*now < was {
		out.findings.Add(fault.DetailLost, "the model's longest side went from %.0f voxels to %.0f; check --scale, --source-vpm and --vpm",
			was, math.Ceil(now))
	}
	for i, p := range slices.Concat(all, out.props) {
		if i < len(all) {
			sources[i] = p.placed[0]
		}
		p.original, p.fromOriginal = p.opening(), r.stretchOf(p)
		frames := p.placed
		p.placed = make([]*voxelize.Grid, len(frames))
		for frame, g := range frames {
			if frame > 0 && g.Equal(frames[frame-1]) && p.placed[frame-1].Count() <= left {
				p.placed[frame] = p.placed[frame-1]
			} else {
				p.placed[frame], err = voxelize.Resample(ctx, g, r.stretchOf(p), cellSize, min(left, int(r.settings.GetMaxVoxels())))
			}
			if err != nil {
				return nil, err
			}
			left -= p.placed[frame].Count()
		}
	}
	if err := r.keepContacts(all, sources); err != nil {
		return nil, err
	}
	for _, p := range all {
		for frame := 0; p.into != nil && frame < len(p.placed); frame++ {
			into := &p.leader().placed[frame]
			p.leader().original = nil
			*into, err = voxelize.Union(p.placed[frame], *into)
			if err != nil {
				return nil, err
			}
		}
	}
	for _, p := range slices.Concat(out.parts, out.props) {
		p.grid = p.opening()
	}
	return out, nil
}

// keepContacts bridges the parts that touched in the source, and that rounding alone has parted.
func (r *resampler) keepContacts(parts []*part, sources []*voxelize.Grid) (err error) {
	for i, a := range parts {
		for k, b := range parts[:i] {
			cell, touched := voxelize.Contact(sources[i], sources[k])
			if !touched {
				continue
			}
			if _, touch := voxelize.Contact(a.placed[0], b.placed[0]); touch {
				continue
			}
			var places [2]mesh.Vec3
			for side, s := range [2]voxelize.Stretch{r.stretchOf(a), r.stretchOf(b)} {
				along := func(axis, cell int) float32 {
					return float32(math.Floor(((float64(cell)+0.5)*s.Scale[axis] + s.Shift[axis]) / a.placed[0].CellSize))
				}
				places[side] = mesh.Vec3{X: along(0, cell.X), Y: along(1, cell.Y), Z: along(2, cell.Z)}
			}
			if at := places[0]; at.Sub(places[1]).Len() < 2 { // Otherwise their own scales have drawn them apart.
				a.placed[0], err = voxelize.Bridge(a.placed[0], b.placed[0], voxelize.Cell{X: int(at.X), Y: int(at.Y), Z: int(at.Z)})
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *resampler) outline() (*rig, error) {
	all, _, err := r.pieces()
	if err != nil {
		return nil, err
	}
	return applyRules(all, r.settings.Parts)
}
