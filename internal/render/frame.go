package render

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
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
	screen []vertex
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
		if !piece.Material.DoubleSided {
			f.fill(piece, f.nearest, f.backs)
			continue
		}
		if f.fill(piece, f.nearest, f.nearest); f.backs.depths != nil {
			f.fill(piece, layer{}, f.backs)
		}
	}
}

// begin clears the frame, and puts the model's positions on the screen.
func (f *Frame) begin(m *shade.Model, c Camera) {
	if f.nearest.clear(); f.backs.depths != nil {
		f.backs.clear()
	}
	screen := slices.Grow(f.screen[:0], len(m.Positions))[:len(m.Positions)]
	f.model, f.camera, f.screen = m, c, screen
	half, centre := float32(f.Side)/2, c.Centre
	right, down, away := c.Right.Scale(half/c.Radius), c.Up.Scale(-half/c.Radius), c.Back.Scale(-half/c.Radius)
	for i, p := range m.Positions {
		p = p.Sub(centre)
		screen[i].X, screen[i].Y, screen[i].Z = half+p.Dot(right), half+p.Dot(down), p.Dot(away)
	}
}

// dither holds the alpha that a blended surface needs to cover each of 4 x 4 pixels, in 32nds.
var dither = [16]float32{1, 17, 5, 21, 25, 9, 29, 13, 7, 23, 3, 19, 31, 15, 27, 11}

func (f *Frame) fill(piece *shade.Piece, front, back layer) {
	indices := f.model.Indices[3*piece.First:][:3*piece.Primitive.Geometry.Triangles()]
	b, m := batch{f.screen, indices, uint32(piece.First), uint32(f.Side), front, back}, piece.Material
	if m.AlphaMode == scene.AlphaOpaque {
		b.fill()
		return
	}
	b.fillPortably(func(face uint32, x, y int, u, v float32) bool {
		needed := m.AlphaCutoff
		if m.AlphaMode == scene.AlphaBlend {
			needed = dither[y%4*4+x%4] / 32
		}
		return f.model.Alpha(face, u, v) >= needed
	})
}

// SeenThrough reports whether a material may show what lies behind it.
func SeenThrough(m *scene.Material) bool {
	return m.AlphaMode != scene.AlphaOpaque || m.Extensions["KHR_materials_transmission"] != nil
}

// corners returns a face's first corner on the screen, its sides from there,
// and twice its area, which is negative from the front.
func (f *Frame) corners(face uint32) (a, ab, ac mesh.Vec3, area float32) {
	v := f.model.Indices[3*face:][:3]
	p, q, r := &f.screen[v[0]], &f.screen[v[1]], &f.screen[v[2]]
	a = mesh.Vec3{X: p.X, Y: p.Y, Z: p.Z}
	ab, ac = mesh.Vec3{X: q.X - p.X, Y: q.Y - p.Y, Z: q.Z - p.Z}, mesh.Vec3{X: r.X - p.X, Y: r.Y - p.Y, Z: r.Z - p.Z}
	return a, ab, ac, ab.X*ac.Y - ab.Y*ac.X
}

// Inside counts, of the 2 x 2 pixels of an inspection from x and y, those whose nearest surface is the back of a face.
func (f *Frame) Inside(x, y int) (count int) {
	// The two sides of a sheet lie together, and show no inside.
	const together = 0.25
	first, backs, depths := y*f.Side+x, f.backs.depths, f.nearest.depths
	for _, pixel := range [...]int{first, first + 1, first + f.Side, first + f.Side + 1} {
		back, nearest := backs[pixel], depths[pixel]
		if back <= nearest && back != farthest && (back < nearest-together || f.backs.faces[pixel] == f.Faces[pixel]) {
			count++
		}
	}
	return count
}

// weights returns the place on a face of a point of the screen, and whether the face shows its back.
func (f *Frame) weights(face uint32, x, y float32) (u, v float32, back bool) {
	a, ab, ac, area := f.corners(face)
	x, y, area = x-a.X, y-a.Y, 1/area
	return (x*ac.Y - y*ac.X) * area, (y*ab.X - x*ab.Y) * area, area > 0
}

// place returns the place of a covered pixel on its face.
func (f *Frame) place(pixel int) (u, v float32) {
	u, v, _ = f.weights(f.Faces[pixel], float32(pixel%f.Side)+0.5, float32(pixel/f.Side)+0.5)
	return u, v
}

// Point returns what a covered pixel shows.
func (f *Frame) Point(pixel int) mesh.Vec3 {
	u, v := f.place(pixel)
	return f.model.Point(f.Faces[pixel], u, v)
}
