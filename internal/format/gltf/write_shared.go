package gltf

import (
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// stored is a primitive's geometry as the file will hold it. Several may have the same vertices.
type stored struct {
	vertices *mesh.Mesh
	indices  []uint32
}

// layOut decides what each primitive stores. Those that drew from one list of vertices in
// the source do so again, if they still have enough vertices in common.
func (w *writer) layOut(meshes []*scene.Mesh) {
	type list struct {
		number int
		layout string
	}
	sharers := map[list][]*scene.Primitive{}
	for _, m := range meshes {
		for _, p := range m.Primitives {
			g := p.Geometry
			if w.Meshopt {
				g = w.quantised(p)
			}
			w.geometry[p] = stored{g, g.Indices}
			if p.VertexList == 0 || p.Locked || len(g.Indices) == 0 {
				continue
			}
			key := list{number: p.VertexList}
			for _, a := range g.Attributes {
				key.layout += fmt.Sprintln(a.Name, a.Target, a.Width)
			}
			sharers[key] = append(sharers[key], p)
		}
	}
	for _, primitives := range sharers {
		if len(primitives) > 1 {
			w.shareVertices(primitives)
		}
	}
}

// shareVertices gives primitives one list of their distinct vertices, if that saves a quarter of them.
func (w *writer) shareVertices(primitives []*scene.Primitive) {
	var (
		parts    []*mesh.Mesh
		distinct []uint32
		vertex   []float32
	)
	for _, p := range primitives {
		parts = append(parts, w.geometry[p].vertices)
	}
	all := mesh.Join(parts...)
	numbers := map[string]uint32{}
	remap := make([]uint32, len(all.Positions))
	for v, at := range all.Positions {
		vertex = append(vertex[:0], at.X, at.Y, at.Z)
		for i := range all.Attributes {
			vertex = append(vertex, all.Attributes[i].At(uint32(v))...)
		}
		number, found := numbers[string(bytesOf(vertex))]
		if !found {
			number = uint32(len(distinct))
			numbers[string(bytesOf(vertex))] = number
			distinct = append(distinct, uint32(v))
		}
		remap[v] = number
	}
	if 4*len(distinct) > 3*len(all.Positions) {
		return
	}
	shared := all.Pick(distinct)
	for i, p := range primitives {
		indices := slices.Clone(parts[i].Indices)
		for k, v := range indices {
			indices[k] = remap[v]
		}
		remap = remap[len(parts[i].Positions):]
		w.geometry[p] = stored{shared, indices}
	}
}
