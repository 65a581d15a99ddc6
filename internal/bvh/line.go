package bvh

import "github.com/voxkiln/voxkiln/mesh"

// A Line finds the faces that look the same way as Direction, a unit vector.
type Line struct {
	Origin, Direction mesh.Vec3
	// Behind and Ahead are how far it reaches. A hit counts as near as its share of the reach on its side.
	Behind, Ahead float32
}

// patience is how many more leaves are searched for a nearer hit. Only a fan of
// slivers, whose boxes all overlap, has that many on one short line.
const patience = 48

// slack widens each triangle, so that no line slips between two.
const slack = 1e-4

func (l *Line) cross(t *triangle) (Hit, bool) {
	p := t.ac.Cross(l.Direction)
	det := t.ab.Dot(p)
	if !(det > 0) {
		return Hit{}, false
	}
	s := l.Origin.Sub(t.a)
	u := s.Dot(p)
	if u < -slack*det || u > (1+slack)*det {
		return Hit{}, false
	}
	q := t.ab.Cross(s)
	v := l.Direction.Dot(q)
	if v < -slack*det || u+v > (1+slack)*det {
		return Hit{}, false
	}
	inverse := 1 / det
	distance := t.ac.Dot(q) * inverse
	return Hit{t.face, u * inverse, v * inverse, distance}, distance >= -l.Behind && distance <= l.Ahead
}

// shorten cuts both ends of the line to the share at which it has a hit.
func (l *Line) shorten(distance float32) {
	if distance > 0 {
		l.Behind, l.Ahead = l.Behind*(distance/l.Ahead), distance
	} else if distance < 0 {
		l.Behind, l.Ahead = -distance, l.Ahead*(-distance/l.Behind)
	} else {
		l.Behind, l.Ahead = 0, 0
	}
}

// CrossFace returns where a line crosses one face.
func (t *Tree) CrossFace(l Line, face uint32) (Hit, bool) {
	return l.cross(&t.triangles[t.places[face]])
}

// Cross returns the nearest hit on a line. guess is any face, and one that the
// line hits makes the search quicker.
func (t *Tree) Cross(l Line, guess uint32) (best Hit, found bool) {
	if len(t.triangles) == 0 {
		return best, false
	}
	if best, found = t.CrossFace(l, guess); found {
		l.shorten(best.Distance)
	}
	// The line is tested as its bounding box, which is quick while it is short, and then by slabs.
	inverse := mesh.Vec3{X: reciprocal(l.Direction.X), Y: reciprocal(l.Direction.Y), Z: reciprocal(l.Direction.Z)}
	reach := l.bounds()
	var stack [stackSize]uint32
	for top, spare := 1, patience; top > 0 && spare > 0; {
		top--
		n := &t.nodes[stack[top]]
		switch {
		case !overlap(&n.box, &reach) || !found && !l.enters(&n.box, inverse):
		case n.count == 0:
			stack[top], stack[top+1] = n.first, n.first+1
			top += 2
		default:
			if found {
				spare--
			}
			for i := n.first; i < n.first+n.count; i++ {
				if hit, ok := l.cross(&t.triangles[i]); ok {
					best, found = hit, true
					l.shorten(hit.Distance)
					reach = l.bounds()
				}
			}
		}
	}
	return best, found
}

func reciprocal(x float32) float32 {
	if x > -1e-12 && x < 1e-12 {
		return 1e12
	}
	return 1 / x
}

func (l *Line) bounds() mesh.Box {
	a, b := l.Origin.Sub(l.Direction.Scale(l.Behind)), l.Origin.Add(l.Direction.Scale(l.Ahead))
	if a.X > b.X {
		a.X, b.X = b.X, a.X
	}
	if a.Y > b.Y {
		a.Y, b.Y = b.Y, a.Y
	}
	if a.Z > b.Z {
		a.Z, b.Z = b.Z, a.Z
	}
	return mesh.Box{Min: a, Max: b}
}

func overlap(a, b *mesh.Box) bool {
	return a.Min.X <= b.Max.X && a.Max.X >= b.Min.X && a.Min.Y <= b.Max.Y && a.Max.Y >= b.Min.Y && a.Min.Z <= b.Max.Z && a.Max.Z >= b.Min.Z
}

func (l *Line) enters(b *mesh.Box, inverse mesh.Vec3) bool {
	from, to := clip(-l.Behind, l.Ahead, (b.Min.X-l.Origin.X)*inverse.X, (b.Max.X-l.Origin.X)*inverse.X)
	from, to = clip(from, to, (b.Min.Y-l.Origin.Y)*inverse.Y, (b.Max.Y-l.Origin.Y)*inverse.Y)
	from, to = clip(from, to, (b.Min.Z-l.Origin.Z)*inverse.Z, (b.Max.Z-l.Origin.Z)*inverse.Z)
	return from <= to+slack*l.Ahead
}

func clip(from, to, a, b float32) (float32, float32) {
	if a > b {
		a, b = b, a
	}
	if a > from {
		from = a
	}
	if b < to {
		to = b
	}
	return from, to
}
