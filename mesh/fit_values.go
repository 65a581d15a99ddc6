package mesh

// chartGap is the squared difference in UVs, over a face's area, that means another chart.
const chartGap = 0.25

// A valueFit minimises the differences between the samples' attributes and the result's.
type valueFit struct {
	*surface
	// masses are by face.
	masses []mass
	// pulls are by wedge, as the values are.
	pulls []float32
}

func fitValues(src *source, original, s *surface, samples []sample) {
	v := valueFit{s, make([]mass, len(s.faces)), make([]float32, len(s.values))}
	for i := range samples {
		if x := &samples[i]; x.to.face != none && src.alike(original, s, x) {
			v.add(original, x)
		}
	}
	own := make([]float32, len(s.origins))
	for i := range s.faces {
		f := &s.faces[i]
		v.masses[i].mirror()
		area := s.cross(f).Len() / 2
		for k, wedge := range &f.wedge {
			own[wedge] += v.masses[i][k][k] + valueDamping*area/6
		}
	}
	steps := make([]float32, s.channels)
	for range fitSweeps {
		for p := range s.points {
			if !s.points[p].touched {
				continue
			}
			ring, last := s.ring(uint32(p)), uint32(none)
			for _, c := range ring[:min(len(ring), walkFaces)] {
				if wedge := s.faces[c.face()].wedge[c.place()]; wedge != last && own[wedge] > 0 {
					v.settle(wedge, own[wedge], ring, steps)
					last = wedge
				}
			}
		}
	}
}

// alike reports whether a sample lies in the same primitive and the same chart on both surfaces.
func (src *source) alike(original, s *surface, x *sample) bool {
	from, to := &original.faces[x.from.face], &s.faces[x.to.face]
	if !src.sameMaterial(original.origins[from.wedge[0]], s.origins[to.wedge[0]]) {
		return false
	}
	var slid float32
	for j := src.uvFrom; j < s.channels; j++ {
		d := original.valueAt(x.from, j) - s.valueAt(x.to, j)
		slid += d * d
	}
	return !(slid > 0 && slid > chartGap*uvWeight*uvWeight*s.cross(to).Len())
}

func (s *surface) valueAt(where spot, channel int) float32 {
	wedges, values := &s.faces[where.face].wedge, s.values[channel:]
	a, b, c := values[int(wedges[0])*s.channels], values[int(wedges[1])*s.channels], values[int(wedges[2])*s.channels]
	return a + where.u*(b-a) + where.v*(c-a)
}

// add pulls the wedges of a sample's face toward its values.
func (v *valueFit) add(original *surface, x *sample) {
	w := x.to.weights()
	v.masses[x.to.face].add(&w, x.weight)
	n, from, to := v.channels, &original.faces[x.from.face].wedge, &v.faces[x.to.face].wedge
	sourceA, sourceB, sourceC := original.value(from[0])[:n], original.value(from[1])[:n], original.value(from[2])[:n]
	a, b, c := v.value(to[0])[:n], v.value(to[1])[:n], v.value(to[2])[:n]
	pullA, pullB, pullC := v.pull(to[0])[:n], v.pull(to[1])[:n], v.pull(to[2])[:n]
	fromU, fromV, weight := x.from.u, x.from.v, x.weight
	wA, wB, wC := w[0], w[1], w[2]
	for j, source := range sourceA {
		source += fromU*(sourceB[j]-source) + fromV*(sourceC[j]-source)
		miss := weight * (source - a[j] - wB*(b[j]-a[j]) - wC*(c[j]-a[j]))
		pullA[j] += wA * miss
		pullB[j] += wB * miss
		pullC[j] += wC * miss
	}
}

func (v *valueFit) pull(wedge uint32) []float32 { return v.pulls[int(wedge)*v.channels:][:v.channels] }

// settle moves a wedge of some mass to where it is pulled, and hands what that changes on to its neighbours. steps is scratch space.
func (v *valueFit) settle(wedge uint32, mass float32, ring []corner, steps []float32) {
	pull, values := v.pull(wedge)[:len(steps)], v.value(wedge)[:len(steps)]
	moved := false
	for j, x := range pull {
		steps[j] = x / mass
		values[j] += steps[j]
		moved = moved || x != 0
		pull[j] = 0
	}
	for i := 0; moved && i < len(ring); i++ {
		c := ring[i]
		if f := &v.faces[c.face()]; f.wedge[c.place()] == wedge {
			row := &v.masses[c.face()][c.place()]
			toNext, toPrev := row[c.next()], row[c.prev()]
			next, prev := v.pull(f.wedge[c.next()])[:len(steps)], v.pull(f.wedge[c.prev()])[:len(steps)]
			for j, step := range steps {
				next[j] -= toNext * step
				prev[j] -= toPrev * step
			}
		}
	}
}
