package mesh

import "slices"

// Weigh returns the primitives with an Importance: weight of the mean score of
// the faces around each point. scores holds one for each face of each primitive.
func Weigh(primitives []*Mesh, scores [][]float32, weight func(score float32) float32) []*Mesh {
	points := findPoints(primitives)
	sums := make([]float32, len(points.first))
	counts := make([]float32, len(points.first))
	for i, m := range primitives {
		of := points.pointsOf(i)
		for corner, v := range m.Indices {
			sums[of[v]] += scores[i][corner/3]
			counts[of[v]]++
		}
	}
	out := make([]*Mesh, len(primitives))
	for i, m := range primitives {
		importance := Attribute{Name: Importance, Width: 1}
		for _, p := range points.pointsOf(i) {
			importance.Values = append(importance.Values, weight(sums[p]/max(counts[p], 1)))
		}
		out[i] = &Mesh{Positions: m.Positions, Indices: m.Indices, Attributes: append(slices.Clone(m.Attributes), importance)}
	}
	return out
}

// buriedMargin is the share of the diagonal that Buried leaves around the faces that count.
const buriedMargin = 0.04

// Cull returns the primitives without the faces that are Buried, so the edge of a cut lies well out of sight.
func Cull(primitives []*Mesh, scores [][]float32) []*Mesh {
	out := make([]*Mesh, len(primitives))
	for i, buried := range Buried(primitives, scores) {
		m := primitives[i]
		kept := &Mesh{Positions: m.Positions, Attributes: m.Attributes}
		for f := range buried {
			if !buried[f] {
				kept.Indices = append(kept.Indices, m.Indices[3*f:][:3]...)
			}
		}
		out[i] = dropUnused(kept)
	}
	return out
}

// Buried marks the faces whose score is 0, except those within a short walk of one
// that scores more, such as a crevice that the scoring missed.
func Buried(primitives []*Mesh, scores [][]float32) [][]bool {
	points := findPoints(primitives)
	s := &surface{points: make([]point, len(points.first))}
	for _, v := range points.first {
		s.positions = append(s.positions, points.positions[v])
	}
	// left is how much further the walk may go from each point, or 0 if it has not come there.
	left := make([]float32, len(s.points))
	margin := buriedMargin * Bounds(s.positions).Size().Len()
	var pending []uint32
	for i, m := range primitives {
		of := points.pointsOf(i)
		for f, score := range scores[i] {
			corners := [3]uint32{of[m.Indices[3*f]], of[m.Indices[3*f+1]], of[m.Indices[3*f+2]]}
			s.faces = append(s.faces, face{point: corners})
			for _, p := range corners {
				if score > 0 && left[p] == 0 {
					left[p] = margin
					pending = append(pending, p)
				}
			}
		}
	}
	s.link()
	for ; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		for _, c := range s.ring(p) {
			for _, q := range s.faces[c.face()].point {
				if rest := left[p] - s.positions[q].Sub(s.positions[p]).Len(); rest > left[q]+margin/16 {
					left[q] = rest
					pending = append(pending, q)
				}
			}
		}
	}
	buried := make([][]bool, len(primitives))
	for i, m := range primitives {
		of := points.pointsOf(i)
		for f := range slices.Chunk(m.Indices, 3) {
			buried[i] = append(buried[i], left[of[f[0]]]+left[of[f[1]]]+left[of[f[2]]] == 0)
		}
	}
	return buried
}
