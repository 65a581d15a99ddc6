package draco

import (
	"iter"
	"slices"
)

// A corner is three times a face, plus a place in it.
type corner = int32

const none = -1

func next(c corner) corner { return c - c%3 + (c+1)%3 }
func prev(c corner) corner { return c - c%3 + (c+2)%3 }

// A table is a corner table, which says how faces join (Rossignac, 2001).
type table struct {
	// vertex and opposite are by corner, and leftmost is by vertex.
	vertex             []int32
	opposite, leftmost []corner
}

func (t *table) join(a, b corner) {
	require(a != b && t.opposite[a] == none && t.opposite[b] == none)
	t.opposite[a], t.opposite[b] = b, a
}

// swingLeft and swingRight step around a corner's vertex.
func (t *table) swingLeft(c corner) corner {
	c = t.opposite[next(c)]
	if c == none {
		return none
	}
	return next(c)
}

func (t *table) swingRight(c corner) corner {
	c = t.opposite[prev(c)]
	if c == none {
		return none
	}
	return prev(c)
}

// rightward yields the corners of a vertex from one of them, until a border or a full turn.
func (t *table) rightward(first corner) iter.Seq[corner] {
	return func(yield func(corner) bool) {
		for c := first; c != none && yield(c); {
			c = t.swingRight(c)
			if c == first {
				return
			}
		}
	}
}

// around yields all the corners of a vertex: leftward from first, and from a border rightward.
func (t *table) around(first corner) iter.Seq[corner] {
	return func(yield func(corner) bool) {
		for c := first; c != none; {
			if !yield(c) {
				return
			}
			c = t.swingLeft(c)
			if c == first {
				return
			}
		}
		t.rightward(t.swingRight(first))(yield)
	}
}

// cut returns the table in which some edges, by their opposite corners, are borders.
func (t *table) cut(seams []bool) *table {
	out := &table{vertex: make([]int32, len(t.vertex)), opposite: slices.Clone(t.opposite)}
	for c, seam := range seams {
		if seam {
			out.opposite[c] = none
			out.opposite[t.opposite[c]] = none
		}
	}
	for _, start := range t.leftmost {
		if start == none {
			continue
		}
		first := start
		for c := out.swingLeft(start); c != none; c = out.swingLeft(c) {
			first = c
			if c == start {
				break
			}
		}
		for c := range t.rightward(first) {
			if c == first || out.opposite[next(c)] == none {
				out.leftmost = append(out.leftmost, c)
			}
			out.vertex[c] = int32(len(out.leftmost) - 1)
		}
	}
	return out
}

// An order lists a table's vertices as their values were encoded.
type order struct {
	*table
	// corners holds one for each value, and entries holds each vertex's value, or none.
	corners []corner
	entries []int32
	done    []bool
}

func (t *table) order(byDegree bool) *order {
	o := &order{table: t, entries: slices.Repeat([]int32{none}, len(t.leftmost)), done: make([]bool, len(t.vertex)/3)}
	degrees := make([]int32, len(t.leftmost))
	for c := corner(0); int(c) < len(t.vertex); c += 3 {
		if o.visited(c) {
			continue
		}
		o.reach(next(c))
		o.reach(prev(c))
		if byDegree {
			o.traverseByPredictionDegree(c, degrees)
		} else {
			o.traverseDepthFirst(c)
		}
	}
	return o
}

func (o *order) entry(c corner) int { return int(o.entries[o.vertex[c]]) }

func (o *order) visited(c corner) bool { return c == none || o.done[c/3] }

// reach reports whether a corner's vertex is new.
func (o *order) reach(c corner) bool {
	if o.entry(c) != none {
		return false
	}
	o.entries[o.vertex[c]] = int32(len(o.corners))
	o.corners = append(o.corners, c)
	return true
}

func (o *order) traverseDepthFirst(start corner) {
	for pending := []corner{start}; len(pending) > 0; {
		c := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if o.visited(c) {
			continue
		}
		o.done[c/3] = true
		// From a new inner vertex, the way to the left is reached by going round it.
		if inner := o.reach(c) && o.swingLeft(o.leftmost[o.vertex[c]]) != none; !inner {
			pending = append(pending, o.opposite[prev(c)])
		}
		pending = append(pending, o.opposite[next(c)])
	}
}

// traverseByPredictionDegree prefers faces whose far vertex is known, and then those whose far vertex has been seen before.
func (o *order) traverseByPredictionDegree(start corner, degrees []int32) {
	pending := [3][]corner{{start}}
	for {
		best := slices.IndexFunc(pending[:], func(list []corner) bool { return len(list) > 0 })
		if best < 0 {
			return
		}
		c := pending[best][len(pending[best])-1]
		pending[best] = pending[best][:len(pending[best])-1]
		if o.visited(c) {
			continue
		}
		o.done[c/3] = true
		o.reach(c)
		for _, beyond := range [2]corner{o.opposite[prev(c)], o.opposite[next(c)]} {
			if o.visited(beyond) {
				continue
			}
			priority := 0
			if v := o.vertex[beyond]; o.entries[v] == none {
				degrees[v]++
				priority = 3 - int(min(degrees[v], 2))
			}
			pending[priority] = append(pending[priority], beyond)
		}
	}
}
