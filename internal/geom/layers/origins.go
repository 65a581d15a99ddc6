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
	indices := byShell(source.Indices, shellOf, count)
	for i, m := range matches {
		if m.shell != unmatched {
			origins[i] = newOrigin(Surface{source.Positions, indices[m.shell]})
		}
	}
	return origins
}

// byShell returns the indices of each shell's faces.
func byShell(indices, shellOf []uint32, count int) [][]uint32 {
	sizes := make([]int, count)
	for f := 0; f < len(indices); f += 3 {
		sizes[shellOf[indices[f]]] += 3
	}
	lists, room := make([][]uint32, count), make([]uint32, len(indices))
	for shell, size := range sizes {
		lists[shell], room = room[:0:size], room[size:]
	}
	for ; len(indices) >= 3; indices = indices[3:] {
		list := &lists[shellOf[indices[0]]]
		*list = append(*list, indices[0], indices[1], indices[2])
	}
	return lists
}
