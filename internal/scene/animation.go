package scene

import "github.com/voxkiln/voxkiln/mesh"

// A Skin binds a mesh's JOINTS_n and WEIGHTS_n attributes to nodes of the scene.
type Skin struct {
	Label
	Joints []*Node
	// InverseBinds holds a matrix for each joint, or is nil for identities.
	InverseBinds []mesh.Matrix
	// Skeleton is the joints' pivot, and may be nil.
	Skeleton *Node
}

// A Clip is one animation.
type Clip struct {
	Label
	Channels []*Channel
}

// A Path names the property that a channel drives, by its place in a glTF object. That of a
// material is like "pbrMetallicRoughness/baseColorFactor".
type Path string

// The properties of a node.
const (
	PathTranslation Path = "translation"
	PathRotation    Path = "rotation"
	PathScale       Path = "scale"
	PathWeights     Path = "weights"
	// PathVisible has the values 0 and 1, in steps.
	PathVisible Path = "extensions/KHR_node_visibility/visible"
)

// A Channel drives one property of one object. Channels may share a sampler.
type Channel struct {
	Label
	// At most one of these is set. With none, the property is the file's own.
	Node     *Node
	Material *Material
	Camera   *Camera
	Light    *Light

	Path    Path
	Sampler *Keyframes
	// Scalars and Integers give the type of a property that only a game knows, as in extras:
	// a list of numbers and not a vector, and whole numbers or booleans.
	Scalars, Integers bool
}

// Interpolation says how values change between keyframes.
type Interpolation int

// The kinds of interpolation.
const (
	Linear Interpolation = iota
	Step
	CubicSpline
)

// Keyframes sample a property over time. Samplers may share the memory of Times
// and of Values, so replace those slices and never write into them.
type Keyframes struct {
	Label
	Interpolation Interpolation
	// Times are in seconds.
	Times []float32
	// Values holds, for each time, the numbers of the property, such as a weight for each
	// morph target. CubicSpline holds three times as many: the tangent in, the
	// value and the tangent out.
	Values []float32
}
