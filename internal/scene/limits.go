package scene

// Limits bound what a reader accepts. Each is checked before allocating, and
// none means "unlimited" by being zero.
type Limits struct {
	// SourceBytes bounds a source together with its side files.
	SourceBytes int64
	// Triangles bounds the triangles of a scene, instances counted.
	Triangles int64
	// Instances bounds the primitives that a scene draws, instances counted.
	Instances int64
	// Voxels bounds those of a voxel source, instances and frames counted.
	Voxels int64
	// ArchiveEntries bounds the files and folders of a zip.
	ArchiveEntries int64
	// ImageSide bounds the width and the height of each image, in pixels.
	ImageSide int64
	// Pixels bounds the pixels of all images together.
	Pixels int64
	// JSONDepth bounds the nesting of JSON objects and arrays.
	JSONDepth int64
	// JSONValues bounds the members of all JSON objects and arrays together.
	JSONValues int64
	// NodeDepth bounds the levels of the node tree.
	NodeDepth int64
	// AccessorBytes bounds the memory of decoded geometry, skins and clips, and
	// of the encoded images.
	AccessorBytes int64
	// Expansion bounds that memory for each byte of the source, beyond a first
	// 64 MiB, so that a small file cannot claim much.
	Expansion int64
}

// DefaultLimits returns the limits that apply unless a deployment sets its own.
func DefaultLimits() Limits {
	return Limits{
		SourceBytes:    1 << 30,
		Triangles:      20_000_000,
		Instances:      1_000_000,
		Voxels:         64_000_000,
		ArchiveEntries: 10_000,
		ImageSide:      16_384,
		Pixels:         1 << 30,
		JSONDepth:      64,
		JSONValues:     10_000_000,
		NodeDepth:      1024,
		AccessorBytes:  2 << 30,
		Expansion:      256,
	}
}

// DecodedBytes returns the most memory that a source of that size may decode to.
func (l *Limits) DecodedBytes(sourceBytes int64) int64 {
	const allowance = 64 << 20
	return int64(min(float64(l.AccessorBytes), allowance+float64(l.Expansion)*float64(sourceBytes)))
}
