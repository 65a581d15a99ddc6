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
	// Areas are by face.
	Areas []float32
}

// LayOut measures faces whose vertices are in place.
func LayOut(positions []mesh.Vec3, indices []uint32) Layout {
	shape := &mesh.Mesh{Positions: positions, Indices: indices}
	shellOf, count := mesh.Shells(shape)
	l := Layout{Shells: make([]Extent, count), ShellOf: shellOf, Areas: shape.Areas()}
	for face, area := range l.Areas {
		l.Shells[shellOf[indices[3*face]]].Area += float64(area)
	}
	all := mesh.EmptyBox()
	for i, box := range mesh.ShellBounds(positions, shellOf, count) {
		l.Shells[i].Diagonal = float64(box.Size().Len())
		l.Whole.Area += l.Shells[i].Area
		if l.Shells[i].Area > 0 {
			all = all.Union(box)
			l.Whole.Diagonal = float64(all.Size().Len())
		}
	}
	return l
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
