package mesh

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

// close puts the neighbours in order, and reports whether they form one closed fan.
func (r *ring) close(faces [][3]uint32) bool {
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
	}
	at := from[0]
	used := 0
	for i := range r.ids[:n] {
		step := 15
		for k, p := range from[:n] {
			if p == at {
				step = k
			}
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
	first := r.ids[0]
	for i := 3; i < lanes; i++ {
		id := r.ids[i]
		if i >= int(r.count) {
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
