package gltf

import (
	"slices"
)

// sharedVertices serves primitives that index one big list of vertices. It
// decodes the list once and gives each primitive only the vertices that it uses,
// so that memory follows the size of the file.
type sharedVertices struct {
	uses    map[whole]int
	decoded map[whole][]float32
	// ids is zero between calls of renumber.
	ids []uint32
}

func (s *sharedVertices) note(p *primitiveDef) {
	if s.uses == nil {
		s.uses = map[whole]int{}
		s.decoded = map[whole][]float32{}
	}
	for _, accessor := range p.Attributes {
		s.uses[accessor]++
	}
}

func (s *sharedVertices) any(p *primitiveDef) bool {
	for _, accessor := range p.Attributes {
		if s.uses[accessor] > 1 {
			return true
		}
	}
	return false
}

// growth returns the bytes that renumber would allocate for its table.
func (s *sharedVertices) growth(vertices int) int64 { return 4 * int64(max(0, vertices-len(s.ids))) }

// renumber rewrites indices to count only the vertices in use, and returns those.
func (s *sharedVertices) renumber(indices []uint32, vertices int) (kept []uint32) {
	if len(s.ids) < vertices {
		s.ids = slices.Grow(s.ids, vertices-len(s.ids))[:vertices]
	}
	for i, v := range indices {
		if s.ids[v] == 0 {
			kept = append(kept, v)
			s.ids[v] = uint32(len(kept))
		}
		indices[i] = s.ids[v] - 1
	}
	for _, v := range kept {
		s.ids[v] = 0
	}
	return kept
}

// gather returns some elements of an accessor.
func (r *reader) gather(index whole, fraction bool, kept []uint32) ([]float32, error) {
	all, found := r.shared.decoded[index]
	if !found {
		var err error
		all, err = r.floats(index, fraction)
		if err != nil {
			return nil, err
		}
		r.shared.decoded[index] = all
	}
	width := typeWidths[r.doc.Accessors[index].Type]
	if err := r.charge(4 * int64(width*len(kept))); err != nil {
		return nil, err
	}
	out := make([]float32, 0, width*len(kept))
	for _, v := range kept {
		out = append(out, all[int(v)*width:][:width]...)
	}
	return out, nil
}
