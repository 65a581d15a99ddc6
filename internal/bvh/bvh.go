// Package bvh answers line and distance queries on triangles, with a bounding
// volume hierarchy. A tree is safe for concurrent use.
package bvh

import "github.com/voxkiln/voxkiln/mesh"

const (
	leafSize = 4
	// deepest bounds the levels that are split in space. Below it they are split
	// by count, which takes at most 32 more.
	deepest   = 40
	stackSize = deepest + 34
)

// A Tree holds a copy of some triangles.
type Tree struct {
	nodes     []node
	triangles []triangle
	// places holds each face's place in triangles.
	places []uint32
}

// A node is a leaf of count triangles from first, or with no count has two children there.
type node struct {
	box          mesh.Box
	first, count uint32
}

type triangle struct {
	a, ab, ac mesh.Vec3
	face      uint32
}

// A Hit is the point a + U(b-a) + V(c-a) of a face abc.
type Hit struct {
	Face uint32
	U, V float32
	// Distance is along the line, where it may be negative, or from the point.
	Distance float32
}

type item struct {
	centre [3]float32
	face   uint32
}

// New builds the tree of a mesh's faces.
func New(positions []mesh.Vec3, indices []uint32) *Tree {
	items := make([]item, len(indices)/3)
	for f := range items {
		c := positions[indices[3*f]].Add(positions[indices[3*f+1]]).Add(positions[indices[3*f+2]])
		items[f] = item{[3]float32{c.X, c.Y, c.Z}, uint32(f)}
	}
	t := &Tree{nodes: make([]node, 1, len(items)*3/4+1), triangles: make([]triangle, 0, len(items)), places: make([]uint32, len(items))}
	var build func(at uint32, items []item, depth int) mesh.Box
	build = func(at uint32, items []item, depth int) mesh.Box {
		n := node{box: mesh.EmptyBox()}
		if len(items) <= leafSize {
			n.first, n.count = uint32(len(t.triangles)), uint32(len(items))
			for _, it := range items {
				f := indices[3*it.face:]
				a, b, c := positions[f[0]], positions[f[1]], positions[f[2]]
				t.places[it.face] = uint32(len(t.triangles))
				t.triangles = append(t.triangles, triangle{a, b.Sub(a), c.Sub(a), it.face})
				n.box = n.box.Extend(a).Extend(b).Extend(c)
			}
		} else {
			half := len(items) / 2
			if depth < deepest {
				half = partition(items)
			}
			n.first, t.nodes = uint32(len(t.nodes)), append(t.nodes, node{}, node{})
			n.box = build(n.first, items[:half], depth+1).Union(build(n.first+1, items[half:], depth+1))
		}
		t.nodes[at] = n
		return n.box
	}
	build(0, items, 0)
	return t
}

// partition splits items at the middle of their longest side, as judged from a sample.
func partition(items []item) int {
	low, high := items[0].centre, items[0].centre
	for i := 0; i < len(items); i += 1 + len(items)/64 {
		for k, x := range &items[i].centre {
			if x < low[k] {
				low[k] = x
			} else if x > high[k] {
				high[k] = x
			}
		}
	}
	axis := 0
	for k := range low {
		if high[k]-low[k] > high[axis]-low[axis] {
			axis = k
		}
	}
	middle, half := (low[axis]+high[axis])/2, 0
	for i := range items {
		if items[i].centre[axis] < middle {
			items[i], items[half] = items[half], items[i]
			half++
		}
	}
	if half == 0 || half == len(items) {
		return len(items) / 2
	}
	return half
}
