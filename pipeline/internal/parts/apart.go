package parts

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// RuledApart reports whether a rule keeps a primitive out of a join, so that a script can change it.
func RuledApart(p *scene.Primitive) bool { return p.Apart && !p.Locked && !IsHelper(p) }

// Scripted reports whether rules keep a node's whole mesh apart, so that a script can move it.
func Scripted(n *scene.Node) bool {
	return n.Mesh != nil && !slices.ContainsFunc(n.Mesh.Primitives, func(p *scene.Primitive) bool { return !RuledApart(p) })
}

// NeedsMesh reports whether a rule does more than say which nodes join.
func NeedsMesh(r *voxkilnv1.Rule) bool {
	return !proto.Equal(r, &voxkilnv1.Rule{Name: r.Name, Node: r.Node, Join: r.Join})
}

// NodesApart returns the nodes that some rules, none of which NeedsMesh, keep apart. It fails if one selects nothing.
func NodesApart(s *scene.Scene, rules []*voxkilnv1.Rule) (map[*scene.Node]bool, error) {
	apart, parents := map[*scene.Node]bool{}, map[*scene.Node]*scene.Node{}
	for number, given := range rules {
		r := newRule(given)
		for _, n := range s.Nodes() {
			for _, child := range n.Children {
				parents[child] = n
			}
			r.visit(n, parents[n])
			if r.selects(n, &scene.Primitive{}) {
				r.used = true
				apart[n] = !given.GetJoin()
			}
		}
		if !r.used {
			return nil, r.unused(rules, number, s)
		}
	}
	return apart, nil
}
