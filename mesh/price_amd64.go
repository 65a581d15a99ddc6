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
