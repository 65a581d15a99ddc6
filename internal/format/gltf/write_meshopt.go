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
const uvExponent, colorExponent = -14, -11

// quantised returns a primitive's geometry with its UVs, first colours and morphed directions rounded.
// What only a game knows the meaning of stays as it is: later colours, custom attributes, and UVs that place no texture.
func (w *writer) quantised(p *scene.Primitive) *mesh.Mesh {
	g := *p.Geometry
	g.Attributes = slices.Clone(g.Attributes)
	for i := range g.Attributes {
		a := &g.Attributes[i]
		exponent := colorExponent
		var rounds bool
		switch {
		case strings.HasPrefix(a.Name, "TEXCOORD_"):
			exponent, rounds = w.uvExponent(p, a.Name)
		case a.Name == mesh.Normal, a.Name == mesh.Tangent:
			rounds = a.Target > 0
		case a.Name == mesh.Color:
			componentType, _ := encoding(a)
			rounds = componentType != typeUint8
		}
		if rounds {
			a.Values = slices.Clone(a.Values)
			for k, x := range a.Values {
				a.Values[k] = float32(math.Ldexp(math.Round(math.Ldexp(float64(x), -exponent)), exponent))
			}
		}
	}
	return &g
}

// uvExponent returns a step of at most a quarter of a texel in each texture that a set places,
// however its transform magnifies the set. known is false if there is none, or a clip may change one.
func (w *writer) uvExponent(p *scene.Primitive, set string) (exponent int, known bool) {
	exponent = uvExponent
	for _, m := range p.Materials() {
		for _, use := range m.Textures {
			if use.UVAttribute() != set {
				continue
			}
			if w.animated[m] && use.Transform != nil {
				return 0, false
			}
			steps := max(1<<-uvExponent, 4*float64(max(use.Image.Width, use.Image.Height)))
			if t := use.Transform; t != nil {
				steps *= float64(max(1, t.Scale[0], -t.Scale[0], t.Scale[1], -t.Scale[1]))
			}
			exponent = min(exponent, -int(math.Ceil(math.Log2(steps))))
			known = true
		}
	}
	return exponent, known
}

// compress returns an attribute's stream, and gives a the type that it decodes to. Floats stay floats,
// so that no node needs a transform to scale them back.
func compress(from *mesh.Attribute, a *accessorDef) ([]byte, packedDef) {
	packed := packedDef{Count: a.Count, Mode: packedAttributes}
	if from.Target == 0 && (from.Name == mesh.Normal || from.Name == mesh.Tangent) {
		var data []byte
		for d := range slices.Chunk(from.Values, from.Width) {
			data = meshopt.AppendDirection(data, d[0], d[1], d[2], d[from.Width-1]*float32(from.Width-3))
		}
		a.ComponentType = typeInt8
		a.Normalized = true
		packed.ByteStride = 4
		packed.Filter = meshopt.Octahedral
		return meshopt.EncodeAttributes(data, 4), packed
	}
	data := elements(from, a)
	packed.ByteStride = whole(len(data)) / a.Count
	best := meshopt.EncodeAttributes(data, int(packed.ByteStride))
	if a.ComponentType != typeFloat32 && (from.Name != mesh.Color || a.ComponentType == typeUint8) {
		return best, packed
	}
	for _, scaled := range meshopt.Scalings(from.Values, from.Width) {
		stream := meshopt.EncodeAttributes(scaled, 4*from.Width)
		if len(stream) < len(best) {
			best = stream
			a.ComponentType = typeFloat32
			a.Normalized = false
			packed.ByteStride = 4 * whole(from.Width)
			packed.Filter = meshopt.Exponential
		}
	}
	return best, packed
}
