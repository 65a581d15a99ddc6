package voxelize

import (
	"context"
	"errors"
	"math"
	"slices"
)

// A Stretch takes a place to Scale times it, plus Shift, along each axis. A negative scale mirrors.
type Stretch struct{ Scale, Shift [3]float64 }

// A share is how much of a target cell one source cell covers along an axis,
// and where the middle of that lies, from -0.5 to 0.5.
type share struct {
	source, target int16
	length, middle float32
	// reaches has a bit for the high end of the cell and one for the low, if it goes that far.
	reaches uint8
}

// A cut is how the target's cells divide the source's along an axis.
type cut struct {
	// first is the target's lowest cell on its lattice, from which its cells are counted.
	first, cells int
	// shares are in order along the source, and starts holds where those of each of its cells begin.
	shares []share
	starts []int32
	// into holds the shares of each target cell.
	into [][]share
}

// from returns the shares of the source's cells from one to before another.
func (c *cut) from(first, end int) []share {
	return c.shares[c.starts[first]:c.starts[min(end, len(c.starts)-1)]]
}

// keepsCells reports whether each cell of the source is one of the target, in the same order.
func (c *cut) keepsCells() bool {
	for i, s := range c.shares {
		if s.reaches != 3 || int(s.source) != i || int(s.target) != i {
			return false
		}
	}
	return len(c.shares) == len(c.starts)-1
}

// Resample stretches a grid and cuts it anew, on the lattice of cellSize that
// passes through the origin. It measures how much of each new cell is covered,
// exactly. The best covered cells make up the volume. Thin features get a cell's
// thickness, and whatever was connected stays so. The palette is the source's.
//
// It fails with a *SideError, a *CountError or the error of ctx.
func Resample(ctx context.Context, g *Grid, by Stretch, cellSize float64, maxVoxels int) (*Grid, error) {
	var cuts [3]cut
	volume := float64(g.count)
	for axis := range cuts {
		ratio := g.CellSize * by.Scale[axis] / cellSize
		start := (g.Origin[axis]*by.Scale[axis] + by.Shift[axis]) / cellSize
		if side := math.Abs(ratio) * float64(g.size[axis]); side > MaxSide+snap {
			return nil, &SideError{Side: int64(min(math.Ceil(side), 1<<53))}
		} else if !(side > 0 && math.Abs(start) < 1<<30) {
			return nil, errors.New("voxelize: the stretch flattens the grid, or takes it too far from the origin")
		}
		cuts[axis] = newCut(g.size[axis], start, ratio)
		volume *= math.Abs(ratio)
	}
	if volume > 1.05*float64(maxVoxels) {
		return nil, &CountError{Limit: maxVoxels}
	}

	first := Cell{cuts[0].first, cuts[1].first, cuts[2].first}
	if cuts[0].keepsCells() && cuts[1].keepsCells() && cuts[2].keepsCells() {
		if g.count > maxVoxels {
			return nil, &CountError{Limit: maxVoxels}
		}
		b := NewBuilderAt(first)
		b.pasteAt(first, g)
		return b.Grid(cellSize, g.Palette)
	}
	s, within := gather(ctx, g, &cuts, 8*maxVoxels)
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if !within {
		return nil, &CountError{Limit: maxVoxels}
	}
	s.chooseBulk(volume)
	s.chooseThin()
	s.connect()
	low := Cell{MaxSide, MaxSide, MaxSide}
	count := 0
	for i := range s.all {
		if own := &s.all[i]; own.chosen {
			low = low.lower(own.cell())
			count++
		}
	}
	if count > maxVoxels {
		return nil, &CountError{Limit: maxVoxels}
	}
	b := NewBuilderAt(first.Add(low))
	for i := range s.all {
		if own := &s.all[i]; own.chosen {
			b.Set(first.Add(own.cell()), own.index)
		}
	}
	return b.Grid(cellSize, g.Palette)
}

// newCut divides cells that start at a place in the target, and are each ratio of its cells long.
func newCut(cells int, start, ratio float64) cut {
	edge := func(i int) float64 {
		x := start + ratio*float64(i)
		if math.Abs(x-math.Round(x)) < 1e-6*min(1, math.Abs(ratio)) {
			return math.Round(x)
		}
		return x
	}
	first := math.Floor(min(edge(0), edge(cells)))
	c := cut{first: int(first), cells: int(math.Ceil(max(edge(0), edge(cells))) - first), starts: make([]int32, cells+1)}
	for i := range cells {
		from, to := min(edge(i), edge(i+1)), max(edge(i), edge(i+1))
		for cell := math.Floor(from); cell < to; cell++ {
			low, high := max(from, cell), min(to, cell+1)
			middle := (low+high)/2 - cell - 0.5
			s := share{source: int16(i), target: int16(cell - first), length: float32(high - low), middle: float32(middle)}
			if high == cell+1 {
				s.reaches |= 1
			}
			if low == cell {
				s.reaches |= 2
			}
			c.shares = append(c.shares, s)
		}
		if ratio < 0 { // So that the shares of a target cell lie together.
			slices.Reverse(c.shares[c.starts[i]:])
		}
		c.starts[i+1] = int32(len(c.shares))
	}
	c.into = make([][]share, c.cells)
	for i, s := range c.shares {
		c.into[s.target] = c.shares[i-len(c.into[s.target]) : i+1]
	}
	return c
}
