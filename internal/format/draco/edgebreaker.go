package draco

import "slices"

// The symbols say how a face joins those that are there. The decoder meets them last first.
const (
	topologyC = iota // both other edges are on the front
	topologyS        // it joins two fronts
	topologyL
	topologyR
	topologyE // it stands alone
)

// The traversal types, which say how symbols are coded.
const standardEdgebreaker, valenceEdgebreaker = 0, 2

// A valence traversal has a context for each valence between these.
const minValence, maxValence = 2, 7

// A topologySplit is a handle: where a front meets itself, by the encoder's numbers for the symbols.
type topologySplit struct {
	source, split int
	right         bool
}

// A front rebuilds the faces.
type front struct {
	*table
	activeCorners []corner
	valences      []int32
	// splitActiveCorners holds, by face, the corner that a topology split has left for its S symbol.
	splitActiveCorners map[int]corner
}

func (d *decoder) readEdgebreaker() {
	traversalType := d.byte()
	if traversalType != standardEdgebreaker && traversalType != valenceEdgebreaker {
		unsupported("edgebreaker coding %d", traversalType)
	}
	d.varint() // the vertices, which the faces give too
	faces := d.varint()
	seamSets := int(d.byte())
	symbols := d.varint()
	d.varint() // the splits
	require(symbols <= faces)
	d.reserve(3*faces, 24*(1+seamSets))
	splits := d.readTopologySplits(faces)

	var plain bitReader
	if traversalType == standardEdgebreaker {
		plain.data = d.take(d.varint())
	}
	isInterior := d.rabsDecoder()
	seamFlags := make([]func() bool, seamSets)
	for i := range seamFlags {
		seamFlags[i] = d.rabsDecoder()
	}
	var contextSymbols [maxValence - minValence + 1][]uint32
	for i := 0; i < len(contextSymbols) && traversalType == valenceEdgebreaker; i++ {
		contextSymbols[i] = d.symbols(d.varint(), 1)
	}

	d.table = &table{vertex: make([]int32, 0, 3*faces), opposite: slices.Repeat([]corner{none}, 3*faces)}
	f := &front{table: d.table, splitActiveCorners: map[int]corner{}}
	for face := range symbols {
		symbol := uint32(topologyE)
		if traversalType == standardEdgebreaker {
			symbol = plain.read(1)
			if symbol != topologyC {
				symbol += plain.read(2)
			}
		} else if face > 0 {
			valence := min(max(f.valences[f.vertex[3*face-2]], minValence), maxValence)
			list := &contextSymbols[valence-minValence]
			symbol = (*list)[len(*list)-1]
			*list = (*list)[:len(*list)-1]
		}
		f.add(symbol)
		for symbol >= topologyL && len(splits) > 0 && splits[len(splits)-1].source == symbols-face-1 {
			last := splits[len(splits)-1]
			splits = splits[:len(splits)-1]
			edge := prev(corner(3 * face))
			if last.right {
				edge = next(corner(3 * face))
			}
			f.splitActiveCorners[symbols-last.split-1] = edge
		}
	}
	for _, c := range slices.Backward(f.activeCorners) {
		if isInterior() {
			f.addStartFace(c)
		}
	}
	require(len(f.vertex) == 3*faces)
	d.readSeams(seamFlags)
	d.numberPoints()
}

func (d *decoder) readTopologySplits(faces int) []topologySplit {
	count := d.varint()
	require(count <= faces)
	splits := make([]topologySplit, count)
	source := 0
	for i := range splits {
		source += d.varint()
		splits[i] = topologySplit{source: source, split: source - d.varint()}
	}
	sides := bitReader{data: d.take((count + 7) / 8)}
	for i := range splits {
		splits[i].right = sides.read(1) == 1
	}
	return splits
}

func (f *front) newVertex(at corner) int32 {
	f.leftmost = append(f.leftmost, at)
	f.valences = append(f.valences, 0)
	return int32(len(f.leftmost) - 1)
}

func (f *front) pop() corner {
	c := f.activeCorners[len(f.activeCorners)-1]
	f.activeCorners = f.activeCorners[:len(f.activeCorners)-1]
	return c
}

// following returns the corner opposite the next edge of the front.
func (f *front) following(c corner) corner { return next(f.leftmost[f.vertex[next(c)]]) }

// valenceGains holds the edges that each symbol adds at its three corners.
var valenceGains = [...][3]int32{
	topologyC: {0, 1, 1},
	topologyS: {0, 1, 1},
	topologyL: {1, 2, 1},
	topologyR: {1, 1, 2},
	topologyE: {2, 2, 2},
}

func (f *front) add(symbol uint32) {
	c := corner(len(f.vertex))
	switch symbol {
	case topologyC:
		a := f.pop()
		b := f.following(a)
		f.join(a, c+1)
		f.join(b, c+2)
		f.vertex = append(f.vertex, f.vertex[next(a)], f.vertex[next(b)], f.vertex[prev(a)])
		f.leftmost[f.vertex[c+2]] = c + 2
	case topologyS:
		f.addSplitFace(c)
	case topologyL:
		a := f.pop()
		f.join(a, c+1)
		f.vertex = append(f.vertex, f.vertex[next(a)], f.newVertex(c+1), f.vertex[prev(a)])
		f.leftmost[f.vertex[c+2]] = c + 2
	case topologyR:
		a := f.pop()
		f.join(a, c+2)
		f.vertex = append(f.vertex, f.vertex[prev(a)], f.vertex[next(a)], f.newVertex(c+2))
		f.leftmost[f.vertex[c]] = c
	default:
		f.vertex = append(f.vertex, f.newVertex(c), f.newVertex(c+1), f.newVertex(c+2))
	}
	for k, gain := range valenceGains[symbol] {
		f.valences[f.vertex[int(c)+k]] += gain
	}
	f.activeCorners = append(f.activeCorners, c)
}

// addSplitFace adds the face between two fronts, whose near vertices turn out to be one.
func (f *front) addSplitFace(c corner) {
	b := f.pop()
	a, waited := f.splitActiveCorners[int(c/3)]
	if !waited {
		a = f.pop()
	}
	f.join(a, c+2)
	f.join(b, c+1)
	kept := f.vertex[prev(a)]
	gone := f.vertex[next(b)]
	require(kept != gone)
	f.vertex = append(f.vertex, kept, f.vertex[next(a)], f.vertex[prev(b)])
	f.leftmost[f.vertex[c+2]] = c + 2
	f.valences[kept] += f.valences[gone]
	f.leftmost[kept] = f.leftmost[gone]
	f.leftmost[gone] = none
	for at := next(b); at != none; {
		f.vertex[at] = kept
		at = f.swingLeft(at)
		require(at != next(b))
	}
}

// addStartFace fills the last hole of a closed piece.
func (f *front) addStartFace(a corner) {
	b := f.following(a)
	c := f.following(b)
	first := corner(len(f.vertex))
	for k, side := range [3]corner{a, b, c} {
		f.join(side, first+corner(k))
	}
	f.vertex = append(f.vertex, f.vertex[next(b)], f.vertex[next(c)], f.vertex[next(a)])
}

func (d *decoder) readSeams(flags []func() bool) {
	for _, isSeam := range flags {
		seams := make([]bool, len(d.table.vertex))
		for c, opposite := range d.table.opposite {
			seams[c] = opposite != none && int(opposite)/3 >= c/3 && isSeam()
		}
		d.seamed = append(d.seamed, d.table.cut(seams))
	}
}

// numberPoints makes a point of each fan of corners that no seam divides.
func (d *decoder) numberPoints() {
	t := d.table
	d.mesh.Indices = make([]uint32, len(t.vertex))
	for _, first := range t.leftmost {
		if first == none {
			continue
		}
		for i := 0; i < len(d.seamed) && t.swingLeft(first) != none; i++ { // A closed fan starts at a seam.
			own := d.seamed[i].vertex
			start := first
			for c := range t.rightward(start) {
				if own[c] != own[start] {
					first = c
					break
				}
			}
			if first != start {
				break
			}
		}
		last := corner(none)
		for c := range t.rightward(first) {
			if last == none || slices.ContainsFunc(d.seamed, func(s *table) bool { return s.vertex[c] != s.vertex[last] }) {
				d.mesh.Points++
			}
			d.mesh.Indices[c] = uint32(d.mesh.Points - 1)
			last = c
		}
	}
}
