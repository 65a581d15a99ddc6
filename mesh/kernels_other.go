//go:build !amd64 || purego

package mesh

func priceRing(nodes []node, centre *node, r *ring, prices *[lanes]uint32) {
	pricePortably(nodes, centre, r, prices)
}

func (c *column) hash(first int, hashes []uint64) { c.hashPortably(first, hashes) }

func (c *column) match(first int, others []uint32) bool { return c.matchPortably(first, others) }

func (t *thinner) surelyKeepsFaces(uint32, uint8) bool { return false }

func rewire(rings []ring, u uint32, around []uint32) bool { return rewirePortably(rings, u, around) }

func (f *fan) nearest(offset, normal *Vec3) uint32 { return f.nearestPortably(offset, normal) }

func (s *surface) cut(ring []corner, x *contour, side, height float32) cut {
	return s.cutPortably(ring, x, side, height)
}
