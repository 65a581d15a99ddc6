package render

import (
	"image"
	"image/color"
	"math"

	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/internal/srgb"
	"github.com/voxkiln/voxkiln/mesh"
)

// samples lie along each side of a picture's pixel.
const samples = 2

// front is the direction of a picture: a little above and to one side.
var front = mesh.Vec3{X: 0.5, Y: 0.4, Z: 1}

// A Paint returns the sum of the colours, in linear light, of the 2 x 2 pixels of a
// frame from x and y, and how many of them are covered.
type Paint func(f *Frame, x, y int) (sum mesh.Vec3, covered int)

// Lit paints a model as it looks.
func Lit(f *Frame, x, y int) (sum mesh.Vec3, covered int) {
	sum, _, covered = f.Quad(x, y)
	return sum, covered
}

// ByPixel paints each covered pixel with its own colour.
func ByPixel(colour func(f *Frame, pixel int) mesh.Vec3) Paint {
	return func(f *Frame, x, y int) (sum mesh.Vec3, covered int) {
		for k := range samples * samples {
			if pixel := (y+k/samples)*f.Side + x + k%samples; f.Faces[pixel] != NoFace {
				sum, covered = sum.Add(colour(f, pixel)), covered+1
			}
		}
		return sum, covered
	}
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
	parallel.Each(side, func(y int) { f.develop(out, 0, y, Lit) })
	return out
}

// Turntable returns a row of pictures from all the way round, the first from the front.
func Turntable(m *shade.Model, around Sphere, frames, side int, paint Paint) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, frames*side, side))
	parallel.With(frames, func() *Frame { return NewFrame(samples * side) }, func(f *Frame, i int) {
		sin, cos := math.Sincos(-2 * math.Pi * float64(i) / float64(frames))
		f.Draw(m, around.From(mesh.Vec3{X: front.X*float32(cos) + front.Z*float32(sin), Y: front.Y, Z: front.Z*float32(cos) - front.X*float32(sin)}))
		for y := range side {
			f.develop(out, i*side, y, paint)
		}
	})
	return out
}

// develop fills a row of a picture that starts at left.
func (f *Frame) develop(out *image.NRGBA, left, y int, paint Paint) {
	for x := range f.Side / samples {
		if sum, covered := paint(f, samples*x, samples*y); covered > 0 {
			c := sum.Scale(1 / float32(covered))
			out.SetNRGBA(left+x, y, color.NRGBA{R: srgb.Encode(c.X), G: srgb.Encode(c.Y), B: srgb.Encode(c.Z), A: uint8(255 * covered / (samples * samples))})
		}
	}
}
