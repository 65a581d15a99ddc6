package voxelize

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// A gap counts as closed when it is under 1/gapShare of the longest side, and under 2*widestGap cells.
	gapShare, widestGap = 16, 8
	// A space is inside when under holeShare of its walls are holes in the mesh, or under slitShare are gaps.
	// So a box with no floor is solid, and a bowl or a cape is not.
	holeShare, slitShare = 0.25, 0.04
)

// Solid is Surface with the inside filled, in the colours of the nearest walls along X.
//
// The inside is what a flood from outside cannot reach once holes in the mesh
// are capped and narrow gaps are closed. So winding does not matter, and the
// hollow of a double wall is filled. Every voxel of the surface stays.
func Solid(ctx context.Context, meshes []Mesh, opt Options) (*Grid, error) {
	lat, err := latticeFor(meshes, opt)
	if err != nil {
		return nil, err
	}
	var shell *Grid
	var fans *mesh.Mesh
	parallel.Each(2, func(i int) {
		if i == 0 {
			fans = mesh.Caps(holes(meshes))
		} else {
			shell, err = draw(ctx, meshes, lat, opt.MaxVoxels)
		}
	})
	if err != nil {
		return nil, err
	}
	caps, err := draw(ctx, []Mesh{{Positions: fans.Positions, Indices: fans.Indices}}, lat, 2*opt.MaxVoxels)
	if _, tooMany := errors.AsType[*CountError](err); tooMany || errors.Is(err, ErrEmpty) {
		caps = NewGrid(shell.size)
	} else if err != nil {
		return nil, err
	}

	gap := min(max(1, lat.longest()/gapShare/2), widestGap)
	filling := inside(shell, caps, gap)
	if shell.count+filling.count() > opt.MaxVoxels {
		return nil, &CountError{Limit: opt.MaxVoxels}
	}
	return filled(shell, filling, gap+1), ctx.Err()
}

// inside returns the cells to fill, with a margin of gap+1.
func inside(shell, caps *Grid, gap int) *region {
	walls := regionOf(shell, gap+1)
	barrier := walls
	if caps.count > 0 {
		barrier = walls.union(regionOf(caps, gap+1))
	}
	roomy := barrier.grown(gap).complement()
	labels, _ := roomy.pieces()
	outside := roomy.where(labels, func(label int32) bool { return label == 0 }).grown(gap)
	spaces := barrier.union(outside).complement()

	labels, count := spaces.pieces()
	// Each of these counts, for every space, the faces that it has against a region.
	var against [3][]int
	hasRoom := make([]bool, count)
	parallel.Each(len(against)+1, func(i int) {
		switch {
		case i == len(against):
			for z, layer := range spaces.layers {
				eachOverlap(layer, roomy.layers[z], 0, func(k, _, _ int) { hasRoom[labels[z][k]] = true })
			}
		case i == 0 && barrier == walls:
		default:
			against[i] = spaces.facesAgainst([]*region{barrier, walls, outside}[i], labels, count)
		}
	})
	if barrier == walls {
		against[0] = against[1]
	}
	kept := spaces.where(labels, func(label int32) bool {
		faces, walled, open := float64(against[0][label]+against[2][label]), float64(against[1][label]), float64(against[2][label])
		// A crevice is all gap, and has no room behind it.
		return faces-walled < holeShare*faces && (open == 0 || hasRoom[label] && open < slitShare*faces)
	})
	if caps.count == 0 {
		return kept
	}
	// The caps on what is filled stand in for the missing surface.
	return kept.grown(1).complement().union(barrier.complement()).union(walls).complement().union(kept)
}

// facesAgainst counts, for each label, the faces between its runs and a region that shares no cell with them.
func (r *region) facesAgainst(other *region, labels [][]int32, count int) []int {
	faces := make([]int, count)
	row := r.size[0]
	for z, layer := range r.layers {
		for _, step := range &sides {
			own := labels[z]
			eachOverlap(layer, other.layer(z+step.Z), int32(step.Y*row+step.X), func(k, _, cells int) { faces[own[k]] += cells })
		}
	}
	return faces
}

// filled returns the shell with each half of a run in the colour of the wall at its end.
func filled(shell *Grid, filling *region, margin int) *Grid {
	layers := shell.layers()
	bricks := make([][]brick, len(layers))
	parallel.With(len(layers), func() *slab { return newSlab(shell.size) }, func(s *slab, i int) {
		// A run between two caps takes the colour of the one before it.
		index := shell.bricks[0].indices[0]
		for _, b := range layers[i] {
			s.brick(b.key.corner()).unpack(b)
			index = b.indices[0]
		}
		for z := 8 * i; z < min(8*i+8, shell.size[2]); z++ {
			for _, r := range filling.layers[z+margin] {
				y, from := int(r.from)/filling.size[0]-margin, int(r.from)%filling.size[0]-margin
				to := from + int(r.to-r.from)
				left, right := s.at(Cell{from - 1, y, z}), s.at(Cell{to, y, z})
				left, index = cmp.Or(left, right, index), cmp.Or(right, left, index)
				middle := (from + to + 1) / 2
				s.fill(Cell{from, y, z}, middle, left)
				s.fill(Cell{middle, y, z}, to, index)
			}
		}
		bricks[i] = s.finish()
	})
	g := shell.blank()
	g.adopt(bricks...)
	return g
}
