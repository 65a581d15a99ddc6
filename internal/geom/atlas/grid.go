package atlas

import (
	"encoding/binary"
	"math/bits"
)

const (
	// levels is how many lengths of free run a grid knows: 1, 2, 4 and so on, to half of maxCells.
	levels = 9
	// lineWords hold a bit for each cell of a row, and some to spare for reading past its end.
	lineWords = maxCells/64 + 1
	lineBytes = 8 * lineWords
	rowBytes  = levels * lineBytes
)

// A grid knows which cells are free. It grows upward.
type grid struct {
	cells int
	// lines hold, for each row and level, a bit for each cell that starts a free run of that length.
	lines []byte
	// longest holds the length of each row's longest free run.
	longest []int16
	// whole and core are the stamp that is being placed, and spans and rows are scratch space.
	whole, core pattern
	spans, rows []span
}

// A probe tests a span as two runs that overlap. Each is a bit of lines, counted from the stamp's corner.
type probe [2]uint32

func newProbe(s span) probe {
	level := min(bits.Len(uint(s.length()))-1, levels-1)
	line := 8 * (s.y*rowBytes + level*lineBytes)
	return probe{uint32(line + s.from), uint32(line + s.to - 1<<level)}
}

// A pattern is some spans, ready to be tried in any row.
type pattern struct {
	probes []probe
	widest span
}

// set puts the widest span first, and each after it far from the last few.
func (p *pattern) set(spans []span) {
	at := 0
	for i, s := range spans {
		if s.length() > spans[at].length() {
			at = i
		}
	}
	p.probes = p.probes[:0]
	p.widest = spans[at]
	for step := coprimeStep(len(spans)); len(p.probes) < len(spans) || len(p.probes)%probeGroup != 0; {
		p.probes = append(p.probes, newProbe(spans[at]))
		at += step
		if at >= len(spans) {
			at -= len(spans)
		}
	}
}

func (g *grid) grow(rows int) {
	for y := len(g.longest); y < rows; y++ {
		var free [lineWords]uint64
		for word := range (g.cells + 63) / 64 {
			free[word] = 1<<min(g.cells-64*word, 64) - 1
		}
		g.lines = append(g.lines, make([]byte, rowBytes)...)
		g.longest = append(g.longest, 0)
		g.setRow(y, &free)
	}
}

// setRow records which cells of a row are free, and spoils its argument.
func (g *grid) setRow(y int, free *[lineWords]uint64) {
	for level := range levels {
		line := (*[lineBytes]byte)(g.lines[y*rowBytes+level*lineBytes:])
		for word, set := range free {
			binary.LittleEndian.PutUint64(line[8*word:], set)
		}
		// With no run of twice the length, the longest is under that.
		if !erode(free, 1<<level) || level == levels-1 {
			clear(g.lines[y*rowBytes+(level+1)*lineBytes : (y+1)*rowBytes])
			g.longest[y] = int16(2<<level - 1 + level/(levels-1))
			return
		}
	}
}

// erode keeps the bits that have another so far after them, and reports whether any are left.
func erode(set *[lineWords]uint64, by uint) bool {
	var left uint64
	for word := range uint(lineWords) {
		var later uint64
		if at := word + by/64; at+1 < lineWords {
			later = set[at]>>(by%64) | set[at+1]<<1<<(63-by%64)
		}
		set[word] &= later
		left |= set[word]
	}
	return left != 0
}

// find returns the lowest place for a stamp, from a row up, whose top is under top.
func (g *grid) find(s *stamp, from, top int) (x, y int, ok bool) {
	room := g.cells - s.width
	if room < 0 {
		return 0, 0, false
	}
	// Where the core finds no room, none of the next leap rows has any.
	leap := min(1+s.height/5, 8)
	core := g.coreOf(s, leap)
	g.whole.set(s.spans)
	if len(core) > 0 {
		g.core.set(core)
	}
	for y = from; y+s.height < top; {
		if y+s.height+leap >= len(g.longest) {
			g.grow(y + s.height + leap + 1)
		}
		if len(core) > 0 && g.fit(&g.core, y, room) > room {
			y += leap
			continue
		}
		for end := min(y+leap, top-s.height); y < end; y++ {
			x = g.fit(&g.whole, y, room)
			if x <= room {
				return x, y, true
			}
		}
	}
	return 0, 0, false
}

// fit returns the first place in a row for a pattern, or one past room.
func (g *grid) fit(p *pattern, y, room int) int {
	if int(g.longest[y+p.widest.y]) < p.widest.length() {
		return room + 1
	}
	return firstFit(g.lines[y*rowBytes:], p.probes, room)
}

// coreOf returns cells that a stamp covers wherever it is in so many rows, or none if that is one.
func (g *grid) coreOf(s *stamp, rows int) []span {
	g.spans = g.spans[:0]
	g.rows = zeroed(g.rows, s.height)
	for _, at := range s.spans {
		if at.length() > g.rows[at.y].length() {
			g.rows[at.y] = at
		}
	}
	for y := rows - 1; y < s.height && rows > 1; y++ {
		common := span{y, 0, s.width}
		for _, at := range g.rows[y+1-rows : y+1] {
			common.from, common.to = max(common.from, at.from), min(common.to, at.to)
		}
		if common.length() > 0 {
			g.spans = append(g.spans, common)
		}
	}
	return g.spans
}

// probeGroup probes are tried before it is asked whether any place is left.
const probeGroup = 2

// firstFitPortable returns the first place in a row at which all the probes fit, or one past room.
func firstFitPortable(lines []byte, probes []probe, room int) int {
	const stride = 56 // A word holds this many places from any bit of a byte.
	for x := 0; x <= room; x += stride {
		places := uint64(1<<stride - 1)
		for i := 0; places != 0 && i < len(probes); i++ {
			for _, bit := range probes[i] {
				places &= binary.LittleEndian.Uint64(lines[x/8+int(bit/8):]) >> (bit % 8)
			}
		}
		if places != 0 {
			return min(x+bits.TrailingZeros64(places), room+1)
		}
	}
	return room + 1
}

// coprimeStep returns one by which to visit all of n things, each far from the last few.
func coprimeStep(n int) int {
	for step := max(1, n*38/100); ; step++ {
		a, b := n, step
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return step
		}
	}
}

// mark takes the cells of a stamp at a place that find gave.
func (g *grid) mark(s *stamp, x, y int) {
	for _, at := range s.spans {
		var free [lineWords]uint64
		for word := range free {
			from, to := min(max(x+at.from-64*word, 0), 64), min(max(x+at.to-64*word, 0), 64)
			free[word] = binary.LittleEndian.Uint64(g.lines[(y+at.y)*rowBytes+8*word:]) &^ (1<<to - 1<<from)
		}
		g.setRow(y+at.y, &free)
	}
}
