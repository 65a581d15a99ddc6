package mesh

import "slices"

const (
	// lanes is the most neighbours of a node that can go: one for each lane of a vector.
	lanes = 8
	// maxValence is what a ring can hold.
	maxValence = 14
)

// A ring lists a node's neighbours, counter-clockwise. It fills a line of the cache.
type ring struct {
	ids [maxValence]uint32
	// copies is how many times the node is drawn.
	copies uint32
	// count is 0 unless the node's faces form one closed fan.
	count uint8
	// grown is the last sweep in which the node took in another.
	grown uint8
}

// add lists a corner of the node, for close to turn into a neighbour.
func (r *ring) add(corner uint32) {
	if r.count < maxValence {
		r.ids[r.count] = corner
	}
	r.count = min(r.count, maxValence) + 1
}

// A stepTable guesses, by a neighbour's lowest bits, which of a ring's faces starts from it.
type stepTable [1 << 10]uint8

// close puts the neighbours in order, and reports whether they form one closed fan.
func (r *ring) close(faces [][3]uint32, steps *stepTable) bool {
	n := int(r.count)
	r.count = 0
	if n < 3 || n > maxValence || r.copies == 0 {
		return false
	}
	var from, to [16]uint32
	for i, id := range r.ids[:n] {
		c := corner(id)
		f := &faces[c.face()]
		from[i], to[i] = f[c.next()], f[c.prev()]
		steps[from[i]%uint32(len(steps))] = uint8(i)
	}
	at := from[0]
	used := 0
	for i := range r.ids[:n] {
		step := int(steps[at%uint32(len(steps))])
		if from[step&15] != at {
			step = slices.Index(from[:n], at)
		}
		r.ids[i] = at
		at = to[step&15]
		used |= 1 << (step & 15)
	}
	if used != 1<<n-1 || at != from[0] {
		return false
	}
	r.count = uint8(n)
	return true
}

// pad repeats the first neighbour in the lanes that are left.
func (r *ring) pad() {
	first, count := r.ids[0], int(r.count)
	for i := 3; i < lanes; i++ {
		id := r.ids[i]
		if i >= count {
			id = first
		}
		r.ids[i] = id
	}
}

// find returns the place of a neighbour, or -1.
func (r *ring) find(p uint32) int {
	for i, id := range r.ids[:r.count] {
		if id == p {
			return i
		}
	}
	return -1
}

func (r *ring) replace(old, p uint32) {
	if at := r.find(old); at >= 0 {
		r.ids[at] = p
	}
}

// splice puts some neighbours in the place of one.
func (r *ring) splice(old uint32, with []uint32) {
	if at := r.find(old); at >= 0 {
		copy(r.ids[at+len(with):], r.ids[at+1:r.count])
		copy(r.ids[at:], with)
		r.count += uint8(len(with) - 1)
	}
}

// rewirePortably gives u's neighbours, which are listed in order, to the first of them.
// It refuses if the two share any but those on either side, as the surface would be pinched.
func rewirePortably(rings []ring, u uint32, around []uint32) bool {
	v, first, between, last := around[0], around[1], around[2:len(around)-1], around[len(around)-1]
	if slices.ContainsFunc(between, func(p uint32) bool { return rings[v].find(p) >= 0 }) {
		return false
	}
	rings[v].splice(u, between)
	rings[first].splice(u, nil)
	rings[last].splice(u, nil)
	for _, p := range between {
		rings[p].replace(u, v)
	}
	return true
}
