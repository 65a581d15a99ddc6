package gltf

import (
	"maps"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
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
				r.findings.Info("NODE_REPAIRED", "node %d lists node %d as a child twice; it is drawn once", i, child)
				continue
			}
			if *parent >= 0 {
				return malformed("node %d is a child of both node %d and node %d", child, *parent, i)
			}
			*parent, doc.Nodes[i].Children = whole(i), append(doc.Nodes[i].Children, child)
		}
	}
	var tops []whole
	for i, parent := range r.parents {
		if parent < 0 {
			tops = append(tops, whole(i))
		}
	}
	reached, depth := make([]bool, len(doc.Nodes)), int64(0)
	for level := tops; len(level) > 0; depth++ {
		var next []whole
		for _, n := range level {
			reached[n], next = true, append(next, doc.Nodes[n].Children...)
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
		doc.Scene, doc.Scenes = nil, []sceneDef{{Nodes: tops}}
	}
	doc.Scene = new(valueOr(doc.Scene, 0))
	for i := range doc.Scenes {
		listed := len(doc.Scenes[i].Nodes)
		if err := r.checkRoots(&doc.Scenes[i]); err != nil {
			return fault.Within(err, "scene %d", i)
		}
		if len(doc.Scenes[i].Nodes) < listed {
			r.findings.Info("NODE_REPAIRED", "scene %d lists some nodes twice, or beside their parents; each is drawn once", i)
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
			listed[n], roots = true, append(roots, n)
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

// A tally counts in floating point, which a hostile file cannot overflow.
type tally struct{ triangles, calls, instances float64 }

// count measures the file from its JSON, and refuses it before anything is
// decoded if it draws too much.
func (r *reader) count(cost *scene.Cost) error {
	cost.Requires = r.doc.ExtensionsRequired
	for i := range r.doc.Accessors {
		a := &r.doc.Accessors[i]
		cost.GPUBytes += int64(min(a.Count, mostElements)) * int64(typeWidths[a.Type]) * componentBytes[a.ComponentType]
	}
	stored, triangles := map[whole]bool{}, make([]float64, len(r.doc.Meshes))
	for i, m := range r.doc.Meshes {
		for k := range m.Primitives {
			p := &m.Primitives[k]
			positions, found := p.Attributes[mesh.Position]
			if !found {
				continue
			}
			corners := r.elements(valueOr(p.Indices, positions))
			if mode := valueOr(p.Mode, modeTriangles); mode == modeTriangles {
				triangles[i] += float64(corners / 3)
			} else if mode > modeTriangles {
				triangles[i] += float64(max(0, corners-2))
			}
			if !stored[positions] {
				stored[positions] = true
				cost.Vertices += r.elements(positions)
			}
			r.shared.note(p)
		}
	}

	var drawn, all tally
	seen := map[whole]bool{}
	for _, root := range r.doc.Scenes[*r.doc.Scene].Nodes {
		seen[root] = true
		r.tally(root, triangles, &drawn)
	}
	all = drawn
	for _, s := range r.doc.Scenes {
		for _, root := range s.Nodes {
			if !seen[root] {
				seen[root] = true
				r.tally(root, triangles, &all)
			}
		}
	}
	if limit := r.in.Limits.Triangles; all.triangles > float64(limit) {
		return fault.Limit("the number of triangles, instances counted,", int64(min(all.triangles, 1<<62)), limit,
			"split the model, or raise --limit-triangles")
	}
	if limit := r.in.Limits.Instances; all.instances > float64(limit) {
		return fault.Limit("the number of instances", int64(min(all.instances, 1<<62)), limit, "split the model, or raise --limit-instances")
	}
	cost.Triangles, cost.DrawCalls = int64(drawn.triangles), int64(drawn.calls)
	return nil
}

// elements returns an accessor's count. A wrong reference is reported where it is read.
func (r *reader) elements(index whole) int64 {
	if index >= whole(len(r.doc.Accessors)) {
		return 0
	}
	return int64(min(r.doc.Accessors[index].Count, mostElements))
}

func (r *reader) tally(index whole, triangles []float64, t *tally) {
	n := &r.doc.Nodes[index]
	if n.Mesh != nil && *n.Mesh < whole(len(triangles)) {
		copies, calls := 1.0, float64(len(r.doc.Meshes[*n.Mesh].Primitives))
		for accessor := range maps.Values(n.Extensions.Instancing.Attributes) {
			copies = max(copies, float64(r.elements(accessor)))
		}
		t.triangles += copies * triangles[*n.Mesh]
		t.instances += copies * calls
		t.calls += calls
	}
	for _, child := range n.Children {
		r.tally(child, triangles, t)
	}
}
