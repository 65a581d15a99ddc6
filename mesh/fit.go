package mesh

import (
	"math"
	"slices"
)

const (
	fitSweeps = 6
	// fitDamping and valueDamping hold each position and each value to its last
	// state, as a share of its samples' weight.
	fitDamping, valueDamping = 0.01, 0.03
	// nearMiss is the distance beyond which a sample pulls no harder, so that a
	// feature which has gone does not drag the surface after it.
	nearMiss = 0.02
	// chartGap is the squared difference in UVs, over a face's area, that means another chart.
	chartGap = 0.25
)

// A fitting pairs a result with samples of its source.
type fitting struct {
	original, result *surface
	samples          []sample
	contours         []contour
}

// newFitting takes the point that each of the original's has become, in remap.
func newFitting(original, result *surface, remap []uint32, contours []contour) *fitting {
	f := &fitting{original: original, result: result, samples: drawSamples(original, result, remap)}
	if len(contours) == 0 {
		return f
	}
	var surface, outline float32
	for i := range f.samples {
		x := &f.samples[i]
		root := float32(math.Cbrt(float64(original.points[original.faces[x.from.face].point[0]].importance)))
		x.weight *= root * root
		surface += x.weight
	}
	f.contours = make([]contour, 0, len(contours))
	for _, x := range contours {
		if x.start = remap[x.start]; x.start != none {
			f.contours = append(f.contours, x)
			outline += x.weight
		}
	}
	for i := range f.contours {
		f.contours[i].weight *= contourShare * surface / max(outline, 1e-9)
	}
	return f
}

// fit moves the result's points, and then its wedges' values, to where they
// are nearest the source in the least-squares sense (Hoppe et al., 1993).
// Collapses judge only their own step, so this is what removes their drift.
func (f *fitting) fit(src *source, thorough bool) {
	rounds := 1
	if len(f.contours) > 0 {
		rounds++
	}
	if thorough {
		rounds *= 4
	}
	for round := 0; ; round++ {
		frames := f.result.frames()
		f.result.pair(f.samples, frames)
		if round == rounds {
			break
		}
		f.result.pairContours(f.contours)
		fitPositions(f.result, f.samples, f.contours, frames)
	}
	if f.result.channels > 0 {
		fitValues(src, f.original, f.result, f.samples)
	}
}

// A mass sums, over a face's samples, the products of its corners' weights.
type mass [3][3]float32

func (m *mass) add(w [3]float32, weight float32) {
	for i := range m {
		wi := w[i] * weight
		m[i][0], m[i][1], m[i][2] = m[i][0]+wi*w[0], m[i][1]+wi*w[1], m[i][2]+wi*w[2]
	}
}

// A pointSums holds what pulls a point by itself: contours, and samples beyond the rims of its faces.
type pointSums struct {
	form sym3
	pull Vec3
}

// fitPositions minimises the samples' distances to the planes of their faces, and the contours' to the outlines.
func fitPositions(s *surface, samples []sample, contours []contour, frames []frame) {
	type faceSums struct {
		mass   mass
		height [3]float32
	}
	faces := make([]faceSums, len(s.faces))
	points := make([]pointSums, len(s.points))
	for i := range samples {
		x := &samples[i]
		if x.to.face == none {
			continue
		}
		f := &frames[x.to.face]
		w := x.to.weights()
		off := x.position.Sub(f.origin).Sub(f.u.Scale(x.to.u)).Sub(f.v.Scale(x.to.v))
		height, off2 := off.Dot(f.normal), off.Dot(off)
		weight := x.weight / sqrt(off2+nearMiss*nearMiss)
		if height*height >= 0.5*off2 || off2 < 1e-10 {
			sums := &faces[x.to.face]
			sums.mass.add(w, weight)
			for k := range w {
				sums.height[k] += weight * w[k] * height
			}
			continue
		}
		for k, p := range &s.faces[x.to.face].point {
			points[p].form.addOuter(off, weight*w[k]/off2)
			points[p].pull = points[p].pull.Add(off.Scale(weight * w[k]))
		}
	}

	links := s.pullToContours(contours, points)

	moves := make([]Vec3, len(s.points))
	dampings := make([]float32, len(s.points))
	for p := range points {
		form := &points[p].form
		for _, c := range s.ring(uint32(p)) {
			form.addOuter(frames[c.face()].normal, faces[c.face()].mass[c.place()][c.place()])
		}
		dampings[p] = s.damping(uint32(p)) * form.trace()
	}
	for range fitSweeps {
		for p := range points {
			if dampings[p] == 0 {
				continue
			}
			pull := points[p].pull
			for _, c := range s.ring(uint32(p)) {
				n := frames[c.face()].normal
				f, sums := &s.faces[c.face()], &faces[c.face()]
				row := &sums.mass[c.place()]
				pull = pull.Add(n.Scale(sums.height[c.place()] -
					row[c.next()]*n.Dot(moves[f.point[c.next()]]) - row[c.prev()]*n.Dot(moves[f.point[c.prev()]])))
				if links != nil {
					link := &links[c.face()]
					pull = pull.Sub(link[c.place()].apply(moves[f.point[c.next()]])).Sub(link[c.prev()].apply(moves[f.point[c.prev()]]))
				}
			}
			moves[p] = points[p].form.solve(pull, dampings[p], 1)
		}
	}
	for p, move := range moves {
		s.nudge(uint32(p), move)
	}
}

// damping returns how firmly a point is held, or 0 if it must stay. Samples
// cannot tell that a border or a seam has slid outward, so those are held.
func (s *surface) damping(p uint32) float32 {
	if s.points[p].locked || !s.points[p].touched {
		return 0
	}
	var balance uint32
	ring := s.ring(p)
	seam := false
	for _, c := range ring {
		f := &s.faces[c.face()]
		balance += scramble(f.point[c.next()]) - scramble(f.point[c.prev()])
		seam = seam || f.wedge[c.place()] != s.faces[ring[0].face()].wedge[ring[0].place()]
	}
	switch {
	case balance != 0:
		return 1
	case seam:
		return 10 * fitDamping
	}
	return fitDamping
}

// nudge moves p by as much of move as turns none of its faces far.
func (s *surface) nudge(p uint32, move Vec3) {
	from := s.positions[p]
	for tries := 0; tries < 3 && move.Dot(move) > 1e-8; tries++ {
		to := from.Add(move)
		turns := func(c corner) bool {
			f := &s.faces[c.face()]
			a, b := s.positions[f.point[c.next()]], s.positions[f.point[c.prev()]]
			before, after := a.Sub(from).Cross(b.Sub(from)), a.Sub(to).Cross(b.Sub(to))
			was, will := before.Len(), after.Len()
			return !(before.Dot(after) >= 0.9*was*will && will >= 0.5*was)
		}
		if !slices.ContainsFunc(s.ring(p), turns) {
			s.positions[p] = to
			return
		}
		move = move.Scale(0.5)
	}
}

// fitValues minimises the differences between the samples' attributes and the result's.
func fitValues(src *source, original, s *surface, samples []sample) {
	n := s.channels
	masses := make([]mass, len(s.faces))
	pulls := make([]float32, len(s.values)) // by wedge, as are changes
	miss := make([]float32, n)
	for i := range samples {
		x := &samples[i]
		if x.to.face == none {
			continue
		}
		from, to := &original.faces[x.from.face], &s.faces[x.to.face]
		if !src.sameMaterial(original.origins[from.wedge[0]], s.origins[to.wedge[0]]) {
			continue
		}
		clear(miss)
		original.addValues(miss, x.from, 1)
		s.addValues(miss, x.to, -1)
		var slid float32
		for _, d := range miss[src.uvFrom:] {
			slid += d * d
		}
		if slid > 0 && slid > chartGap*uvWeight*uvWeight*s.cross(to).Len() { // it lies in another chart
			continue
		}
		w := x.to.weights()
		masses[x.to.face].add(w, x.weight)
		for k, wedge := range &to.wedge {
			pull := pulls[int(wedge)*n:][:n]
			share := x.weight * w[k]
			for j, d := range miss {
				pull[j] += share * d
			}
		}
	}

	own := make([]float32, len(s.origins))
	for i := range s.faces {
		f := &s.faces[i]
		area := s.cross(f).Len() / 2
		for k, wedge := range &f.wedge {
			own[wedge] += masses[i][k][k] + valueDamping*area/6
		}
	}
	// Each step settles one wedge, and hands what that changes on to its neighbours.
	for range fitSweeps {
		for p := range s.points {
			if !s.points[p].touched {
				continue
			}
			ring := s.ring(uint32(p))
			for _, first := range ring[:min(len(ring), walkFaces)] {
				wedge := s.faces[first.face()].wedge[first.place()]
				pull := pulls[int(wedge)*n:][:n]
				moved := false
				values := s.value(wedge)
				for j := 0; j < n && own[wedge] > 0; j++ {
					miss[j] = pull[j] / own[wedge]
					values[j] += miss[j]
					moved = moved || pull[j] != 0
					pull[j] = 0
				}
				for i := 0; moved && i < len(ring); i++ {
					c := ring[i]
					if f := &s.faces[c.face()]; f.wedge[c.place()] == wedge {
						row := &masses[c.face()][c.place()]
						next, prev := pulls[int(f.wedge[c.next()])*n:][:n], pulls[int(f.wedge[c.prev()])*n:][:n]
						for j, step := range miss {
							next[j] -= row[c.next()] * step
							prev[j] -= row[c.prev()] * step
						}
					}
				}
			}
		}
	}
}

// addValues adds the values at a spot, times scale, to sum.
func (s *surface) addValues(sum []float32, where spot, scale float32) {
	wedges := &s.faces[where.face].wedge
	w := where.weights()
	a, b, c := s.value(wedges[0]), s.value(wedges[1]), s.value(wedges[2])
	for j := range sum {
		sum[j] += scale * (w[0]*a[j] + w[1]*b[j] + w[2]*c[j])
	}
}
