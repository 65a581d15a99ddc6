package gltf

import (
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/format/meshopt"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// packedView appends a compressed stream. Its view lies in a second buffer, which holds nothing.
func (w *writer) packedView(stream []byte, p packedDef, target whole) *whole {
	w.extensions[extMeshopt] = true
	index := w.view(stream, 0, target)
	v := &w.doc.BufferViews[*index]
	p.ByteOffset, p.ByteLength = v.ByteOffset, v.ByteLength
	v.Buffer = 1
	v.ByteOffset = w.unpacked
	v.ByteLength = p.Count * p.ByteStride
	v.Extensions.Meshopt = &p
	if target == targetVertices {
		v.ByteStride = p.ByteStride
	}
	w.unpacked += (v.ByteLength + 3) &^ 3
	return index
}

// Quantised values are whole multiples of these powers of two.
const (
	// positionBits span a mesh's longest side.
	positionBits  = 14
	uvExponent    = -14
	colorExponent = -11
)

// positionExponent is one for a whole mesh, so that its primitives still meet.
func positionExponent(m *scene.Mesh) int {
	box := mesh.EmptyBox()
	for _, p := range m.Primitives {
		box = box.Union(mesh.Bounds(p.Geometry.Positions))
	}
	size := box.Size()
	_, exponent := math.Frexp(float64(max(size.X, size.Y, size.Z)))
	return exponent - positionBits
}

// quantise returns an attribute in the form of a filter, or no filter for one
// that stays as it is. It keeps positions as floats, so that no node needs a
// transform to scale them back, and rounds from.Values to what they decode to.
func (w *writer) quantise(from *mesh.Attribute, a *accessorDef) (data []byte, filter string) {
	exponent := w.exponent
	switch {
	case from.Target == 0 && (from.Name == mesh.Normal || from.Name == mesh.Tangent):
		for d := range slices.Chunk(from.Values, from.Width) {
			data = meshopt.AppendDirection(data, d[0], d[1], d[2], d[from.Width-1]*float32(from.Width-3))
		}
		a.ComponentType = typeInt8
		a.Normalized = true
		w.extensions[extQuantization] = true
		return data, meshopt.Octahedral
	case from.Name == mesh.Position && !w.ExactPositions:
	case strings.HasPrefix(from.Name, "TEXCOORD_"):
		exponent = uvExponent
	case from.Name == mesh.Normal, from.Name == mesh.Tangent, strings.HasPrefix(from.Name, "COLOR_") && a.ComponentType != typeUint8:
		exponent = colorExponent
	default:
		return nil, ""
	}
	const widest, smallest = 1<<23 - 1, -100
	farthest := max(slices.Max(from.Values), -slices.Min(from.Values))
	if math.Ldexp(float64(farthest), -exponent) > widest || exponent < smallest {
		return nil, ""
	}
	from.Values = slices.Clone(from.Values)
	for i, x := range from.Values {
		data, from.Values[i] = meshopt.AppendScaled(data, x, exponent)
	}
	a.ComponentType, a.Normalized = typeFloat32, false
	return data, meshopt.Exponential
}
