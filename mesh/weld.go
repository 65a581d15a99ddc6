package mesh

import "github.com/voxkiln/voxkiln/internal/base/parallel"

// WeldStats count what Weld changed.
type WeldStats struct {
	// Snapped is the points that moved to close a crack.
	Snapped int
	// Degenerate is the triangles removed for having two corners at one point.
	Degenerate int
	// Duplicate is the triangles removed for repeating another's vertices in the same order.
	Duplicate int
	// Turned is the triangles reversed to agree with their neighbours.
	Turned int
}

// Weld merges equal vertices, and removes degenerate triangles, duplicate
// triangles and unused vertices. It leaves its arguments unchanged, and returns a
// mesh for each, which may be empty.
//
// The primitives are one surface. Points on its open edges that lie within 1e-5
// of the diagonal of each other move together, unless a skin or a morph target
// moves them differently. Hard edges and UV seams stay.
// A triangle of three distinct points in a line stays too: it seals a T-junction.
//
// A piece whose faces are wound both ways takes the side that most of its area has or, with
// normals, that they show. Normals that followed a reversed face turn with it. Pieces that agree
// with themselves, whichever way they face, and those that cannot, stay as they are.
func Weld(primitives ...*Mesh) ([]*Mesh, WeldStats) {
	var stats WeldStats
	welded := make([]*Mesh, len(primitives))
	for i, m := range primitives {
		welded[i] = MergeEqual(m)
	}
	points := findPoints(welded)
	balances := points.balances(welded)
	if joins := snapCracks(welded, points, balances); joins != nil {
		joined := make([]bool, len(joins))
		for p, q := range joins {
			if uint32(p) != q {
				stats.Snapped++
				joined[p], joined[q] = true, true
			}
		}
		for i, m := range welded {
			var met []uint32
			of := points.pointsOf(i)
			for v, p := range of {
				if joined[p] {
					of[v] = joins[p]
					m.Positions[v] = points.positions[points.first[joins[p]]]
					met = append(met, uint32(v))
				}
			}
			mergeAmong(m, met)
		}
		balances = points.balances(welded)
	}
	for i, m := range welded {
		stats.Degenerate += dropDegenerate(m, points.pointsOf(i))
	}
	miswound := mayBeMiswound(welded, points, balances)
	for i, m := range welded {
		// A repeated face uses no vertex of its own, so these two can work at once.
		var distinct bool
		parallel.Each(2, func(task int) {
			if task == 0 {
				welded[i] = dropUnused(m)
			} else {
				distinct = surelyDistinct(m)
			}
		})
		if !distinct {
			stats.Duplicate += dropDuplicates(welded[i])
		}
	}
	if miswound {
		stats.Turned = rewind(welded)
	}
	return welded, stats
}

// MergeEqual returns a copy of m in which no two vertices are equal.
func MergeEqual(m *Mesh) *Mesh {
	ids, firsts := dedupe(len(m.Positions), vertexKeys(m))
	if len(m.Indices) > len(ids) || !countsUp(m.Indices) {
		return m.renumber(ids, firsts)
	}
	out := m.Pick(firsts)
	out.Indices = ids[:len(m.Indices)]
	return out
}

// countsUp reports whether each corner has the next vertex, as in an export that shares none.
func countsUp(indices []uint32) bool {
	for i, v := range indices {
		if v != uint32(i) {
			return false
		}
	}
	return true
}

// mergeAmong makes m's faces use one of each set of equal vertices in a list. The others are left unused.
func mergeAmong(m *Mesh, vertices []uint32) {
	ids, firsts := dedupe(len(vertices), vertexKeys(m.Pick(vertices)))
	if len(firsts) == len(vertices) {
		return
	}
	// A shift of 0 leaves a vertex as it is.
	shifts := make([]uint32, len(m.Positions))
	for i, v := range vertices {
		shifts[v] = v - vertices[firsts[ids[i]]]
	}
	parallel.Ranges(len(m.Indices), runLength, func(lo, hi int) {
		for i, v := range m.Indices[lo:hi] {
			m.Indices[lo+i] = v - shifts[v]
		}
	})
}

// renumber returns a mesh of the vertices in kept, where vertex v has become ids[v].
func (m *Mesh) renumber(ids, kept []uint32) *Mesh {
	out := m.Pick(kept)
	out.Indices = make([]uint32, len(m.Indices))
	parallel.Ranges(len(m.Indices), runLength, func(lo, hi int) {
		for i, v := range m.Indices[lo:hi] {
			out.Indices[lo+i] = ids[v]
		}
	})
	return out
}

// Pick returns a mesh with no faces, and a copy of each vertex in the list.
func (m *Mesh) Pick(vertices []uint32) *Mesh {
	out := m.blank(len(vertices))
	parallel.Ranges(len(vertices), runLength, func(lo, hi int) {
		for i, v := range vertices[lo:hi] {
			out.Positions[lo+i] = m.Positions[v]
		}
		for k := range m.Attributes {
			from := &m.Attributes[k]
			from.gather(out.Attributes[k].Values[lo*from.Width:], vertices[lo:hi])
		}
	})
	return out
}

// gather copies the values of some vertices.
func (a *Attribute) gather(out []float32, vertices []uint32) {
	width, values := a.Width, a.Values
	if width == 3 {
		for i, v := range vertices {
			*(*[3]float32)(out[3*i:]) = [3]float32(values[3*int(v):])
		}
		return
	}
	for i, v := range vertices {
		for c, x := range a.At(v) { // A call of copy would cost more than these few numbers.
			out[i*width+c] = x
		}
	}
}

// blank returns zeroed vertices with m's attributes.
func (m *Mesh) blank(vertices int) *Mesh {
	out := &Mesh{Positions: make([]Vec3, vertices)}
	for _, a := range m.Attributes {
		a.Values = make([]float32, vertices*a.Width)
		out.Attributes = append(out.Attributes, a)
	}
	return out
}

func dropDegenerate(m *Mesh, pointOf []uint32) int {
	before := m.Triangles()
	kept := 0
	for f := 0; f < 3*before; f += 3 {
		a, b, c := m.Indices[f], m.Indices[f+1], m.Indices[f+2]
		if pa, pb, pc := pointOf[a], pointOf[b], pointOf[c]; pa != pb && pb != pc && pc != pa {
			m.Indices[kept], m.Indices[kept+1], m.Indices[kept+2] = a, b, c
			kept += 3
		}
	}
	m.Indices = m.Indices[:kept]
	return before - m.Triangles()
}

// dropDuplicates keeps a triangle's reverse, which is how a sheet gets two sides.
func dropDuplicates(m *Mesh) int {
	before := m.Triangles()
	_, firsts := dedupe(before, faceKeys(m.Indices))
	for to, from := range firsts {
		if uint32(to) != from {
			copy(m.Indices[3*to:], m.Indices[3*from:3*from+3])
		}
	}
	m.Indices = m.Indices[:3*len(firsts)]
	return before - m.Triangles()
}

// surelyDistinct reports whether a quick look finds that no face repeats another.
// It compares those with the same lowest vertex, and gives up at the hub of a large fan.
func surelyDistinct(m *Mesh) bool {
	const longest = 32
	type link struct{ others, next uint32 }
	heads := make([]uint32, len(m.Positions))
	links := make([]link, m.Triangles()+1)
	for f := range m.Triangles() {
		a, b, c := m.Indices[3*f], m.Indices[3*f+1], m.Indices[3*f+2]
		// The hash is the same from any corner, and another for the reverse.
		head := &heads[min(a, b, c)]
		others := scramble(a)*b + scramble(b)*c + scramble(c)*a
		for at, n := *head, 0; at != 0; at, n = links[at].next, n+1 {
			if n == longest || links[at].others == others && faceKeys(m.Indices).equal(at-1, uint32(f)) {
				return false
			}
		}
		links[f+1] = link{others, *head}
		*head = uint32(f + 1)
	}
	return true
}

func dropUnused(m *Mesh) *Mesh {
	if ids, kept := firstUses(m); len(kept) < len(m.Positions) {
		return m.renumber(ids, kept)
	}
	return m
}

// firstUses numbers the vertices in the order that the triangles reach them.
func firstUses(m *Mesh) (ids, kept []uint32) {
	ids = filled(len(m.Positions), none)
	kept = make([]uint32, 0, len(m.Positions))
	for _, v := range m.Indices {
		if ids[v] == none {
			ids[v] = uint32(len(kept))
			kept = append(kept, v)
		}
	}
	return ids, kept
}

func filled(n int, value uint32) []uint32 {
	s := make([]uint32, n)
	for i := range s {
		s[i] = value
	}
	return s
}
