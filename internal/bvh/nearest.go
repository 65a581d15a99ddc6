package bvh

import (
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// leastFacing is a cosine, above 0 so that the side of a box is not taken for its top.
const leastFacing = 0.05

// Nearest returns the nearest point to p within a distance, on the faces that
// look somewhat along facing, a unit vector. A zero facing takes every face.
func (t *Tree) Nearest(p, facing mesh.Vec3, within float32) (best Hit, found bool) {
	if len(t.triangles) == 0 {
		return best, false
	}
	type entry struct {
		node  uint32
		apart float32
	}
	var stack [stackSize]entry
	least := within * within
	for top := 1; top > 0; {
		top--
		if stack[top].apart >= least && stack[top].node != 0 {
			continue
		}
		n := &t.nodes[stack[top].node]
		if n.count == 0 {
			near, far := entry{n.first, apart(&t.nodes[n.first].box, p)}, entry{n.first + 1, apart(&t.nodes[n.first+1].box, p)}
			if near.apart > far.apart {
				near, far = far, near
			}
			stack[top], stack[top+1] = far, near
			top += 2
		}
		for i := n.first; i < n.first+n.count; i++ {
			tri := &t.triangles[i]
			if n := tri.ab.Cross(tri.ac); facing != (mesh.Vec3{}) && !(n.Dot(facing) > leastFacing*n.Len()) {
				continue
			}
			if u, v, d2 := Closest(p.Sub(tri.a), tri.ab, tri.ac); d2 < least {
				best, least, found = Hit{Face: tri.face, U: u, V: v}, d2, true
			}
		}
	}
	best.Distance = float32(math.Sqrt(float64(least)))
	return best, found
}

// apart returns the squared distance from a box to p.
func apart(b *mesh.Box, p mesh.Vec3) float32 {
	x, y, z := outside(p.X, b.Min.X, b.Max.X), outside(p.Y, b.Min.Y, b.Max.Y), outside(p.Z, b.Min.Z, b.Max.Z)
	return x*x + y*y + z*z
}

func outside(x, low, high float32) float32 {
	if x < low {
		return low - x
	} else if x > high {
		return x - high
	}
	return 0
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
