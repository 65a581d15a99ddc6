package rig

import (
	"context"
	"errors"
	"math"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// Estimate predicts the voxels and the bytes of all their files cheaply. It sets neither for a model with nothing to show.
func Estimate(ctx context.Context, request Request) (*voxkilnv1.Estimate, error) {
	b := newBuilder(request)
	// A file has a palette and a scene graph, and then four bytes a voxel.
	const fileBytes, voxelBytes = 1250, 4
	source, asked, err := b.voxelSource(false)
	if err != nil {
		return nil, err
	}
	voxels, err := source.estimate(ctx, asked)
	if errors.Is(err, voxelize.ErrEmpty) {
		return &voxkilnv1.Estimate{}, nil
	} else if err != nil {
		return nil, err
	}
	size := fileBytes + voxelBytes*voxels
	if b.inParts() {
		// Each part is written again on its own, and a variant's is taken to be of average size.
		r, err := source.outline()
		if err != nil {
			return nil, err
		}
		parts := float64(max(1, len(r.parts)+len(r.merged)))
		files := parts
		for _, v := range b.settings.Variants {
			touched := map[string]bool{}
			for _, op := range v.Operations {
				for _, name := range op.Parts {
					if _, err := r.variantPart(name); err != nil {
						return nil, err
					}
					touched[name] = true
				}
			}
			files += float64(len(touched))
		}
		size += files * (fileBytes + voxelBytes*voxels/parts)
	}
	return &voxkilnv1.Estimate{Voxels: &voxels, VoxelSizeBytes: new(math.Round(size))}, nil
}
