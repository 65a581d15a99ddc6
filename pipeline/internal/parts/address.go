package parts

import "github.com/voxkiln/voxkiln/internal/scene"

// address gives each node that has a mesh its Address.
func address(s *scene.Scene) {
	type names struct{ node, material string }
	first, ambiguous := map[names]*scene.Node{}, map[*scene.Node]bool{}
	counts := map[string]int{}
	nodes := s.Nodes()
	for _, n := range nodes {
		if n.Mesh == nil {
			continue
		}
		counts[n.Name]++
		n.Address = scene.Address{Name: n.Name, Namesake: counts[n.Name]}
		for _, p := range n.Mesh.Primitives {
			key := names{n.Name, MaterialName(p)}
			if other := first[key]; other == nil {
				first[key] = n
			} else if other != n {
				ambiguous[n], ambiguous[other] = true, true
			}
		}
	}
	for _, n := range nodes {
		if !ambiguous[n] {
			n.Address.Namesake = 0
		}
	}
}
