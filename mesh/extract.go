package mesh

import (
	"math"
	"slices"
)

// extract turns a reduced surface back into parts.
func (src *source) extract(parts []Part, s *surface) []Part {
	faces := make([][]*face, len(src.primitives))
	for i := range s.faces {
		p, _ := src.primitiveOf(s.origins[s.faces[i].wedge[0]])
		faces[p] = append(faces[p], &s.faces[i])
	}
	out := slices.Clone(parts)
	ids := make([]uint32, len(s.origins))
	for i := range out {
		out[i].Primitives = nil
	}
	for i := range src.primitives {
		p := &src.primitives[i]
		m := p.Mesh
		if len(faces[i]) != m.Triangles() || slices.ContainsFunc(faces[i], s.changed) {
			m = src.build(p, s, faces[i], ids)
		}
		out[p.part].Primitives = append(out[p.part].Primitives, m)
	}
	return out
}

func (s *surface) changed(f *face) bool {
	return s.points[f.point[0]].touched || s.points[f.point[1]].touched || s.points[f.point[2]].touched
}

// build writes a vertex for each wedge, and then merges the equal ones. A flat
// face that has not changed stays flat, on vertices of its own. ids is zero for
// each wedge, which belongs to no other primitive.
func (src *source) build(p *primitive, s *surface, faces []*face, ids []uint32) *Mesh {
	flat := func(f *face) bool { return p.faceted && !p.unlit && !s.changed(f) }
	indices := make([]uint32, 0, 3*len(faces))
	vertices := uint32(0)
	for _, f := range faces {
		for _, wedge := range f.wedge {
			switch {
			case flat(f):
				indices = append(indices, vertices)
				vertices++
			case ids[wedge] == 0:
				indices = append(indices, vertices)
				vertices++
				ids[wedge] = vertices
			default:
				indices = append(indices, ids[wedge]-1)
			}
		}
	}
	m := p.blank(int(vertices))
	m.Indices = indices
	if p.faceted && !p.unlit && m.Attribute(Normal) == nil {
		m.Attributes = append(m.Attributes, Attribute{Name: Normal, Width: 3, Values: make([]float32, 3*vertices)})
	}
	motion := src.newMotionWriter(m)
	v := uint32(0)
	for i, f := range faces {
		for k := range 3 {
			if indices[3*i+k] != v {
				continue
			}
			src.writePoint(m, v, s, f.point[k])
			motion.add(s, f.point[k])
			src.writeWedge(m, v, s, f.wedge[k])
			if flat(f) {
				setVec3(m.Attribute(Normal).At(v), p.ownNormal(s.cross(f)))
			}
			orthonormalize(m, v, p.ownNormal(s.cross(f)))
			v++
		}
	}
	motion.write()
	merged := MergeEqual(m)
	dropDuplicates(merged)
	return merged
}

// writePoint sets the position of vertex v.
func (src *source) writePoint(m *Mesh, v uint32, s *surface, point uint32) {
	i, origin := src.primitiveOf(s.points[point].origin)
	p := &src.primitives[i]
	m.Positions[v] = p.Positions[origin]
	if at := s.positions[point]; at != p.toWork.Point(m.Positions[v]) {
		m.Positions[v] = p.fromWork.Point(at)
	}
}

// writeWedge sets the other attributes of vertex v.
func (src *source) writeWedge(m *Mesh, v uint32, s *surface, wedge uint32) {
	i, origin := src.primitiveOf(s.origins[wedge])
	p := &src.primitives[i]
	for k := range p.Attributes {
		if from := &p.Attributes[k]; !from.moves() {
			copy(m.Attributes[k].At(v), from.At(origin))
		}
	}
	values := s.value(wedge)
	for g, group := range src.layout {
		a := m.Attribute(group.name)
		for k := 0; a != nil && k < min(a.Width, group.width); k++ {
			to := &a.At(v)[k]
			x := values[group.at+k]
			if x == *to*p.weights[g] || math.IsNaN(float64(x-x)) { // unchanged, or overflowed
				continue
			}
			*to = x / p.weights[g]
			if group.name == Color {
				*to = min(1, max(0, *to))
			}
		}
	}
}

// orthonormalize makes the normal of vertex v a unit vector, and its tangent one at right angles.
func orthonormalize(m *Mesh, v uint32, facing Vec3) {
	normals := m.Attribute(Normal)
	if normals == nil {
		return
	}
	n := firstDirection(normals.Vec3(v), facing, Vec3{0, 1, 0})
	setVec3(normals.At(v), n)
	if tangents := m.Attribute(Tangent); tangents != nil {
		setVec3(tangents.At(v), firstDirection(n.Cross(tangents.Vec3(v)).Cross(n), n.Cross(Vec3{0, 0, 1}), Vec3{1, 0, 0}))
	}
}

// firstDirection returns the first of the vectors that has a direction, at length 1.
func firstDirection(vectors ...Vec3) Vec3 {
	for _, v := range vectors {
		if v.Len() > 1e-4 {
			return v.Unit()
		}
	}
	return Vec3{}
}

func setVec3(to []float32, v Vec3) { to[0], to[1], to[2] = v.X, v.Y, v.Z }
