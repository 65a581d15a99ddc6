package mesh

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
)

// overlayCosine marks two faces that leave an edge the same way as one laid over the other. Neither is the wrong way round.
const overlayCosine = 0.95

// edgeKeys compares edges, each the two points that it goes from and to, whichever way they go.
type edgeKeys [][2]uint32

func (e edgeKeys) hash(first int, hashes []uint64) {
	for i, ends := range e[first : first+len(hashes)] {
		hashes[i] = mix(hashes[i], uint64(min(ends[0], ends[1])), uint64(max(ends[0], ends[1])))
	}
}

func (e edgeKeys) match(first int, others []uint32) bool { return matchEach(first, others, e.equal) }

func (e edgeKeys) equal(a, b uint32) bool {
	return e[a] == e[b] || e[a] == [2]uint32{e[b][1], e[b][0]}
}

// mayBeMiswound reports whether two more faces run along some edge one way than the other. Both ends of such an edge
// are out of balance, so a closed surface costs nothing, and an open one little more than its borders.
func mayBeMiswound(primitives []*Mesh, points *pointSet, balances []uint32) bool {
	if !slices.ContainsFunc(balances, func(balance uint32) bool { return balance != 0 }) {
		return false
	}
	var edges edgeKeys
	for i, m := range primitives {
		of := points.pointsOf(i)
		for f := 0; f+2 < len(m.Indices); f += 3 {
			a, b, c := of[m.Indices[f]], of[m.Indices[f+1]], of[m.Indices[f+2]]
			if balances[a]|balances[b] == 0 {
				continue
			}
			for _, ends := range [3][2]uint32{{a, b}, {b, c}, {c, a}} {
				if balances[ends[0]] != 0 && balances[ends[1]] != 0 {
					edges = append(edges, ends)
				}
			}
		}
	}
	ids, firsts := dedupe(len(edges), edges)
	sums := make([]int32, len(firsts))
	for i, id := range ids {
		if edges[i] == edges[firsts[id]] {
			sums[id]++
		} else {
			sums[id]--
		}
	}
	return slices.ContainsFunc(sums, func(sum int32) bool { return sum < -1 || sum > 1 })
}

// rewind turns over the faces that disagree with the rest of their piece, and counts them. It replaces the primitives that change.
func rewind(primitives []*Mesh) (turned int) {
	sides := joinSides(primitives)
	// A root's vote is the area that its faces would show if they took that side.
	votes := make([]float64, len(sides))
	// present counts the faces that are on a root's side as they are.
	present := make([]uint32, len(sides))
	var side uint32
	for _, m := range primitives {
		normals := m.Attribute(Normal)
		for f := range m.Triangles() {
			cross := m.cross(f)
			shown := side
			if normals != nil && sumAt(normals, m.Indices[3*f:]).Dot(cross) < 0 {
				shown++
			}
			votes[sides.Root(shown)] += float64(cross.Len())
			present[sides.Root(side)]++
			side += 2
		}
	}
	side = 0
	for i, m := range primitives {
		wrong := make([]bool, m.Triangles())
		before := turned
		for f := range wrong {
			// The two roots are one in a piece with one side, such as a Möbius strip.
			own, other := sides.Root(side), sides.Root(side+1)
			outvoted := votes[other] > votes[own] || votes[other] == votes[own] && other < own
			if outvoted && present[other] > 0 {
				wrong[f] = true
				turned++
			}
			side += 2
		}
		if turned > before {
			primitives[i] = turnOver(m, wrong)
		}
	}
	return turned
}

// joinSides returns the sets of sides that continue each other, where 2f is the front of face f, counting through all
// the primitives, and 2f+1 its back. Only an edge of exactly two faces joins any, so fans and two-sided sheets stay apart.
func joinSides(primitives []*Mesh) disjoint.Sets[uint32] {
	points := findPoints(primitives)
	var edges edgeKeys
	var normals []Vec3
	for i, m := range primitives {
		of := points.pointsOf(i)
		edges = slices.Grow(edges, len(m.Indices))
		for f := range m.Triangles() {
			a, b, c := of[m.Indices[3*f]], of[m.Indices[3*f+1]], of[m.Indices[3*f+2]]
			edges = append(edges, [2]uint32{a, b}, [2]uint32{b, c}, [2]uint32{c, a})
			normals = append(normals, m.cross(f).Unit())
		}
	}
	ids, firsts := dedupe(len(edges), edges)
	uses := make([]uint32, len(firsts))
	for _, id := range ids {
		uses[id]++
	}
	sides := disjoint.New[uint32](2 * len(normals))
	for i, id := range ids {
		first := firsts[id]
		if uses[id] != 2 || first == uint32(i) {
			continue
		}
		f, g := first/3, uint32(i/3)
		var twist uint32
		if edges[i] == edges[first] {
			if normals[f].Dot(normals[g]) > overlayCosine {
				continue
			}
			twist = 1
		}
		sides.Join(2*f, 2*g+twist)
		sides.Join(2*f+1, 2*g+1-twist)
	}
	return sides
}

// cross returns a face's normal at twice its area.
func (m *Mesh) cross(face int) Vec3 {
	f := m.Indices[3*face:][:3]
	return m.Positions[f[1]].Sub(m.Positions[f[0]]).Cross(m.Positions[f[2]].Sub(m.Positions[f[0]]))
}

func sumAt(a *Attribute, corners []uint32) Vec3 {
	return a.Vec3(corners[0]).Add(a.Vec3(corners[1])).Add(a.Vec3(corners[2]))
}

// turnOver returns m with some faces reversed, and may write to m's indices. A normal that followed such a face turns
// with it, and so do its tangent and their morph offsets, as they do when a double-sided material is seen from behind.
func turnOver(m *Mesh, wrong []bool) *Mesh {
	// A follower may have other faces too, so a copy of it turns.
	count := len(m.Positions)
	kept := []uint32(disjoint.New[uint32](count))
	copies := make([]uint32, count)
	for v, follows := range followers(m, wrong) {
		if follows {
			copies[v] = uint32(len(kept))
			kept = append(kept, uint32(v))
		}
	}
	for f := range wrong {
		if !wrong[f] {
			continue
		}
		corners := m.Indices[3*f:][:3]
		corners[1], corners[2] = corners[2], corners[1]
		for k, v := range corners {
			corners[k] = max(v, copies[v])
		}
	}
	if len(kept) == count {
		return m
	}
	out := m.Pick(kept)
	out.Indices = m.Indices
	for _, a := range out.Attributes {
		if a.Name == Normal || a.Name == Tangent {
			for i := count * a.Width; i < len(a.Values); i++ {
				a.Values[i] = 0 - a.Values[i] // A plain minus would make -0.
			}
		}
	}
	return dropUnused(MergeEqual(out))
}

// followers marks the vertices whose normals side with their wrong faces, more than with their others.
func followers(m *Mesh, wrong []bool) []bool {
	normals := m.Attribute(Normal)
	if normals == nil {
		return nil
	}
	leanings := make([]float32, len(m.Positions))
	used := make([]bool, len(m.Positions))
	for f := range wrong {
		facing := m.cross(f).Unit()
		if wrong[f] {
			facing = facing.Scale(-1)
		}
		for _, v := range m.Indices[3*f:][:3] {
			leanings[v] += normals.Vec3(v).Dot(facing)
			used[v] = used[v] || wrong[f]
		}
	}
	for v, leaning := range leanings {
		used[v] = used[v] && leaning < 0
	}
	return used
}
