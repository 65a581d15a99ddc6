package vox

import (
	"math"

	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/voxelize"
)

// HasParts reports whether the scene shows several named objects, which makes it a rig.
func (s *Scene) HasParts() bool {
	named := 0
	for _, o := range s.Objects {
		if o.Name != "" && !o.Hidden {
			named++
		}
	}
	return named > 1
}

// Bounds returns the box, in cells, around the voxels of some grids.
func Bounds(grids []*voxelize.Grid) mesh.Box {
	box := mesh.EmptyBox()
	for _, g := range grids {
		if g.Count() > 0 {
			box = box.Union(g.Bounds())
		}
	}
	return box
}

// CellSides returns what a matrix of quarter turns and scales makes of a unit cell.
func CellSides(m *mesh.Matrix) (sides [3]float64) {
	for row := range sides {
		sides[row] = math.Abs(m[row] + m[4+row] + m[8+row])
	}
	return sides
}
