package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"image/png"

	"github.com/voxkiln/voxkiln/internal/render"
	"github.com/voxkiln/voxkiln/internal/shade"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	previewName                  = "preview.png"
	previewSide, smallestPreview = 512, 16
)

// preview draws model.glb, or the source when no mesh was asked for.
func (j *job) preview(context.Context) error {
	model, err := shade.NewModel(cmp.Or(j.model, j.scene).Instances(), j.images)
	if err != nil {
		return err
	}
	for side := previewSide; ; side /= 2 {
		var file bytes.Buffer
		if err := png.Encode(&file, render.Picture(model, side)); err != nil {
			return err
		}
		size := budget{unit: "bytes", figure: float64(file.Len()), limit: float64(j.recipe.GetMaxBytes()), remedy: "raise --max-bytes, or leave preview out of --outputs"}
		if size.holds() {
			if side < previewSide {
				j.findings.Info("PREVIEW_SHRUNK", "%s is %d pixels wide, to fit the byte budget", previewName, side)
			}
			j.publish(&voxkilnv1.Artifact{Name: previewName, Kind: voxkilnv1.KindPreview}, file.Bytes())
			return nil
		}
		if side <= smallestPreview {
			return size.failure(previewName)
		}
	}
}
