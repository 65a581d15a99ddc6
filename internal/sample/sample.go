// Package sample generates a model like those that mesh generators export.
package sample

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// RawExport returns a GLB of a toadstool with about that many triangles, and
// the faults of a raw export: every triangle has its own three vertices, and
// the material names a texture that the mesh has no UVs for.
func RawExport(triangles int) ([]byte, error) {
	shared := surface(triangles)
	g := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: mesh.Normal, Width: 3}, {Name: mesh.Color, Width: 4}}}
	for i, v := range shared.Indices {
		g.Indices = append(g.Indices, uint32(i))
		g.Positions = append(g.Positions, shared.Positions[v])
		for k := range g.Attributes {
			g.Attributes[k].Values = append(g.Attributes[k].Values, shared.Attributes[k].At(v)...)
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
	return write(g, scene.TextureUse{Slot: scene.SlotBaseColor, Image: white})
}

// Indexed returns the toadstool of RawExport without its faults.
func Indexed(triangles int) ([]byte, error) { return write(surface(triangles)) }

func write(g *mesh.Mesh, textures ...scene.TextureUse) ([]byte, error) {
	material := scene.DefaultMaterial()
	material.Name = "paint"
	material.Metallic = 0
	material.Roughness = 0.6
	material.Textures = textures
	name := scene.Label{Name: "toadstool"}
	model := &scene.Mesh{Label: name, Primitives: []*scene.Primitive{{Geometry: g, Material: material}}}
	return gltf.Write(&scene.Scene{Roots: []*scene.Node{{Label: name, Mesh: model}}})
}

// surface returns rings of vertices between two poles, with normals and colours.
func surface(triangles int) *mesh.Mesh {
	around := max(3, int(math.Sqrt(float64(triangles)/2)))
	along := max(2, triangles/(2*around)+1)
	count := (along-1)*around + 2
	vertex := func(i, k int) uint32 { return uint32(min(max((i-1)*around+k%around+1, 0), count-1)) }
	g := &mesh.Mesh{Positions: make([]mesh.Vec3, count), Attributes: []mesh.Attribute{
		{Name: mesh.Normal, Width: 3, Values: make([]float32, 3*count)}, {Name: mesh.Color, Width: 4, Values: make([]float32, 4*count)},
	}}
	parallel.Each(along+1, func(i int) {
		const step = 1e-3
		t := float64(i) / float64(along)
		inner := min(max(t, 2*step), 1-2*step)
		for k := 0; k == 0 || k < around && i > 0 && i < along; k++ {
			turn := float64(k) / float64(around)
			v := vertex(i, k)
			tangent := toadstool(inner, turn+step).Sub(toadstool(inner, turn-step))
			bitangent := toadstool(inner+step, turn).Sub(toadstool(inner-step, turn))
			n := tangent.Cross(bitangent).Unit()
			c := paint(t, turn)
			g.Positions[v] = toadstool(t, turn)
			copy(g.Attributes[0].At(v), []float32{n.X, n.Y, n.Z})
			copy(g.Attributes[1].At(v), []float32{c.X, c.Y, c.Z, 1})
		}
	})
	for i := range along {
		for k := range around {
			if i > 0 {
				g.Indices = append(g.Indices, vertex(i, k), vertex(i, k+1), vertex(i+1, k))
			}
			if i < along-1 {
				g.Indices = append(g.Indices, vertex(i, k+1), vertex(i+1, k+1), vertex(i+1, k))
			}
		}
	}
	return g
}
