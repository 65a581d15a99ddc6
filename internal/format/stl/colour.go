package stl

import (
	"bytes"
	"slices"

	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// paint reads the colours that two conventions keep in a facet's spare bytes, at five bits a channel.
// VisCAM's has blue lowest, and sets the top bit for a facet with a colour. That of Magics has red
// lowest, and sets the top bit for a facet that takes the colour after "COLOR=" in the header.
func paint(g *mesh.Mesh, m *scene.Material, header []byte, attributes []uint16) {
	const top = 1 << 15
	if len(attributes) == 0 {
		return
	}
	plain := [3]float32{1, 1, 1}
	own := func(a uint16) bool { return a&top != 0 }
	_, part, magics := bytes.Cut(header, []byte("COLOR="))
	varied := slices.ContainsFunc(attributes, func(a uint16) bool { return a != attributes[0] })
	magics = magics && len(part) >= 3
	if magics {
		for k := range plain {
			plain[k] = format.Linear(float64(part[k]) / 255)
		}
		// Some writers set the top bit throughout and still mean their colours, and some leave all the bits clear.
		throughout := varied && !slices.ContainsFunc(attributes, func(a uint16) bool { return a&top == 0 })
		own = func(a uint16) bool { return throughout || a&top == 0 && (varied || a != 0) }
	}
	var levels [32]float32
	for i := range levels {
		levels[i] = format.Linear(float64(i) / 31)
	}
	colour := func(a uint16) [3]float32 {
		switch low, green, high := levels[a&31], levels[a>>5&31], levels[a>>10&31]; {
		case !own(a):
			return plain
		case magics:
			return [3]float32{low, green, high}
		default:
			return [3]float32{high, green, low}
		}
	}
	if first := colour(attributes[0]); !slices.ContainsFunc(attributes, func(a uint16) bool { return colour(a) != first }) {
		copy(m.BaseColor[:], first[:])
		return
	}
	values := make([]float32, 0, 9*len(attributes))
	for _, a := range attributes {
		c := colour(a)
		values = append(append(append(values, c[:]...), c[:]...), c[:]...)
	}
	g.Attributes = []mesh.Attribute{{Name: mesh.Color, Width: 3, Values: values}}
}
