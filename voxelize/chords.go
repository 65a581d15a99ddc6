package voxelize

import (
	"math"
	"slices"
)

// A chordWalker measures the pieces of a small triangle without cutting it. By Green's theorem the area and
// moments of a piece are sums over its sides, each seen from the triangle's corner a. The sides are the links
// into which the grid's planes divide each other's chords, so a walk along each chord serves the cells on both
// its sides. The edges that meet at a add nothing, and the third is settled where chords end on it.
//
// That is faster than clipping, but only holds while nothing lies on a plane by coincidence.
type chordWalker struct {
	chords [256]chord
	// queue holds the numbers of the count chords that have links left.
	queue [256]uint8
	count int
	// pieces are by the slots of their cells, and blank between triangles. cells lists those in use.
	pieces [chordCells]piece
	cells  [2 * chordCells]localCell
}

// chordCells is the most cells in the box around a triangle that a chordWalker takes.
const chordCells = 1 << 12

// A localCell is a place in the box around a triangle: 16 bits each of Z, Y, X and its slot. They add as places do.
type localCell int64

func (c localCell) slot() uint { return uint(c) % chordCells }

func (c localCell) cell() Cell { return Cell{int(uint16(c >> 16)), int(uint16(c >> 32)), int(c >> 48)} }

// moments are the share of a triangle that some of it is, and that times the u and v of its centroid.
type moments struct{ share, u, v float64 }

// A piece holds its moments with three times their u and v.
type piece struct {
	moments
	listed int
}

// A chord is where a plane meets the triangle, and how far along it the walk has come.
type chord struct {
	// cell lies above the next link, and step above the one below.
	cell, step localCell
	// whole is the share of the triangle between the chord and a.
	whole, done float64
	// u and v are twice those of its start, and du and dv lead to its end.
	u, v, du, dv float64
	crossings    [2]crossing
}

// A crossing is how a chord crosses the planes of another axis: first at next of its length, and then every so far.
type crossing struct {
	next, every float64
	step        localCell
}

// measure takes a triangle in cells from the corner of its box, which has that size, with no corner on a plane.
// It returns the cells that hold pieces, each of which the caller must take, or none if the triangle has to be clipped.
func (c *chordWalker) measure(x, y, z triple, size Cell) []localCell {
	if size.X*size.Y*size.Z > chordCells || size.X+size.Y+size.Z > len(c.chords) {
		return nil
	}
	stepX, stepY, stepZ := localCell(1<<16|1), localCell(1<<32|size.X), localCell(1<<48|size.X*size.Y)
	last := localCell(x.c)*stepX + localCell(y.c)*stepY + localCell(z.c)*stepZ
	c.pieces[last.slot()] = piece{moments{1, 1, 1}, 1}
	c.cells[0] = last
	c.count = 0
	swept := c.sweep(size.X, x, y, z, stepX, stepY, stepZ) &&
		c.sweep(size.Y, y, z, x, stepY, stepZ, stepX) &&
		c.sweep(size.Z, z, x, y, stepZ, stepX, stepY)
	if swept {
		// A piece so small may be only what rounding leaves where chords meet at one point.
		if cells := c.walk(); !slices.ContainsFunc(cells, func(cell localCell) bool { return c.pieces[cell.slot()].share < 1e-13 }) {
			return cells
		}
	}
	clear(c.pieces[:size.X*size.Y*size.Z])
	return nil
}

// walk takes a link of each chord in turn. Unlike a loop for each, that leaves the processor nothing to guess.
func (c *chordWalker) walk() []localCell {
	const end = 0x3ff << 52 // the bits of 1
	queue := &c.queue
	n := 1
	for head, tail := uint8(0), uint8(c.count); head != tail; head++ {
		k := queue[head]
		ch := &c.chords[k]
		first, second := math.Float64bits(ch.crossings[0].next), math.Float64bits(ch.crossings[1].next)
		w := &ch.crossings[(second-first)>>63]
		next := min(first, second)
		queue[tail] = k
		tail += uint8((next - end) >> 63)
		from, to := ch.done, math.Float64frombits(end+(next-end)&uint64(int64(next-end)>>63))
		high := ch.cell
		ch.done = to
		ch.cell = high + w.step
		w.next += w.every

		share := ch.whole * (to - from)
		u, v := share*(ch.u+(to+from)*ch.du), share*(ch.v+(to+from)*ch.dv)
		low := high - ch.step
		below, above := &c.pieces[low.slot()], &c.pieces[high.slot()]
		below.share, below.u, below.v = below.share+share, below.u+u, below.v+v
		above.share, above.u, above.v = above.share-share, above.u-u, above.v-v
		// A cell is written to the list and kept by counting it.
		c.cells[uint(n)%uint(len(c.cells))] = low
		n += 1 - below.listed
		below.listed = 1
		c.cells[uint(n)%uint(len(c.cells))] = high
		n += 1 - above.listed
		above.listed = 1
	}
	return c.cells[:n]
}

// take returns the moments of a cell's piece, and wipes them.
func (c *chordWalker) take(cell localCell) moments {
	m := c.pieces[cell.slot()].moments
	c.pieces[cell.slot()] = piece{}
	return moments{m.share, m.u * (1.0 / 3), m.v * (1.0 / 3)}
}

// crossed holds, by a bit for each corner that is above a plane, the edges that go up and down through it.
// Edge i starts at corner i.
var crossed = [8]struct{ up, down uint8 }{1: {2, 0}, 2: {0, 1}, 3: {2, 1}, 4: {1, 2}, 5: {1, 0}, 6: {0, 2}}

// An edge has a start and the way to its end. far is 1 for that from b to c.
type edge struct{ u, v, du, dv, far float64 }

var edges = [4]edge{{0, 0, 1, 0, 0}, {1, 0, -1, 1, 1}, {0, 1, 0, -1, 0}}

func (e *edge) at(t float64) spot { return spot{e.u + t*e.du, e.v + t*e.dv} }

// sweep adds the chords of the planes between some layers across one axis, and reports whether none was in doubt.
func (c *chordWalker) sweep(layers int, own, p, q triple, step, stepP, stepQ localCell) bool {
	corners := [5]float64{own.a, own.b, own.c, own.a}
	layerA, layerB, layerC := int(own.a), int(own.b), int(own.c)
	for layer := 1; layer < layers; layer++ {
		ends := crossed[(one(layerA >= layer)|one(layerB >= layer)<<1|one(layerC >= layer)<<2)&7]
		up, down := ends.up&3, ends.down&3
		plane := float64(layer)
		s, t := (plane-corners[up])/(corners[up+1]-corners[up]), (plane-corners[down])/(corners[down+1]-corners[down])
		from, to := edges[up].at(s), edges[down].at(t)

		ch := &c.chords[uint8(c.count)]
		c.queue[uint8(c.count)] = uint8(c.count)
		c.count++
		ch.whole = from.u*to.v - from.v*to.u
		ch.u, ch.v = 2*from.u, 2*from.v
		ch.du, ch.dv = to.u-from.u, to.v-from.v
		ch.done = 0
		ch.step = step
		fromP, toP, fromQ, toQ := p.at(from), p.at(to), q.at(from), q.at(to)
		p0, p1, q0, q1 := fine(fromP*fineUnit), fine(toP*fineUnit), fine(fromQ*fineUnit), fine(toQ*fineUnit)
		if p0.onPlane() || p1.onPlane() || q0.onPlane() || q1.onPlane() {
			return false
		}
		ch.crossings[0].set(p0.cell(), fromP, toP, stepP)
		ch.crossings[1].set(q0.cell(), fromQ, toQ, stepQ)
		ch.cell = localCell(layer)*step + localCell(p0.cell())*stepP + localCell(q0.cell())*stepQ

		// An end on the far edge brings the triangle between it, a and b. At most one is.
		head, tail := edges[up].far*from.v, edges[down].far*to.v
		high := ch.cell + localCell(down&1)*(localCell(p1.cell()-p0.cell())*stepP+localCell(q1.cell()-q0.cell())*stepQ)
		share := head - tail
		endV := head + tail
		u, v := share*(2-endV), share*endV
		below, above := &c.pieces[(high-step).slot()], &c.pieces[high.slot()]
		below.share, below.u, below.v = below.share+share, below.u+u, below.v+v
		above.share, above.u, above.v = above.share-share, above.u-u, above.v-v
	}
	return true
}

// A fine is a coordinate in steps of about 1e-7 of a cell.
type fine int

const fineUnit = 1 << 24

func (f fine) cell() int     { return int(f >> 24) }
func (f fine) onPlane() bool { return (f+2)&(fineUnit-1) < 4 }

// set starts a crossing between two coordinates, of which the first is in that cell.
func (w *crossing) set(cell int, from, to float64, step localCell) {
	falling := int(math.Float64bits(to-from) >> 63)
	every := 1 / (to - from)
	w.next = (float64(cell+1-falling) - from) * every
	w.every = math.Abs(every)
	w.step = step * localCell(1-2*falling)
}
