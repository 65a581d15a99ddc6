//go:build amd64 && !purego

package mesh

import "golang.org/x/sys/cpu"

func priceRing(nodes []node, centre *node, r *ring, prices *[lanes]uint32) {
	if cpu.X86.HasAVX2 {
		priceVectors(&nodes[0], centre, r, prices)
	} else {
		pricePortably(nodes, centre, r, prices)
	}
}

//go:noescape
func priceVectors(nodes, centre *node, r *ring, prices *[lanes]uint32)

// firstLanes holds, from 4 - n on, the mask of a vector's first n lanes.
var firstLanes = [8]int32{-1, -1, -1, -1}

func (c *column) hash(first int, hashes []uint64) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasAES || len(hashes) == 0 {
		c.hashPortably(first, hashes)
		return
	}
	_ = c.values[(first+len(hashes)-1)*c.stride+c.width-1]
	hashVectors(&c.values[first*c.stride], c.stride, &firstLanes[4-c.width], hashes)
}

// match trusts that no item names a later one.
func (c *column) match(first int, others []uint32) bool {
	if !cpu.X86.HasAVX2 || len(others) == 0 {
		return c.matchPortably(first, others)
	}
	_ = c.values[(first+len(others)-1)*c.stride+c.width-1]
	return matchVectors(&c.values[0], c.stride, &firstLanes[4-c.width], first, others)
}

//go:noescape
func hashVectors(values *float32, stride int, mask *int32, hashes []uint64)

//go:noescape
func matchVectors(values *float32, stride int, mask *int32, first int, others []uint32) bool

// surelyKeepsFaces is a quick test that most merges pass, of a node into the neighbour at a place in its padded ring.
func (t *thinner) surelyKeepsFaces(u uint32, at uint8) bool {
	r := &t.rings[u]
	// The faces on either side of that neighbour go.
	going := uint16(3) << at >> 1
	if at == 0 {
		going |= 1 << (r.count - 1)
	}
	staying := uint8((1<<r.count - 1) &^ going)
	return cpu.X86.HasAVX2 && suspectVectors(&t.nodes[0], &t.nodes[u], &t.nodes[r.ids[at]], r)&staying == 0
}

//go:noescape
func suspectVectors(nodes, from, to *node, r *ring) (faces uint8)

func rewire(rings []ring, u uint32, around []uint32) bool {
	if cpu.X86.HasAVX2 {
		return rewireVectors(&rings[0], u, around)
	}
	return rewirePortably(rings, u, around)
}

//go:noescape
func rewireVectors(rings *ring, u uint32, around []uint32) bool

func (f *fan) nearest(offset, normal *Vec3) uint32 {
	if cpu.X86.HasAVX2 {
		return nearestVectors(f, offset, normal)
	}
	return f.nearestPortably(offset, normal)
}

//go:noescape
func nearestVectors(f *fan, offset, normal *Vec3) uint32

func (s *surface) cut(ring []corner, x *contour, side, height float32) (c cut) {
	if !cpu.X86.HasAVX2 {
		return s.cutPortably(ring, x, side, height)
	}
	cutVectors(&s.positions[0], &s.faces[0], ring, x, side, height, &c)
	return c
}

//go:noescape
func cutVectors(positions *Vec3, faces *face, ring []corner, x *contour, side, height float32, c *cut)
