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
	var importance, root float32
	for i := range f.samples {
		x := &f.samples[i]
		if own := original.points[original.faces[x.from.face].point[0]].importance; own != importance {
			importance, root = own, cubeRoot(own)
		}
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
	var fans fans
	pair := func() []frame {
		frames := f.result.frames()
		f.result.pair(f.samples, frames, &fans)
		return frames
	}
	for range rounds {
		frames := pair()
		f.result.pairContours(f.contours)
		fitPositions(f.result, f.samples, f.contours, frames)
	}
	if src.writesValues() {
		pair()
		fitValues(src, f.original, f.result, f.samples)
	}
}

// A mass sums, over a face's samples, the products of its corners' weights.
type mass [3][3]float32

func (m *mass) add(w *[3]float32, weight float32) {
	a, b, c := w[0]*weight, w[1]*weight, w[2]*weight
	m[0][0] += a * w[0]
	m[0][1] += a * w[1]
	m[0][2] += a * w[2]
	m[1][1] += b * w[1]
	m[1][2] += b * w[2]
	m[2][2] += c * w[2]
}

// mirror completes it, as add fills only one half.
func (m *mass) mirror() { m[1][0], m[2][0], m[2][1] = m[0][1], m[0][2], m[1][2] }

// cubeRoot is right to about five digits, for a positive number.
func cubeRoot(x float32) float32 {
	root := math.Float32frombits(math.Float32bits(x)/3 + 127<<23*2/3 - 1<<18) // A third of the exponent is within 4%.
	for range 2 {
		root = (2*root + x/(root*root)) * (1. / 3)
	}
	return root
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
			sums.mass.add(&w, weight)
			height *= weight
			sums.height[0] += height * w[0]
			sums.height[1] += height * w[1]
			sums.height[2] += height * w[2]
			continue
		}
		for k, p := range &s.faces[x.to.face].point {
			points[p].form.addOuter(off, weight*w[k]/off2)
			points[p].pull = points[p].pull.Add(off.Scale(weight * w[k]))
		}
	}

	for i := range faces {
		faces[i].mass.mirror()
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
