package atlas

import (
	"encoding/binary"
	"math/bits"
)

const (
	// levels is how many lengths of free run a grid knows: 1, 2, 4 and so on, to half of mostCells.
	levels = 9
	// lineWords hold a bit for each cell of a row, and some to spare for reading past its end.
	lineWords = mostCells/64 + 1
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
	probes  []probe
}

// A probe tests a span as two runs that overlap. Each is a bit of lines, counted from the stamp's corner.
type probe [2]uint32

func newProbe(s span) probe {
	level := min(bits.Len(uint(s.to-s.from))-1, levels-1)
	line := 8 * (s.y*rowBytes + level*lineBytes)
	return probe{uint32(line + s.from), uint32(line + s.to - 1<<level)}
}

func (g *grid) grow(rows int) {
	for y := len(g.longest); y < rows; y++ {
		var free [lineWords]uint64
		for word := range (g.cells + 63) / 64 {
			free[word] = 1<<min(g.cells-64*word, 64) - 1
		}
		g.lines, g.longest = append(g.lines, make([]byte, rowBytes)...), append(g.longest, 0)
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
	// The widest span goes first, and each after it is far from the last few.
	probes, step := g.probes[:0], coprimeStep(len(s.spans))
	for at := s.widest; len(probes) < len(s.spans) || len(probes)%probeGroup != 0; at = (at + step) % len(s.spans) {
		probes = append(probes, newProbe(s.spans[at]))
	}
	g.probes = probes
	widest := s.spans[s.widest]
	for y = from; y+s.height < top; y++ {
		if y+s.height >= len(g.longest) {
			g.grow(y + s.height + 1)
		}
		if int(g.longest[y+widest.y]) < widest.to-widest.from {
			continue
		}
		if x = firstFit(g.lines[y*rowBytes:][:(s.height+1)*rowBytes], probes, room); x <= room {
			return x, y, true
		}
	}
	return 0, 0, false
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
