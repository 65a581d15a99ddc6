//go:build !amd64 || purego

package mesh

func priceRing(nodes []node, centre *node, r *ring, prices *[lanes]uint32) {
	pricePortably(nodes, centre, r, prices)
}
