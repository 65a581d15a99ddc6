package gltf

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// joinSkeletons gives the joints of each skin the common root that the format demands.
func (r *reader) joinSkeletons() error {
	doc := &r.doc
	leaders := map[whole]whole{}
	leader := func(top whole) whole {
		for next, found := leaders[top]; found && next != top; next, found = leaders[top] {
			leaders[top] = leaders[next]
			top = leaders[top]
		}
		return top
	}
	used := map[whole]bool{}
	for i := range doc.Nodes {
		used[valueOr(doc.Nodes[i].Skin, -1)] = true
	}
	for i, skin := range doc.Skins {
		if !used[whole(i)] || slices.ContainsFunc(skin.Joints, func(joint whole) bool { return joint >= whole(len(doc.Nodes)) }) {
			continue // A joint that is not there is reported where the skin is read.
		}
		for _, joint := range skin.Joints {
			if a, b := leader(r.top(skin.Joints[0])), leader(r.top(joint)); a != b {
				leaders[a], leaders[b] = a, a
				r.findings.Add(fault.SkinRepaired, "the joints of skin %q have no common root; one was added", skin.Name)
			}
		}
	}
	if len(leaders) == 0 {
		return nil
	}
	shown, roots := map[whole]bool{}, map[whole]whole{}
	for _, s := range doc.Scenes {
		for _, n := range s.Nodes {
			shown[n] = true
		}
	}
	for n := range whole(len(doc.Nodes)) {
		if _, joined := leaders[n]; !joined {
			continue
		}
		root, made := roots[leader(n)]
		if !made {
			root = whole(len(doc.Nodes))
			roots[leader(n)] = root
			doc.Nodes = append(doc.Nodes, nodeDef{label: label{Name: "skeleton"}})
			r.parents = append(r.parents, -1)
		}
		r.parents[n] = root
		doc.Nodes[root].Children = append(doc.Nodes[root].Children, n)
		if !shown[n] {
			r.empty(n)
		}
	}
	for i := range doc.Scenes {
		for k, n := range doc.Scenes[i].Nodes {
			doc.Scenes[i].Nodes[k] = r.top(n)
		}
		if err := r.checkRoots(&doc.Scenes[i]); err != nil {
			return err
		}
	}
	return nil
}

// repairSkin corrects what the format forbids in a skin and viewers pass over.
func (r *reader) repairSkin(def *skinDef, skin *scene.Skin) {
	listed := map[*scene.Node]bool{}
	for i, joint := range skin.Joints {
		if listed[joint] { // Each entry has its own inverse bind matrix, so a child stands in.
			skin.Joints[i] = &scene.Node{}
			joint.Children = append(joint.Children, skin.Joints[i])
			r.findings.Add(fault.SkinRepaired, "skin %q lists node %q twice; a child of it takes the second place", skin.Name, joint.Name)
		}
		listed[joint] = true
	}
	outside := func(n whole) bool {
		for n >= 0 && n != *def.Skeleton {
			n = r.parents[n]
		}
		return n < 0
	}
	if def.Skeleton != nil && slices.ContainsFunc(def.Joints, outside) {
		skin.Skeleton = nil
		r.findings.Add(fault.SkinRepaired, "skin %q names a skeleton that does not hold all its joints; that hint was removed", skin.Name)
	}
	for i := range skin.InverseBinds {
		m := &skin.InverseBinds[i]
		if off := max(m[3], -m[3], m[7], -m[7], m[11], -m[11], m[15]-1, 1-m[15]); off > 1e-4 {
			r.findings.Add(fault.SkinChanged, "skin %q has inverse bind matrices whose last row is not 0, 0, 0, 1; it was set to that",
				skin.Name)
		}
		m[3], m[7], m[11], m[15] = 0, 0, 0, 1
	}
}

// separateUnskinned leaves a skin only on nodes whose primitives all have weights. Any other
// primitive follows its node and not the joints, so it moves to a child, which every viewer can draw.
func (r *reader) separateUnskinned(s *scene.Scene) error {
	if len(r.skins) == 0 {
		return nil
	}
	unbound := func(p *scene.Primitive) bool { return len(p.Geometry.Influences()) == 0 }
	nodes := s.Nodes()
	rigid := map[*scene.Mesh]*scene.Mesh{}
	bound := map[*scene.Mesh]bool{}
	for _, n := range nodes {
		m := n.Mesh
		if n.Skin == nil {
			continue
		}
		if _, seen := bound[m]; !seen {
			skinned := slices.DeleteFunc(slices.Clone(m.Primitives), unbound)
			bound[m] = len(skinned) > 0
			if bound[m] && len(skinned) < len(m.Primitives) {
				others := slices.DeleteFunc(m.Primitives, func(p *scene.Primitive) bool { return !unbound(p) })
				m.Primitives = skinned
				rigid[m] = &scene.Mesh{Label: m.Label, Weights: m.Weights, Primitives: others}
				r.findings.Add(fault.SkinRepaired, "skinned mesh %q has primitives with no weights; they were moved to a child node",
					m.Name)
			}
		}
		if !bound[m] {
			n.Skin = nil
			r.findings.Add(fault.SkinRepaired, "mesh %q has a skin but no weights; the skin was removed", m.Name)
		}
	}
	children := map[*scene.Node]*scene.Node{}
	for _, n := range nodes {
		if m := rigid[n.Mesh]; m != nil {
			children[n] = &scene.Node{Mesh: m, Weights: n.Weights, Instancing: n.Instancing}
			n.Children = append(n.Children, children[n])
		}
	}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			_, oneWeight := c.Path.Weight()
			if child := children[c.Node]; child != nil && (oneWeight || c.Path == scene.PathWeights) {
				clip.Channels = append(clip.Channels, &scene.Channel{Label: c.Label, Node: child, Path: c.Path, Sampler: c.Sampler})
			}
		}
	}
	return nil
}
