package layers

import (
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// layerCosine is how near parallel two source faces must be to count as layers.
	layerCosine = 0.8
	// inset is how far from a corner of an overlap toward its middle the sources are asked about it.
	inset = 0.05
)

// A memory learns the order of pairs from the sources, once each. It reads no source until it is asked about it.
type memory struct {
	*stack
	// origins gives those of each sheet.
	origins []func() []*origin
	known   map[[2]uint32]verdict
	// pierced marks the layers that have been seen to pass through themselves or another.
	pierced []bool
	// junctions holds the points near which the sources cross.
	junctions map[junction]bool
}

// A junction is a point, and a layer through which its source passes nearby, the same way up or not.
type junction struct {
	point, layer uint32
	alike        bool
}

// A verdict is what the sources say of a pair.
type verdict struct {
	// gap is how far in front of the own face the other lay, or 0 if they coincide or it is not known.
	gap float32
	// silent is set if a source is missing there, and crossing if the sources cross.
	silent, crossing bool
}

func newMemory(s *stack) *memory {
	m := &memory{stack: s, known: map[[2]uint32]verdict{}, pierced: make([]bool, len(s.layers)), junctions: map[junction]bool{}}
	for i := range s.sheets {
		m.origins = append(m.origins, sync.OnceValue(s.sheets[i].origins))
	}
	return m
}

// order returns those of the pairs that have an order to keep, with their source gaps.
func (m *memory) order(pairs []pair) []pair {
	pairs = m.suspects(pairs)
	verdicts := make([]verdict, len(pairs))
	fresh := make([]bool, len(pairs))
	parallel.Ranges(len(pairs), runLength, func(lo, hi int) {
		probe := probe{memory: m}
		for i := lo; i < hi; i++ {
			v, known := m.known[[2]uint32{pairs[i].own, pairs[i].other}]
			if !known {
				v = probe.judge(&pairs[i])
			}
			verdicts[i], fresh[i] = v, !known
		}
	})
	if len(m.known) == 0 {
		m.known = make(map[[2]uint32]verdict, len(pairs))
	}
	for i := range pairs {
		if fresh[i] {
			m.known[[2]uint32{pairs[i].own, pairs[i].other}] = verdicts[i]
		}
	}
	for lo, hi := 0, 0; lo < len(pairs); lo = hi {
		for hi < len(pairs) && pairs[hi].own == pairs[lo].own {
			hi++
		}
		m.reconcile(pairs[lo:hi], verdicts[lo:hi])
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.sourceGap == 0 || m.atJunction(&p) })
}

func (m *memory) junctionsOf(p *pair) (all [3]junction) {
	f, g := &m.faces[p.own], &m.faces[p.other]
	for k, point := range m.pointsOf(p.own) {
		all[k] = junction{point, g.layer, f.normal.Dot(g.normal) > 0}
	}
	return all
}

// atJunction reports whether a pair lies where the sources cross. A reduction shifts that line, which does no harm.
func (m *memory) atJunction(p *pair) bool {
	all := m.junctionsOf(p)
	return m.junctions[all[0]] || m.junctions[all[1]] || m.junctions[all[2]]
}

// suspects drops the pairs within layers that pass through nothing. Those cannot be out of order,
// so a solid with thin parts costs no look at its source.
func (m *memory) suspects(pairs []pair) []pair {
	for _, p := range pairs {
		if p.low < -10*roundingShare && p.high > 10*roundingShare {
			m.pierced[m.faces[p.own].layer] = true
			m.pierced[m.faces[p.other].layer] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool {
		layer := m.faces[p.own].layer
		return layer == m.faces[p.other].layer && !m.pierced[layer]
	})
}

// reconcile sets the source gaps of one face's pairs, and notes its junctions.
// Where a reduced rim overhangs its source, the rest of the face speaks for it.
func (m *memory) reconcile(pairs []pair, verdicts []verdict) {
	var least, most float32
	for _, v := range verdicts {
		least, most = min(least, v.gap), max(most, v.gap)
	}
	mixed := least < 0 && most > 0
	for i, v := range verdicts {
		p := &pairs[i]
		p.sourceGap = v.gap
		if !mixed && !v.silent && !v.crossing {
			continue
		}
		least, most := m.gapsWith(p.other, pairs, verdicts)
		bothSides := least < 0 && most > 0
		if v.silent && !bothSides {
			p.sourceGap = least + most
		}
		// A wall may have the back of one layer both behind it and before it, but not its front.
		if junctions := m.junctionsOf(p); v.crossing || bothSides && junctions[0].alike {
			for _, j := range junctions {
				m.junctions[j] = true
			}
		}
	}
}

// gapsWith returns the least and the most, with 0, of the source gaps to faces on the same side of the same layer as one.
func (m *memory) gapsWith(face uint32, pairs []pair, verdicts []verdict) (least, most float32) {
	g := &m.faces[face]
	for k, v := range verdicts {
		if h := &m.faces[pairs[k].other]; h.layer == g.layer && h.normal.Dot(g.normal) > 0 {
			least, most = min(least, v.gap), max(most, v.gap)
		}
	}
	return least, most
}

// A probe is one task's scratch space for asking the sources.
type probe struct {
	*memory
	// guesses are the source faces last found on each side.
	guesses [2]uint32
}

// judge asks the sources in the middle of a pair's overlap and, if the pair is out of that order, at its two extremes.
func (b *probe) judge(p *pair) verdict {
	var o overlap
	b.overlap(p, &o)
	middle := o.middle()
	v := b.ask(p, &middle)
	if v.gap == 0 || v.gap > 0 && p.low > 0 || v.gap < 0 && p.high < 0 {
		return v
	}
	low, high := o.extremes()
	for _, corner := range [2]*spot{low, high} {
		near := corner.toward(&middle, inset)
		if b.ask(p, &near).gap*v.gap < 0 {
			return verdict{crossing: true}
		}
	}
	return v
}

// ask finds where the line through a spot meets the source of each face.
func (b *probe) ask(p *pair, at *spot) verdict {
	x, y, z := b.corners(p.own)
	from := x.Add(y.Sub(x).Scale(at.own.Y)).Add(z.Sub(x).Scale(at.own.Z))
	starts := [2]mesh.Vec3{from, from.Add(p.axis.Scale(at.gap))}
	reach := b.faces[p.own].stray + b.faces[p.other].stray
	var heights [2]float64
	var normals [2]mesh.Vec3
	for side, face := range [2]uint32{p.own, p.other} {
		f := &b.faces[face]
		layer := &b.layers[f.layer]
		source := b.origins[layer.sheet]()[layer.shell]
		facing := sign(f.normal.Dot(p.axis))
		line := bvh.Line{Origin: starts[side], Direction: p.axis.Scale(facing), Behind: reach, Ahead: reach}
		hit, found := source.tree().Cross(line, min(b.guesses[side], uint32(source.faces()-1)))
		if !found {
			return verdict{silent: true}
		}
		b.guesses[side] = hit.Face
		heights[side] = source.height(hit.Face, from, p.axis)
		normals[side] = source.cross(hit.Face).Unit().Scale(facing)
	}
	gap := float32(heights[1] - heights[0])
	if normals[0].Dot(normals[1]) < layerCosine || !(abs(gap) > roundingShare) {
		return verdict{}
	}
	return verdict{gap: gap}
}
