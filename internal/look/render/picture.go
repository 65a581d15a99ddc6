package render

import (
	"image"
	"image/color"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// samples lie along each side of a picture's pixel.
const samples = 2

// front is the direction of a picture: a little above and to one side.
var front = mesh.Vec3{X: 0.5, Y: 0.4, Z: 1}

// A Paint fills a row of quads of a frame, as Shade does.
type Paint func(f *Frame, y int, row []Quad)

// ByPixel paints each covered pixel with its own colour, in linear light.
func ByPixel(colour func(f *Frame, pixel int) mesh.Vec3) Paint {
	return func(f *Frame, y int, row []Quad) {
		clear(row)
		for pixel := samples * y * f.Side; pixel < samples*(y+1)*f.Side; pixel++ {
			if f.Faces[pixel] != NoFace {
				q := &row[pixel%f.Side/samples]
				q.Lit, q.Covered = q.Lit.Add(colour(f, pixel)), q.Covered+1
			}
		}
	}
}

// Appearance returns the colour that a Picture gives a look.
func Appearance(look shade.Look) mesh.Vec3 {
	l := lighting{studio: newStudio(new(Sphere{}.From(front)))}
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

// Wireframe colours a pixel with the edges of the faces, on clay.
func Wireframe(f *Frame, pixel int) mesh.Vec3 {
	const halfWidth = 0.6
	_, ab, ac, area := f.corners(f.Faces[pixel])
	u, v := f.place(pixel)
	flat := func(edge mesh.Vec3) float32 { return mesh.Vec3{X: edge.X, Y: edge.Y}.Len() }
	if nearest := max(area, -area) * min(u/flat(ac), v/flat(ab), (1-u-v)/flat(ac.Sub(ab))); nearest < halfWidth {
		return mesh.Vec3{X: 0.02, Y: 0.025, Z: 0.04}
	}
	return mesh.Vec3{X: 0.72, Y: 0.75, Z: 0.8}.Scale(f.Clay(pixel))
}

// Picture returns a lit view of a model on a clear ground.
func Picture(m *shade.Model, side int) *image.NRGBA {
	f, out := NewFrame(samples*side), image.NewNRGBA(image.Rect(0, 0, side, side))
	f.Draw(m, Around(m.Positions).From(front))
	parallel.With(side, func() []Quad { return make([]Quad, side) }, func(row []Quad, y int) {
		f.Shade(y, row)
		develop(out, 0, y, row)
	})
	return out
}

// Turntable returns a row of pictures from all the way round, the first from the front.
func Turntable(m *shade.Model, around Sphere, frames, side int, paint Paint) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, frames*side, side))
	parallel.With(frames, func() *Frame { return NewFrame(samples * side) }, func(f *Frame, i int) {
		sin, cos := math.Sincos(-2 * math.Pi * float64(i) / float64(frames))
		f.Draw(m, around.From(mesh.Vec3{X: front.X*float32(cos) + front.Z*float32(sin), Y: front.Y, Z: front.Z*float32(cos) - front.X*float32(sin)}))
		row := make([]Quad, side)
		for y := range side {
			paint(f, y, row)
			develop(out, i*side, y, row)
		}
	})
	return out
}

// develop fills a row of a picture that starts at left.
func develop(out *image.NRGBA, left, y int, row []Quad) {
	for x := range row {
		if q := &row[x]; q.Covered > 0 {
			c := q.Lit.Scale(1 / float32(q.Covered))
			out.SetNRGBA(left+x, y, color.NRGBA{R: srgb.Encode(c.X), G: srgb.Encode(c.Y), B: srgb.Encode(c.Z), A: uint8(255 * q.Covered / (samples * samples))})
		}
	}
}
