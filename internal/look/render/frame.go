package render

import (
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Frame holds the nearest face at each pixel of a square picture. It can be drawn in again and again.
type Frame struct {
	Side  int
	Faces []uint32
	// nearest is the picture. backs, if the frame has it, holds the backs of faces, drawn or not.
	nearest, backs layer

	camera Camera
	model  *shade.Model
	// screen holds the model's Positions, and copied those of one copy at a time.
	screen, copied []vertex
	// textured and unlit say whether any of the model is.
	textured, unlit bool
}

// NewFrame returns a frame of side x side pixels.
func NewFrame(side int) *Frame {
	nearest := newLayer(side, 1)
	return &Frame{Side: side, Faces: nearest.faces, nearest: nearest}
}

// NewInspection returns a frame that can also tell Inside.
func NewInspection(side int) *Frame {
	f := NewFrame(side)
	f.backs = newLayer(side, 1)
	return f
}

// Draw replaces the picture. Masked and blended surfaces cover the share of
// their pixels that their alpha gives them.
func (f *Frame) Draw(m *shade.Model, c Camera) {
	f.begin(m, c)
	for i := range m.Pieces {
		piece := &m.Pieces[i]
		b := f.batchOf(piece)
		if !piece.Material.DoubleSided {
			f.fill(b, piece.Material, f.nearest, f.backs)
			continue
		}
		f.fill(b, piece.Material, f.nearest, f.nearest)
		if f.backs.depths != nil {
			f.fill(b, piece.Material, layer{}, f.backs)
		}
	}
}

// drawBothWays draws the opaque surfaces, and in the frame's backs the view from behind.
func (f *Frame) drawBothWays(m *shade.Model, c Camera) {
	f.begin(m, c)
	for i := range m.Pieces {
		if piece := &m.Pieces[i]; !SeenThrough(piece.Material) {
			b := f.batchOf(piece)
			f.fill(b, piece.Material, f.nearest, f.backs)
			if piece.Material.DoubleSided {
				f.fill(b, piece.Material, f.backs, f.nearest)
			}
		}
	}
}

// begin clears the frame, and puts the model's positions on the screen.
func (f *Frame) begin(m *shade.Model, c Camera) {
	f.nearest.clear()
	if f.backs.depths != nil {
		f.backs.clear()
	}
	f.model = m
	f.camera = c
	f.screen = f.lens().projectAll(m.Positions, f.screen)
	f.textured, f.unlit = false, false
	for i := range m.Pieces {
		material := m.Pieces[i].Material
		f.textured = f.textured || len(material.Textures) > 0
		f.unlit = f.unlit || Unlit(material)
	}
}

// dither holds the alpha that a blended surface needs to cover each of 4 x 4 pixels, in 32nds.
var dither = [16]float32{1, 17, 5, 21, 25, 9, 29, 13, 7, 23, 3, 19, 31, 15, 27, 11}

func (f *Frame) fill(b batch, m *scene.Material, front, back layer) {
	b.front, b.back = front, back
	if m.AlphaMode == scene.AlphaOpaque {
		b.fill()
		return
	}
	b.fillPortably(func(face uint32, x, y int, u, v float32) bool { return f.covers(m, face, x, y, u, v) })
}

// covers reports whether a point of a masked or blended face covers its pixel.
func (f *Frame) covers(m *scene.Material, face uint32, x, y int, u, v float32) bool {
	needed := m.AlphaCutoff
	if m.AlphaMode == scene.AlphaBlend {
		needed = dither[y%4*4+x%4] / 32
	}
	return f.model.Alpha(face, u, v) >= needed
}

// SeenThrough reports whether a material may show what lies behind it.
func SeenThrough(m *scene.Material) bool {
	return m.AlphaMode != scene.AlphaOpaque || m.Extensions["KHR_materials_transmission"] != nil
}

// Unlit reports whether a material shows its base colour in any light.
func Unlit(m *scene.Material) bool { return m.Extensions["KHR_materials_unlit"] != nil }

// corners returns a face's first corner on the screen, its sides from there,
// and twice its area, which is negative from the front.
func (f *Frame) corners(face uint32) (a, ab, ac mesh.Vec3, area float32) {
	v := f.onScreen(face)
	p, q, r := &v[0], &v[1], &v[2]
	a = mesh.Vec3{X: p.X, Y: p.Y, Z: p.Z}
	ab, ac = mesh.Vec3{X: q.X - p.X, Y: q.Y - p.Y, Z: q.Z - p.Z}, mesh.Vec3{X: r.X - p.X, Y: r.Y - p.Y, Z: r.Z - p.Z}
	return a, ab, ac, ab.X*ac.Y - ab.Y*ac.X
}

// The two sides of a sheet lie within this depth of each other, in pixels, and show no inside.
const together = 0.25

// Inside counts, for each quad of a row of an inspection, the pixels whose nearest surface is the back of a face.
func (f *Frame) Inside(y int, counts []uint8) {
	first := 2 * y * f.Side
	counts = counts[:f.Side/2]
	for x := f.insideQuickly(first, counts); x < len(counts); x++ {
		at := first + 2*x
		counts[x] = f.inside(at) + f.inside(at+1) + f.inside(at+f.Side) + f.inside(at+f.Side+1)
	}
}

func (f *Frame) inside(pixel int) uint8 {
	back, nearest := f.backs.depths[pixel], f.nearest.depths[pixel]
	return bit(back <= nearest && back != farthest && (back < nearest-together || f.backs.faces[pixel] == f.Faces[pixel]))
}

// weights returns the place of a point of the screen on a face, and a number that is negative if the face shows its back.
func weights(a, b, c *vertex, x, y float32) (u, v, facing float32) {
	abX, abY, acX, acY := b.X-a.X, b.Y-a.Y, c.X-a.X, c.Y-a.Y
	x, y = x-a.X, y-a.Y
	facing = 1 / (abY*acX - abX*acY)
	return (y*acX - x*acY) * facing, (x*abY - y*abX) * facing, facing
}

// place returns the place of a covered pixel on its face.
func (f *Frame) place(pixel int) (u, v float32) {
	at := f.onScreen(f.Faces[pixel])
	u, v, _ = weights(&at[0], &at[1], &at[2], float32(pixel%f.Side)+0.5, float32(pixel/f.Side)+0.5)
	return u, v
}

// Point returns what a covered pixel shows.
func (f *Frame) Point(pixel int) mesh.Vec3 {
	u, v := f.place(pixel)
	return f.model.Point(f.Faces[pixel], u, v)
}

// Look fills out with the look of a covered pixel. On the back of a face, the normal is turned round, as a viewer turns it.
func (f *Frame) Look(pixel int, out *shade.Look) {
	face := f.Faces[pixel]
	at := f.onScreen(face)
	u, v, facing := weights(&at[0], &at[1], &at[2], float32(pixel%f.Side)+0.5, float32(pixel/f.Side)+0.5)
	f.model.Look(face, u, v, out)
	if facing < 0 {
		out.Normal = out.Normal.Scale(-1)
	}
}
