package render

import (
	"image"
	"image/color"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// Samples lie along each side of a picture's pixel.
const Samples = 2

// Front is the direction of a picture: a little above and to one side.
var Front = mesh.Vec3{X: 0.5, Y: 0.4, Z: 1}

// Appearance returns the colour that a Picture gives a look.
func Appearance(look shade.Look) mesh.Vec3 {
	l := lighting{studio: newStudio(new(Sphere{}.From(Front)))}
	l.Normal[0][0], l.Normal[1][0], l.Normal[2][0] = look.Normal.X, look.Normal.Y, look.Normal.Z
	l.Metallic[0], l.Roughness[0], l.Occlusion[0] = look.Metallic, look.Roughness, look.Occlusion
	l.light(1)
	base, sheen := mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B}, l.sheen[0]
	return base.Scale(l.gain[0]).Add(mesh.Vec3{X: sheen, Y: sheen, Z: sheen}).Add(look.Emissive)
}

// Clay returns how bright a pixel would be on a plain white, flat-shaded model.
func (f *Frame) Clay(pixel int) float32 {
	_, ab, ac, _ := f.corners(f.Faces[pixel])
	n := ab.Cross(ac).Unit()
	if n.Z > 0 {
		n = n.Scale(-1)
	}
	return 0.3 + 0.65*max(0, mesh.Vec3{X: n.X, Y: -n.Y, Z: -n.Z}.Dot(lamps[0].from))
}

// EdgeDistance returns how many pixels a covered one is from the nearest edge of its face.
func (f *Frame) EdgeDistance(pixel int) float32 {
	_, ab, ac, area := f.corners(f.Faces[pixel])
	u, v := f.place(pixel)
	flat := func(edge mesh.Vec3) float32 { return mesh.Vec3{X: edge.X, Y: edge.Y}.Len() }
	return max(area, -area) * min(u/flat(ac), v/flat(ab), (1-u-v)/flat(ac.Sub(ab)))
}

// Picture returns a lit view of a model on a clear ground.
func Picture(m *shade.Model, side int) *image.NRGBA {
	f, out := NewFrame(Samples*side), image.NewNRGBA(image.Rect(0, 0, side, side))
	f.Draw(m, Around(m).From(Front))
	parallel.With(side, func() []Quad { return make([]Quad, side) }, func(row []Quad, y int) {
		f.Shade(y, row)
		Develop(out, 0, y, row)
	})
	return out
}

// Develop fills a row of a picture that starts at left.
func Develop(out *image.NRGBA, left, y int, row []Quad) {
	for x := range row {
		if q := &row[x]; q.Covered > 0 {
			c := q.Lit.Scale(1 / q.Covered)
			alpha := uint8(255 * q.Covered / (Samples * Samples))
			out.SetNRGBA(left+x, y, color.NRGBA{R: srgb.Encode(c.X), G: srgb.Encode(c.Y), B: srgb.Encode(c.Z), A: alpha})
		}
	}
}
