package mesh

import (
	"math/bits"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
)

// Shells numbers the connected pieces of a mesh from 0, in the order of their first vertices, and
// returns that of each vertex. Faces are connected where they share a position, across any seam.
func Shells(m *Mesh) (shellOf []uint32, count int) {
	sets := disjoint.New[uint32](len(m.Positions))
	for f := 0; f+2 < len(m.Indices); f += 3 {
		corners := (*[3]uint32)(m.Indices[f:])
		a, b, c := sets[corners[0]], sets[corners[1]], sets[corners[2]]
		if (sets[a]^a)|(sets[b]^b)|(sets[c]^c) != 0 {
			a, b, c = sets.Root(corners[0]), sets.Root(corners[1]), sets.Root(corners[2])
		}
		root := min(a, b, c)
		sets[a], sets[b], sets[c] = root, root, root
	}
	for v, parent := range sets { // A parent comes before its children.
		sets[v] = sets[parent]
	}
	meeting := mayMeet(m.Positions, sets)
	points := findPoints([]*Mesh{(&Mesh{Positions: m.Positions}).Pick(meeting)})
	for i, p := range points.of {
		sets.Join(meeting[i], meeting[points.first[p]])
	}
	for v, parent := range sets {
		sets[v] = sets[parent]
		if parent == uint32(v) {
			sets[v] = uint32(count)
			count++
		}
	}
	return sets, count
}

// mayMeet lists every vertex that shares its position with one of another piece, and some that do not.
// Where one piece is most of the mesh, it leaves out nearly all of that.
func mayMeet(positions []Vec3, pieceOf []uint32) (vertices []uint32) {
	if len(pieceOf) == 0 {
		return nil
	}
	main := pieceOf[len(pieceOf)/2]
	for v, piece := range pieceOf {
		if piece != main {
			vertices = append(vertices, uint32(v))
		}
	}
	if len(vertices) == 0 {
		return nil
	}
	if len(vertices) > len(positions)/2 {
		return disjoint.New[uint32](len(positions))
	}
	const seed = 0x9E3779B97F4A7C15
	hashes := slices.Repeat([]uint64{seed}, len(positions))
	columns{columnOf(positions)}.hash(0, hashes)
	// A bit for each of the other pieces' hashes leaves most words of the filter empty.
	filter := make([]uint64, 1<<bits.Len(uint(len(vertices))))
	word := func(hash uint64) *uint64 { return &filter[hash>>6&uint64(len(filter)-1)] }
	for _, v := range vertices {
		*word(hashes[v]) |= 1 << (hashes[v] % 64)
	}
	for v, hash := range hashes {
		if *word(hash)>>(hash%64)&1 != 0 && pieceOf[v] == main {
			vertices = append(vertices, uint32(v))
		}
	}
	return vertices
}

// ShellBounds returns the box of each of the shells that Shells found.
func ShellBounds(positions []Vec3, shellOf []uint32, count int) []Box {
	boxes := slices.Repeat([]Box{EmptyBox()}, count)
	for lo, hi := 0, 0; lo < len(shellOf); lo = hi {
		shell := shellOf[lo]
		for hi < len(shellOf) && shellOf[hi] == shell {
			hi++
		}
		boxes[shell] = boxes[shell].extendAll(positions[lo:hi])
	}
	return boxes
}
