package voxelize

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// chooseThin adds the cells of features that are thinner than a cell: those
// that are not merely the fringe of the bulk. One that straddles two cells gets the fuller.
func (s *samples) chooseThin() {
	thin := make([]bool, len(s.all))
	parallel.Ranges(len(s.all), 1<<12, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			own := &s.all[i]
			thin[i] = !own.chosen && !s.fringes(own.cell()) && !s.yields(own)
		}
	})
	for i := range s.all {
		s.all[i].chosen = s.all[i].chosen || thin[i]
	}
}

func (s *samples) fringes(c Cell) bool {
	for i := range 27 {
		if other := s.find(c.Add(Cell{i%3 - 1, i/3%3 - 1, i/9 - 1})); other >= 0 && s.all[other].chosen && s.all[other].coverage >= 0.4 {
			return true
		}
	}
	return false
}

// yields reports whether what is in a cell lies against a fuller neighbour's, as two halves of one sheet.
func (s *samples) yields(own *sample) bool {
	const against = 0.2
	for k, step := range &sides {
		at := s.find(own.cell().Add(step))
		toward := float32(1 - 2*(k%2))
		if at < 0 {
			continue
		}
		other := &s.all[at]
		if toward*own.moment[k/2] > against*own.coverage && -toward*other.moment[k/2] > against*other.coverage &&
			other.coverage*(1+1e-3*toward) > own.coverage {
			return true
		}
	}
	return false
}

// connect joins the chosen pieces by the shortest ways along which the source runs from cell to cell.
func (s *samples) connect() {
	pieces := disjoint.New[int32](len(s.all))
	// from holds the cell by which each was reached, or -1; that of a chosen cell is itself.
	from := slices.Repeat([]int32{-1}, len(s.all))
	owners := make([]int32, len(s.all))
	edges := make([]bool, len(s.all))
	for i := range int32(len(s.all)) {
		own := &s.all[i]
		if own.chosen {
			from[i] = i
			owners[i] = i
		}
		for side := 1; side < len(sides); side += 2 {
			switch other := s.find(own.cell().Add(sides[side])); {
			case other < 0:
			case own.chosen && s.all[other].chosen:
				pieces.Join(i, other)
			default:
				edges[i], edges[other] = true, true
			}
		}
	}
	var pending []int32
	for i, edge := range edges {
		if edge && s.all[i].chosen {
			pending = append(pending, int32(i))
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		i := pending[0]
		for k, step := range &sides {
			switch other := s.find(s.all[i].cell().Add(step)); {
			case other < 0 || s.all[i].reaches>>k&(s.all[other].reaches>>(k^1))&1 == 0:
			case from[other] < 0:
				from[other] = i
				owners[other] = owners[i]
				pending = append(pending, other)
			case pieces.Join(owners[i], owners[other]):
				for _, at := range [2]int32{i, other} {
					for ; !s.all[at].chosen; at = from[at] {
						s.all[at].chosen = true
					}
				}
			}
		}
	}
}

// Contact returns a cell of a, on the grids' shared lattice, that overlaps b or shares a face with it.
func Contact(a, b *Grid) (Cell, bool) {
	offset := a.Low().Sub(b.Low())
	other := b.cursor()
	for axis, d := range offset.axes() {
		if d > b.size[axis] || d+a.size[axis] < 0 {
			return Cell{}, false
		}
	}
	for c := range a.Voxels() {
		if at := c.Add(offset); other.has(at) || other.exposed(at) < len(sides) {
			return c.Add(a.Low()), true
		}
	}
	return Cell{}, false
}

// Bridge returns a with a line of voxels that makes it touch b, between their voxels nearest to a cell of the lattice.
func Bridge(a, b *Grid, near Cell) (*Grid, error) {
	nearest := func(g *Grid) (best Cell, index uint8) {
		least := -1
		low := g.Low()
		for c, own := range g.Voxels() {
			if d := c.Add(low).Sub(near); least < 0 || d.X*d.X+d.Y*d.Y+d.Z*d.Z < least {
				best, index, least = c.Add(low), own, d.X*d.X+d.Y*d.Y+d.Z*d.Z
			}
		}
		return best, index
	}
	at, index := nearest(a)
	end, _ := nearest(b)
	line := NewBuilder()
	for at != end {
		line.Set(at, index)
		left := end.Sub(at).axes()
		longest := 0
		for axis, d := range left {
			if d*d > left[longest]*left[longest] {
				longest = axis
			}
		}
		if left[longest] > 0 {
			at = at.Add(sides[2*longest])
		} else {
			at = at.Add(sides[2*longest+1])
		}
	}
	line.paste(a)
	return line.Grid(a.CellSize, a.Palette)
}
