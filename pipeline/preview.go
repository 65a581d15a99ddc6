package pipeline

import (
	"context"
	"image"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging/png"
	"github.com/voxkiln/voxkiln/internal/look/blocks"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const (
	previewName                  = "preview.png"
	previewSide, smallestPreview = 512, 16
)

// subject returns the source as a mesh.
func (j *job) subject(ctx context.Context) (*scene.Scene, error) {
	if j.built == nil {
		return j.scene, nil
	}
	g, err := j.built.assembled()
	if err != nil {
		return nil, err
	}
	return visibleBlocks(ctx, g)
}

// visibleBlocks meshes a grid for a picture.
func visibleBlocks(ctx context.Context, g *voxelize.Grid) (_ *scene.Scene, err error) {
	const finest = 256 // Smaller cells would not show.
	if size := g.Size(); slices.Max(size[:]) > finest {
		same := voxelize.Stretch{Scale: vector(nil, 1)}
		if g, err = voxelize.Resample(ctx, g, same, g.CellSize*float64(slices.Max(size[:]))/finest, 2*finest*finest*finest); err != nil {
			return nil, err
		}
	}
	return (&rig{parts: []*part{{frame: mesh.Identity(), grid: g}}}).blocks()
}

// portrait returns the means to draw, at any size, model.glb if it was reduced, or else the voxels, or else the source.
func (j *job) portrait() (func(side int) *image.NRGBA, error) {
	if j.model == nil && j.built != nil {
		g, err := j.built.assembled()
		return func(side int) *image.NRGBA { return blocks.Picture(g, side) }, err
	}
	model, err := j.model, error(nil)
	if model == nil {
		model, err = shade.NewModel(j.scene.Instances(), j.images)
	}
	return func(side int) *image.NRGBA { return render.Picture(model, side) }, err
}

func (j *job) preview(context.Context) error {
	draw, err := j.portrait()
	if err != nil {
		return err
	}
	for side := previewSide; ; side /= 2 {
		file := png.Encode(draw(side))
		size := budget{unit: "bytes", figure: float64(len(file)), limit: float64(j.recipe.GetMaxBytes()), remedy: "raise --max-bytes, or leave preview out of --outputs"}
		if size.holds() {
			if side < previewSide {
				j.findings.Add(fault.PreviewShrunk, "%s is %d pixels wide, to fit the byte budget", previewName, side)
			}
			j.publish(&voxkilnv1.Artifact{Name: previewName, Kind: voxkilnv1.KindPreview}, file)
			return nil
		}
		if side <= smallestPreview {
			return size.failure(previewName)
		}
	}
}
