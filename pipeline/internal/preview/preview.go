// Package preview draws the picture that stands for an asset in a list.
package preview

import (
	"image"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging/png"
	"github.com/voxkiln/voxkiln/internal/look/blocks"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const fullSide, smallestSide = 512, 16

// A Subject draws itself at any size.
type Subject func(side int) *image.NRGBA

// OfModel returns a mesh as a subject.
func OfModel(m *shade.Model) Subject {
	return func(side int) *image.NRGBA { return render.Picture(m, side) }
}

// OfVoxels returns a grid as a subject.
func OfVoxels(g *voxelize.Grid) Subject {
	return func(side int) *image.NRGBA { return blocks.Picture(g, side) }
}

// Draw makes preview.png, as large as the byte budget allows.
func Draw(subject Subject, settings *voxkilnv1.Recipe) ([]artifact.File, fault.Findings, error) {
	for side := fullSide; ; side /= 2 {
		data := png.Encode(subject(side))
		size := budget.Bytes(settings, int64(len(data)), "raise --max-bytes, or leave preview out of --outputs")
		if size.Holds() {
			var findings fault.Findings
			if side < fullSide {
				findings.Add(fault.PreviewShrunk, "%s is %d pixels wide, to fit the byte budget", recipe.PreviewFile, side)
			}
			described := &voxkilnv1.Artifact{Name: recipe.PreviewFile, Kind: voxkilnv1.KindPreview}
			return []artifact.File{{Artifact: described, Data: data}}, findings, nil
		}
		if side <= smallestSide {
			return nil, nil, size.Failure(recipe.PreviewFile)
		}
	}
}
