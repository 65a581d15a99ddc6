package bvh

import (
	"github.com/voxkiln/voxkiln/internal/base/morton"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// sortRun is the faces that one task places on the curve.
const sortRun = 1 << 15

// order sorts faces along a Morton curve through their box, and gives their places on it.
func (t *Tree) order(faces, codes []uint32) {
	box := t.around(faces)
	size := box.Size()
	origin := box.Min.Scale(3)
	scale := (morton.Cells - 1) / (3 * max(size.X, size.Y, size.Z))
	if !(scale > 0 && scale < 1e37) {
		return
	}
	spareFaces := make([]uint32, len(faces))
	spareCodes := make([]uint32, len(faces))
	parallel.Ranges(len(faces), sortRun, func(lo, hi int) {
		cell := func(x float32) uint32 { return uint32(int32(x + 0.5)) }
		for i, face := range faces[lo:hi] {
			a, b, c := t.corners(face)
			p := a.Add(b).Add(c).Sub(origin).Scale(scale)
			spareFaces[lo+i] = face
			spareCodes[lo+i] = morton.Code(cell(p.X), cell(p.Y), cell(p.Z))
		}
	})
	morton.Sort(faces, codes, spareFaces, spareCodes)
}

// around returns a box that holds some faces. That of the positions is quicker to find, if the faces are all that there are.
func (t *Tree) around(faces []uint32) mesh.Box {
	if 3*len(faces) == len(t.indices) && len(t.positions) < len(faces) {
		return mesh.Bounds(t.positions)
	}
	parts := make([]mesh.Box, parallel.Count(len(faces), sortRun))
	parallel.Ranges(len(faces), sortRun, func(lo, hi int) { parts[lo/sortRun] = t.bound(faces[lo:hi]) })
	box := mesh.EmptyBox()
	for _, part := range parts {
		box = box.Union(part)
	}
	return box
}
