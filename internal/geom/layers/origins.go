package layers

import (
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

// An origin is the part of a source that a layer came from, in the stack's space.
type origin struct {
	Surface
	tree func() *bvh.Tree
}

func newOrigin(s Surface) *origin {
	return &origin{s, sync.OnceValue(func() *bvh.Tree { return bvh.New(s.Positions, s.Indices) })}
}

// origins returns that of each of the sheet's shells. One that is like no shell of the source gets all of it.
func (sheet *placedSheet) origins() []*origin {
	source := place(sheet.Source, &sheet.toStack)
	origins := slices.Repeat([]*origin{newOrigin(source)}, sheet.shellCount)
	if sheet.shellCount == 1 {
		return origins
	}
	shellOf, count := mesh.Shells(sheet.Source)
	var sourcePaints, paints [2]*mesh.Attribute
	for k, name := range [2]string{mesh.Color, "TEXCOORD_0"} {
		before, after := sheet.Source.Attribute(name), sheet.Reduced.Attribute(name)
		if before != nil && after != nil {
			sourcePaints[k], paints[k] = before, after
		}
	}
	reduced := place(sheet.Reduced, &sheet.toStack)
	matches := matchShells(portray(reduced, sheet.shells, sheet.shellCount, paints), portray(source, shellOf, count, sourcePaints))
	indices := make([][]uint32, count)
	for f := range slices.Chunk(source.Indices, 3) {
		indices[shellOf[f[0]]] = append(indices[shellOf[f[0]]], f...)
	}
	for i, m := range matches {
		if m.shell != unmatched {
			origins[i] = newOrigin(Surface{source.Positions, indices[m.shell]})
		}
	}
	return origins
}
