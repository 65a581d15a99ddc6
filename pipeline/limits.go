package pipeline

// Limits refuse an input before memory is spent on it. A zero field takes its default.
type Limits struct {
	// SourceBytes caps the source and its side files together.
	SourceBytes int64
	// Triangles caps what is drawn, instances counted.
	Triangles int64
	// ImageSide caps an image's width and height, in pixels.
	ImageSide int64
	// Pixels caps all the images that are decoded.
	Pixels int64
	// DecodedBytes caps geometry and animation once decoded.
	DecodedBytes int64
	// JSONDepth and NodeDepth cap nesting.
	JSONDepth, NodeDepth int64
}

// DefaultLimits returns the limits that apply unless others are given.
func DefaultLimits() Limits { return Limits{SourceBytes: 1 << 30} }
