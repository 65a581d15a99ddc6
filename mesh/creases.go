package mesh

// maxNewCreases is the share of a thinned surface's vertices that may have sharp edges which the source had not.
const maxNewCreases = 0.05

// flatFaces counts the drawn faces that are shaded flat by normals of their own.
func (src *source) flatFaces(parts []Part) (faces int) {
	for _, p := range src.primitives {
		if p.faceted && p.Attribute(Normal) != nil {
			faces += p.Triangles() * parts[p.part].copies()
		}
	}
	return faces
}

// creased reports whether thinning has made sharp edges of the curves of primitives that have
// no normals. Theirs are made later, from the thinned faces, and would keep those edges hard.
func (src *source) creased(thinned []Part) bool {
	var results []*Mesh
	for _, part := range thinned {
		results = append(results, part.Primitives...)
	}
	// count weighs each primitive by its instances.
	count := func(of func(p *primitive, result *Mesh) int) (total float64) {
		for i := range src.primitives {
			if p := &src.primitives[i]; p.faceted && p.Attribute(Normal) == nil && results[i] != p.Mesh {
				total += float64(of(p, results[i]) * thinned[p.part].copies())
			}
		}
		return total
	}
	most := maxNewCreases * count(func(_ *primitive, result *Mesh) int { return len(result.Positions) })
	after := count(func(p *primitive, result *Mesh) int { return sharpVertices(result, &p.toWork) })
	return after > most && after-count(func(p *primitive, _ *Mesh) int { return sharpVertices(p.Mesh, &p.toWork) }) > most
}

// sharpVertices counts those at which groupCorners would find a crease.
func sharpVertices(m *Mesh, toWork *Matrix) (count int) {
	type vertex struct {
		position, normal Vec3
		sharp            bool
	}
	vertices := make([]vertex, len(m.Positions))
	for i, p := range m.Positions {
		vertices[i].position = toWork.Point(p)
	}
	for f := 0; f+2 < len(m.Indices); f += 3 {
		corners := [3]*vertex{&vertices[m.Indices[f]], &vertices[m.Indices[f+1]], &vertices[m.Indices[f+2]]}
		facing := corners[1].position.Sub(corners[0].position).Cross(corners[2].position.Sub(corners[0].position))
		least := creaseCosine * creaseCosine * facing.Dot(facing)
		for _, v := range corners {
			if agree := v.normal.Dot(facing); !v.sharp && (agree < 0 || agree*agree < least*v.normal.Dot(v.normal)) {
				v.sharp = true
				count++
			}
			v.normal = v.normal.Add(facing)
		}
	}
	return count
}
