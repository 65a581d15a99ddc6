package voxelize

import (
	"slices"
	"sort"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A sample is what falls in one target cell.
type sample struct {
	coverage float32
	moment   [3]float32
	x, y, z  int16
	// index is the source's colour that is nearest their mean.
	index uint8
	// reaches has a bit for each of the sides that something in the cell touches.
	reaches uint8
	chosen  bool
}

func (s *sample) cell() Cell { return Cell{int(s.x), int(s.y), int(s.z)} }

// samples are the cells that something falls in, in order of Z, Y and X.
type samples struct {
	all []sample
	// rows holds, for each Z, where each Y up to the last in use starts in all, and then the end.
	rows [][]int32
}

func newSamples(layers [][]sample) *samples {
	starts := make([]int, len(layers)+1)
	for z, layer := range layers {
		starts[z+1] = starts[z] + len(layer)
	}
	s := &samples{make([]sample, starts[len(layers)]), make([][]int32, len(layers))}
	parallel.Each(len(layers), func(z int) {
		copy(s.all[starts[z]:], layers[z])
		var rows []int32
		for i := range layers[z] {
			for len(rows) <= int(layers[z][i].y) {
				rows = append(rows, int32(starts[z]+i))
			}
		}
		s.rows[z] = append(rows, int32(starts[z+1]))
	})
	return s
}

// find returns a cell's place in all, or -1.
func (s *samples) find(c Cell) int32 {
	if c.Z < 0 || c.Z >= len(s.rows) || c.Y < 0 || c.Y+1 >= len(s.rows[c.Z]) {
		return -1
	}
	start := s.rows[c.Z][c.Y]
	row := s.all[start:s.rows[c.Z][c.Y+1]]
	if len(row) == 0 || c.X < int(row[0].x) {
		return -1
	}
	// Most rows have no gap.
	i := min(c.X-int(row[0].x), len(row)-1)
	if int(row[i].x) > c.X {
		i = sort.Search(i, func(k int) bool { return int(row[k].x) >= c.X })
	}
	if int(row[i].x) != c.X {
		return -1
	}
	return start + int32(i)
}

// minCoverage is the least cover of a cell of the bulk.
const minCoverage = 0.2

// isPlate reports whether the cells that could be bulk lie in a box that is a third as thick as it is wide, or less.
func (s *samples) isPlate() bool {
	low, high := Cell{2 * MaxSide, 2 * MaxSide, 2 * MaxSide}, Cell{}
	for i := range s.all {
		if own := &s.all[i]; own.coverage >= minCoverage {
			low, high = low.lower(own.cell()), high.upper(own.cell())
		}
	}
	sides := high.Sub(low).Add(Cell{1, 1, 1}).axes()
	slices.Sort(sides[:])
	return 3*sides[0] <= sides[1]
}

// chooseBulk takes the cells that are at least half covered. Where a flat side
// falls so that this would be off in volume, it moves that threshold, and only
// if it must does it stop partway through cells that are covered alike. It never
// does so in a plate, where the step would show more than the volume.
func (s *samples) chooseBulk(volume float64) {
	const tolerance, full = 0.03, 256
	level := func(own *sample) int { return min(int(own.coverage*full+0.5), full) }
	var atLeast [full + 2]int
	for i := range s.all {
		if own := &s.all[i]; own.coverage >= minCoverage {
			atLeast[level(own)]++
		}
	}
	for l := full; l >= 0; l-- {
		atLeast[l] += atLeast[l+1]
	}
	taken := min(atLeast[0], int(volume+0.5))
	if s.isPlate() {
		taken = atLeast[full/2]
	}
	for step := range full / 2 {
		if n := atLeast[full/2+(step+1)/2*(1-2*(step%2))]; max(float64(n)-volume, volume-float64(n)) <= tolerance*volume {
			taken = n
			break
		}
	}
	last := full
	for atLeast[last] < taken {
		last--
	}
	left := taken - atLeast[last+1]
	for i := range s.all {
		switch own := &s.all[i]; {
		case own.coverage < minCoverage:
		case level(own) > last:
			own.chosen = true
		case level(own) == last && left > 0:
			own.chosen = true
			left--
		}
	}
}
