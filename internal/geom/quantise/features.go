package quantise

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// resolveFaces refines the steps at each face or line that is too thin for the coarsest.
func (g grid) resolveFaces(p *scene.Primitive, coarsest int) {
	if p.Topology == scene.Points {
		return
	}
	positions := p.Geometry.Positions
	morphs := offsets(p.Geometry)
	for face := range slices.Chunk(p.Geometry.Indices, p.Topology.Corners()) {
		var rest [3]mesh.Vec3
		for k, v := range face {
			rest[k] = positions[v]
		}
		least := breadth(rest[:len(face)])
		for _, a := range morphs {
			morphed := rest
			for k, v := range face {
				morphed[k] = rest[k].Add(a.Vec3(v))
			}
			if morphed != rest {
				least = min(least, breadth(morphed[:len(face)]))
			}
		}
		if least < math.Ldexp(faceSteps, coarsest) {
			for _, at := range rest[:len(face)] {
				g.limit(at, exponentBelow(least/faceSteps))
			}
		}
	}
}

// breadth returns a line's length or a triangle's least height. One that has none has none to lose, and gets infinity.
func breadth(corners []mesh.Vec3) float64 {
	ab := corners[1].Sub(corners[0])
	size := float64(ab.Len())
	if len(corners) == 3 {
		ac := corners[2].Sub(corners[0])
		longest := max(ab.Len(), ac.Len(), ac.Sub(ab).Len())
		size = float64(ab.Scale(1 / longest).Cross(ac).Len())
	}
	if !(size > float64(noise(corners[0]))) {
		return math.Inf(1)
	}
	return size
}

// A group is the surfaces whose coarsest step, in the world, is about the same.
type group struct {
	// world and local are each vertex's place in the scene and in its mesh, and scales the ratio of their units.
	world, local []mesh.Vec3
	scales       []float64
	indices      []uint32
}

func groups(instances []scene.Instance, coarsest map[*scene.Mesh]int) map[int]*group {
	byExponent := map[int]*group{}
	for _, in := range instances {
		var scale float64
		for axis := range slices.Chunk(in.World[:12], 4) {
			scale = max(scale, math.Hypot(math.Hypot(axis[0], axis[1]), axis[2]))
		}
		if scale == 0 {
			continue
		}
		exponent := coarsest[in.Mesh] + int(math.Ceil(math.Log2(scale)))
		if byExponent[exponent] == nil {
			byExponent[exponent] = &group{}
		}
		s := byExponent[exponent]
		primitives, _ := in.Mesh.Surfaces()
		for _, p := range primitives {
			for _, v := range p.Geometry.Indices {
				s.indices = append(s.indices, uint32(len(s.world))+v)
			}
			s.world = append(s.world, in.Positions(p)...)
			s.local = append(s.local, p.Geometry.Positions...)
			s.scales = append(s.scales, slices.Repeat([]float64{scale}, len(p.Geometry.Positions))...)
		}
	}
	return byExponent
}

// mostVisits of a tree's nodes for one vertex bound the work where surfaces pile up.
const mostVisits = 64

// resolveGaps refines the steps wherever a vertex lies just off a face, so that neither can pass through the other.
func (g grid) resolveGaps(instances []scene.Instance, coarsest map[*scene.Mesh]int) {
	all := groups(instances, coarsest)
	var near []uint32
	for faceExponent, faces := range all {
		if len(faces.indices) == 0 {
			continue
		}
		tree := bvh.New(faces.world, faces.indices)
		for vertexExponent, vertices := range all {
			reach := float32(math.Ldexp(gapSteps, max(faceExponent, vertexExponent)))
			margin := mesh.Vec3{X: reach, Y: reach, Z: reach}
			for v, at := range vertices.world {
				near = tree.Touching(near[:0], mesh.Box{Min: at.Sub(margin), Max: at.Add(margin)}, mostVisits)
				for _, face := range near {
					corners := faces.indices[3*face:][:3]
					if gap := faces.gap(at, corners); gap < reach {
						g.keepApart(vertices, gap, uint32(v))
						g.keepApart(faces, gap, corners...)
					}
				}
			}
		}
	}
}

// gap returns the distance from a point to a face, or infinity if they touch.
func (s *group) gap(p mesh.Vec3, corners []uint32) float32 {
	a, b, c := s.world[corners[0]], s.world[corners[1]], s.world[corners[2]]
	if p != a && p != b && p != c {
		_, _, distance2 := bvh.Closest(p.Sub(a), b.Sub(a), c.Sub(a))
		if gap := float32(math.Sqrt(float64(distance2))); gap > max(noise(a), noise(b), noise(c)) {
			return gap
		}
	}
	return float32(math.Inf(1))
}

func (g grid) keepApart(s *group, gap float32, vertices ...uint32) {
	for _, v := range vertices {
		g.limit(s.local[v], exponentBelow(float64(gap)/gapSteps/s.scales[v]))
	}
}
