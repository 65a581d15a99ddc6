package mesh

import (
	"math"
	"slices"
)

// morphSum adds up how the morph targets move each vertex. Each target has its
// own share, so that two opposite ones do not cancel.
func (p *primitive) morphSum() *Attribute {
	sum := &Attribute{Width: 3, Values: make([]float32, 3*len(p.Positions))}
	origin := p.toWork.Point(Vec3{})
	for _, a := range p.Attributes {
		if a.Name == Position {
			share := float32(0.5 + math.Mod(float64(a.Target)/math.Phi, 1))
			for v := range uint32(len(p.Positions)) {
				setVec3(sum.At(v), sum.Vec3(v).Add(p.toWork.Point(a.Vec3(v)).Sub(origin).Scale(share)))
			}
		}
	}
	return sum
}

// jointSum gives each joint a vector about as long as the flesh that it moves,
// and blends those by each vertex's weights. An error in the weights then reads as
// the distance by which a bend would misplace the vertex, whatever clips a game plays.
func (p *primitive) jointSum() *Attribute {
	type body struct{ weight, x, y, z, square float64 }
	sets := p.Influences()
	bodies := map[float32]*body{}
	each := func(visit func(v uint32, joint, weight float32)) {
		for _, set := range sets {
			for i, weight := range set.Weights.Values {
				if weight > 0 {
					visit(uint32(i/set.Weights.Width), set.Joints.Values[i], weight)
				}
			}
		}
	}
	each(func(v uint32, joint, weight float32) {
		if bodies[joint] == nil {
			bodies[joint] = &body{}
		}
		at := p.toWork.Point(p.Positions[v])
		b := bodies[joint]
		w := float64(weight)
		*b = body{b.weight + w, b.x + w*float64(at.X), b.y + w*float64(at.Y), b.z + w*float64(at.Z), b.square + w*float64(at.Dot(at))}
	})
	vectors := map[float32]Vec3{}
	for joint, b := range bodies {
		radius := math.Sqrt(max(0, b.square/b.weight-(b.x*b.x+b.y*b.y+b.z*b.z)/(b.weight*b.weight)))
		// Joints that are near in number, as neighbours are, point far apart.
		z := 2*math.Mod(0.5+float64(joint)*math.Sqrt2, 1) - 1
		y, x := math.Sincos(2 * math.Pi * float64(joint) / math.Phi)
		across := math.Sqrt(max(0, 1-z*z))
		vectors[joint] = Vec3{float32(across * x), float32(across * y), float32(z)}.Scale(float32(radius))
	}
	sum := &Attribute{Width: 3, Values: make([]float32, 3*len(p.Positions))}
	each(func(v uint32, joint, weight float32) {
		setVec3(sum.At(v), sum.Vec3(v).Add(vectors[joint].Scale(weight)))
	})
	return sum
}

// An anchor is the corners of the source's face that lies nearest a point of the
// result, and their shares in it. The zero value is no anchor.
type anchor struct {
	vertices [3]uint32
	shares   [3]float32
}

// anchors finds where each point that has moved now lies on the source, by
// walking from where it began. It returns nil if nothing deforms.
func (src *source) anchors(original, result *surface) []anchor {
	if !slices.ContainsFunc(src.layout, func(g channelGroup) bool { return g.name == morphs || g.name == joints }) {
		return nil
	}
	began := make(map[uint32]uint32, len(result.points))
	for _, p := range result.points {
		began[p.origin] = none
	}
	for i, p := range original.points {
		if began[p.origin] == none {
			began[p.origin] = uint32(i)
		}
	}
	original.link()
	anchors := make([]anchor, len(result.points))
	frames := original.frames()
	for i, p := range result.points {
		if !p.touched || p.locked {
			continue
		}
		x := sample{position: result.positions[i], to: spot{face: none}, start: began[p.origin]}
		for _, c := range result.ring(uint32(i)) {
			x.normal = x.normal.Add(result.cross(&result.faces[c.face()]))
		}
		x.normal = x.normal.Unit()
		for range 4 {
			original.walk(&x, frames, nil)
		}
		if x.to.face != none {
			anchors[i].shares = x.to.weights()
			for k, corner := range &original.faces[x.to.face].point {
				anchors[i].vertices[k] = original.points[corner].origin
			}
		}
	}
	return anchors
}
