package gltf

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// nonzero returns the vertices that a morph target changes.
func nonzero(a *mesh.Attribute) (vertices []uint32) {
	for v := range uint32(len(a.Values) / a.Width) {
		if slices.ContainsFunc(a.At(v), func(x float32) bool { return x != 0 }) {
			vertices = append(vertices, v)
		}
	}
	return vertices
}

// sparseBytes estimates what that many sparse elements add to a file, with the JSON that they need beyond a buffer view's.
func sparseBytes(count, width int) int {
	const text, index = 60, 2
	if count == 0 {
		return 0
	}
	return text + count*(index+4*width)
}

// sparse stores the values of some vertices. With none it returns nil, since an accessor with no data is all zeros.
func (w *writer) sparse(from *mesh.Attribute, vertices []uint32) *sparseDef {
	if len(vertices) == 0 {
		return nil
	}
	def := &sparseDef{Count: whole(len(vertices))}
	def.Indices.ComponentType = typeUint32
	if vertices[len(vertices)-1] < math.MaxUint16 {
		def.Indices.ComponentType = typeUint16
	}
	var values []byte
	for _, v := range vertices {
		for _, x := range from.At(v) {
			values = le.AppendUint32(values, math.Float32bits(x))
		}
	}
	def.Indices.ByteOffset = w.offsets.add(indexBytes(vertices, def.Indices.ComponentType))
	def.Values.ByteOffset = w.offsets.add(values)
	return def
}

// linkSparse points the sparse accessors at their pool, once that has its view.
func (w *writer) linkSparse() {
	for i := range w.doc.Accessors {
		if s := w.doc.Accessors[i].Sparse; s != nil {
			s.Indices.BufferView = w.offsets.view
			s.Values.BufferView = w.offsets.view
		}
	}
}
