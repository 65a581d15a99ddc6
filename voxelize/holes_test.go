package voxelize

import (
	"maps"
	"testing"

	"github.com/voxkiln/voxkiln/mesh"
)

func TestHolesAreTheOpenEdges(t *testing.T) {
	ends := func(edges []mesh.OpenEdge) map[[2]mesh.Vec3]int {
		all := map[[2]mesh.Vec3]int{}
		for _, e := range edges {
			all[[2]mesh.Vec3{e.From, e.To}]++
		}
		return all
	}
	round := ball(2000)
	some := func(from, to int) Mesh {
		return Mesh{Positions: round.Positions, Indices: round.Indices[3*from : 3*to]}
	}
	for name, meshes := range map[string][]Mesh{
		"a closed box": {box(vec(0, 0, 0), vec(1, 1, 1))}, "a quad": {quad(0, 0, 1, 1, 0)},
		"bands that meet": {some(300, 700), some(700, 1500)}, "bands two faces apart": {some(300, 700), some(702, 1500)},
	} {
		var geometry []*mesh.Mesh
		for _, m := range meshes {
			geometry = append(geometry, &mesh.Mesh{Positions: m.Positions, Indices: m.Indices})
		}
		if got, want := ends(holes(meshes)), ends(mesh.OpenEdges(geometry...)); !maps.Equal(got, want) {
			t.Errorf("%s has %d open edges, want %d", name, len(got), len(want))
		}
	}
}
