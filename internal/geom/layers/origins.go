package layers

import (
	"math"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

// An origin is the part of a source that a layer came from, in the stack's space.
type origin struct {
	Surface
	// tree is nil until it is needed. It holds the faces that touch a box, which near lists.
	lock sync.Mutex
	box  mesh.Box
	near Surface
	tree *bvh.Tree
}

// within returns some of its faces, and their tree, which include all that touch a box.
// A dense source is mostly asked about one small place, so the first box alone gets a tree of its own.
func (o *origin) within(box mesh.Box) (*Surface, *bvh.Tree) {
	o.lock.Lock()
	defer o.lock.Unlock()
	switch {
	case o.tree == nil:
		o.box, o.near = box, o.touching(box)
	case o.box.Union(box) != o.box && o.near.faces() < o.faces():
		o.near = o.Surface
	default:
		return &o.near, o.tree
	}
	o.tree = bvh.New(o.near.Positions, o.near.Indices)
	return &o.near, o.tree
}

// touching returns the faces whose boxes touch one, or all if those are many or none.
func (s *Surface) touching(box mesh.Box) Surface {
	// beyond has a bit for each side of the box that a vertex lies past.
	beyond := func(v uint32) uint32 {
		low, high := s.Positions[v].Sub(box.Min), box.Max.Sub(s.Positions[v])
		sign := func(x float32) uint32 { return math.Float32bits(x) >> 31 }
		return sign(low.X) | sign(low.Y)<<1 | sign(low.Z)<<2 | sign(high.X)<<3 | sign(high.Y)<<4 | sign(high.Z)<<5
	}
	if len(s.Indices) < len(s.Positions) { // It is a small shell among others.
		return *s
	}
	sides := make([]uint8, len(s.Positions))
	for v := range sides {
		sides[v] = uint8(beyond(uint32(v)))
	}
	near := Surface{Positions: s.Positions}
	for f := s.Indices; len(f) >= 3 && 2*len(near.Indices) < len(s.Indices); f = f[3:] {
		if sides[f[0]]&sides[f[1]]&sides[f[2]] == 0 {
			near.Indices = append(near.Indices, f[:3]...)
		}
	}
	if near.Indices == nil || 2*len(near.Indices) >= len(s.Indices) {
		return *s
	}
	return near
}

// origins returns that of each of the sheet's shells. One that is like no shell of the source gets all of it.
func (sheet *placedSheet) origins() []*origin {
	source := place(sheet.Source, &sheet.toStack)
	origins := slices.Repeat([]*origin{{Surface: source}}, sheet.shellCount)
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
			origins[i] = &origin{Surface: Surface{source.Positions, indices[m.shell]}}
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
