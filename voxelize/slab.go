package voxelize

// A slab is one layer of a grid's bricks, dense while it is being filled. It serves for one layer after another.
type slab struct {
	length, across int
	// table holds the bricks by their place, and used lists them.
	table []*dense
	used  []looseBrick
	spare []*dense
}

func newSlab(size [3]int) *slab {
	across := (size[0] + 7) / 8
	return &slab{length: size[0], across: across, table: make([]*dense, across*((size[1]+7)/8))}
}

// brick returns that of a cell, for the caller to put a voxel in.
func (s *slab) brick(c Cell) *dense {
	d := &s.table[c.Y>>3*s.across+c.X>>3]
	if *d == nil {
		if n := len(s.spare); n > 0 {
			*d = s.spare[n-1]
			s.spare = s.spare[:n-1]
		} else {
			*d = new(dense)
		}
		s.used = append(s.used, looseBrick{keyOf(c), *d})
	}
	return *d
}

// at returns the palette index of a cell, which may lie beyond the ends of its row.
func (s *slab) at(c Cell) uint8 {
	if c.X < 0 || c.X >= s.length {
		return 0
	}
	key, at := c.brick()
	if d := s.table[key.Y*s.across+key.X]; d != nil {
		return d[at]
	}
	return 0
}

// fill gives a palette index to empty cells, from one to before an X.
func (s *slab) fill(c Cell, to int, index uint8) {
	for ; c.X < to; c.X = c.X&^7 + 8 {
		row := s.brick(c)[c.Z&7<<6|c.Y&7<<3:]
		cells := uint64(index) * lowBits >> (8 * max(0, c.X&^7+8-to)) >> (c.X & 7 * 8) << (c.X & 7 * 8)
		le.PutUint64(row, le.Uint64(row)|cells)
	}
}

// finish returns the slab's bricks and empties it.
func (s *slab) finish() []brick {
	bricks := make([]brick, len(s.used))
	packAll(bricks, s.used)
	for _, l := range s.used {
		c := l.key.corner()
		*l.dense = dense{}
		s.table[c.Y>>3*s.across+c.X>>3] = nil
		s.spare = append(s.spare, l.dense)
	}
	s.used = s.used[:0]
	return bricks
}
