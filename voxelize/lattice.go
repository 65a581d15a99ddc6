package voxelize

import (
	"errors"
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// snap is the distance, in cells, within which a vertex counts as lying on a
// boundary between cells. It covers the rounding of a float32 across MaxSide cells.
const snap = 1.0 / 4096

// A point is a position in cells from the lowest corner of the grid.
type point [3]float64

// A lattice places cells in the world.
type lattice struct {
	origin [3]float64
	// cell is the side of a cell, and scale its inverse.
	cell, scale float64
	size        [3]int
}

func newLattice(box mesh.Box, opt Options) (*lattice, error) {
	byCount := opt.Resolution > 0 && opt.CellSize == 0
	bySize := opt.Resolution == 0 && opt.CellSize > 0 && !math.IsInf(opt.CellSize, 0)
	if !byCount && !bySize {
		return nil, errors.New("voxelize: exactly one of Resolution and CellSize must be set, and be positive")
	}
	low := point{float64(box.Min.X), float64(box.Min.Y), float64(box.Min.Z)}
	extent := point{float64(box.Max.X) - low[0], float64(box.Max.Y) - low[1], float64(box.Max.Z) - low[2]}
	longest := max(extent[0], extent[1], extent[2])
	if math.IsNaN(longest) || math.IsInf(longest, 0) {
		return nil, errors.New("voxelize: a position is not finite")
	}
	if longest <= 0 {
		return nil, ErrEmpty
	}
	l := &lattice{cell: opt.CellSize, scale: 1 / opt.CellSize}
	if byCount {
		l.cell = longest / float64(opt.Resolution)
		l.scale = float64(opt.Resolution) / longest
	}
	if side := math.Ceil(longest*l.scale - snap); side > MaxSide {
		return nil, &SideError{Side: int64(min(side, 1<<53))}
	}
	for axis := range 3 {
		cells := max(1, math.Ceil(extent[axis]*l.scale-snap))
		l.origin[axis] = low[axis] - (cells*l.cell-extent[axis])/2
		if opt.Anchored {
			first := math.Floor(low[axis]*l.scale + snap/2)
			l.origin[axis] = first * l.cell
			cells = max(1, math.Ceil((low[axis]+extent[axis])*l.scale-snap)-first)
		}
		l.size[axis] = int(cells)
		if cells > MaxSide {
			return nil, &SideError{Side: int64(cells)}
		}
	}
	return l, nil
}

func (l *lattice) longest() int { return max(l.size[0], l.size[1], l.size[2]) }

// place returns a world coordinate in cells.
func (l *lattice) place(x float32, axis int) float64 {
	return (float64(x) - l.origin[axis]) * l.scale
}

// cellOf returns the cell that holds a world coordinate. The top of the grid belongs to its last cell.
func (l *lattice) cellOf(x float32, axis int) int {
	return min(int(l.place(x, axis)+snap), l.size[axis]-1)
}

// A triple is the coordinates, in cells, of a triangle's corners along one axis.
type triple struct{ a, b, c float64 }

func (l *lattice) triple(a, b, c float32, axis int) triple {
	return triple{l.place(a, axis), l.place(b, axis), l.place(c, axis)}
}

// span returns the lowest and highest of the cells that hold the corners.
func (l *lattice) span(t triple, axis int) (low, high int) {
	i, j, k := int(t.a+snap), int(t.b+snap), int(t.c+snap)
	top := l.size[axis] - 1
	return min(i, j, k, top), min(max(i, j, k), top)
}

// middle returns which of two cells, the same or neighbours, holds the centroid.
func (t triple) middle(low, high int) int {
	return max(low, high-int(one(t.a+t.b+t.c < float64(3*high))))
}

func (t triple) at(p spot) float64 { return t.a + p.u*(t.b-t.a) + p.v*(t.c-t.a) }

func (t triple) less(cells int) triple {
	return triple{t.a - float64(cells), t.b - float64(cells), t.c - float64(cells)}
}

// clear reports whether no corner is within snap of a boundary.
func (t triple) clear() bool {
	const steps, within = 1 / snap, int(1/snap) - 1
	return min(int(t.a*steps+1)&within, int(t.b*steps+1)&within, int(t.c*steps+1)&within) > 1
}

func (t triple) snapped() triple { return triple{snapped(t.a), snapped(t.b), snapped(t.c)} }

// projectedArea returns twice the signed area of a triangle in the plane of two axes.
func projectedArea(x, y triple) float64 { return (x.b-x.a)*(y.c-y.a) - (y.b-y.a)*(x.c-x.a) }

func areaOf(x, y, z triple) float64 {
	nx, ny, nz := projectedArea(y, z), projectedArea(z, x), projectedArea(x, y)
	return math.Sqrt(nx*nx+ny*ny+nz*nz) / 2
}

// snapped moves a coordinate on to a boundary that is within snap of it.
func snapped(x float64) float64 {
	if boundary := float64(int(x + snap)); x-boundary < snap {
		return boundary
	}
	return x
}
