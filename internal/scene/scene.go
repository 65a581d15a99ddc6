// Package scene holds an asset in no particular format: nodes, meshes,
// materials, images, skins and clips. Objects refer to each other by pointer,
// so a mesh, material or image that nothing reaches is simply gone.
package scene

import (
	"encoding/json"

	"github.com/voxkiln/voxkiln/mesh"
)

// Label is what an artist attached to an object. It passes through unchanged.
type Label struct {
	Name   string
	Extras json.RawMessage
	// Foreign holds, by name, glTF extensions that are kept without being read.
	Foreign map[string]json.RawMessage
}

// A Scene is a whole asset, in metres with Y up.
type Scene struct {
	Label
	// Roots are the top nodes of what is drawn.
	Roots []*Node
	// Others are the file's other scenes, which a viewer draws only on request.
	// They may share roots with this one.
	Others []*Alternate
	Clips  []*Clip
	// Variants name the sets of materials that a viewer can switch between.
	Variants []*Variant

	// Origin is the point from which Worlds and Instances measure, so that a model far from (0, 0, 0)
	// keeps its detail in 32 bits. It moves nothing, and is not written.
	Origin [3]float64
	// Reading is how the scene came from its file. It is not written either.
	Reading Reading

	// Required names the extensions that a file may leave optional, and that the source did not.
	Required []string

	Copyright string
	// AssetExtras and FileExtras belong to the file's header and to the file.
	AssetExtras, FileExtras json.RawMessage
	// AssetForeign and FileForeign are their extensions that are kept without being read.
	AssetForeign, FileForeign map[string]json.RawMessage
}

// An Alternate is a scene that is not the default.
type Alternate struct {
	Label
	Roots []*Node
}

// A Node places its mesh and its children relative to its parent. It has at
// most one parent.
type Node struct {
	Label
	Transform
	Children []*Node
	Mesh     *Mesh
	Skin     *Skin
	// Weights, when present, replace the mesh's morph weights.
	Weights []float32
	// Instancing, when present, draws the mesh many times.
	Instancing *Instancing
	// Hidden nodes, and all below them, are not drawn until a game or a clip shows them.
	Hidden bool
	// Levels are its coarser levels of detail, each of which a game may draw in place of it and all below it.
	// They are among its siblings, and have no Levels themselves.
	Levels []*Node
	Camera *Camera
	Light  *Light
	// Address is that of the source's node whose mesh it draws. No format stores it.
	Address Address
}

// An Address tells a node that has a mesh from the others.
type Address struct {
	Name string
	// Namesake counts from 1 among those of that name. It is 0 if none of the others has a material's name in common with it.
	Namesake int
}

// A Camera is a glTF camera object.
type Camera struct{ JSON json.RawMessage }

// A Light is a KHR_lights_punctual light object.
type Light struct{ JSON json.RawMessage }

// A Mesh is a set of primitives that move together. Nodes may share one.
type Mesh struct {
	Label
	Primitives []*Primitive
	// Weights holds the resting weight of each morph target, zeros included.
	Weights []float32
}

// Topology says how a primitive's indices are grouped.
type Topology int

// Strips, fans and loops are unrolled when they are read.
const (
	Triangles Topology = iota
	Lines
	Points
)

// Corners returns the number of indices in one triangle, line or point.
func (t Topology) Corners() int { return 3 - int(t) }

// A Primitive is one draw call.
type Primitive struct {
	Label
	Treatment
	Topology Topology
	// Geometry is always indexed, and belongs to this primitive alone.
	Geometry *mesh.Mesh
	// VertexList, if not 0, is the same for the primitives that drew from one list of vertices in the source.
	VertexList int
	// Material is nil for the format's default material.
	Material *Material
	// Variants replace Material while a variant is chosen.
	Variants []VariantMaterial
}

// A Variant names one look of the asset.
type Variant struct {
	Label
}

// A VariantMaterial is a primitive's material in one variant.
type VariantMaterial struct {
	Variant  *Variant
	Material *Material
}

// Materials returns those that the primitive can be drawn with, less the default one.
func (p *Primitive) Materials() []*Material {
	var materials set[Material]
	materials.add(p.Material)
	for _, v := range p.Variants {
		materials.add(v.Material)
	}
	return materials.list
}
