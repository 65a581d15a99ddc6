package voxelize

import "image/color"

// SharePalette gives grids one palette of at most size colours, and returns it.
// Colours are kept exactly if they are few enough, and otherwise clustered by how
// many faces show them.
func SharePalette(size int, grids ...*Grid) []color.NRGBA {
	lists := make([][]rgb, len(grids))
	for i, g := range grids {
		var used [256]bool
		neighbours := g.peek()
		for c, index := range g.Voxels() {
			own, mentions := g.Palette[index-1], neighbours.exposed(c)
			if !used[index] {
				used[index], mentions = true, mentions+1
			}
			for range mentions {
				lists[i] = append(lists[i], pack(own.R, own.G, own.B))
			}
		}
	}
	shared := newPalette(lists, size)
	for _, g := range grids {
		var renumbered [256]uint8
		for _, b := range g.bricks {
			for k, index := range b.indices {
				if own := g.Palette[index-1]; renumbered[index] == 0 {
					renumbered[index] = shared.index[shared.number(pack(own.R, own.G, own.B))]
				}
				b.indices[k] = renumbered[index]
			}
		}
		g.Palette = shared.entries
	}
	return shared.entries
}

// NearestColor returns the index, from 1, of the palette's entry that looks most like c.
func NearestColor(palette []color.NRGBA, c color.NRGBA) uint8 {
	want, best, least := toOklab(c), 0, 0.0
	for i, entry := range palette {
		if d := want.squaredDistance(new(toOklab(entry))); i == 0 || d < least {
			best, least = i, d
		}
	}
	return uint8(best + 1)
}
