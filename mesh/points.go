package mesh

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A pointSet finds where the vertices of some primitives meet. A point is a
// place on the surface: its vertices have the same position in every pose.
type pointSet struct {
	// start holds the number of each primitive's first vertex, counting through
	// all of them, and then the total.
	start []uint32
	// of holds each vertex's point, and first each point's first vertex.
	of, first []uint32
	// positions and poses are by vertex. poses is nil when nothing deforms.
	positions []Vec3
	poses     []uint32
}

func findPoints(primitives []*Mesh) *pointSet {
	s := &pointSet{start: make([]uint32, len(primitives)+1)}
	for i, m := range primitives {
		s.start[i+1] = s.start[i] + uint32(len(m.Positions))
		if len(primitives) == 1 {
			s.positions = m.Positions
		} else {
			s.positions = append(s.positions, m.Positions...)
		}
	}
	s.poses = numberPoses(primitives, s.start)
	s.of, s.first = dedupe(len(s.positions), s)
	return s
}

func (s *pointSet) hash(first int, hashes []uint64) {
	for i := 0; s.poses != nil && i < len(hashes); i++ {
		hashes[i] = mix(hashes[i], uint64(s.poses[first+i]), 0)
	}
	columns{columnOf(s.positions)}.hash(first, hashes)
}

func (s *pointSet) match(first int, others []uint32) bool {
	if s.poses != nil && !matchEach(first, others, func(a, b uint32) bool { return s.poses[a] == s.poses[b] }) {
		return false
	}
	return columns{columnOf(s.positions)}.match(first, others)
}

func (s *pointSet) pose(vertex uint32) uint32 {
	if s.poses == nil {
		return 0
	}
	return s.poses[vertex]
}

// pointsOf returns the points of one primitive's vertices.
func (s *pointSet) pointsOf(primitive int) []uint32 {
	return s.of[s.start[primitive]:s.start[primitive+1]]
}

// numberPoses gives equal numbers to vertices that skins and morphs move alike.
func numberPoses(primitives []*Mesh, start []uint32) []uint32 {
	keys := poseKeys{start: start, offsets: make([][]*Attribute, len(primitives))}
	targets := 0
	for _, m := range primitives {
		joints := 0
		for _, a := range m.Attributes {
			if a.Name == Position {
				targets = max(targets, a.Target)
			} else if strings.HasPrefix(a.Name, "JOINTS_") {
				joints += a.Width
			}
		}
		keys.skin.Width = max(keys.skin.Width, 2*joints)
	}
	if keys.skin.Width == 0 && targets == 0 {
		return nil
	}
	total := int(start[len(primitives)])
	keys.skin.Values = make([]float32, total*keys.skin.Width)
	for i, m := range primitives {
		writeSkinKeys(m, &Attribute{Width: keys.skin.Width, Values: keys.skin.Values[int(start[i])*keys.skin.Width:]})
		keys.offsets[i] = make([]*Attribute, targets)
		for k, a := range m.Attributes {
			if a.Name == Position && a.Target > 0 {
				keys.offsets[i][a.Target-1] = &m.Attributes[k]
			}
		}
	}
	poses, _ := dedupe(total, &keys)
	return poses
}

// poseKeys compare the vertices of some primitives by their skin keys and their morph offsets, which are read in place.
type poseKeys struct {
	start []uint32
	skin  Attribute
	// offsets are by primitive and target. A nil one moves nothing.
	offsets [][]*Attribute
}

func (k *poseKeys) hash(first int, hashes []uint64) {
	columnsOf(k.skin).hash(first, hashes)
	for len(hashes) > 0 {
		targets, vertex, left := k.locate(uint32(first))
		own := hashes[:min(len(hashes), left)]
		for _, offsets := range targets {
			offsetsOf(offsets).hash(int(vertex), own)
		}
		first, hashes = first+len(own), hashes[len(own):]
	}
}

func (k *poseKeys) match(first int, others []uint32) bool {
	return columnsOf(k.skin).match(first, others) && matchEach(first, others, k.morphAlike)
}

func (k *poseKeys) morphAlike(a, b uint32) bool {
	ofA, a, _ := k.locate(a)
	ofB, b, _ := k.locate(b)
	for target := range ofA {
		if offsetsOf(ofA[target]).at(int(a)) != offsetsOf(ofB[target]).at(int(b)) {
			return false
		}
	}
	return true
}

// locate returns the offsets of a vertex's primitive, its number there, and how many that has from it on.
func (k *poseKeys) locate(vertex uint32) (targets []*Attribute, own uint32, left int) {
	next, _ := slices.BinarySearch(k.start, vertex+1)
	return k.offsets[next-1], vertex - k.start[next-1], int(k.start[next] - vertex)
}

// still is the offsets of a target that moves nothing.
var still = column{values: make([]float32, 3), width: 3}

func offsetsOf(a *Attribute) *column {
	if a == nil {
		return &still
	}
	return &column{a.Values, a.Width, 3}
}

// writeSkinKeys lists each vertex's joints and weights in one form, since
// exporters vary the order, the rounding and the joints of unused slots.
func writeSkinKeys(m *Mesh, key *Attribute) {
	var sets [][2]*Attribute
	for i, a := range m.Attributes {
		if set, ok := strings.CutPrefix(a.Name, "JOINTS_"); ok {
			if weights := m.Attribute("WEIGHTS_" + set); weights != nil && weights.Width == a.Width {
				sets = append(sets, [2]*Attribute{&m.Attributes[i], weights})
			}
		}
	}
	var pairs [][2]float32
	for v := uint32(0); len(sets) > 0 && int(v) < len(m.Positions); v++ {
		pairs = pairs[:0]
		for _, set := range sets {
			for k, weight := range set[1].At(v) {
				if steps := float32(math.Round(float64(weight) * 1021)); steps > 0 {
					pairs = append(pairs, [2]float32{set[0].At(v)[k], steps})
				}
			}
		}
		slices.SortFunc(pairs, func(a, b [2]float32) int { return cmp.Compare(a[0], b[0]) })
		for k, pair := range pairs {
			copy(key.At(v)[2*k:], pair[:])
		}
	}
}

// Border returns the points of the primitives, taken as one surface, that lie on open edges.
func Border(primitives ...*Mesh) (border []Vec3) {
	points := findPoints(primitives)
	for p, balance := range points.balances(primitives) {
		if balance != 0 {
			border = append(border, points.positions[points.first[p]])
		}
	}
	return border
}

// balances returns a number for each point that is 0 if its edges all have partners.
// Around such a point every neighbour comes once before it and once after, so their hashes cancel.
func (s *pointSet) balances(primitives []*Mesh) []uint32 {
	balances := make([]uint32, len(s.first))
	for i, m := range primitives {
		of := s.pointsOf(i)
		for f := 0; f+2 < len(m.Indices); f += 3 {
			a, b, c := of[m.Indices[f]], of[m.Indices[f+1]], of[m.Indices[f+2]]
			ha, hb, hc := scramble(a), scramble(b), scramble(c)
			balances[a] += hb - hc
			balances[b] += hc - ha
			balances[c] += ha - hb
		}
	}
	return balances
}
