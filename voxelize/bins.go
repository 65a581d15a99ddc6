package voxelize

import (
	"iter"
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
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

// runs calls do in parallel on pieces of the meshes, with the number of the
// first triangle of each piece.
func (s *soup) runs(do func(first int, positions []mesh.Vec3, indices []uint32)) {
	parallel.Ranges(s.triangles(), runLength, func(lo, hi int) {
		for lo < hi {
			i := s.owner(lo)
			m, start, end := &s.meshes[i], s.starts[i], min(hi, s.starts[i+1])
			do(lo, m.Positions, m.Indices[3*(lo-start):3*(end-start)])
			lo = end
		}
	})
}

func (s *soup) bounds() mesh.Box {
	boxes := slices.Repeat([]mesh.Box{mesh.EmptyBox()}, parallel.Count(s.triangles(), runLength))
	s.runs(func(first int, positions []mesh.Vec3, indices []uint32) {
		b := boxes[first/runLength]
		for _, v := range indices {
			p := positions[v]
			if inside := p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y && p.Z >= b.Min.Z && p.Z <= b.Max.Z; !inside {
				b = b.Extend(p)
			}
		}
		boxes[first/runLength] = b
	})
	all := mesh.EmptyBox()
	for _, b := range boxes {
		all = all.Union(b)
	}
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
	// Beam i lists its triangles in narrow[offsets[i]:offsets[i+1]].
	offsets []int
	narrow  []uint32
	// wide holds the triangles that reach many beams. Each beam searches it, so
	// that memory grows with the triangles and not with their size.
	wide []wideTriangle
}

// A reach is the beams that a triangle's bounding box meets, both ends included.
type reach struct{ y0, y1, z0, z1 uint8 }

func (r reach) wide() bool { return r.y1-r.y0 > 2 || r.z1-r.z0 > 2 }

type wideTriangle struct {
	reach
	number uint32
}

func newBins(s *soup, l *lattice) *bins {
	// Wide beams cut fewer triangles, and narrow ones give small grids enough to share out.
	b := &bins{soup: s, shift: 3}
	for b.shift < 5 && l.longest() > 6<<b.shift {
		b.shift++
	}
	b.rows, b.layers = parallel.Count(l.size[1], 1<<b.shift), parallel.Count(l.size[2], 1<<b.shift)

	reaches := make([]reach, s.triangles())
	s.runs(func(first int, positions []mesh.Vec3, indices []uint32) {
		shift, out := b.shift&7, reaches[first:][:len(indices)/3]
		for t := range out {
			v := indices[3*t:][:3]
			p, q, r := &positions[v[0]], &positions[v[1]], &positions[v[2]]
			y0, y1 := l.span(l.place(p.Y, 1), l.place(q.Y, 1), l.place(r.Y, 1), 1)
			z0, z1 := l.span(l.place(p.Z, 2), l.place(q.Z, 2), l.place(r.Z, 2), 2)
			out[t] = reach{uint8(y0 >> shift), uint8(y1 >> shift), uint8(z0 >> shift), uint8(z1 >> shift)}
		}
	})
	b.sort(reaches)
	return b
}

// sort is a counting sort, which keeps each beam's triangles in order.
func (b *bins) sort(reaches []reach) {
	b.offsets = make([]int, b.beams()+1)
	for t, r := range reaches {
		if r.wide() {
			b.wide = append(b.wide, wideTriangle{r, uint32(t)})
			continue
		}
		for z := int(r.z0); z <= int(r.z1); z++ {
			for y := int(r.y0); y <= int(r.y1); y++ {
				b.offsets[z*b.rows+y+1]++
			}
		}
	}
	for i := range b.beams() {
		b.offsets[i+1] += b.offsets[i]
	}
	b.narrow = make([]uint32, b.offsets[b.beams()])
	next := slices.Clone(b.offsets)
	for t, r := range reaches {
		if r.wide() {
			continue
		}
		for z := int(r.z0); z <= int(r.z1); z++ {
			for y := int(r.y0); y <= int(r.y1); y++ {
				b.narrow[next[z*b.rows+y]] = uint32(t)
				next[z*b.rows+y]++
			}
		}
	}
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
		for _, t := range b.narrow[b.offsets[beam]:b.offsets[beam+1]] {
			if !visit(int(t)) {
				return
			}
		}
		y, z := uint8(beam%b.rows), uint8(beam/b.rows)
		for _, w := range b.wide {
			if w.z0 <= z && z <= w.z1 && w.y0 <= y && y <= w.y1 && !visit(int(w.number)) {
				return
			}
		}
	}
}
