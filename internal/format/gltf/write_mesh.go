package gltf

import (
	"math"
	"slices"
	"strconv"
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

func drawn(m *scene.Mesh) bool {
	return m != nil && slices.ContainsFunc(m.Primitives, func(p *scene.Primitive) bool { return len(p.Geometry.Indices) > 0 })
}

func (w *writer) mesh(m *scene.Mesh) meshDef {
	def := meshDef{label: w.label(m.Label), Weights: m.Weights}
	w.exponent = positionExponent(m)
	for _, p := range m.Primitives {
		if len(p.Geometry.Indices) > 0 {
			def.Primitives = append(def.Primitives, w.primitive(p, len(m.Weights)))
		}
	}
	return def
}

func (w *writer) primitive(p *scene.Primitive, targets int) primitiveDef {
	g := p.Geometry
	def := primitiveDef{Extras: p.Extras, Material: w.material(p.Material), Indices: w.indexAccessor(g, p.Topology)}
	def.Mode = map[scene.Topology]*whole{scene.Lines: new(modeLines), scene.Points: new(modePoints)}[p.Topology]

	positions := mesh.Attribute{Name: mesh.Position, Width: 3, Values: make([]float32, 0, 3*len(g.Positions))}
	for _, at := range g.Positions {
		positions.Values = append(positions.Values, at.X, at.Y, at.Z)
	}
	blanks := gaps(g)
	for i := range blanks {
		blanks[i].Values = slices.Repeat(blanks[i].Values, len(g.Positions))
	}
	sets := make([]map[string]whole, 1+targets)
	for _, a := range slices.Concat([]mesh.Attribute{positions}, g.Attributes, blanks) {
		if sets[a.Target] == nil {
			sets[a.Target] = map[string]whole{}
		}
		sets[a.Target][a.Name] = w.vertexAccessor(&a)
	}
	for i := range sets { // Every primitive of a mesh has every target, and none is empty.
		if sets[i] == nil {
			sets[i] = map[string]whole{mesh.Position: *w.add(accessorDef{
				ComponentType: typeFloat32, Count: whole(len(g.Positions)), Type: "VEC3", Min: bounds{0, 0, 0}, Max: bounds{0, 0, 0},
			})}
		}
	}
	def.Attributes = sets[0]
	def.Targets = sets[1:]

	mappings := &def.Extensions.Variants.Mappings
	for _, v := range p.Variants {
		material := *w.material(v.Material)
		at := slices.IndexFunc(*mappings, func(m mappingDef) bool { return m.Material == material })
		if at < 0 {
			at = len(*mappings)
			*mappings = append(*mappings, mappingDef{Material: material})
		}
		(*mappings)[at].Variants = append((*mappings)[at].Variants, w.indices[v.Variant])
	}
	return def
}

// gaps returns the sets of UVs and colours that g lacks below its highest, as
// when maps have replaced COLOR_0. Each holds one value, which changes no look.
func gaps(g *mesh.Mesh) (blanks []mesh.Attribute) {
	for _, blank := range []mesh.Attribute{
		{Name: "TEXCOORD_", Width: 2, Values: []float32{0, 0}},
		{Name: "COLOR_", Width: 3, Values: []float32{1, 1, 1}},
	} {
		prefix, highest := blank.Name, 0
		for _, a := range g.Attributes {
			if number, found := strings.CutPrefix(a.Name, prefix); found {
				set, _ := strconv.Atoi(number) // Readers allow no other ending.
				highest = max(highest, set)
			}
		}
		for set := range highest {
			blank.Name = prefix + strconv.Itoa(set)
			if g.Attribute(blank.Name) == nil {
				blanks = append(blanks, blank)
			}
		}
	}
	return blanks
}

func (w *writer) add(a accessorDef) *whole {
	w.doc.Accessors = append(w.doc.Accessors, a)
	return new(whole(len(w.doc.Accessors) - 1))
}

func (w *writer) indexAccessor(g *mesh.Mesh, topology scene.Topology) *whole {
	a := accessorDef{ComponentType: typeUint32, Count: whole(len(g.Indices)), Type: "SCALAR"}
	if len(g.Positions) <= math.MaxUint16 { // The index 65,535 itself restarts a strip.
		a.ComponentType = typeUint16
	}
	if w.Meshopt && topology == scene.Triangles {
		packed := packedDef{ByteStride: whole(componentBytes[a.ComponentType]), Count: a.Count, Mode: packedTriangles}
		a.BufferView = w.packedView(meshopt.EncodeTriangles(g.Indices), packed, targetIndices)
		return w.add(a)
	}
	data := make([]byte, 0, len(g.Indices)*int(componentBytes[a.ComponentType]))
	for _, v := range g.Indices {
		if a.ComponentType == typeUint16 {
			data = le.AppendUint16(data, uint16(v))
		} else {
			data = le.AppendUint32(data, v)
		}
	}
	a.BufferView = w.view(data, 0, targetIndices)
	return w.add(a)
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

func (w *writer) vertexAccessor(from *mesh.Attribute) whole {
	a := accessorDef{Count: whole(len(from.Values) / from.Width), Type: widthTypes[from.Width]}
	a.ComponentType, a.Normalized = encoding(from)
	var data []byte
	var filter string
	if w.Meshopt {
		data, filter = w.quantise(from, &a)
	}
	if filter == "" {
		data = elements(from, &a)
	}
	if from.Name == mesh.Position {
		a.Min, a.Max = extremes(from.Values, from.Width)
	}
	switch stride := whole(len(data)) / a.Count; {
	case w.Meshopt:
		packed := packedDef{ByteStride: stride, Count: a.Count, Mode: packedAttributes, Filter: filter}
		a.BufferView = w.packedView(meshopt.EncodeAttributes(data, int(stride)), packed, targetVertices)
	case stride == whole(from.Width)*whole(componentBytes[a.ComponentType]):
		a.BufferView = w.view(data, 0, targetVertices)
	default:
		a.BufferView = w.view(data, stride, targetVertices)
	}
	return *w.add(a)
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
