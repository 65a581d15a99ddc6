// Package bvh answers line and distance queries on triangles, with a bounding
// volume hierarchy. A tree is safe for concurrent use.
package bvh

import (
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// width is how many children a node can have, and how many lines a packet holds.
const width = 8

// lanes hold a number for each child of a node, or each line of a packet.
type lanes = [width]float32

type vectors struct{ x, y, z lanes }

func (v *vectors) at(i int) mesh.Vec3     { return mesh.Vec3{X: v.x[i], Y: v.y[i], Z: v.z[i]} }
func (v *vectors) set(i int, p mesh.Vec3) { v.x[i], v.y[i], v.z[i] = p.X, p.Y, p.Z }

// A Tree finds the faces of a mesh, whose memory it shares.
type Tree struct {
	positions []mesh.Vec3
	indices   []uint32
	// faces are in the order of the leaves. A sliver that has been cut is in several.
	faces []uint32
	// nodes start with the root, and a parent comes before its children.
	nodes []node
	boxes []boxes
	// oriented is by node, and nil for those that are not crowded. It is nil itself if none is.
	oriented []*orientedBoxes
	// slivers is set if over a quarter of its nodes are crowded, or if it is cut.
	slivers bool
}

// A node's child is a leaf of count faces from first, or with no count is the node at first.
type node struct {
	first [width]uint32
	count [width]uint8
	// used has a bit for each child that there is.
	used uint8
}

// boxes hold the low and high corners of a node's children.
type boxes [2]vectors

const low, high = 0, 1

// A Hit is the point a + U(b-a) + V(c-a) of a face abc.
type Hit struct {
	Face uint32
	U, V float32
	// Distance is along the line, where it may be negative, or from the point.
	Distance float32
}

// Holds reports whether it is the tree of just those faces.
func (t *Tree) Holds(positions []mesh.Vec3, indices []uint32) bool {
	return same(t.indices, indices) && same(t.positions, positions)
}

func same[T comparable](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

func (t *Tree) corners(face uint32) (a, b, c mesh.Vec3) {
	f := t.indices[3*int(face):][:3]
	return t.positions[f[0]], t.positions[f[1]], t.positions[f[2]]
}

// leaf returns the faces of a child that has a count.
func (t *Tree) leaf(n *node, child int) []uint32 { return t.faces[n.first[child]:][:n.count[child]] }
