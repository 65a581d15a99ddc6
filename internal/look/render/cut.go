package render

import (
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Cut takes away every point p for which p.Dot(Normal) is over Distance.
type Cut struct {
	Normal   mesh.Vec3
	Distance float32
}

// DrawCut is Draw for what a cut leaves of a model. It draws the backs of faces too, so that what was cut open does not vanish.
// The frame must be an inspection.
func (f *Frame) DrawCut(m *shade.Model, c Camera, cut Cut) {
	f.begin(m, c)
	for i := range m.Pieces {
		piece := &m.Pieces[i]
		b := f.batchOf(piece)
		b.front, b.back = f.nearest, f.backs
		opaque := piece.Material.AlphaMode == scene.AlphaOpaque
		b.fillPortably(func(face uint32, x, y int, u, v float32) bool {
			return m.Point(face, u, v).Dot(cut.Normal) <= cut.Distance && (opaque || f.covers(piece.Material, face, x, y, u, v))
		})
	}
	for pixel, back := range f.backs.depths {
		if back != farthest && back < f.nearest.depths[pixel]-together {
			f.Faces[pixel] = f.backs.faces[pixel]
		}
	}
}

// Opened reports whether a covered pixel of a cut shows the back of a face that a viewer draws only from the front.
func (f *Frame) Opened(pixel int) bool {
	face := f.Faces[pixel]
	return f.backs.faces[pixel] == face && !f.model.PieceOf(face).Material.DoubleSided
}
