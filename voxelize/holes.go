package voxelize

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// holes returns the ends of the meshes' open edges, as mesh.OpenEdges does, but
// matches by position only those edges that their vertices' numbers do not match.
func holes(meshes []Mesh) []mesh.OpenEdge {
	geometry := make([]*mesh.Mesh, len(meshes))
	for i := range meshes {
		geometry[i] = seams(meshes[i].Positions, meshes[i].Indices)
	}
	// A side of a cone is left only if a balance came to 0 by chance.
	return slices.DeleteFunc(mesh.OpenEdges(geometry...), func(e mesh.OpenEdge) bool { return e.From == apex || e.To == apex })
}

var apex = mesh.Vec3{X: math.MaxFloat32, Y: math.MaxFloat32, Z: math.MaxFloat32}

// seams returns a mesh with the same open edges, and mostly far fewer faces: a
// cone from each edge that may have no partner to the apex, where their other sides cancel.
func seams(positions []mesh.Vec3, indices []uint32) *mesh.Mesh {
	// The balance of a vertex is 0 if the edges that leave it lead to the vertices that edges come from.
	balances := make([]uint32, len(positions))
	for f := range slices.Chunk(indices, 3) {
		a, b, c := scramble(f[0]), scramble(f[1]), scramble(f[2])
		balances[f[0]] += b - c
		balances[f[1]] += c - a
		balances[f[2]] += a - b
	}
	cone := &mesh.Mesh{Positions: []mesh.Vec3{apex}}
	// From here on a balance is the vertex's number in the cone.
	for v, balance := range balances {
		if balance != 0 {
			balances[v] = uint32(len(cone.Positions))
			cone.Positions = append(cone.Positions, positions[v])
			if len(cone.Positions) > len(positions)/2 {
				return &mesh.Mesh{Positions: positions, Indices: indices}
			}
		}
	}
	for at := 0; at < len(indices) && len(cone.Positions) > 1; at += 3 {
		f := indices[at : at+3]
		if ends := [4]uint32{balances[f[0]], balances[f[1]], balances[f[2]], balances[f[0]]}; ends[0]|ends[1] != 0 {
			for k := range 3 {
				if ends[k] != 0 && ends[k+1] != 0 {
					cone.Indices = append(cone.Indices, ends[k], ends[k+1], 0)
				}
			}
		}
	}
	return cone
}

// scramble gives each number another, so that sums of different ones are unlikely to be equal.
func scramble(x uint32) uint32 {
	x *= 0x9e3779b1
	x = (x ^ x>>15) * 0x85ebca6b
	return x ^ x>>13
}
