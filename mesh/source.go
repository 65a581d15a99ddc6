package mesh

import (
	"math"
	"slices"
)

// A source is the decimator's input, with the vertices of all its primitives
// numbered in one sequence.
type source struct {
	primitives []primitive
	// start holds the number of each primitive's first vertex.
	start  []uint32
	layout []channelGroup
	// channels is the width of the layout, and uvFrom its first UV channel.
	channels, uvFrom int
	// scale is a length in the surface's space, for each unit in the space of the parts' transforms.
	scale float64
	// anchored holds, once the result is final, an anchor for each of its points, or is nil.
	anchored []anchor
}

type primitive struct {
	*Mesh
	part int
	// toWork maps the part into the surface's space, and fromWork back.
	toWork, fromWork Matrix
	mirrored         bool
	// faceted is set when the primitive is shaded flat only because it is dense
	// enough to look smooth. Its normals are then made anew.
	faceted bool
	// unlit is set when those normals only guide the reduction, and are not written.
	unlit bool
	// weighed holds the attribute for each group of the layout, or nil, and
	// weights what its values are multiplied by.
	weighed []*Attribute
	weights []float32
	// movingByKey and skin are nil until moving and influences are called.
	movingByKey map[attributeKey]*Attribute
	skin        *Influences
}

// primitiveOf returns a source vertex's primitive, and its number there.
func (src *source) primitiveOf(vertex uint32) (int, uint32) {
	i, _ := slices.BinarySearch(src.start, vertex+1)
	return i - 1, vertex - src.start[i-1]
}

func (src *source) vertices() int {
	last := len(src.primitives) - 1
	return int(src.start[last]) + len(src.primitives[last].Positions)
}

func newSource(parts []Part, target int, smooth, shapeOnly bool) *source {
	src := &source{}
	var vertices uint32
	var area float64
	for i, part := range parts {
		toWork := centred(part)
		for _, m := range part.Primitives {
			src.primitives = append(src.primitives, primitive{Mesh: m, part: i, toWork: toWork, faceted: smooth && isFaceted(m)})
			src.start = append(src.start, vertices)
			vertices += uint32(len(m.Positions))
			area += float64(part.copies()) * m.areaUnder(&toWork)
		}
	}
	scale := 1.0
	if area > 0 && !math.IsInf(area, 0) {
		scale = math.Sqrt(float64(target) / area)
	}
	src.scale = scale
	src.layOut()
	for i := range src.primitives {
		p := &src.primitives[i]
		p.toWork = (&Matrix{0: scale, 5: scale, 10: scale, 15: 1}).Mul(&p.toWork)
		p.fromWork, _ = p.toWork.Inverse()
		p.mirrored = p.toWork.Determinant() < 0
		p.weigh(src.layout)
		p.unlit = shapeOnly && p.faceted && p.Attribute(Normal) == nil
		if p.unlit {
			p.weights[0] = facingWeight
		}
	}
	return src
}

// centred returns the part's transform, moved so that its middle is at the
// origin, where floats are finest.
func centred(part Part) Matrix {
	m := part.Transform
	// A transform that flattens the part could not be undone.
	size := math.Sqrt(m[0]*m[0] + m[1]*m[1] + m[2]*m[2] + m[4]*m[4] + m[5]*m[5] + m[6]*m[6] + m[8]*m[8] + m[9]*m[9] + m[10]*m[10])
	if !(math.Abs(m.Determinant()) > 1e-9*size*size*size) {
		m = Identity()
	}
	m[3], m[7], m[11], m[12], m[13], m[14], m[15] = 0, 0, 0, 0, 0, 0, 1
	box := EmptyBox()
	for _, p := range part.Primitives {
		box = box.Union(Bounds(p.Positions))
	}
	shift := Identity()
	c := box.Center()
	shift[12], shift[13], shift[14] = -float64(c.X), -float64(c.Y), -float64(c.Z)
	return m.Mul(&shift)
}

// isFaceted reports whether nearly every triangle of m is shaded flat.
func isFaceted(m *Mesh) bool {
	normals := m.Attribute(Normal)
	if normals == nil {
		// New normals would not follow the morph targets.
		return !slices.ContainsFunc(m.Attributes, func(a Attribute) bool { return a.Target > 0 })
	}
	smooth := 0
	for f := 0; f < len(m.Indices) && smooth*10 <= m.Triangles(); f += 3 {
		a := normals.Vec3(m.Indices[f])
		if a.Dot(normals.Vec3(m.Indices[f+1])) < 0.99999 || a.Dot(normals.Vec3(m.Indices[f+2])) < 0.99999 {
			smooth++
		}
	}
	return smooth*10 <= m.Triangles()
}

// surface builds the points and faces. Each corner's wedge is still its source vertex.
func (src *source) surface(parts []Part) *surface {
	triangles := 0
	for _, p := range src.primitives {
		triangles += p.Triangles()
	}
	s := &surface{faces: make([]face, 0, triangles)}
	first := 0
	for _, part := range parts {
		if len(part.Primitives) == 0 {
			continue
		}
		set := findPoints(part.Primitives)
		base := uint32(len(s.points))
		toWork := &src.primitives[first].toWork
		s.positions = slices.Grow(s.positions, len(set.first))
		s.points = slices.Grow(s.points, len(set.first))
		for _, v := range set.first {
			s.positions = append(s.positions, toWork.Point(set.positions[v]))
			s.points = append(s.points, point{origin: src.start[first] + v, copies: uint32(part.copies()), importance: 1})
		}
		for i, m := range part.Primitives {
			if a := m.Attribute(Importance); a != nil {
				for v, p := range set.pointsOf(i) {
					s.points[base+p].importance = a.Values[v]
				}
			}
			if a := m.Attribute(Tolerance); a != nil {
				for v, p := range set.pointsOf(i) {
					s.points[base+p].hold(a.Values[v], src.scale)
				}
			}
		}
		for i, m := range part.Primitives {
			of := set.pointsOf(i)
			offset := src.start[first+i]
			for f := 0; f+2 < len(m.Indices); f += 3 {
				a, b, c := m.Indices[f], m.Indices[f+1], m.Indices[f+2]
				if pa, pb, pc := of[a], of[b], of[c]; pa != pb && pb != pc && pc != pa {
					s.faces = append(s.faces, face{
						point: [3]uint32{base + pa, base + pb, base + pc},
						wedge: [3]uint32{offset + a, offset + b, offset + c},
					})
				}
			}
		}
		first += len(part.Primitives)
	}
	s.sortInSpace()
	s.link()
	return s
}

// sameMaterial reports whether two source vertices belong to one primitive.
func (src *source) sameMaterial(a, b uint32) bool {
	if len(src.primitives) == 1 {
		return true
	}
	i, _ := src.primitiveOf(a)
	return b-src.start[i] < uint32(len(src.primitives[i].Positions))
}
