package draco

import "slices"

// The symbols say how a face joins those that are there. The decoder meets them last first.
const (
	closes = iota // C: both other edges are on the front
	splits        // S: it joins two fronts
	turnsLeft
	turnsRight
	ends // E: it stands alone
)

// A handle is where a front meets itself, by the encoder's numbers for the symbols.
type handle struct {
	source, split int
	right         bool
}

// A front rebuilds the faces.
type front struct {
	*table
	active   []corner
	valences []int32
	// waiting holds, by face, the corner that a handle has left for its split.
	waiting map[int]corner
}

func (d *decoder) readEdgebreaker() {
	const standard, byValence = 0, 2
	coding := d.byte()
	if coding != standard && coding != byValence {
		unsupported("edgebreaker coding %d", coding)
	}
	d.count() // the vertices, which the faces give too
	faces, seamSets, symbols := d.count(), int(d.byte()), d.count()
	d.count() // the splits
	require(symbols <= faces)
	d.reserve(3*faces, 24*(1+seamSets))
	handles := d.readHandles(faces)

	var plain bitReader
	if coding == standard {
		plain.data = d.take(d.count())
	}
	isInterior, seamFlags := d.flags(), make([]func() bool, seamSets)
	for i := range seamFlags {
		seamFlags[i] = d.flags()
	}
	var byContext [6][]uint32
	for i := 0; i < len(byContext) && coding == byValence; i++ {
		byContext[i] = d.symbols(d.count(), 1)
	}

	d.table = &table{vertex: make([]int32, 0, 3*faces), opposite: slices.Repeat([]corner{none}, 3*faces)}
	f := &front{table: d.table, waiting: map[int]corner{}}
	for face := range symbols {
		symbol := uint32(ends)
		if coding == standard {
			if symbol = plain.read(1); symbol != closes {
				symbol += plain.read(2)
			}
		} else if face > 0 {
			list := &byContext[min(max(f.valences[f.vertex[3*face-2]], 2), 7)-2]
			symbol, *list = (*list)[len(*list)-1], (*list)[:len(*list)-1]
		}
		f.add(symbol)
		for symbol >= turnsLeft && len(handles) > 0 && handles[len(handles)-1].source == symbols-face-1 {
			h := handles[len(handles)-1]
			if handles, f.waiting[symbols-h.split-1] = handles[:len(handles)-1], prev(corner(3*face)); h.right {
				f.waiting[symbols-h.split-1] = next(corner(3 * face))
			}
		}
	}
	for _, c := range slices.Backward(f.active) {
		if isInterior() {
			f.plug(c)
		}
	}
	require(len(f.vertex) == 3*faces)
	d.readSeams(seamFlags)
	d.numberPoints()
}

func (d *decoder) readHandles(faces int) []handle {
	count := d.count()
	require(count <= faces)
	handles, source := make([]handle, count), 0
	for i := range handles {
		source += d.count()
		handles[i] = handle{source: source, split: source - d.count()}
	}
	sides := bitReader{data: d.take((count + 7) / 8)}
	for i := range handles {
		handles[i].right = sides.read(1) == 1
	}
	return handles
}

func (f *front) newVertex(at corner) int32 {
	f.leftmost, f.valences = append(f.leftmost, at), append(f.valences, 0)
	return int32(len(f.leftmost) - 1)
}

func (f *front) pop() corner {
	c := f.active[len(f.active)-1]
	f.active = f.active[:len(f.active)-1]
	return c
}

// following returns the corner opposite the next edge of the front.
func (f *front) following(c corner) corner { return next(f.leftmost[f.vertex[next(c)]]) }

// gains holds the edges that each symbol adds at its three corners.
var gains = [...][3]int32{closes: {0, 1, 1}, splits: {0, 1, 1}, turnsLeft: {1, 2, 1}, turnsRight: {1, 1, 2}, ends: {2, 2, 2}}

func (f *front) add(symbol uint32) {
	c := corner(len(f.vertex))
	switch symbol {
	case closes:
		a := f.pop()
		b := f.following(a)
		f.join(a, c+1)
		f.join(b, c+2)
		f.vertex = append(f.vertex, f.vertex[next(a)], f.vertex[next(b)], f.vertex[prev(a)])
		f.leftmost[f.vertex[c+2]] = c + 2
	case splits:
		f.bridge(c)
	case turnsLeft:
		a := f.pop()
		f.join(a, c+1)
		f.vertex = append(f.vertex, f.vertex[next(a)], f.newVertex(c+1), f.vertex[prev(a)])
		f.leftmost[f.vertex[c+2]] = c + 2
	case turnsRight:
		a := f.pop()
		f.join(a, c+2)
		f.vertex = append(f.vertex, f.vertex[prev(a)], f.vertex[next(a)], f.newVertex(c+2))
		f.leftmost[f.vertex[c]] = c
	default:
		f.vertex = append(f.vertex, f.newVertex(c), f.newVertex(c+1), f.newVertex(c+2))
	}
	for k, gain := range gains[symbol] {
		f.valences[f.vertex[int(c)+k]] += gain
	}
	f.active = append(f.active, c)
}

// bridge adds the face between two fronts, whose near vertices turn out to be one.
func (f *front) bridge(c corner) {
	b := f.pop()
	a, waited := f.waiting[int(c/3)]
	if !waited {
		a = f.pop()
	}
	f.join(a, c+2)
	f.join(b, c+1)
	kept, gone := f.vertex[prev(a)], f.vertex[next(b)]
	require(kept != gone)
	f.vertex = append(f.vertex, kept, f.vertex[next(a)], f.vertex[prev(b)])
	f.leftmost[f.vertex[c+2]] = c + 2
	f.valences[kept] += f.valences[gone]
	f.leftmost[kept], f.leftmost[gone] = f.leftmost[gone], none
	for at := next(b); at != none; {
		f.vertex[at], at = kept, f.left(at)
		require(at != next(b))
	}
}

// plug fills the last hole of a closed piece.
func (f *front) plug(a corner) {
	b := f.following(a)
	c, first := f.following(b), corner(len(f.vertex))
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
		for i := 0; i < len(d.seamed) && t.left(first) != none; i++ { // A closed fan starts at a seam.
			own, start := d.seamed[i].vertex, first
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
			d.mesh.Indices[c], last = uint32(d.mesh.Points-1), c
		}
	}
}
