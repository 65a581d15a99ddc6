package render

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// NoFace marks a pixel that nothing covers.
const NoFace = math.MaxUint32

const farthest = math.MaxFloat32

// A Frame holds the nearest face at each pixel of a square picture. It can be drawn in again and again.
type Frame struct {
	Side  int
	Faces []uint32
	// depths are in pixels, away from the camera. backs are those of the backs of faces, drawn or not.
	depths, backs []float32

	camera Camera
	model  *shade.Model
	// screen holds the model's positions in pixels, with Y down.
	screen []mesh.Vec3
}

// NewFrame returns a frame of side x side pixels.
func NewFrame(side int) *Frame {
	n := side * side
	return &Frame{Side: side, Faces: make([]uint32, n), depths: make([]float32, n), backs: make([]float32, n)}
}

// Draw replaces the picture. Masked and blended surfaces cover the share of
// their pixels that their alpha gives them.
func (f *Frame) Draw(m *shade.Model, c Camera) { f.draw(m, c, true) }

// draw leaves out the surfaces that can be seen through, unless all is set.
func (f *Frame) draw(m *shade.Model, c Camera, all bool) {
	f.model, f.camera, f.screen = m, c, slices.Grow(f.screen[:0], len(m.Positions))
	for i := range f.Faces {
		f.Faces[i], f.depths[i] = NoFace, farthest
	}
	copy(f.backs, f.depths)
	half := float32(f.Side) / 2
	right, down, away := c.Right.Scale(half/c.Radius), c.Up.Scale(-half/c.Radius), c.Back.Scale(-half/c.Radius)
	for _, p := range m.Positions {
		p = p.Sub(c.Centre)
		f.screen = append(f.screen, mesh.Vec3{X: half + p.Dot(right), Y: half + p.Dot(down), Z: p.Dot(away)})
	}
	for _, piece := range m.Pieces {
		if all || !SeenThrough(piece.Material) {
			for face := range piece.Primitive.Geometry.Triangles() {
				f.fill(uint32(piece.First+face), piece.Material, all)
			}
		}
	}
}

// SeenThrough reports whether a material may show what lies behind it.
func SeenThrough(m *scene.Material) bool {
	return m.AlphaMode != scene.AlphaOpaque || m.Extensions["KHR_materials_transmission"] != nil
}

// corners returns a face's first corner on the screen, its sides from there,
// and twice its area, which is negative from the front.
func (f *Frame) corners(face uint32) (a, ab, ac mesh.Vec3, area float32) {
	v := f.model.Indices[3*face:][:3]
	a = f.screen[v[0]]
	ab, ac = f.screen[v[1]].Sub(a), f.screen[v[2]].Sub(a)
	return a, ab, ac, ab.X*ac.Y - ab.Y*ac.X
}

// pixels returns the range of those whose centres lie between three coordinates.
func (f *Frame) pixels(at, b, c float32) (from, to int) {
	if b > c {
		b, c = c, b
	}
	if b > 0 {
		b = 0
	} else if c < 0 {
		c = 0
	}
	side := float32(f.Side)
	if b, c = at+b+0.4999, at+c+0.5001; b < 0 {
		b = 0
	}
	if c > side {
		c = side
	}
	if !(b < c) {
		return 0, 0
	}
	return int(b), int(c)
}

// dither holds the alpha that a blended surface needs to cover each of 4 x 4 pixels, in 32nds.
var dither = [16]float32{1, 17, 5, 21, 25, 9, 29, 13, 7, 23, 3, 19, 31, 15, 27, 11}

func (f *Frame) fill(face uint32, m *scene.Material, noteBacks bool) {
	a, ab, ac, area := f.corners(face)
	back := area > 0
	drawn := !back || m.DoubleSided
	if area == 0 || !drawn && !noteBacks {
		return
	}
	top, bottom := f.pixels(a.Y, ab.Y, ac.Y)
	if top >= bottom {
		return
	}
	left, right := f.pixels(a.X, ab.X, ac.X)
	const slack = 1e-4 // so that no pixel slips between two faces
	scale := 1 / area
	du, dv := ac.Y*scale, -ab.Y*scale
	for y := top; y < bottom; y++ {
		px, py := float32(left)+0.5-a.X, float32(y)+0.5-a.Y
		u0, v0, entered := (px*ac.Y-py*ac.X)*scale, (py*ab.X-px*ab.Y)*scale, false
		for x := left; x < right; x++ {
			u, v := u0+du*float32(x-left), v0+dv*float32(x-left)
			if u < -slack || v < -slack || u+v > 1+slack {
				if entered {
					break
				}
				continue
			}
			entered = true
			i, depth := y*f.Side+x, a.Z+u*ab.Z+v*ac.Z
			if depth >= f.depths[i] {
				continue
			}
			if m.AlphaMode != scene.AlphaOpaque {
				needed := m.AlphaCutoff
				if m.AlphaMode == scene.AlphaBlend {
					needed = dither[y%4*4+x%4] / 32
				}
				if f.model.Alpha(face, u, v) < needed {
					continue
				}
			}
			if back && depth < f.backs[i] {
				f.backs[i] = depth
			}
			if drawn {
				f.Faces[i], f.depths[i] = face, depth
			}
		}
	}
}

// Inside reports whether the nearest surface at a pixel is the back of a face.
func (f *Frame) Inside(pixel int) bool {
	// The two sides of a sheet lie together, and show no inside.
	const together = 0.25
	return f.backs[pixel] < f.depths[pixel]-together || f.Faces[pixel] != NoFace && f.backs[pixel] == f.depths[pixel] && f.turned(f.Faces[pixel])
}

func (f *Frame) turned(face uint32) bool {
	_, _, _, area := f.corners(face)
	return area > 0
}

// weights returns the place of a covered pixel on its face.
func (f *Frame) weights(pixel int) (u, v float32) {
	a, ab, ac, area := f.corners(f.Faces[pixel])
	px, py := float32(pixel%f.Side)+0.5-a.X, float32(pixel/f.Side)+0.5-a.Y
	return (px*ac.Y - py*ac.X) / area, (py*ab.X - px*ab.Y) / area
}

// Point returns what a covered pixel shows.
func (f *Frame) Point(pixel int) mesh.Vec3 {
	u, v := f.weights(pixel)
	return f.model.Point(f.Faces[pixel], u, v)
}
