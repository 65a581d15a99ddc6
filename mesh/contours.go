package mesh

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A contour is a point of the source's outline in one view, paired with the result's outline there.
type contour struct {
	position, sight, out Vec3
	// across is the normal of the plane of sight and out.
	across Vec3
	weight float32
	// start is the point around which the search begins.
	start uint32
	// The outline crosses the plane on the edge that leaves corner, at a share along it. normal is zero if none was found.
	corner corner
	along  float32
	normal Vec3
	// miss is how far the source's outline lies beyond the result's.
	miss float32
}

const (
	// farthestContour is how far the two outlines may lie apart, which is mostly along the line of sight.
	farthestContour = 3
	// A contour that misses by over strayContour soon stops pulling, as it is likely paired with another outline.
	strayContour = 0.1
	// contourShare is the weight of all the contours, over that of all the samples of the surface.
	contourShare = 2.5
)

func newContour(x Sighting, toWork *Matrix, start uint32) contour {
	origin := toWork.Point(Vec3{})
	sight := toWork.Point(x.Sight).Sub(origin).Unit()
	across := sight.Cross(toWork.Point(x.Out).Sub(origin)).Unit()
	return contour{position: toWork.Point(x.At), sight: sight, out: across.Cross(sight), across: across, weight: x.Weight, start: start}
}

func (x *contour) paired() bool { return x.normal != Vec3{} }

// sharpen moves contours from their pixels to the surface's exact outline, and drops those that have none.
func (s *surface) sharpen(contours []contour) []contour {
	s.pairContours(contours)
	contours = slices.DeleteFunc(contours, func(x contour) bool { return !x.paired() })
	for i := range contours {
		x := &contours[i]
		x.position = s.onEdge(x.corner, x.along)
		x.weight /= float32(s.points[x.start].copies)
	}
	return contours
}

func (s *surface) onEdge(c corner, along float32) Vec3 {
	f := &s.faces[c.face()]
	a := s.positions[f.point[c.place()]]
	return a.Add(s.positions[f.point[c.next()]].Sub(a).Scale(along))
}

func (s *surface) pairContours(contours []contour) {
	parallel.Ranges(len(contours), runLength/8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			s.climb(&contours[i])
		}
	})
}

// A summit is where the cut of a contour's plane through the surface reaches furthest out, so far.
type summit struct {
	*contour
	height float32
	found  bool
}

// climb follows that cut from the contour's start, and pairs the contour with its summit if that is near.
func (s *surface) climb(x *contour) {
	const steps = 8
	x.normal = Vec3{}
	top := summit{contour: x, height: -math.MaxFloat32}
	for around, step := x.start, 0; step < steps; step++ {
		rose, towardCut := s.scout(around, &top)
		if !top.found {
			around = towardCut
			continue
		}
		f := &s.faces[x.corner.face()]
		a, b := f.point[x.corner.place()], f.point[x.corner.next()]
		if !rose || a == around || b == around { // Both faces of the edge have been seen.
			s.settle(x, a, b)
			return
		}
		around = a
	}
}

// scout raises a summit by the faces around a point. It also returns the neighbour to try if the plane cuts none of them.
func (s *surface) scout(p uint32, top *summit) (rose bool, towardCut uint32) {
	towardCut = p
	least := uint32(none)
	centre := s.positions[p].Sub(top.position)
	side, height := centre.Dot(top.across), centre.Dot(top.out)
	ring := s.ring(p)
	for ring = ring[:min(len(ring), walkFaces)]; len(ring) > 0; ring = ring[min(len(ring), lanes):] {
		c := s.cut(ring[:min(len(ring), lanes)], top.contour, side, height)
		switch {
		case c.height > top.height+1e-6:
			at := ring[c.edge%lanes]
			top.height, top.found, rose = c.height, true, true
			top.corner, top.along = cornerOf(int(at.face()), int(uint32(at.place())+c.edge/lanes)%3), c.along
		case !top.found && c.nearest < least:
			at := ring[c.nearest%lanes]
			towardCut, least = s.faces[at.face()].point[at.next()], c.nearest
		}
	}
	return rose, towardCut
}

// A cut is the highest place where a contour's plane meets an edge of some faces, one to a lane.
type cut struct {
	// height is minus infinity if there is none. edge and along then mean nothing.
	height, along float32
	// edge is the face's lane, plus lanes times how many corners on from the ring's the edge starts.
	edge uint32
	// nearest is the bits of how far the nearest neighbour is from the contour and its plane, with its lane in the lowest three.
	nearest uint32
}

// cutPortably takes up to lanes corners at one point, and how far that lies across and out from the contour.
func (s *surface) cutPortably(ring []corner, x *contour, side, height float32) cut {
	best := cut{height: float32(math.Inf(-1)), nearest: none}
	for lane, c := range ring {
		f := &s.faces[c.face()]
		next, prev := s.positions[f.point[c.next()]].Sub(x.position), s.positions[f.point[c.prev()]].Sub(x.position)
		sides := [3]float32{side, next.Dot(x.across), prev.Dot(x.across)}
		heights := [3]float32{height, next.Dot(x.out), prev.Dot(x.out)}
		best.nearest = min(best.nearest, math.Float32bits(next.Dot(next)+(2*sides[1])*(2*sides[1]))&^(lanes-1)|uint32(lane))
		for from, to := range [3]int{1, 2, 0} {
			if (sides[from] < 0) == (sides[to] < 0) {
				continue
			}
			along, edge := sides[from]/(sides[from]-sides[to]), uint32(lanes*from+lane)
			if h := heights[from] + along*(heights[to]-heights[from]); h > best.height || h == best.height && edge < best.edge {
				best.height, best.along, best.edge = h, along, edge
			}
		}
	}
	return best
}

// settle pairs a contour with the edge from a to b, unless that is far off, or runs nearly along its line of pixels.
func (s *surface) settle(x *contour, a, b uint32) {
	normal := s.positions[b].Sub(s.positions[a]).Cross(x.sight).Unit()
	facing := normal.Dot(x.out)
	off := x.position.Sub(s.onEdge(x.corner, x.along))
	if !(facing*facing > 0.2 && off.Dot(off) < farthestContour*farthestContour) {
		return
	}
	if facing < 0 {
		normal = normal.Scale(-1)
	}
	x.start = a
	x.normal = normal
	x.miss = off.Dot(normal)
}

// pullToContours adds each contour to the ends of its edge. It returns what couples the two ends of the edge that leaves each corner.
func (s *surface) pullToContours(contours []contour, points []pointSums) (links [][3]sym3) {
	if len(contours) == 0 {
		return nil
	}
	links = make([][3]sym3, len(s.faces))
	for i := range contours {
		x := &contours[i]
		if !x.paired() {
			continue
		}
		miss2 := x.miss * x.miss
		weight := x.weight / sqrt(miss2+nearMiss*nearMiss) / (1 + miss2/(strayContour*strayContour))
		f := &s.faces[x.corner.face()]
		shares := [2]float32{1 - x.along, x.along}
		for k, p := range [2]uint32{f.point[x.corner.place()], f.point[x.corner.next()]} {
			points[p].form.addOuter(x.normal, weight*shares[k]*shares[k])
			points[p].pull = points[p].pull.Add(x.normal.Scale(weight * shares[k] * x.miss))
		}
		links[x.corner.face()][x.corner.place()].addOuter(x.normal, weight*shares[0]*shares[1])
	}
	return links
}
