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
}

// A Scene is a whole asset, in metres with Y up.
type Scene struct {
	Label
	// Roots are the top nodes of what is drawn.
	Roots []*Node
	Clips []*Clip
}

// A Node places its mesh and its children relative to its parent.
type Node struct {
	Label
	Children []*Node
	Mesh     *Mesh
}

// A Mesh is a set of primitives that move together. Nodes may share one.
type Mesh struct {
	Label
	Primitives []*Primitive
}

// Topology says how a primitive's indices are grouped.
type Topology int

// Strips, fans and loops are unrolled when they are read.
const (
	Triangles Topology = iota
	Lines
	Points
)

// A Primitive is one draw call.
type Primitive struct {
	Label
	Topology Topology
	// Geometry is always indexed, and belongs to this primitive alone.
	Geometry *mesh.Mesh
	// Material is nil for the format's default material.
	Material *Material
}

// A Material is a metallic-roughness surface.
type Material struct {
	Label
}

// A Clip is one animation.
type Clip struct {
	Label
}
