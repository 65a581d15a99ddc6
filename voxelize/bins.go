package voxelize

import (
	"iter"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// A soup numbers the triangles of several meshes in one sequence.
type soup struct {
	meshes []Mesh
	// starts holds the number of each mesh's first triangle, and then the total.
	starts []int
}

func newSoup(meshes []Mesh) *soup {
	s := &soup{meshes: meshes, starts: make([]int, len(meshes)+1)}
	for i := range meshes {
		s.starts[i+1] = s.starts[i] + len(meshes[i].Indices)/3
	}
	return s
}

func (s *soup) triangles() int { return s.starts[len(s.meshes)] }

// owner returns the mesh that holds a triangle.
func (s *soup) owner(triangle int) int {
	next, _ := slices.BinarySearch(s.starts, triangle+1)
	return next - 1
}

// runLength is the number of triangles that a thread takes at a time.
const runLength = 1 << 14

// pieces yields the triangles from one to before another, as each mesh's number and some of its indices.
func (s *soup) pieces(lo, hi int) iter.Seq2[int, []uint32] {
	return func(yield func(int, []uint32) bool) {
		for lo < hi {
			i := s.owner(lo)
			start, end := s.starts[i], min(hi, s.starts[i+1])
			if !yield(i, s.meshes[i].Indices[3*(lo-start):3*(end-start)]) {
				return
			}
			lo = end
		}
	}
}

// vertexRuns calls do in parallel on pieces of the vertices of each mesh.
func (s *soup) vertexRuns(do func(mesh, lo, hi int)) {
	var all [][3]int
	for i := range s.meshes {
		for lo, n := 0, len(s.meshes[i].Positions); lo < n; lo += runLength {
			all = append(all, [3]int{i, lo, min(lo+runLength, n)})
		}
	}
	parallel.Each(len(all), func(i int) { do(all[i][0], all[i][1], all[i][2]) })
}

// bounds leaves out the vertices that no triangle has.
func (s *soup) bounds() mesh.Box {
	used := make([][]bool, len(s.meshes))
	parallel.Each(len(s.meshes), func(i int) {
		own := make([]bool, len(s.meshes[i].Positions))
		for _, v := range s.meshes[i].Indices {
			own[v] = true
		}
		used[i] = own
	})
	var mutex sync.Mutex
	all := mesh.EmptyBox()
	s.vertexRuns(func(i, lo, hi int) {
		b := mesh.EmptyBox()
		used := used[i][lo:hi]
		for v, p := range s.meshes[i].Positions[lo:hi] {
			inside := p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y && p.Z >= b.Min.Z && p.Z <= b.Max.Z
			if !inside && used[v] {
				b = b.Extend(p)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		all = all.Union(b)
	})
	return all
}

// bins sorts triangles into beams: square columns of cells that run the length
// of the grid along X. One thread draws a beam, in a fixed order, so its sums
// need no locks and round the same way every time.
type bins struct {
	*soup
	// A beam is 1<<shift cells across. There are rows of them along Y, and layers along Z.
	shift        uint
	rows, layers int
	runs         []binned
}

// binned holds the triangles of one run, counted from its first.
type binned struct {
	// Beam i lists its triangles in narrow[offsets[i]:offsets[i+1]].
	offsets []uint32
	narrow  []uint16
	// wide holds the triangles that reach many beams. Each beam searches it, so
	// that memory grows with the triangles and not with their size.
	wide []wideTriangle
}

// A reach is the beams that a triangle's bounding box meets, both ends included.
type reach struct{ y0, y1, z0, z1 uint8 }

func (r reach) wide() bool { return r.y1-r.y0 > 2 || r.z1-r.z0 > 2 }

type wideTriangle struct {
	reach
	number uint16
}

func newBins(s *soup, l *lattice) *bins {
	// Wide beams cut fewer triangles, and narrow ones give small grids enough to share out.
	b := &bins{soup: s, shift: 3}
	for b.shift < maxBeamShift && l.longest() > 6<<b.shift {
		b.shift++
	}
	b.rows, b.layers = parallel.Count(l.size[1], 1<<b.shift), parallel.Count(l.size[2], 1<<b.shift)

	beamOf := make([][][2]uint8, len(s.meshes))
	for i := range beamOf {
		beamOf[i] = make([][2]uint8, len(s.meshes[i].Positions))
	}
	s.vertexRuns(func(i, lo, hi int) {
		shift := b.shift & 7
		out := beamOf[i][lo:hi]
		for v, p := range s.meshes[i].Positions[lo:hi] {
			out[v] = [2]uint8{uint8(l.cellOf(p.Y, 1) >> shift), uint8(l.cellOf(p.Z, 2) >> shift)}
		}
	})
	b.runs = make([]binned, parallel.Count(s.triangles(), runLength))
	parallel.With(len(b.runs), func() []reach { return make([]reach, min(runLength, s.triangles())) }, func(reaches []reach, run int) {
		n := 0
		for i, indices := range s.pieces(run*runLength, min((run+1)*runLength, s.triangles())) {
			n += reachAll(reaches[n:], indices, beamOf[i])
		}
		b.runs[run] = b.sort(reaches[:n])
	})
	return b
}

// reachAll finds the reach of some triangles from the beams of their vertices, and returns how many they are.
func reachAll(out []reach, indices []uint32, beamOf [][2]uint8) int {
	out = out[:len(indices)/3]
	for t := range out {
		v := indices[3*t : 3*t+3]
		p, q, r := &beamOf[v[0]], &beamOf[v[1]], &beamOf[v[2]]
		py, pz, qy, qz, ry, rz := int(p[0]), int(p[1]), int(q[0]), int(q[1]), int(r[0]), int(r[1])
		out[t] = reach{uint8(min(py, qy, ry)), uint8(max(py, qy, ry)), uint8(min(pz, qz, rz)), uint8(max(pz, qz, rz))}
	}
	return len(out)
}

// sort is a counting sort, which keeps each beam's triangles in order.
func (b *bins) sort(reaches []reach) (out binned) {
	// The offsets are counted two places on and summed, so that filling moves each to its own.
	next := make([]uint32, b.beams()+2)
	rows := b.rows
	for t, r := range reaches {
		switch {
		case r.y0 == r.y1 && r.z0 == r.z1:
			next[int(r.z0)*rows+int(r.y0)+2]++
		case r.wide():
			out.wide = append(out.wide, wideTriangle{r, uint16(t)})
		default:
			for z := int(r.z0); z <= int(r.z1); z++ {
				for y := int(r.y0); y <= int(r.y1); y++ {
					next[z*rows+y+2]++
				}
			}
		}
	}
	for i := range next[1:] {
		next[i+1] += next[i]
	}
	narrow := make([]uint16, next[len(next)-1])
	place := func(beam, t int) {
		narrow[next[beam+1]] = uint16(t)
		next[beam+1]++
	}
	for t, r := range reaches {
		switch {
		case r.y0 == r.y1 && r.z0 == r.z1:
			place(int(r.z0)*rows+int(r.y0), t)
		case !r.wide():
			for z := int(r.z0); z <= int(r.z1); z++ {
				for y := int(r.y0); y <= int(r.y1); y++ {
					place(z*rows+y, t)
				}
			}
		}
	}
	out.offsets = next
	out.narrow = narrow
	return out
}

func (b *bins) beams() int { return b.rows * b.layers }

// corner returns the lowest cell of a beam.
func (b *bins) corner(beam int) (y, z int) {
	return beam % b.rows << b.shift, beam / b.rows << b.shift
}

// triangles yields the triangles that may meet a beam, each as its mesh and its number there.
func (b *bins) triangles(beam int) iter.Seq2[*Mesh, int] {
	return func(yield func(*Mesh, int) bool) {
		i := 0
		visit := func(t int) bool {
			if t < b.starts[i] || t >= b.starts[i+1] {
				i = b.owner(t)
			}
			return yield(&b.meshes[i], t-b.starts[i])
		}
		y, z := uint8(beam%b.rows), uint8(beam/b.rows)
		for k := range b.runs {
			run := &b.runs[k]
			for _, t := range run.narrow[run.offsets[beam]:run.offsets[beam+1]] {
				if !visit(k*runLength + int(t)) {
					return
				}
			}
			for _, w := range run.wide {
				if w.z0 <= z && z <= w.z1 && w.y0 <= y && y <= w.y1 && !visit(k*runLength+int(w.number)) {
					return
				}
			}
		}
	}
}
