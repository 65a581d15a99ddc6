package gltf

import (
	"crypto/sha256"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/format/meshopt"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// The values of a buffer view's target.
const (
	targetVertices whole = 34962
	targetIndices  whole = 34963
)

func (w *writer) indexAccessor(indices []uint32, vertices int, topology scene.Topology) *whole {
	a := accessorDef{ComponentType: typeUint32, Count: whole(len(indices)), Type: "SCALAR"}
	if vertices <= math.MaxUint16 { // The index 65,535 itself restarts a strip.
		a.ComponentType = typeUint16
	}
	type content struct {
		sum           [sha256.Size]byte
		componentType whole
		packed        bool
	}
	key := content{sha256.Sum256(bytesOf(indices)), a.ComponentType, w.Meshopt && topology == scene.Triangles}
	return place(w, &w.doc.Accessors, key, func() accessorDef {
		if key.packed {
			packed := packedDef{ByteStride: whole(componentBytes[a.ComponentType]), Count: a.Count, Mode: packedTriangles}
			a.BufferView = w.packedView(meshopt.EncodeTriangles(indices), packed, targetIndices)
		} else {
			a.BufferView = w.view(indexBytes(indices, a.ComponentType), 0, targetIndices)
		}
		return a
	})
}

func indexBytes(indices []uint32, componentType whole) []byte {
	data := make([]byte, 0, len(indices)*int(componentBytes[componentType]))
	for _, v := range indices {
		if componentType == typeUint16 {
			data = le.AppendUint16(data, uint16(v))
		} else {
			data = le.AppendUint32(data, v)
		}
	}
	return data
}

// vertexContent is equal for attributes that one accessor can serve.
type vertexContent struct {
	sum [sha256.Size]byte
	// use is the attribute's name without the number of its set, or "" for a morph target's.
	use   string
	width int
}

func contentOf(a *mesh.Attribute) vertexContent {
	content := vertexContent{sum: sha256.Sum256(bytesOf(a.Values)), width: a.Width}
	if a.Target == 0 {
		content.use = strings.TrimRight(a.Name, "0123456789")
	}
	return content
}

// vertexAccessor stores an attribute once, however many primitives have it. seen counts the contents of one
// primitive's morph targets. Equal ones share their bytes but not an accessor, since each takes its own GPU memory.
func (w *writer) vertexAccessor(from *mesh.Attribute, seen map[vertexContent]int) whole {
	type repeat struct {
		vertexContent
		number int
	}
	content := contentOf(from)
	index := *place(w, &w.doc.Accessors, content, func() accessorDef { return w.store(from) })
	if seen[content] > 0 {
		first := w.doc.Accessors[index]
		if first.BufferView != nil { // A view that serves several accessors must state its stride.
			w.doc.BufferViews[*first.BufferView].ByteStride = 4 * whole(from.Width)
		}
		index = *place(w, &w.doc.Accessors, repeat{content, seen[content]}, func() accessorDef { return first })
	}
	if from.Target > 0 {
		seen[content]++
	}
	if a := &w.doc.Accessors[index]; from.Name == mesh.Position && a.Min == nil {
		a.Min, a.Max = extremes(from.Values, from.Width)
	}
	return index
}

// store writes an attribute's values in their smallest form.
func (w *writer) store(from *mesh.Attribute) accessorDef {
	a := accessorDef{Count: whole(len(from.Values) / from.Width), Type: widthTypes[from.Width]}
	a.ComponentType, a.Normalized = encoding(from)
	var data []byte
	var packed packedDef
	if w.Meshopt {
		data, packed = compress(from, &a)
	} else {
		data = elements(from, &a)
	}
	if from.Target > 0 {
		if moved := nonzero(from); sparseBytes(len(moved), from.Width) < len(data) {
			a.Sparse = w.sparse(from, moved)
			return a
		}
	}
	switch stride := whole(len(data)) / a.Count; {
	case w.Meshopt:
		a.BufferView = w.packedView(data, packed, targetVertices)
	case stride == whole(from.Width)*whole(componentBytes[a.ComponentType]):
		a.BufferView = w.view(data, 0, targetVertices)
	default:
		a.BufferView = w.view(data, stride, targetVertices)
	}
	if packed.Filter == meshopt.Octahedral {
		w.extensions[extQuantization] = true
	}
	return a
}

// encoding picks the smallest form of core glTF in which no loss can be seen.
func encoding(a *mesh.Attribute) (componentType whole, normalized bool) {
	switch {
	case a.Target > 0:
	case strings.HasPrefix(a.Name, "JOINTS_") && slices.Max(a.Values) <= math.MaxUint8:
		return typeUint8, false
	case strings.HasPrefix(a.Name, "JOINTS_"):
		return typeUint16, false
	case a.Name == mesh.Color, strings.HasPrefix(a.Name, "COLOR_") && slices.Min(a.Values) >= 0 && slices.Max(a.Values) <= 1:
		if slices.ContainsFunc(a.Values, func(x float32) bool { return math.Abs(math.Remainder(float64(x)*255, 1)) > 1e-3 }) {
			return typeUint16, true
		}
		return typeUint8, true
	}
	return typeFloat32, false
}

// elements returns an attribute's values as a says, each vertex padded to four bytes.
func elements(from *mesh.Attribute, a *accessorDef) []byte {
	scale := float32(1)
	if a.Normalized {
		scale = fullScale[a.ComponentType]
	}
	data := make([]byte, 0, 4*len(from.Values))
	for vertex := range slices.Chunk(from.Values, from.Width) {
		for _, x := range vertex {
			switch a.ComponentType {
			case typeFloat32:
				data = le.AppendUint32(data, math.Float32bits(x))
			case typeUint16:
				data = le.AppendUint16(data, uint16(x*scale+0.5))
			default:
				data = append(data, uint8(x*scale+0.5))
			}
		}
		data = padded(data, 0)
	}
	return data
}

func extremes(values []float32, width int) (low, high bounds) {
	low, high = slices.Clone(values[:width]), slices.Clone(values[:width])
	for element := range slices.Chunk(values, width) {
		for k, x := range element {
			low[k] = min(low[k], x)
			high[k] = max(high[k], x)
		}
	}
	return low, high
}
