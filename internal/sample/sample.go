// Package sample generates a model like those that mesh generators export.
package sample

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// RawExport returns a GLB of a toadstool with about that many triangles, and
// the faults of a raw export: every triangle has its own three vertices, and
// the material names a texture that the mesh has no UVs for.
func RawExport(triangles int) ([]byte, error) {
	around := max(3, int(math.Sqrt(float64(triangles)/2)))
	along := max(2, triangles/(2*around)+1)
	g := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: mesh.Normal, Width: 3}, {Name: mesh.Color, Width: 4}}}
	corner := func(i, k int) {
		const step = 1e-3
		t, turn := float64(i)/float64(along), float64(k%around)/float64(around)
		if i == 0 || i == along {
			turn = 0
		}
		inner := min(max(t, 2*step), 1-2*step)
		n := toadstool(inner, turn+step).Sub(toadstool(inner, turn-step)).Cross(toadstool(inner+step, turn).Sub(toadstool(inner-step, turn))).Unit()
		c := paint(t, turn)
		g.Indices, g.Positions = append(g.Indices, uint32(len(g.Indices))), append(g.Positions, toadstool(t, turn))
		g.Attributes[0].Values = append(g.Attributes[0].Values, n.X, n.Y, n.Z)
		g.Attributes[1].Values = append(g.Attributes[1].Values, c.X, c.Y, c.Z, 1)
	}
	for i := range along {
		for k := range around {
			if i > 0 {
				corner(i, k)
				corner(i, k+1)
				corner(i+1, k)
			}
			if i < along-1 {
				corner(i, k+1)
				corner(i+1, k+1)
				corner(i+1, k)
			}
		}
	}

	pixel := image.NewGray(image.Rect(0, 0, 1, 1))
	pixel.Set(0, 0, color.White)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixel); err != nil {
		return nil, err
	}
	white, err := scene.NewImage(encoded.Bytes())
	if err != nil {
		return nil, err
	}
	material := scene.DefaultMaterial()
	material.Name, material.Metallic, material.Roughness = "paint", 0, 0.6
	material.Textures = []scene.TextureUse{{Slot: scene.SlotBaseColor, Image: white}}
	name := scene.Label{Name: "toadstool"}
	model := &scene.Mesh{Label: name, Primitives: []*scene.Primitive{{Geometry: g, Material: material}}}
	return gltf.Write(&scene.Scene{Roots: []*scene.Node{{Label: name, Mesh: model}}})
}
