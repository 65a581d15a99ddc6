package layers

import "github.com/voxkiln/voxkiln/mesh"

// leastOverlap is the share of a face that another must cover to count. Neighbours in one surface cover less.
const leastOverlap = 1e-4

// A spot is a point of one face, and the point of another that lies over or under it.
type spot struct {
	// own and other are their barycentric weights.
	own, other mesh.Vec3
	// gap is how far along the axis the other lies.
	gap float32
}

func (a *spot) toward(b *spot, t float32) spot {
	return spot{a.own.Add(b.own.Sub(a.own).Scale(t)), a.other.Add(b.other.Sub(a.other).Scale(t)), a.gap + t*(b.gap-a.gap)}
}

// An overlap is the convex polygon that two faces share, seen along an axis.
// The gap is linear on it, and so is least and most at its corners.
type overlap struct {
	spots [8]spot
	count int
}

func (o *overlap) corners() []spot { return o.spots[:o.count] }

// overlap sets o to that of a pair's faces, and reports whether they have one.
func (s *stack) overlap(p *pair, o *overlap) bool {
	a, b, c := s.corners(p.other)
	ab, ac := b.Sub(a), c.Sub(a)
	normal := ab.Cross(ac)
	scale := 1 / normal.Dot(p.axis)
	alongB, alongC := ac.Cross(p.axis), p.axis.Cross(ab)
	for k, point := range s.pointsOf(p.own) {
		off := s.Positions[point].Sub(a)
		u, v := off.Dot(alongB)*scale, off.Dot(alongC)*scale
		o.spots[k] = spot{other: mesh.Vec3{X: 1 - u - v, Y: u, Z: v}, gap: -off.Dot(normal) * scale}
	}
	x, y, z := &o.spots[0].other, &o.spots[1].other, &o.spots[2].other
	if x.X <= 0 && y.X <= 0 && z.X <= 0 || x.Y <= 0 && y.Y <= 0 && z.Y <= 0 || x.Z <= 0 && y.Z <= 0 && z.Z <= 0 {
		return false
	}
	o.spots[0].own.X, o.spots[1].own.Y, o.spots[2].own.Z = 1, 1, 1
	o.count = 3
	for _, side := range [3]mesh.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		o.clip(side)
	}
	return o.share() > leastOverlap
}

// clip keeps the part where the weight that side picks is not negative (Sutherland and Hodgman, 1974).
func (o *overlap) clip(side mesh.Vec3) {
	var weights [len(o.spots)]float32
	inside := true
	for i := range o.count {
		weights[i] = o.spots[i].other.Dot(side)
		inside = inside && weights[i] >= 0
	}
	if inside {
		return
	}
	old := *o
	o.count = 0
	for i, last := 0, old.count-1; i < old.count && o.count+2 <= len(o.spots); i, last = i+1, i {
		if (weights[last] >= 0) != (weights[i] >= 0) {
			o.spots[o.count] = old.spots[last].toward(&old.spots[i], weights[last]/(weights[last]-weights[i]))
			o.count++
		}
		if weights[i] >= 0 {
			o.spots[o.count] = old.spots[i]
			o.count++
		}
	}
}

// share returns how much of the own face the overlap covers.
func (o *overlap) share() (sum float32) {
	for i := 2; i < o.count; i++ {
		u, v := o.spots[i-1].own.Sub(o.spots[0].own), o.spots[i].own.Sub(o.spots[0].own)
		sum += u.Y*v.Z - u.Z*v.Y
	}
	return sum
}

// middle returns the mean of the corners.
func (o *overlap) middle() spot {
	mean := o.spots[0]
	for i := 1; i < o.count; i++ {
		mean = mean.toward(&o.spots[i], 1/float32(i+1))
	}
	return mean
}

// extremes returns the corners with the least gap and the most.
func (o *overlap) extremes() (low, high *spot) {
	low, high = &o.spots[0], &o.spots[0]
	for i := 1; i < o.count; i++ {
		if o.spots[i].gap < low.gap {
			low = &o.spots[i]
		} else if o.spots[i].gap > high.gap {
			high = &o.spots[i]
		}
	}
	return low, high
}
