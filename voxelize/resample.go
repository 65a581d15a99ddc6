package voxelize

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/srgb"
)

// A Stretch takes a place to Scale times it, plus Shift, along each axis. A negative scale mirrors.
type Stretch struct{ Scale, Shift [3]float64 }

// A share is how much of a target cell one source cell covers along an axis,
// and where the middle of that lies, from -0.5 to 0.5.
type share struct {
	cell           int
	length, middle float32
	// reaches has a bit for the high end of the cell and one for the low, if it goes that far.
	reaches uint8
}

// A sample gathers what falls in one target cell.
type sample struct {
	cell     Cell
	coverage float32
	moment   [3]float32
	// light sums colours in linear light by weight, which favours the faces that can be seen.
	light  [3]float32
	weight float32
	// index is the source's colour that is nearest their mean, at that distance.
	index    uint8
	distance float32
	// reaches has a bit for each of the sides that something in the cell touches.
	reaches uint8
	chosen  bool
}

type samples struct {
	all    []sample
	bricks map[Cell]*[512]int32
	key    Cell
	last   *[512]int32
}

// find returns a cell's place in all, or -1. With add set, it makes one.
func (s *samples) find(c Cell, add bool) int32 {
	key, at := c.brick()
	if s.last == nil || key != s.key {
		if s.last, s.key = s.bricks[key], key; s.last == nil && !add {
			return -1
		} else if s.last == nil {
			s.last = new([512]int32)
			s.bricks[key] = s.last
		}
	}
	if s.last[at] == 0 && add {
		s.all = append(s.all, sample{cell: c, distance: math.MaxFloat32})
		s.last[at] = int32(len(s.all))
	}
	return s.last[at] - 1
}

// Resample stretches a grid and cuts it anew, on the lattice of cellSize that
// passes through the origin. It measures how much of each new cell is covered,
// exactly. The best covered cells make up the volume. Thin features get a cell's
// thickness, and whatever was connected stays so. The palette is the source's.
//
// It fails with a *SideError, a *CountError or the error of ctx.
func Resample(ctx context.Context, g *Grid, by Stretch, cellSize float64, maxVoxels int) (*Grid, error) {
	var shares [3][][]share
	volume := float64(g.count)
	for axis := range shares {
		ratio := g.CellSize * by.Scale[axis] / cellSize
		start := (g.Origin[axis]*by.Scale[axis] + by.Shift[axis]) / cellSize
		if side := math.Abs(ratio) * float64(g.size[axis]); side > MaxSide+snap {
			return nil, &SideError{Side: int64(min(math.Ceil(side), 1<<53))}
		} else if !(side > 0 && math.Abs(start) < 1<<30) {
			return nil, errors.New("voxelize: the stretch flattens the grid, or takes it too far from the origin")
		}
		shares[axis], volume = sharesOf(g.size[axis], start, ratio), volume*math.Abs(ratio)
	}
	if volume > 1.05*float64(maxVoxels) {
		return nil, &CountError{Limit: maxVoxels}
	}

	s := &samples{bricks: map[Cell]*[512]int32{}}
	if err := s.gather(ctx, g, &shares, maxVoxels); err != nil {
		return nil, err
	}
	s.chooseBulk(volume)
	s.chooseThin()
	s.connect()
	b, count := NewBuilder(), 0
	for i := range s.all {
		if own := &s.all[i]; own.chosen {
			b.Set(own.cell, own.index)
			count++
		}
	}
	if count > maxVoxels {
		return nil, &CountError{Limit: maxVoxels}
	}
	return b.Grid(cellSize, g.Palette)
}

func sharesOf(cells int, start, ratio float64) [][]share {
	edge := func(i int) float64 {
		x := start + ratio*float64(i)
		if math.Abs(x-math.Round(x)) < 1e-6*min(1, math.Abs(ratio)) {
			return math.Round(x)
		}
		return x
	}
	all := make([][]share, cells)
	for i := range all {
		from, to := min(edge(i), edge(i+1)), max(edge(i), edge(i+1))
		for cell := math.Floor(from); cell < to; cell++ {
			low, high := max(from, cell), min(to, cell+1)
			s := share{cell: int(cell), length: float32(high - low), middle: float32((low+high)/2 - cell - 0.5)}
			if high == cell+1 {
				s.reaches |= 1
			}
			if low == cell {
				s.reaches |= 2
			}
			all[i] = append(all[i], s)
		}
	}
	return all
}

// gather sums the cover and the colours, and then picks each cell's colour from those in it.
func (s *samples) gather(ctx context.Context, g *Grid, shares *[3][][]share, maxVoxels int) error {
	const buried = 0.01 // the weight of a voxel that cannot be seen, beside 1 for each face that can
	var lights [256][3]float32
	var labs [256]oklab
	for i, c := range g.Palette {
		lights[i+1], labs[i+1] = [3]float32{srgb.Decode(c.R), srgb.Decode(c.G), srgb.Decode(c.B)}, toOklab(c)
	}
	var means []oklab
	for pass := range 2 {
		neighbours, visited := g.peek(), 0
		for c, index := range g.Voxels() {
			if visited++; visited%(1<<12) == 0 && ctx.Err() != nil {
				return ctx.Err()
			} else if len(s.all) > 8*maxVoxels {
				return &CountError{Limit: maxVoxels}
			}
			var seen float32
			if pass == 0 {
				seen = buried + float32(neighbours.exposed(c))
			}
			for _, z := range shares[2][c.Z] {
				for _, y := range shares[1][c.Y] {
					for _, x := range shares[0][c.X] {
						at := s.find(Cell{x.cell, y.cell, z.cell}, true)
						if own := &s.all[at]; pass == 0 {
							own.add(x.length*y.length*z.length, [3]float32{x.middle, y.middle, z.middle}, seen, &lights[index])
							own.reaches |= x.reaches | y.reaches<<2 | z.reaches<<4
						} else if d := float32(means[at].squaredDistance(&labs[index])); d < own.distance {
							own.index, own.distance = index, d
						}
					}
				}
			}
		}
		for i := len(means); i < len(s.all); i++ {
			l, w := s.all[i].light, max(s.all[i].weight, 1e-30)
			means = append(means, linearOklab(float64(l[0]/w), float64(l[1]/w), float64(l[2]/w)))
		}
	}
	return nil
}

func (s *sample) add(coverage float32, middle [3]float32, seen float32, light *[3]float32) {
	s.coverage, s.weight = s.coverage+coverage, s.weight+seen*coverage
	for k := range 3 {
		s.moment[k], s.light[k] = s.moment[k]+coverage*middle[k], s.light[k]+seen*coverage*light[k]
	}
}

// isPlate reports whether some cells lie in a box that is a third as thick as it is wide, or less.
func (s *samples) isPlate(cells []int32) bool {
	low, high := [3]int{math.MaxInt32, math.MaxInt32, math.MaxInt32}, [3]int{math.MinInt32, math.MinInt32, math.MinInt32}
	for _, i := range cells {
		c := s.all[i].cell
		for axis, at := range [3]int{c.X, c.Y, c.Z} {
			low[axis], high[axis] = min(low[axis], at), max(high[axis], at+1)
		}
	}
	sides := []int{high[0] - low[0], high[1] - low[1], high[2] - low[2]}
	slices.Sort(sides)
	return 3*sides[0] <= sides[1]
}

// chooseBulk takes the cells that are at least half covered. Where a flat side
// falls so that this would be off in volume, it moves that threshold, and only
// if it must does it stop partway through cells that are covered alike. It never
// does so in a plate, where the step would show more than the volume.
func (s *samples) chooseBulk(volume float64) {
	const tolerance, faintest = 0.03, 0.2
	level := func(i int32) int { return int(s.all[i].coverage*256 + 0.5) }
	var order []int32
	for i := range s.all {
		if s.all[i].coverage >= faintest {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(a, b int32) int {
		if d := level(b) - level(a); d != 0 {
			return d
		}
		return compareCells(s.all[a].cell, s.all[b].cell)
	})
	atLeast := func(least int) int {
		n, _ := slices.BinarySearchFunc(order, least, func(i int32, least int) int { return 2*(least-level(i)) - 1 })
		return n
	}
	taken := min(len(order), int(volume+0.5))
	if s.isPlate(order) {
		taken = atLeast(128)
	}
	for step := range 128 {
		if n := atLeast(128 + (step+1)/2*(1-2*(step%2))); math.Abs(float64(n)-volume) <= tolerance*volume {
			taken = n
			break
		}
	}
	for _, i := range order[:taken] {
		s.all[i].chosen = true
	}
}
