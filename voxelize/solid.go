package voxelize

import (
	"context"
	"errors"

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
	shell, err := draw(ctx, meshes, lat, opt.MaxVoxels)
	if err != nil {
		return nil, err
	}
	var geometry []*mesh.Mesh
	for _, m := range meshes {
		geometry = append(geometry, &mesh.Mesh{Positions: m.Positions, Indices: m.Indices})
	}
	fans := mesh.Caps(mesh.OpenEdges(geometry...))
	caps, err := draw(ctx, []Mesh{{Positions: fans.Positions, Indices: fans.Indices}}, lat, 2*opt.MaxVoxels)
	if _, tooMany := errors.AsType[*CountError](err); tooMany || errors.Is(err, ErrEmpty) {
		caps = NewGrid(shell.size)
	} else if err != nil {
		return nil, err
	}

	gap := min(max(1, lat.longest()/gapShare/2), widestGap)
	filling, count := inside(shell, caps, gap), shell.count
	for _, row := range filling.rows {
		for _, r := range row {
			count += int(r.to - r.from)
		}
	}
	if count > opt.MaxVoxels {
		return nil, &CountError{Limit: opt.MaxVoxels}
	}
	return filled(shell, filling, gap+1), ctx.Err()
}

// inside returns the cells to fill, with a margin of gap+1.
func inside(shell, caps *Grid, gap int) *region {
	walls, barrier := regionOf(gap+1, shell), regionOf(gap+1, shell, caps)
	roomy := barrier.grown(gap).complement()
	labels, _ := roomy.pieces()
	outside := roomy.where(labels, func(label int32) bool { return label == 0 }).grown(gap)
	spaces := barrier.union(outside).complement()

	type space struct {
		// These count the faces that it has, and those against a wall and against the outside.
		faces, walled, open int
		roomy               bool
	}
	labels, count := spaces.pieces()
	all := make([]space, count)
	var widened []run
	for i, row := range spaces.rows {
		if len(row) == 0 {
			continue
		}
		y, z := i%spaces.size[1], i/spaces.size[1]
		of := func(k int) *space { return &all[labels[i][k]] }
		meetings(row, roomy.row(y, z), func(k, _, _ int) { of(k).roomy = true })
		widened = widened[:0]
		for _, r := range row {
			widened = append(widened, run{r.from - 1, r.to + 1})
		}
		for _, step := range sides[1:] {
			own := row
			if step.X != 0 {
				own = widened
			}
			meetings(own, barrier.row(y+step.Y, z+step.Z), func(k, _, cells int) { of(k).faces += cells })
			meetings(own, walls.row(y+step.Y, z+step.Z), func(k, _, cells int) { of(k).walled += cells })
			meetings(own, outside.row(y+step.Y, z+step.Z), func(k, _, cells int) { of(k).faces += cells; of(k).open += cells })
		}
	}
	kept := spaces.where(labels, func(label int32) bool {
		s := all[label]
		// A crevice is all gap, and has no room behind it.
		return float64(s.faces-s.walled) < holeShare*float64(s.faces) && (s.open == 0 || s.roomy && float64(s.open) < slitShare*float64(s.faces))
	})
	if caps.count == 0 {
		return kept
	}
	// The caps on what is filled stand in for the missing surface.
	return kept.grown(1).complement().union(barrier.complement()).union(walls).complement().union(kept)
}

func filled(shell *Grid, filling *region, margin int) *Grid {
	b, index := NewBuilder(), uint8(0)
	for c, own := range shell.Voxels() {
		b.Set(c, own)
		index = own
	}
	for i, row := range filling.rows {
		y, z := i%filling.size[1]-margin, i/filling.size[1]-margin
		for _, r := range row {
			from, to := int(r.from)-margin, int(r.to)-margin
			left, right := shell.At(Cell{from - 1, y, z}), shell.At(Cell{to, y, z})
			for x := from; x < to; x++ {
				if left != 0 && (2*x < from+to || right == 0) {
					index = left
				} else if right != 0 {
					index = right
				}
				b.Set(Cell{x, y, z}, index)
			}
		}
	}
	g := NewGrid(shell.size)
	g.Palette, g.Origin, g.CellSize = shell.Palette, shell.Origin, shell.CellSize
	b.fill(g)
	return g
}
