package turntable

import (
	"bytes"
	"context"
	"image/color"
	"image/png"
	"math"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/look/blocks"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// MostQuads are drawn of some voxels, which are made coarser if they would have more.
const MostQuads = 200_000

// voxels returns the subject of a published .vox file, or of block meshes.
func (r Request) voxels(ctx context.Context, file *voxkilnv1.Artifact) (subject, error) {
	if file.Kind == voxkilnv1.KindBlocks {
		s, err := r.level(ctx, file)
		if err != nil {
			return nil, err
		}
		return r.varied(ctx, s, true)
	}
	variant := recipe.RigVariant(r.Manifest, r.Shot)
	if len(variant.GetParts()) > 0 {
		instances, err := r.reshaped(ctx, variant)
		return func(scene.Pose) ([]scene.Instance, error) { return instances, nil }, err
	}
	voxels, err := vox.Read(r.Files[file.Name], r.Limits.Voxels)
	if err != nil {
		return nil, fault.Within(err, "%s", file.Name)
	}
	palette := voxels.Palette
	if name := variant.GetPalette(); name != "" {
		if palette, err = recoloured(palette, r.Files[name]); err != nil {
			return nil, fault.Within(err, "%s", name)
		}
	}
	draw := func(grids []*voxelize.Grid) ([]scene.Instance, error) {
		return placed(ctx, grids, palette, r.placeOf(file))
	}
	opening := sync.OnceValues(func() ([]scene.Instance, error) { return draw(voxels.Opening()) })
	return func(pose scene.Pose) ([]scene.Instance, error) {
		if moment, plays := pose.(scene.Moment); plays && vox.Length(voxels.Objects) > 1 {
			return draw(voxels.Shown(int(float64(moment.Time)*recipe.FrameRate(r.Manifest.Recipe) + 1e-3)))
		}
		return opening()
	}, nil
}

// placeOf returns the transform from the grids of a .vox file, as it is read, to the source's space.
func (r Request) placeOf(file *voxkilnv1.Artifact) mesh.Matrix {
	var toAsset mesh.Matrix
	copy(toAsset[:], file.GetVoxelToAsset())
	for axis, at := range r.Source.Origin {
		toAsset[12+axis] -= at
	}
	toFile := mesh.Matrix{0: 1, 6: 1, 9: -1, 15: 1} // Reading has turned Z up into Y up.
	return toAsset.Mul(&toFile)
}

// placed returns some grids as one block mesh, or as none if they are empty.
func placed(ctx context.Context, grids []*voxelize.Grid, palette []voxelize.Swatch, at mesh.Matrix) ([]scene.Instance, error) {
	if !slices.ContainsFunc(grids, func(g *voxelize.Grid) bool { return g.Count() > 0 }) {
		return nil, nil
	}
	g, err := voxelize.Union(grids...)
	if err != nil {
		return nil, err
	}
	coloured := *g
	coloured.Palette = palette
	m, err := Blocks(ctx, &coloured)
	return []scene.Instance{{Mesh: m, World: at}}, err
}

// reshaped puts a rig together from the files of its parts, and from those of a variant, which replace them or are shells over them.
func (r Request) reshaped(ctx context.Context, variant *voxkilnv1.BakedVariant) (all []scene.Instance, err error) {
	for _, part := range r.Manifest.Parts {
		names := []string{part.Artifact}
		for _, changed := range variant.Parts {
			if changed.Part == part.Name && variant.Shell {
				names = append(names, changed.Artifact)
			} else if changed.Part == part.Name {
				names[0] = changed.Artifact
			}
		}
		place := r.placeOf(recipe.ArtifactNamed(r.Manifest, names[0]))
		toFirst, _ := place.Inverse()
		var grids []*voxelize.Grid
		for _, name := range names {
			g, err := vox.ReadOpening(r.Files[name], r.Limits.Voxels)
			if err != nil {
				return nil, fault.Within(err, "%s", name)
			}
			shift := toFirst.Mul(new(r.placeOf(recipe.ArtifactNamed(r.Manifest, name))))
			for axis := range g.Origin {
				g.Origin[axis] += math.Round(shift[12+axis])
			}
			grids = append(grids, g)
		}
		instances, err := placed(ctx, grids, grids[len(grids)-1].Palette, place)
		if err != nil {
			return nil, err
		}
		all = append(all, instances...)
	}
	return all, nil
}

// recoloured returns a palette with the colours of a variant's PNG.
func recoloured(palette []voxelize.Swatch, file []byte) ([]voxelize.Swatch, error) {
	row, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	palette = slices.Clone(palette)
	for i := range palette {
		palette[i].NRGBA = color.NRGBAModel.Convert(row.At(i, 0)).(color.NRGBA)
	}
	return palette, nil
}

// Blocks returns a grid as a mesh to draw.
func Blocks(ctx context.Context, g *voxelize.Grid) (*scene.Mesh, error) {
	g, err := drawable(ctx, g)
	if err != nil {
		return nil, err
	}
	primitives, err := blocks.Primitives([]*voxelize.Grid{g}, blocks.Options{Palette: g.Palette})
	if err != nil {
		return nil, err
	}
	return &scene.Mesh{Primitives: primitives[0]}, nil
}

// drawable returns a grid with cells large enough to show, and faces few enough to draw.
func drawable(ctx context.Context, g *voxelize.Grid) (*voxelize.Grid, error) {
	const finest, finestResampled = 1024, 256
	size := g.Size()
	longest := slices.Max(size[:])
	if longest <= finest && voxelize.LeastQuads(g) <= MostQuads {
		return g, nil
	}
	same := voxelize.Stretch{Scale: [3]float64{1, 1, 1}}
	const mostVoxels = 2 * finestResampled * finestResampled * finestResampled
	for cells := min(longest*2/3, finestResampled); ; cells = cells * 2 / 3 {
		coarse, err := voxelize.Resample(ctx, g, same, g.CellSize*float64(longest)/float64(cells), mostVoxels)
		if err != nil || voxelize.LeastQuads(coarse) <= MostQuads {
			return coarse, err
		}
	}
}
