package rig

import (
	"slices"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A model far from (0, 0, 0) is voxelised about its scene's Origin. These take places there, and back.

// shift adds an offset to each point of a list of numbers.
func shift(points []float64, by [3]float64, sign float64) {
	for i := range points {
		points[i] += sign * by[i%3]
	}
}

// fromOrigin returns a recipe whose places are measured from an origin.
func fromOrigin(r *voxkilnv1.Recipe, origin [3]float64) *voxkilnv1.Recipe {
	if origin == [3]float64{} {
		return r
	}
	r = proto.CloneOf(r)
	for _, p := range r.Parts {
		shift(p.Pivot, origin, -1)
	}
	for _, v := range r.Variants {
		for _, op := range v.Operations {
			shift(op.At, origin, -1)
			shift(op.From, origin, -1)
			shift(op.To, origin, -1)
		}
	}
	return r
}

// moveBy puts the places that a manifest has back in the asset's metres. A part shares its file's matrix.
func (r *Result) moveBy(origin [3]float64) {
	if origin == [3]float64{} {
		return
	}
	for _, f := range r.Files {
		if f.VoxelToAsset != nil {
			shift(f.VoxelToAsset[12:15], origin, 1)
		}
	}
	for _, p := range r.Parts {
		p.Pivot = slices.Clone(p.Pivot)
		shift(p.Pivot, origin, 1)
		shift(p.Bounds, origin, 1)
	}
}
