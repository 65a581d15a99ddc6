package voxelize

import (
	"math/bits"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A List is some voxels of one tile of 256 cells a side, in the four bytes each that Builder.SetAll takes.
type List struct {
	// Tile counts tiles along the steps.
	Tile   [3]int
	Voxels []byte
}

// Lists is the reverse of Builder.SetAll: it gives each voxel as steps from the first
// cell, none of which may be negative. A tile may have several lists.
func (g *Grid) Lists(first Cell, steps [3]Cell) []List {
	countsTo := func(c Cell) (counts [3]int) {
		for k, step := range steps {
			counts[k] = c.X*step.X + c.Y*step.Y + c.Z*step.Z
		}
		return counts
	}
	// The counts of a brick's cells run from those of its corner at near, and offsets holds the rest.
	// under[k][n] has the cells that are fewer than n further along a step.
	near := Cell{}.lower(steps[0]).lower(steps[1]).lower(steps[2]).times(-7)
	var offsets [512]uint32
	var under [3][9]mask
	for at := range offsets {
		for k, n := range countsTo(Cell{at & 7, at >> 3 & 7, at >> 6}.Sub(near)) {
			offsets[at] |= uint32(n) << (8 * k)
			under[k][n+1][at>>6] |= 1 << (at & 63)
		}
	}
	for k := range under {
		for i := range 8 * 8 {
			under[k][i/8+1][i%8] |= under[k][i/8][i%8]
		}
	}

	const run = 512
	lists := make([][]List, parallel.Count(len(g.bricks), run))
	parallel.Ranges(len(g.bricks), run, func(lo, hi int) {
		size := 4 // for what list may write beyond the last
		for i := lo; i < hi; i++ {
			size += 4 * len(g.bricks[i].indices)
		}
		var own []List
		room := make([]byte, size)
		for i := lo; i < hi; i++ {
			b := &g.bricks[i]
			counts := countsTo(b.key.corner().Add(near).Sub(first))
			// A brick may reach into the next tile along each step.
			for beyond := range 8 {
				wanted := b.mask
				tile := [3]int{}
				base := uint32(0)
				for k, n := range counts {
					tile[k] = n>>8 + beyond>>k&1
					base += uint32(n-tile[k]<<8) << (8 * k)
					if left := 256 - n&255; left < 8 {
						for z := range wanted {
							wanted[z] &= under[k][left][z] ^ -uint64(beyond>>k&1)
						}
					} else if beyond>>k&1 == 1 {
						wanted = mask{}
						break
					}
				}
				if wanted == (mask{}) {
					continue
				}
				n := b.list(room, &wanted, base, &offsets)
				if last := len(own) - 1; last >= 0 && own[last].Tile == tile {
					own[last].Voxels = own[last].Voxels[:len(own[last].Voxels)+n]
				} else {
					own = append(own, List{tile, room[:n]})
				}
				room = room[n:]
				if wanted == b.mask {
					break
				}
			}
		}
		lists[lo/run] = own
	})
	return slices.Concat(lists...)
}

// list writes the wanted voxels of a brick, and returns their length. It may change four bytes more.
func (b *brick) list(out []byte, wanted *mask, base uint32, offsets *[512]uint32) (n int) {
	indices := b.indices
	for z, word := range &b.mask {
		count := bits.OnesCount64(word)
		layer := (*[64]uint32)(offsets[z<<6:])
		keep := wanted[z]
		for _, index := range indices[:count] {
			bit := bits.TrailingZeros64(word) & 63
			le.PutUint32(out[n:n+4], base+layer[bit]+uint32(index)<<24)
			n += int(keep>>bit&1) * 4
			word &= word - 1
		}
		indices = indices[count:]
	}
	return n
}
