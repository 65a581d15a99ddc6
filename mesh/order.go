package mesh

// cacheSize is the vertices that Order expects a GPU to remember.
const cacheSize = 16

// Order returns m with its triangles arranged for the vertex cache, and its
// vertices in order of use. It emits the fan around one vertex after another,
// moving to a neighbour that is still cached (Sander, Nehab and Barczak, 2007).
func Order(m *Mesh) *Mesh {
	vertices := len(m.Positions)
	left := make([]int32, vertices) // triangles not yet emitted
	for _, v := range m.Indices {
		left[v]++
	}
	start := make([]uint32, vertices+2)
	for v, n := range left {
		start[v+2] = start[v+1] + uint32(n)
	}
	faces := make([]uint32, len(m.Indices))
	for i, v := range m.Indices {
		faces[start[v+1]] = uint32(i / 3)
		start[v+1]++
	}

	var (
		out     = make([]uint32, 0, len(m.Indices))
		emitted = make([]bool, m.Triangles())
		loaded  = make([]int32, vertices) // the clock when each vertex entered the cache
		clock   = int32(cacheSize + 1)
		recent  []uint32
	)
	for unvisited, centre := 0, uint32(0); unvisited < vertices; {
		fan := len(out)
		for _, f := range faces[start[centre]:start[centre+1]] {
			if !emitted[f] {
				emitted[f] = true
				out = append(out, m.Indices[3*f:3*f+3]...)
			}
		}
		for _, v := range out[fan:] {
			left[v]--
			if clock-loaded[v] > cacheSize {
				loaded[v] = clock
				clock++
				recent = append(recent, v)
			}
		}

		// Prefer the oldest neighbour that will stay cached through its own fan.
		centre = none
		best := int32(-1)
		for _, v := range out[fan:] {
			age := clock - loaded[v]
			if age+2*left[v] > cacheSize {
				age = 0
			}
			if left[v] > 0 && age > best {
				centre, best = v, age
			}
		}
		for ; centre == none && len(recent) > 0; recent = recent[:len(recent)-1] {
			if v := recent[len(recent)-1]; left[v] > 0 {
				centre = v
			}
		}
		for centre == none && unvisited < vertices {
			if left[unvisited] > 0 {
				centre = uint32(unvisited)
			} else {
				unvisited++
			}
		}
	}
	ordered := &Mesh{Positions: m.Positions, Indices: out, Attributes: m.Attributes}
	return ordered.renumber(firstUses(ordered))
}
