package mesh

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A fan holds some of the faces around a point, one to a lane, as planes through that point.
type fan struct {
	normal directions
	// A face lies behind its three edges, and behind a plane that cuts off the sharp end at the point.
	leaving, coming, behind, far directions
	// reach is how far from the point the far edge lies.
	reach [lanes]float32
}

type directions struct{ x, y, z [lanes]float32 }

func (d *directions) set(lane int, v Vec3) { d.x[lane], d.y[lane], d.z[lane] = v.X, v.Y, v.Z }

func (d *directions) dot(lane int, v Vec3) float32 {
	return v.Dot(Vec3{d.x[lane], d.y[lane], d.z[lane]})
}

// fans find the nearest face around any point of a surface. Those of point p start at all[first[p]].
type fans struct {
	all   []fan
	first []uint32
}

// lay makes them for the surface as it now is.
func (fs *fans) lay(s *surface, frames []frame) {
	fs.first = resize(fs.first, len(s.points)+1)
	for p := range s.points {
		fs.first[p+1] = fs.first[p] + uint32(parallel.Count(min(len(s.ring(uint32(p))), walkFaces), lanes))
	}
	fs.all = resize(fs.all, int(fs.first[len(s.points)]))
	parallel.Ranges(len(s.points), patchPoints, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			own, ring := fs.all[fs.first[p]:fs.first[p+1]], s.ring(uint32(p))
			for i := range lanes * len(own) {
				own[i/lanes].reach[i%lanes] = -outOfReach
				if i < len(ring) {
					f, c := &s.faces[ring[i].face()], ring[i]
					a, b := s.positions[f.point[c.next()]].Sub(s.positions[p]), s.positions[f.point[c.prev()]].Sub(s.positions[p])
					own[i/lanes].set(i%lanes, a, b, frames[c.face()].normal)
				}
			}
		}
	})
}

// outOfReach is the distance to a lane with no face, or with one of no area.
const outOfReach = 1e18

// set takes the sides of a face that leave the point.
func (f *fan) set(lane int, a, b, normal Vec3) {
	unit := func(v Vec3) Vec3 { return v.Scale(1 / sqrt(v.Dot(v)+1e-37)) }
	far := unit(b.Sub(a)).Cross(normal)
	if normal != (Vec3{}) {
		f.reach[lane] = far.Dot(a)
	}
	a, b = unit(a), unit(b)
	f.normal.set(lane, normal)
	f.leaving.set(lane, a.Cross(normal))
	f.coming.set(lane, normal.Cross(b))
	f.behind.set(lane, a.Add(b).Scale(-0.5))
	f.far.set(lane, far)
}

// nearest returns the one of a point's corners whose face seems nearest to a sample at some offset from it, or none.
func (fs *fans) nearest(p uint32, ring []corner, offset, normal Vec3) []corner {
	least, found := math.Float32bits(outOfReach), ring[:0]
	for i := fs.first[p]; i < fs.first[p+1]; i++ {
		if score := fs.all[i].nearest(&offset, &normal); score < least {
			least, found = score, ring[lanes*(i-fs.first[p])+score%lanes:][:1]
		}
	}
	return found
}

// nearestPortably returns the bits of a squared distance, with its lane in the lowest three. Past a face's corners that is a little low.
func (f *fan) nearestPortably(offset, normal *Vec3) uint32 {
	least := uint32(none)
	for i := range lanes {
		if !(f.normal.dot(i, *normal) >= leastAgreement) {
			continue
		}
		// The bits of a negative number are a negative integer.
		bits := func(x float32) int32 { return int32(math.Float32bits(x)) }
		edges := max(bits(f.leaving.dot(i, *offset)), bits(f.coming.dot(i, *offset)), bits(f.far.dot(i, *offset)-f.reach[i]))
		out := math.Float32frombits(uint32(max(edges, bits(f.behind.dot(i, *offset)), 0)))
		height := f.normal.dot(i, *offset)
		least = min(least, math.Float32bits(height*height+out*out)&^(lanes-1)|uint32(i))
	}
	return least
}
