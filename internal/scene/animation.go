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

// A Path names the property of a node that a channel drives.
type Path string

// The properties that can be animated.
const (
	PathTranslation Path = "translation"
	PathRotation    Path = "rotation"
	PathScale       Path = "scale"
	PathWeights     Path = "weights"
)

// A Channel drives one property of one node. Channels may share a sampler.
type Channel struct {
	Label
	Node    *Node
	Path    Path
	Sampler *Keyframes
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
	// Values holds, for each time, 3 numbers, a quaternion, or a weight for each
	// morph target. CubicSpline holds three times as many: the tangent in, the
	// value and the tangent out.
	Values []float32
}
