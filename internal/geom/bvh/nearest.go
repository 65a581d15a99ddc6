package bvh

import (
	"math"
	"math/bits"

	"github.com/voxkiln/voxkiln/mesh"
)

// minFacing is a cosine, above 0 so that the side of a box is not taken for its top.
const minFacing = 0.05

// facingLeaves is how many of the nearest leaves a tree of slivers searches for a face that looks the right way.
// Without a bound, a search among slivers that look another way would try every one within its distance.
const facingLeaves = 32

// Nearest returns the nearest point to p within a distance, on the faces that look somewhat along facing, a unit vector.
// A zero facing takes every face, and only then is the search sure to be complete among crowded slivers.
func (t *Tree) Nearest(p, facing mesh.Vec3, within float32) (Hit, bool) {
	s := nearestQuery{Tree: t, point: p, facing: facing, least: within * within}
	return s.finish()
}

// NearestFrom is Nearest, made quicker by a guess at a face that is near.
func (t *Tree) NearestFrom(p, facing mesh.Vec3, within float32, guess uint32) (Hit, bool) {
	s := nearestQuery{Tree: t, point: p, facing: facing, least: within * within}
	if 3*int(guess) < len(t.indices) {
		s.try(guess)
	}
	return s.finish()
}

// A nearestQuery is the search about one point.
type nearestQuery struct {
	*Tree
	point, facing mesh.Vec3
	best          Hit
	found         bool
	// least is the square of the distance to beat.
	least float32
	// leaves is how many more may be searched.
	leaves int
	// measure, if it is set, takes the place of try, and returns the new least.
	measure func(face uint32) float32
}

// eachNear measures the faces whose boxes may be under a squared distance from p, about the nearest first.
func (t *Tree) eachNear(p mesh.Vec3, least float32, measure func(face uint32) float32) {
	s := nearestQuery{Tree: t, point: p, least: least, leaves: math.MaxInt, measure: measure}
	s.visit(0)
}

func (s *nearestQuery) finish() (Hit, bool) {
	s.leaves = math.MaxInt
	if s.slivers && s.facing != (mesh.Vec3{}) {
		s.leaves = facingLeaves
	}
	s.visit(0)
	s.best.Distance = float32(math.Sqrt(float64(s.least)))
	return s.best, s.found
}

// visit searches a node's children, the nearest first.
func (s *nearestQuery) visit(at uint32) {
	var distances lanes
	n := &s.nodes[at]
	rest := boxDistances(&s.boxes[at], &s.point, s.least, &distances) & n.used
	if s.oriented != nil && s.oriented[at] != nil {
		rest &= s.oriented[at].raise(&s.point, s.least, &distances)
	}
	for rest != 0 && s.leaves > 0 {
		// Numbers that are not negative sort as their bits do, so the least can carry its lane.
		next := uint64(math.MaxUint64)
		for others := rest; others != 0; others &= others - 1 {
			i := bits.TrailingZeros8(others) % width
			next = min(next, uint64(math.Float32bits(distances[i]))*width+uint64(i))
		}
		i := int(next % width)
		rest &^= 1 << i
		if distances[i] >= s.least {
			return
		}
		if n.count[i] == 0 {
			s.visit(n.first[i])
			continue
		}
		s.leaves--
		for _, face := range s.leaf(n, i) {
			if s.measure != nil {
				s.least = s.measure(face)
			} else {
				s.try(face)
			}
		}
	}
}

func (s *nearestQuery) try(face uint32) {
	a, b, c := s.corners(face)
	p, ab, ac := s.point.Sub(a), b.Sub(a), c.Sub(a)
	if s.facing != (mesh.Vec3{}) {
		if n := ab.Cross(ac); !(n.Dot(s.facing) > minFacing*n.Len()) {
			return
		}
	}
	if beyond(p, ab, ac, s.least) {
		return
	}
	if u, v, d2 := Closest(p, ab, ac); d2 < s.least {
		s.best = Hit{Face: face, U: u, V: v}
		s.least, s.found = d2, true
	}
}

// beyond is a quick test that a point is surely over a squared distance from the triangle with those sides from the origin.
// The triangle lies behind the plane through its foremost corner, as seen from the point toward its middle.
func beyond(p, ab, ac mesh.Vec3, distance2 float32) bool {
	away := p.Sub(ab.Add(ac).Scale(1. / 3))
	// The bits of a negative number are a negative integer.
	bits := func(x float32) int32 { return int32(math.Float32bits(x)) }
	foremost := math.Float32frombits(uint32(max(bits(ab.Dot(away)), bits(ac.Dot(away)), 0)))
	gap := float64(p.Dot(away) - 1.001*foremost)
	return gap > 0 && gap*gap > 1.001*float64(distance2)*float64(away.Dot(away))
}

// Closest returns the point u*ab + v*ac, of the triangle with those sides from
// the origin, that is nearest to p, and its squared distance.
func Closest(p, ab, ac mesh.Vec3) (u, v, distance2 float32) {
	bb, bc, cc, pb, pc := float64(ab.Dot(ab)), float64(ab.Dot(ac)), float64(ac.Dot(ac)), float64(p.Dot(ab)), float64(p.Dot(ac))
	at := func(u, v float32) float32 {
		off := p.Sub(ab.Scale(u)).Sub(ac.Scale(v))
		return off.Dot(off)
	}
	det, s, t := bb*cc-bc*bc, cc*pb-bc*pc, bb*pc-bc*pb
	if s >= 0 && t >= 0 && s+t <= det && det > 1e-6*bb*cc {
		u, v = float32(s/det), float32(t/det)
		return u, v, at(u, v)
	}
	u = share(pb, bb)
	distance2 = at(u, 0)
	if t := share(pc, cc); at(0, t) < distance2 {
		u, v, distance2 = 0, t, at(0, t)
	}
	if t := share(pc-pb-bc+bb, bb-2*bc+cc); at(1-t, t) < distance2 {
		u, v, distance2 = 1-t, t, at(1-t, t)
	}
	return u, v, distance2
}

// share returns part/whole, held from 0 to 1.
func share(part, whole float64) float32 {
	if part <= 0 {
		return 0
	} else if part >= whole {
		return 1
	}
	return float32(part / whole)
}
