package layers

import (
	"context"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// Two layers are entangled, and have no order, if over entangledShare of their pairs lie where their sources cross.
const entangledShare = 0.15

// A memory learns the order of pairs from the sources, once each. It reads no source until it is asked about it.
type memory struct {
	*stack
	// origins gives those of each sheet.
	origins []func() []*origin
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

func newMemory(s *stack) *memory {
	m := &memory{stack: s, pierced: make([]bool, len(s.layers)), junctions: map[junction]bool{}}
	for i := range s.sheets {
		m.origins = append(m.origins, sync.OnceValue(s.sheets[i].origins))
	}
	return m
}

// order gives the pairs their verdicts, and returns those that have an order to keep.
func (m *memory) order(ctx context.Context, pairs []*pair) []*pair {
	pairs = m.suspects(pairs)
	box := m.aroundUnjudged(pairs)
	parallel.Ranges(len(pairs), runLength, func(lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		probe := probe{memory: m, box: box}
		for _, p := range pairs[lo:hi] {
			if !p.judged {
				p.verdict = probe.judge(p)
				p.judged = true
			}
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	m.overruleGrazes(pairs)
	for lo, hi := 0, 0; lo < len(pairs); lo = hi {
		for hi < len(pairs) && pairs[hi].own == pairs[lo].own {
			hi++
		}
		m.reconcile(pairs[lo:hi])
	}
	return slices.DeleteFunc(m.withoutJunctions(pairs), func(p *pair) bool { return !m.matters(p) })
}

// aroundUnjudged returns a box that holds all of the sources that judging some pairs can meet.
func (m *memory) aroundUnjudged(pairs []*pair) mesh.Box {
	box := mesh.EmptyBox()
	for _, p := range pairs {
		for _, face := range [2]uint32{p.own, p.other} {
			if !p.judged {
				a, b, c := m.corners(face)
				own := mesh.Box{Min: a, Max: a}.Extend(b).Extend(c)
				margin := mesh.Vec3{X: 1, Y: 1, Z: 1}.Scale(2 * m.faces[face].stray)
				box = box.Extend(own.Min.Sub(margin)).Extend(own.Max.Add(margin))
			}
		}
	}
	return box
}

// suspects drops the pairs within layers that pass through nothing. Those cannot be out of order,
// so a solid with thin parts costs no look at its source.
func (m *memory) suspects(pairs []*pair) []*pair {
	for _, p := range pairs {
		if p.low < -10*roundingShare && p.high > 10*roundingShare {
			m.pierced[m.faces[p.own].layer] = true
			m.pierced[m.faces[p.other].layer] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool {
		layer := m.faces[p.own].layer
		return layer == m.faces[p.other].layer && !m.pierced[layer]
	})
}

// reconcile compares the verdicts on one face's pairs, and notes its junctions.
// Where a reduced rim overhangs its source, the rest of the face speaks for it.
func (m *memory) reconcile(pairs []*pair) {
	var all span
	var strayed float32
	for _, p := range pairs {
		all = all.with(p.sourceGap)
		strayed = max(strayed, p.strayed)
	}
	for _, p := range pairs {
		if !all.bothSides() && !p.silent && !p.crossing() {
			continue
		}
		gaps := m.gapsWith(p.other, pairs)
		if p.silent && !gaps.bothSides() {
			p.sourceGap = gaps.least + gaps.most
			p.strayed = strayed
		}
		// A wall may have the back of one layer both behind it and before it, but not its front.
		if junctions := m.junctionsOf(p); p.crossing() || gaps.bothSides() && junctions[0].alike {
			for _, j := range junctions {
				m.junctions[j] = true
			}
		}
	}
}

// gapsWith returns the source gaps to faces on the same side of the same layer as one.
func (m *memory) gapsWith(face uint32, pairs []*pair) (gaps span) {
	g := &m.faces[face]
	for _, p := range pairs {
		if h := &m.faces[p.other]; !p.silent && h.layer == g.layer && h.normal.Dot(g.normal) > 0 {
			gaps = gaps.with(p.sourceGap)
		}
	}
	return gaps
}

func (m *memory) junctionsOf(p *pair) (all [3]junction) {
	f, g := &m.faces[p.own], &m.faces[p.other]
	for k, point := range m.pointsOf(p.own) {
		all[k] = junction{point, g.layer, f.normal.Dot(g.normal) > 0}
	}
	return all
}

// withoutJunctions drops the pairs that lie where the sources cross, and those of entangled layers.
// A reduction shifts the line where they cross, which does no harm.
func (m *memory) withoutJunctions(pairs []*pair) []*pair {
	if len(m.junctions) == 0 {
		return pairs
	}
	layersOf := func(p *pair) [2]uint32 {
		a, b := m.faces[p.own].layer, m.faces[p.other].layer
		return [2]uint32{min(a, b), max(a, b)}
	}
	excess := map[[2]uint32]float32{}
	pairs = slices.DeleteFunc(pairs, func(p *pair) bool {
		all := m.junctionsOf(p)
		if m.junctions[all[0]] || m.junctions[all[1]] || m.junctions[all[2]] {
			excess[layersOf(p)] += 1 - entangledShare
			return true
		}
		excess[layersOf(p)] -= entangledShare
		return false
	})
	return slices.DeleteFunc(pairs, func(p *pair) bool { return excess[layersOf(p)] > 0 })
}

// matters reports whether a pair has an order that is sure, and that would show if it were lost.
func (m *memory) matters(p *pair) bool {
	// Faces cannot be further out of order than they have strayed, unless the order is that of other faces.
	if p.sourceGap == 0 || -p.tightest() > 2*p.strayed+clearanceShare {
		return false
	}
	// Where two sides of one solid that face each other come to overlap, each hides what has gone into it.
	f, g := &m.faces[p.own], &m.faces[p.other]
	return p.sourceGap < 0 || f.layer != g.layer || !m.layers[f.layer].solid
}
