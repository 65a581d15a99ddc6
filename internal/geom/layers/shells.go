package layers

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// unmatched stands for the source shell of a result's shell that is like none.
	unmatched = -1
	// mostUnlike is how far a shell's portrait may be from its source's, as a share of its diagonal.
	mostUnlike = 0.5
	// paintWeight is what a difference of 1 in mean colour or UV counts for, as a share of the diagonal.
	paintWeight = 0.2
	// matchProbes bounds the source shells with which one is compared.
	matchProbes = 256
)

// A portrait sums up a shell. Where layers are closer than a reduction's error,
// nearness cannot tell which of them a face came from, but their portraits can.
type portrait struct {
	box  mesh.Box
	area float32
	// centre and normal are means over the area. bulge is the mean height of the faces over
	// the centre, which is negative for a shell that faces inwards.
	centre, normal mesh.Vec3
	bulge          float32
	// paint is the mean colour, and the mean UV.
	paint [2]mesh.Vec3
}

// portray returns the portraits of a surface's shells. Each of the paints may be nil.
func portray(s Surface, shellOf []uint32, count int, paints [2]*mesh.Attribute) []portrait {
	all := make([]portrait, count)
	for i, box := range mesh.ShellBounds(s.Positions, shellOf, count) {
		all[i].box = box
	}
	// weights holds the area around each vertex, if there is paint.
	var weights []float32
	if paints != [2]*mesh.Attribute{} {
		weights = make([]float32, len(s.Positions))
	}
	for corners := s.Indices; len(corners) >= 3; corners = corners[3:] {
		p := &all[shellOf[corners[0]]]
		a := s.Positions[corners[0]]
		ab, ac := s.Positions[corners[1]].Sub(a), s.Positions[corners[2]].Sub(a)
		normal := ab.Cross(ac).Scale(0.5)
		area := normal.Len()
		middle := ab.Add(ac).Scale(1. / 3).Add(a.Sub(p.box.Min))
		p.area += area
		p.centre = p.centre.Add(middle.Scale(area))
		p.normal = p.normal.Add(normal)
		p.bulge += normal.Dot(middle)
		if weights != nil {
			weights[corners[0]] += area
			weights[corners[1]] += area
			weights[corners[2]] += area
		}
	}
	for k, paint := range paints {
		for v := 0; paint != nil && v < len(weights); v++ {
			at := paint.At(uint32(v))
			value := mesh.Vec3{X: at[0], Y: at[1]}
			if len(at) > 2 {
				value.Z = at[2]
			}
			sum := &all[shellOf[v]].paint[k]
			*sum = sum.Add(value.Scale(weights[v] / 3))
		}
	}
	for i := range all {
		p := &all[i]
		if p.area == 0 {
			continue
		}
		share := 1 / p.area
		p.centre, p.normal = p.centre.Scale(share), p.normal.Scale(share)
		p.bulge = p.bulge*share - p.normal.Dot(p.centre)
		p.centre = p.centre.Add(p.box.Min)
		p.paint = [2]mesh.Vec3{p.paint[0].Scale(share), p.paint[1].Scale(share)}
	}
	return all
}

// solid reports whether the shell faces outwards, and is closed or nearly so.
func (p *portrait) solid() bool { return p.bulge > 0 && p.normal.Len() < 0.25 }

// unlike returns the squared differences in shape and in paint, as shares of p's diagonal.
func (p *portrait) unlike(q *portrait) (shape, paint float32) {
	square := func(v mesh.Vec3) float32 { return v.Dot(v) }
	lengths := square(p.box.Min.Sub(q.box.Min)) + square(p.box.Max.Sub(q.box.Max)) + square(p.centre.Sub(q.centre))
	lengths += square(mesh.Vec3{X: 2 * (p.bulge - q.bulge), Y: (sqrt(p.area) - sqrt(q.area)) / 2})
	shape = lengths/square(p.box.Size()) + square(p.normal.Sub(q.normal))/4
	return shape, paintWeight * paintWeight * (square(p.paint[0].Sub(q.paint[0])) + square(p.paint[1].Sub(q.paint[1])))
}

// A match names the source shell of a result's shell, or is unmatched.
type match struct {
	shell int
	// doubtful is set when another is nearly as like it.
	doubtful bool
}

type candidate struct {
	result, source int
	cost           float32
}

// matchShells gives each of a result's shells a source shell of its own, the most alike first.
func matchShells(results, sources []portrait) []match {
	candidates := listCandidates(results, sources)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	matches := slices.Repeat([]match{{shell: unmatched}}, len(results))
	costs := make([]float32, len(results))
	taken := make([]bool, len(sources))
	for _, c := range candidates {
		m := &matches[c.result]
		switch {
		case m.shell != unmatched:
			m.doubtful = m.doubtful || c.cost <= 4*costs[c.result]
		case taken[c.source]:
			m.doubtful = true
		default:
			m.shell = c.source
			costs[c.result] = c.cost
			taken[c.source] = true
		}
	}
	return matches
}

// listCandidates compares each result with the sources whose centres are nearest along a slanting line.
func listCandidates(results, sources []portrait) (candidates []candidate) {
	along := func(p *portrait) float32 { return p.centre.Dot(mesh.Vec3{X: 0.48, Y: 0.6, Z: 0.64}) }
	var order []int
	for i := range sources {
		if sources[i].area > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(along(&sources[a]), along(&sources[b])) })
	for r := range results {
		p := &results[r]
		if p.area == 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(order, along(p), func(i int, x float32) int { return cmp.Compare(along(&sources[i]), x) })
		for _, source := range order[max(0, at-matchProbes/2):min(len(order), at+matchProbes/2)] {
			shape, paint := p.unlike(&sources[source])
			if shape <= mostUnlike*mostUnlike && !math.IsNaN(float64(paint)) {
				candidates = append(candidates, candidate{r, source, shape + paint})
			}
		}
	}
	return candidates
}
