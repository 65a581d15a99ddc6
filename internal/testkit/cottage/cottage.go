// Package cottage generates a model in which each thing that a view can show has a colour of its own.
package cottage

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/imaging/png"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// BallName is one that neither a pattern nor YAML would take as it is.
const BallName = `Ball *? "#1": {a, b} & ü`

// GLB returns a closed room, 2 m a side, with a green gem inside. Its walls have a texture whose left half is white and
// whose right half is grey. A red ball on the roof is blue in the variant "Winter", and the clip "Roll" takes it
// 1.2 m along X in 0.4 s. The parts are the walls, the gem and the ball, in that order.
func GLB() ([]byte, error) {
	halves := image.NewNRGBA(image.Rect(0, 0, 64, 32))
	draw.Draw(halves, halves.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(halves, image.Rect(32, 0, 64, 32), image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	texture, err := scene.NewImage(png.Encode(halves))
	if err != nil {
		return nil, err
	}
	plaster := matte("plaster", 0.8, 0.8, 0.8)
	plaster.Textures = []scene.TextureUse{{Slot: scene.SlotBaseColor, Image: texture}}
	walls := node("Walls", mesh.Join(shapes.Cube(1), shapes.Reversed(shapes.Place(shapes.Cube(1), 0.9, mesh.Vec3{}))), plaster)

	gem := node("Gem", shapes.Place(shapes.Icosphere(2), 0.5, mesh.Vec3{}), matte("jade", 0, 0.8, 0))
	ball := node(BallName, shapes.Place(shapes.Icosphere(3), 0.4, mesh.Vec3{}), matte("paint", 0.8, 0, 0))
	ball.Translation = &[3]float64{-0.6, 1.4, 0}
	winter := &scene.Variant{Label: scene.Label{Name: "Winter"}}
	ball.Mesh.Primitives[0].Variants = []scene.VariantMaterial{{Variant: winter, Material: matte("frost", 0, 0, 0.8)}}
	walls.Children = []*scene.Node{gem, ball}

	keys := &scene.Keyframes{Times: []float32{0, 0.4}, Values: []float32{-0.6, 1.4, 0, 0.6, 1.4, 0}}
	roll := &scene.Clip{Label: scene.Label{Name: "Roll"}}
	roll.Channels = []*scene.Channel{{Node: ball, Path: scene.PathTranslation, Sampler: keys}}
	return gltf.Write(&scene.Scene{Roots: []*scene.Node{walls}, Clips: []*scene.Clip{roll}, Variants: []*scene.Variant{winter}})
}

func matte(name string, red, green, blue float32) *scene.Material {
	m := scene.DefaultMaterial()
	m.Name = name
	m.BaseColor = [4]float32{red, green, blue, 1}
	m.Metallic = 0
	return m
}

func node(name string, g *mesh.Mesh, m *scene.Material) *scene.Node {
	return &scene.Node{Label: scene.Label{Name: name}, Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g, Material: m}}}}
}
