package gltf

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
)

// checkTree proves that the nodes form trees of bounded depth, and leaves the
// document with a default scene whose roots are distinct and have no parent.
func (r *reader) checkTree() error {
	doc := &r.doc
	if len(doc.Nodes) == 0 { // A library of meshes is shown whole.
		for i := range doc.Meshes {
			doc.Nodes = append(doc.Nodes, nodeDef{Mesh: new(whole(i))})
		}
	}
	r.parents = slices.Repeat([]whole{-1}, len(doc.Nodes))
	for i := range doc.Nodes {
		listed := doc.Nodes[i].Children
		doc.Nodes[i].Children = listed[:0]
		for _, child := range listed {
			parent, err := pick(r.parents, child, "node")
			if err != nil {
				return fault.Within(err, "node %d", i)
			}
			if *parent == whole(i) {
				r.findings.Add(fault.NodeRepaired, "node %d lists node %d as a child twice; it is drawn once", i, child)
				continue
			}
			if *parent >= 0 {
				return malformed("node %d is a child of both node %d and node %d", child, *parent, i)
			}
			*parent = whole(i)
			doc.Nodes[i].Children = append(doc.Nodes[i].Children, child)
		}
	}
	var tops []whole
	for i, parent := range r.parents {
		if parent < 0 {
			tops = append(tops, whole(i))
		}
	}
	reached := make([]bool, len(doc.Nodes))
	depth := int64(0)
	for level := tops; len(level) > 0; depth++ {
		var next []whole
		for _, n := range level {
			reached[n] = true
			next = append(next, doc.Nodes[n].Children...)
		}
		level = next
	}
	if lost := slices.Index(reached, false); lost >= 0 {
		return malformed("the ancestors of node %d form a cycle", lost)
	}
	if limit := r.in.Limits.NodeDepth; depth > limit {
		return fault.Limit("the depth of the node tree", depth, limit, "flatten the hierarchy, or raise --limit-node-depth")
	}

	if len(doc.Scenes) == 0 {
		doc.Scene = nil
		doc.Scenes = []sceneDef{{Nodes: tops}}
	}
	doc.Scene = new(valueOr(doc.Scene, 0))
	for i := range doc.Scenes {
		listed := len(doc.Scenes[i].Nodes)
		if err := r.checkRoots(&doc.Scenes[i]); err != nil {
			return fault.Within(err, "scene %d", i)
		}
		if len(doc.Scenes[i].Nodes) < listed {
			r.findings.Add(fault.NodeRepaired, "scene %d lists some nodes twice, or beside their parents; each is drawn once", i)
		}
	}
	_, err := pick(doc.Scenes, *doc.Scene, "scene")
	return err
}

// checkRoots forgives a scene that lists a node twice, or lists its children too.
func (r *reader) checkRoots(s *sceneDef) error {
	listed := map[whole]bool{}
	var roots []whole
	for _, n := range s.Nodes {
		parent, err := pick(r.parents, n, "node")
		if err != nil {
			return err
		}
		if *parent < 0 && !listed[n] {
			listed[n] = true
			roots = append(roots, n)
		}
	}
	for _, n := range s.Nodes {
		if !listed[r.top(n)] {
			return malformed("its root, node %d, is a child of node %d", n, r.parents[n])
		}
	}
	s.Nodes = roots
	return nil
}

func (r *reader) top(n whole) whole {
	for r.parents[n] >= 0 {
		n = r.parents[n]
	}
	return n
}

// empty takes all that is drawn or shines out of a tree, and leaves its nodes.
func (r *reader) empty(root whole) {
	for pending := []whole{root}; len(pending) > 0; {
		def := &r.doc.Nodes[pending[0]]
		def.Mesh = nil
		def.Extensions.Light.Light = nil
		def.Extensions.Visibility.Visible = nil
		pending = append(pending[1:], def.Children...)
	}
}
