package render

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A lens takes points to the screen.
type lens struct{ centre, right, down, away, shift mesh.Vec3 }

// lens returns that for the model's own positions.
func (f *Frame) lens() lens {
	c, half := &f.camera, float32(f.Side)/2
	scale := half / c.Radius
	return lens{c.Centre, c.Right.Scale(scale), c.Up.Scale(-scale), c.Back.Scale(-scale), mesh.Vec3{X: half, Y: half}}
}

// lensOf returns that for the vertices of a copy's mesh, so that no copy is ever held in place.
func (f *Frame) lensOf(piece *shade.Piece) lens {
	m, l := piece.Place, f.lens()
	column := func(i int) mesh.Vec3 {
		return mesh.Vec3{X: float32(m[4*i]), Y: float32(m[4*i+1]), Z: float32(m[4*i+2])}
	}
	x, y, z := column(0), column(1), column(2)
	turned := func(axis mesh.Vec3) mesh.Vec3 { return mesh.Vec3{X: x.Dot(axis), Y: y.Dot(axis), Z: z.Dot(axis)} }
	origin := l.project(column(3))
	return lens{right: turned(l.right), down: turned(l.down), away: turned(l.away), shift: mesh.Vec3{X: origin.X, Y: origin.Y, Z: origin.Z}}
}

func (l *lens) project(p mesh.Vec3) vertex {
	p = p.Sub(l.centre)
	return vertex{X: l.shift.X + p.Dot(l.right), Y: l.shift.Y + p.Dot(l.down), Z: l.shift.Z + p.Dot(l.away)}
}

// projectAll reuses the memory of screen.
func (l lens) projectAll(points []mesh.Vec3, screen []vertex) []vertex {
	screen = slices.Grow(screen[:0], len(points))[:len(points)]
	for i := l.projectQuickly(points, screen); i < len(points); i++ {
		screen[i] = l.project(points[i])
	}
	return screen
}

// batchOf returns a piece's faces on the screen. Those of a copy last until the next call.
func (f *Frame) batchOf(piece *shade.Piece) batch {
	b := batch{screen: f.screen, indices: piece.Indices, first: uint32(piece.First), side: uint32(f.Side)}
	if piece.Place == nil {
		b.indices = f.model.Indices[3*piece.First:][:3*piece.Primitive.Geometry.Triangles()]
		return b
	}
	f.copied = f.lensOf(piece).projectAll(piece.Primitive.Geometry.Positions, f.copied)
	b.screen = f.copied
	return b
}

// onScreen returns the corners of any face.
func (f *Frame) onScreen(face uint32) [3]vertex {
	if !f.model.Copied(face) {
		v := f.model.Indices[3*face:][:3]
		return [3]vertex{f.screen[v[0]], f.screen[v[1]], f.screen[v[2]]}
	}
	piece := f.model.PieceOf(face)
	l := f.lensOf(piece)
	a, b, c := piece.Corners(face)
	return [3]vertex{l.project(a), l.project(b), l.project(c)}
}
