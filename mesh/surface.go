package mesh

import "github.com/voxkiln/voxkiln/internal/base/parallel"

// A surface is the whole asset as the decimator sees it. Faces join points,
// which hold its shape, and wedges, which hold its attributes. A point has one
// wedge for each side of the seams that cross it, so a seam neither tears nor
// pins it (Hoppe, 1999).
//
// Lengths are scaled so that a face of the result has an area of about 1, and
// attributes so that a difference of 1 matters as much as a distance of 1.
type surface struct {
	positions []Vec3
	points    []point
	faces     []face

	// values holds channels numbers a wedge, and origins the source vertex
	// that gives each wedge its primitive and its other attributes.
	channels int
	values   []float32
	origins  []uint32

	// The corners at point p are rings[ringStart[p]:ringStart[p+1]].
	ringStart []uint32
	rings     []corner
}

type point struct {
	// origin is the source vertex that gives the point its skin and morphs.
	origin uint32
	// copies is how many times the point's part is drawn.
	copies     uint32
	importance float32
	// tolerance is 0 for none.
	tolerance float32
	// touched is set once the point has taken part in a collapse.
	touched bool
	// locked points never move.
	locked bool
}

type face struct{ point, wedge [3]uint32 }

func (f *face) dead() bool { return f.point[0] == none }
func (f *face) kill()      { f.point[0] = none }

// A corner is a face and one of its three places. It also names the edge that leaves it.
type corner uint32

func cornerOf(face, place int) corner { return corner(face<<2 | place) }

func (c corner) face() uint32 { return uint32(c >> 2) }
func (c corner) place() uint  { return uint(c & 3) }
func (c corner) next() uint   { return 0b00_10_01 >> (c & 3 * 2) & 3 }
func (c corner) prev() uint   { return 0b01_00_10 >> (c & 3 * 2) & 3 }

func (s *surface) ring(p uint32) []corner { return s.rings[s.ringStart[p]:s.ringStart[p+1]] }

func (s *surface) value(wedge uint32) []float32 {
	at := int(wedge) * s.channels
	return s.values[at : at+s.channels]
}

// cross returns a face's normal at twice its area.
func (s *surface) cross(f *face) Vec3 {
	a := s.positions[f.point[0]]
	return s.positions[f.point[1]].Sub(a).Cross(s.positions[f.point[2]].Sub(a))
}

// link rebuilds the rings from the faces.
func (s *surface) link() {
	start := resize(s.ringStart, len(s.points)+2)
	clear(start)
	for i := range s.faces {
		p := &s.faces[i].point
		start[p[0]+2]++
		start[p[1]+2]++
		start[p[2]+2]++
	}
	var sum uint32
	for p, n := range start {
		sum += n
		start[p] = sum
	}
	rings := resize(s.rings, 3*len(s.faces))
	for i := range s.faces {
		for k, p := range &s.faces[i].point {
			rings[start[p+1]] = cornerOf(i, k)
			start[p+1]++
		}
	}
	s.ringStart, s.rings = start, rings
}

// sortInSpace renumbers points along a Morton curve, and faces by their lowest
// point. A run of points is then a patch, which fits in cache and which a
// thread can own.
func (s *surface) sortInSpace() {
	ids, order := spatialOrder(s.positions)
	positions := make([]Vec3, len(ids))
	points := make([]point, len(ids))
	parallel.Ranges(len(ids), runLength, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			positions[p], points[p] = s.positions[order[p]], s.points[order[p]]
		}
	})
	parallel.Ranges(len(s.faces), runLength, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			p := &s.faces[i].point
			p[0], p[1], p[2] = ids[p[0]], ids[p[1]], ids[p[2]]
		}
	})

	const bucket = 64 // points
	start := make([]uint32, len(ids)/bucket+2)
	for i := range s.faces {
		p := &s.faces[i].point
		start[min(p[0], p[1], p[2])/bucket+1]++
	}
	for i := 1; i < len(start); i++ {
		start[i] += start[i-1]
	}
	faces := make([]face, len(s.faces))
	for i := range s.faces {
		p := &s.faces[i].point
		at := &start[min(p[0], p[1], p[2])/bucket]
		faces[*at] = s.faces[i]
		*at++
	}
	s.positions, s.points, s.faces = positions, points, faces
}

// resize returns a slice of n items, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
