package sample

import (
	"fmt"
	"math"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// TreeRecipe and WindmillRecipe make those two ready for the example board's level.
const (
	TreeRecipe     = "{engine: three, outputs: [mesh, impostor, collision, preview], lods: [1500, 700], lod-layout: chain, concavity: 0.06}"
	WindmillRecipe = "{engine: three, outputs: [mesh, collision, preview], join: true, concavity: 0.03}"
)

// Tree returns a GLB of a tree, 5 m tall, whose crown is clumps of leaves. Its variant "autumn" turns them orange.
func Tree() ([]byte, error) {
	const clumps = 11
	autumn := &scene.Variant{Label: scene.Label{Name: "autumn"}}
	fork := mesh.Vec3{Y: 1.7}
	wood := []*mesh.Mesh{limb(mesh.Vec3{}, mesh.Vec3{Y: 3.8}, 0.26, 0.08)}
	var leaves []*mesh.Mesh
	for i := range clumps {
		rise := float64(i) / (clumps - 1)
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / math.Phi)
		reach := 1.3 * math.Sqrt(1-rise*rise)
		at := vec(reach*cos, 2.5+1.8*rise, reach*sin)
		wood = append(wood, limb(fork, at, 0.1, 0.04))
		leaves = append(leaves, clump(at, 0.78-0.12*rise, float64(i)))
	}
	crown := part("Crown", mesh.Join(leaves...), matte("Leaves", 0.09, 0.33, 0.06))
	crown.Mesh.Primitives[0].Variants = []scene.VariantMaterial{{Variant: autumn, Material: matte("Autumn leaves", 0.75, 0.3, 0.03)}}
	trunk := part("Trunk", mesh.Join(wood...), matte("Bark", 0.16, 0.11, 0.07))
	return gltf.Write(&scene.Scene{Roots: []*scene.Node{trunk, crown}, Variants: []*scene.Variant{autumn}})
}

// Windmill returns a GLB of a windmill, 6 m tall, in which each stone is a mesh. Its clip "turn" turns the sails.
// It has a doorway, and in that a trigger, which is not to be seen.
func Windmill() ([]byte, error) {
	const courses, stones, courseHeight = 8, 10, 0.5
	greys := []*scene.Material{matte("Stone", 0.5, 0.48, 0.43), matte("Dark stone", 0.33, 0.32, 0.3), matte("Pale stone", 0.62, 0.58, 0.5)}
	var roots []*scene.Node
	for i := range courses * stones {
		course := i / stones
		around := float64(i%stones) + float64(course%2)/2
		if course < 4 && min(around, stones-around) < 1 {
			continue
		}
		radius := 1.5 - 0.05*float64(course)
		sin, cos := math.Sincos(2 * math.Pi * around / stones)
		stone := part(fmt.Sprint("Stone ", i), box(mesh.Vec3{}, vec(0.7*radius, courseHeight, 0.3)), greys[(i+course)%len(greys)])
		stone.Translation = &[3]float64{radius * sin, courseHeight * (float64(course) + 0.5), radius * cos}
		stone.Rotation = &[4]float64{0, math.Sin(math.Pi * around / stones), 0, math.Cos(math.Pi * around / stones)}
		roots = append(roots, stone)
	}
	timber, cloth := matte("Timber", 0.2, 0.13, 0.08), matte("Cloth", 0.85, 0.82, 0.7)
	sails := part("Sails", limb(mesh.Vec3{Z: -0.9}, mesh.Vec3{Z: 0.15}, 0.14, 0.14), timber)
	sails.Translation = &[3]float64{0, 4.1, 1.75}
	turn := &scene.Keyframes{}
	for i := range 5 {
		sin, cos := math.Sincos(math.Pi * float64(i) / 4)
		turn.Times = append(turn.Times, 2*float32(i))
		turn.Values = append(turn.Values, 0, 0, float32(sin), float32(cos))
		if i == 4 {
			break
		}
		spar := part(fmt.Sprint("Spar ", i), box(mesh.Vec3{Y: 1.05}, vec(0.1, 2.1, 0.1)), timber)
		spar.Rotation = &[4]float64{0, 0, sin, cos}
		spar.Children = []*scene.Node{part(fmt.Sprint("Sail ", i), box(vec(0.35, 1.3, 0), vec(0.6, 1.5, 0.04)), cloth)}
		sails.Children = append(sails.Children, spar)
	}
	unseen := matte("Trigger", 1, 0, 1)
	unseen.AlphaMode, unseen.BaseColor[3] = scene.AlphaBlend, 0
	roots = append(roots, sails,
		part("Roof", limb(mesh.Vec3{Y: 4}, mesh.Vec3{Y: 5.5}, 1.55, 0.02), matte("Slate", 0.08, 0.13, 0.22)),
		part("Doorway", box(vec(0, 1, 1.4), vec(0.9, 2, 0.5)), unseen))
	channel := &scene.Channel{Node: sails, Path: scene.PathRotation, Sampler: turn}
	clip := &scene.Clip{Label: scene.Label{Name: "turn"}, Channels: []*scene.Channel{channel}}
	return gltf.Write(&scene.Scene{Roots: roots, Clips: []*scene.Clip{clip}})
}

func matte(name string, r, g, b float32) *scene.Material {
	m := scene.DefaultMaterial()
	m.Name, m.BaseColor, m.Metallic = name, [4]float32{r, g, b, 1}, 0
	return m
}

func part(name string, geometry *mesh.Mesh, material *scene.Material) *scene.Node {
	primitives := []*scene.Primitive{{Geometry: geometry, Material: material}}
	return &scene.Node{Label: scene.Label{Name: name}, Mesh: &scene.Mesh{Primitives: primitives}}
}
