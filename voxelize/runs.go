package voxelize

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/disjoint"
	"github.com/voxkiln/voxkiln/internal/parallel"
)

// A run is the cells of a row from one X to before another.
type run struct{ from, to int16 }

// A region is a set of cells, as the ordered runs of each row along X. Its cost
// follows its surface and not its volume.
type region struct {
	size [3]int
	rows [][]run
}

// newRegion makes each row by appending to nothing.
func newRegion(size [3]int, row func(y, z int, out []run) []run) *region {
	r := &region{size, make([][]run, size[1]*size[2])}
	parallel.Each(size[2], func(z int) {
		var all []run
		for y := range size[1] {
			start := len(all)
			all = append(all, row(y, z, all[start:start])...)
			r.rows[z*size[1]+y] = all[start:len(all):len(all)]
		}
	})
	return r
}

// row is empty outside the region's box.
func (r *region) row(y, z int) []run {
	if y < 0 || z < 0 || y >= r.size[1] || z >= r.size[2] {
		return nil
	}
	return r.rows[z*r.size[1]+y]
}

// regionOf returns the voxels of grids of one size, with a margin all round.
func regionOf(margin int, grids ...*Grid) *region {
	size := grids[0].size
	size = [3]int{size[0] + 2*margin, size[1] + 2*margin, size[2] + 2*margin}
	loose := make([][]run, size[1]*size[2])
	for _, g := range grids {
		for c := range g.Voxels() {
			row, x := &loose[(c.Z+margin)*size[1]+c.Y+margin], int16(c.X+margin)
			if n := len(*row); n > 0 && (*row)[n-1].to == x {
				(*row)[n-1].to++
			} else {
				*row = append(*row, run{x, x + 1})
			}
		}
	}
	return newRegion(size, func(y, z int, out []run) []run { return merged(append(out, loose[z*size[1]+y]...)) })
}

// merged sorts runs in place, and joins those that meet.
func merged(runs []run) []run {
	slices.SortFunc(runs, func(a, b run) int { return int(a.from - b.from) })
	out := runs[:0]
	for _, r := range runs {
		if n := len(out); n > 0 && r.from <= out[n-1].to {
			out[n-1].to = max(out[n-1].to, r.to)
		} else {
			out = append(out, r)
		}
	}
	return out
}

func (r *region) union(other *region) *region {
	return newRegion(r.size, func(y, z int, out []run) []run {
		return merged(append(append(out, r.row(y, z)...), other.row(y, z)...))
	})
}

func (r *region) complement() *region {
	return newRegion(r.size, func(y, z int, out []run) []run {
		from := int16(0)
		for _, taken := range r.row(y, z) {
			if taken.from > from {
				out = append(out, run{from, taken.from})
			}
			from = taken.to
		}
		if int(from) < r.size[0] {
			out = append(out, run{from, int16(r.size[0])})
		}
		return out
	})
}

// grown returns the cells within a distance along every axis.
func (r *region) grown(by int) *region {
	for done := 0; done < by; {
		// Once it is grown by n, three copies up to 2n+1 apart leave no gap.
		step := min(by-done, done+1)
		from := r
		wide := newRegion(r.size, func(y, z int, out []run) []run {
			for _, dy := range [3]int{-step, 0, step} {
				for _, own := range from.row(y+dy, z) {
					out = append(out, run{max(0, own.from-int16(step)), min(int16(from.size[0]), own.to+int16(step))})
				}
			}
			return merged(out)
		})
		r = newRegion(r.size, func(y, z int, out []run) []run {
			return merged(append(append(append(out, wide.row(y, z-step)...), wide.row(y, z)...), wide.row(y, z+step)...))
		})
		done += step
	}
	return r
}

// meetings calls visit for each pair of runs that share cells, with how many.
func meetings(a, b []run, visit func(i, k, cells int)) {
	for i, k := 0, 0; i < len(a) && k < len(b); {
		if cells := min(a[i].to, b[k].to) - max(a[i].from, b[k].from); cells > 0 {
			visit(i, k, int(cells))
		}
		if a[i].to < b[k].to {
			i++
		} else {
			k++
		}
	}
}

// pieces labels the runs of each row by the piece that their faces join them to. The first run's is 0.
func (r *region) pieces() (labels [][]int32, count int) {
	starts := make([]int32, len(r.rows)+1)
	for i, row := range r.rows {
		starts[i+1] = starts[i] + int32(len(row))
	}
	sets := disjoint.New[int32](int(starts[len(r.rows)]))
	for i, row := range r.rows {
		y, z := i%r.size[1], i/r.size[1]
		meetings(row, r.row(y-1, z), func(a, b, _ int) { sets.Join(starts[i]+int32(a), starts[i-1]+int32(b)) })
		meetings(row, r.row(y, z-1), func(a, b, _ int) { sets.Join(starts[i]+int32(a), starts[i-r.size[1]]+int32(b)) })
	}
	all := make([]int32, len(sets))
	for i := range all {
		if root := sets.Root(int32(i)); int(root) == i {
			all[i], count = int32(count), count+1
		} else {
			all[i] = all[root]
		}
	}
	labels = make([][]int32, len(r.rows))
	for i := range labels {
		labels[i] = all[starts[i]:starts[i+1]]
	}
	return labels, count
}

// where returns the runs whose label keep accepts.
func (r *region) where(labels [][]int32, keep func(label int32) bool) *region {
	return newRegion(r.size, func(y, z int, out []run) []run {
		for i, own := range r.row(y, z) {
			if keep(labels[z*r.size[1]+y][i]) {
				out = append(out, own)
			}
		}
		return out
	})
}
