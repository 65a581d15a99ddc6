package mesh

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Pictured is how a part shows in pictures from all around, in its own space. The zero value says nothing.
type Pictured struct {
	// Contrasts draw faces to where an error would show most.
	Contrasts []Contrast
	// Sightings hold the result to the part's outlines. A fit to the surface alone leaves the corners of a
	// coarse mesh outside it, and it is the corners that make the outline.
	Sightings []Sighting
}

// A Contrast says how much the pictures change across the faces around a vertex.
type Contrast struct {
	Vertex Vec3
	Weight float32
}

// A Sighting is a place where a line of pixels leaves a part.
type Sighting struct {
	// At is a point of the surface just before its outline, and Vertex a corner of that face.
	At, Vertex Vec3
	// Sight is the direction of the view, and Out that of the line.
	Sight, Out Vec3
	// Weight says how much the outline shows.
	Weight float32
}

const (
	// plainShare is the salience of a place with no contrast, where the mean is 1.
	plainShare   = 0.15
	mostSalience = 100
	// spreadRounds smooth the contrasts, which come from few pixels.
	spreadRounds = 3
)

// eachPictured calls visit with each part that has been pictured, and a function that finds its points.
func (src *source) eachPictured(parts []Part, s *surface, visit func(*Pictured, *Matrix, func(vertex Vec3) (uint32, bool))) {
	var table pointTable
	for i := range src.primitives {
		p := &src.primitives[i]
		pictured := &parts[p.part].Pictured
		if i > 0 && src.primitives[i-1].part == p.part || len(pictured.Contrasts) == 0 {
			continue
		}
		if table.slots == nil {
			table = newPointTable(src, s)
		}
		visit(pictured, &p.toWork, func(vertex Vec3) (uint32, bool) {
			slot := table.slot(uint32(p.part), p.toWork.Point(vertex))
			return *slot - 1, *slot != 0
		})
	}
}

// A pointTable finds a surface's points by their parts and positions. A slot holds a point plus one.
type pointTable struct {
	positions    []Vec3
	parts, slots []uint32
	seed         uint64
}

func newPointTable(src *source, s *surface) pointTable {
	t := pointTable{s.positions, make([]uint32, len(s.points)), make([]uint32, 2<<bits.Len(uint(len(s.points)))), rand.Uint64()}
	for p := range s.points {
		owner, _ := src.primitiveOf(s.points[p].origin)
		t.parts[p] = uint32(src.primitives[owner].part)
		*t.slot(t.parts[p], s.positions[p]) = uint32(p + 1)
	}
	return t
}

// slot returns that of a place, which is empty if no point lies there.
func (t *pointTable) slot(part uint32, at Vec3) *uint32 {
	key := func(x float32) uint64 { return uint64(math.Float32bits(x + 0)) }
	for hash := mix(t.seed, key(at.X)<<32|key(at.Y), key(at.Z)<<32|uint64(part)); ; hash++ {
		if slot := &t.slots[hash&uint64(len(t.slots)-1)]; *slot == 0 || t.positions[*slot-1] == at && t.parts[*slot-1] == part {
			return slot
		}
	}
}

// heedPictures multiplies each point's importance by its salience, and returns the source's contours.
func (src *source) heedPictures(parts []Part, s *surface) (contours []contour) {
	var contrasts []float32
	src.eachPictured(parts, s, func(pictured *Pictured, toWork *Matrix, pointAt func(Vec3) (uint32, bool)) {
		if contrasts == nil {
			contrasts = make([]float32, len(s.points))
			contours = make([]contour, 0, sightingsOf(parts))
		}
		for _, c := range pictured.Contrasts {
			if p, found := pointAt(c.Vertex); found {
				contrasts[p] += c.Weight / float32(s.points[p].copies)
			}
		}
		for _, x := range pictured.Sightings {
			if p, found := pointAt(x.Vertex); found {
				contours = append(contours, newContour(x, toWork, p))
			}
		}
	})
	if contrasts != nil {
		src.weighSalience(s, contrasts)
	}
	return s.sharpen(contours)
}

func sightingsOf(parts []Part) (count int) {
	for i := range parts {
		count += len(parts[i].Pictured.Sightings)
	}
	return count
}

// weighSalience takes the contrast on each area for its salience. A primitive with none, such as
// a pane of glass, keeps its share of the faces, and the others keep theirs between them.
//
// An edge that is off by under a pixel costs in proportion to that, and not to its square, so it deserves
// faces by the square root of its salience. An importance gives them by its cube root.
func (src *source) weighSalience(s *surface, contrasts []float32) {
	areas := make([]float32, len(s.points))
	for i := range s.faces {
		area := s.cross(&s.faces[i]).Len()
		for _, p := range s.faces[i].point {
			areas[p] += area
		}
	}
	owners := make([]int, len(s.points))
	shows := make([]bool, len(src.primitives))
	for p := range s.points {
		owners[p], _ = src.primitiveOf(s.points[p].origin)
		shows[owners[p]] = shows[owners[p]] || contrasts[p] > 0
	}
	// Each point counts by the faces that it would get.
	shares := make([]float64, len(s.points))
	spread, around := s.spread(contrasts, spreadRounds), s.spread(areas, spreadRounds)
	var mean, total float64
	for p, point := range s.points {
		if shows[owners[p]] {
			shares[p] = float64(areas[p]) * float64(point.copies) * float64(cubeRoot(point.importance))
			spread[p] /= around[p] + 1e-30
			mean += shares[p] * float64(spread[p])
			total += shares[p]
		}
	}
	if !(mean > 0 && mean < math.MaxFloat32) {
		return
	}
	mean /= total
	var scaled float64
	for p, share := range shares {
		salience := plainShare + (1-plainShare)*min(float64(spread[p])/mean, mostSalience)
		spread[p] = float32(math.Sqrt(salience))
		scaled += share * float64(spread[p])
	}
	for p := range s.points {
		if faces := spread[p] * float32(total/scaled); shares[p] > 0 {
			s.points[p].importance *= faces * faces * faces
		}
	}
}

// spread returns an amount at each point, after sharing it with its neighbours some times.
func (s *surface) spread(amounts []float32, rounds int) []float32 {
	for range rounds {
		next := make([]float32, len(amounts))
		for p := range amounts {
			ring := s.ring(uint32(p))
			share := amounts[p] / float32(len(ring)+1)
			next[p] += share
			for _, c := range ring {
				next[s.faces[c.face()].point[c.next()]] += share
			}
		}
		amounts = next
	}
	return amounts
}
