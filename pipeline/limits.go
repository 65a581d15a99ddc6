package pipeline

import (
	"cmp"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// Limits refuse an input before memory is spent on it. A zero field takes its default.
type Limits struct {
	// SourceBytes caps the source and its side files together.
	SourceBytes int64
	// Triangles and Instances cap the triangles and the primitives or voxel models that are
	// drawn, with every copy counted.
	Triangles, Instances int64
	// Voxels caps those of a voxel source, with every copy and frame counted.
	Voxels int64
	// ArchiveEntries caps the files and folders of a zip.
	ArchiveEntries int64
	// ImageSide caps an image's width and height, in pixels.
	ImageSide int64
	// Pixels caps all the images together.
	Pixels int64
	// DecodedBytes caps geometry, animation, voxels and a zip once decoded.
	DecodedBytes int64
	// Expansion caps them for each byte of the source, beyond a first 64 MiB.
	Expansion int64
	// JSONValues caps the members of all JSON objects and arrays together.
	JSONValues int64
	// JSONDepth and NodeDepth cap nesting.
	JSONDepth, NodeDepth int64
}

// DefaultLimits returns the limits that apply unless others are given.
func DefaultLimits() Limits {
	d := scene.DefaultLimits()
	return Limits{
		SourceBytes: d.SourceBytes, Triangles: d.Triangles, Instances: d.Instances, ImageSide: d.ImageSide, Pixels: d.Pixels,
		Voxels: d.Voxels, ArchiveEntries: d.ArchiveEntries,
		DecodedBytes: d.AccessorBytes, Expansion: d.Expansion, JSONValues: d.JSONValues, JSONDepth: d.JSONDepth, NodeDepth: d.NodeDepth,
	}
}

// resolve fills in the defaults, in the form that readers take.
func (l *Limits) resolve() scene.Limits {
	d := DefaultLimits()
	return scene.Limits{
		SourceBytes:    cmp.Or(l.SourceBytes, d.SourceBytes),
		Triangles:      cmp.Or(l.Triangles, d.Triangles),
		Instances:      cmp.Or(l.Instances, d.Instances),
		Voxels:         cmp.Or(l.Voxels, d.Voxels),
		ArchiveEntries: cmp.Or(l.ArchiveEntries, d.ArchiveEntries),
		ImageSide:      cmp.Or(l.ImageSide, d.ImageSide),
		Pixels:         cmp.Or(l.Pixels, d.Pixels),
		AccessorBytes:  cmp.Or(l.DecodedBytes, d.DecodedBytes),
		Expansion:      cmp.Or(l.Expansion, d.Expansion),
		JSONValues:     cmp.Or(l.JSONValues, d.JSONValues),
		JSONDepth:      cmp.Or(l.JSONDepth, d.JSONDepth),
		NodeDepth:      cmp.Or(l.NodeDepth, d.NodeDepth),
	}
}
