package parts

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// An Extent says how large some faces are.
type Extent struct{ Diagonal, Area float64 }

// Size returns the length against which a change of shape is judged. It is the diagonal,
// or less for something thin: a wire that moves by its own thickness is gone.
func (e Extent) Size() float64 {
	const thicknesses = 3
	if e.Diagonal == 0 {
		return 0
	}
	return min(e.Diagonal, thicknesses*e.Area/e.Diagonal)
}

// Breadth returns about how wide a patch it covers in a picture.
func (e Extent) Breadth() float64 { return min(e.Diagonal, math.Sqrt(e.Area/2)) }

// A Layout is a primitive cut into its shells, the pieces that do not touch.
type Layout struct {
	Whole  Extent
	Shells []Extent
	// ShellOf is by vertex.
	ShellOf []uint32
}

// LayOut measures faces whose vertices are in place.
func LayOut(positions []mesh.Vec3, indices []uint32) Layout {
	shellOf, count := mesh.Shells(&mesh.Mesh{Positions: positions, Indices: indices})
	l := Layout{Shells: make([]Extent, count), ShellOf: shellOf}
	boxes := make([]mesh.Box, count)
	for i := range boxes {
		boxes[i] = mesh.EmptyBox()
	}
	for v, p := range positions {
		boxes[shellOf[v]] = boxes[shellOf[v]].Extend(p)
	}
	for f := 0; f < len(indices); f += 3 {
		l.Shells[shellOf[indices[f]]].Area += FaceArea(positions, indices[f:])
	}
	all := mesh.EmptyBox()
	for i, box := range boxes {
		l.Shells[i].Diagonal = float64(box.Size().Len())
		l.Whole.Area += l.Shells[i].Area
		if l.Shells[i].Area > 0 {
			all = all.Union(box)
			l.Whole.Diagonal = float64(all.Size().Len())
		}
	}
	return l
}

// FaceArea returns that of the face whose corners come first in a list.
func FaceArea(positions []mesh.Vec3, corners []uint32) float64 {
	a := positions[corners[0]]
	return float64(positions[corners[1]].Sub(a).Cross(positions[corners[2]].Sub(a)).Len()) / 2
}

// SmallestShown returns the Breadth of the smallest thing that shows in a level of detail
// of that many faces, which is drawn so small that a face takes a few pixels: about that of a face.
func SmallestShown(modelDiagonal float64, faces int) float64 {
	return modelDiagonal / math.Sqrt(float64(faces))
}

// NotableShells returns how many of a model's largest shells the gate judges at their own size.
// It grows with the faces, so that keeping them all takes only a small share.
func NotableShells(faces int) int { return max(2, faces/400) }

// NotableShare of its primitive's diagonal is the least that such a shell has. Generators leave smaller crumbs.
const NotableShare = 0.03

// A Place tells a primitive in a scene and in its clones alike.
type Place struct{ Mesh, Primitive int }

// Places returns that of every primitive.
func Places(s *scene.Scene) map[*scene.Primitive]Place {
	places := map[*scene.Primitive]Place{}
	for i, m := range s.Meshes() {
		for k, p := range m.Primitives {
			places[p] = Place{i, k}
		}
	}
	return places
}
