// Package vox reads and writes MagicaVoxel files. They are right-handed with Z
// up, so a file's (x, y, z) is a grid's (x, z, -y).
package vox

import (
	"encoding/binary"
	"fmt"

	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/voxelize"
)

const (
	magic = "VOX "
	// tileSide is the most cells that a model has along an axis.
	tileSide = 256
	// worldHalf is how far the editor's world reaches from its origin.
	worldHalf = 1000
)

var le = binary.LittleEndian

// Write encodes a grid, centred on the origin and standing on the ground, in as
// many models as it needs. toSource takes the file's coordinates to those of
// the grid's source.
func Write(g *voxelize.Grid) (file []byte, toSource mesh.Matrix) {
	size := [3]int{g.Size()[0], g.Size()[2], g.Size()[1]}
	low := [3]int{-size[0] / 2, -size[1] / 2, min(0, worldHalf-size[2])}
	var tiles [3]int
	for axis := range tiles {
		tiles[axis] = (size[axis] + tileSide - 1) / tileSide
	}
	cells := make([][]byte, tiles[0]*tiles[1]*tiles[2])
	for c, index := range g.Voxels() {
		x, y, z := c.X, size[1]-1-c.Z, c.Y
		t := x/tileSide + tiles[0]*(y/tileSide+tiles[1]*(z/tileSide))
		cells[t] = append(cells[t], byte(x), byte(y), byte(z), index)
	}

	var models, placements []byte
	var children []int
	for t, voxels := range cells {
		if len(voxels) == 0 && len(cells) > 1 {
			continue
		}
		var side, at [3]int
		for axis, n := range [3]int{t % tiles[0], t / tiles[0] % tiles[1], t / tiles[0] / tiles[1]} {
			side[axis] = min(tileSide, size[axis]-n*tileSide)
			at[axis] = low[axis] + n*tileSide + side[axis]/2
		}
		models = chunk(models, "SIZE", ints(side[:]...))
		models = chunk(models, "XYZI", ints(len(voxels)/4), voxels)
		model, node := len(children), 2+2*len(children)
		translation := fmt.Sprintf("%d %d %d", at[0], at[1], at[2])
		placements = chunk(placements, "nTRN", ints(node, 0, node+1, -1, 0, 1, 1), text("_t"), text(translation))
		placements = chunk(placements, "nSHP", ints(node+1, 0, 1, model, 0))
		children = append(children, node)
	}
	body := chunk(models, "nTRN", ints(0, 0, 1, -1, -1, 1, 0))
	body = append(chunk(body, "nGRP", ints(1, 0, len(children)), ints(children...)), placements...)
	body = chunk(body, "LAYR", ints(0, 0, -1))
	palette := make([]byte, 4*256)
	for i, c := range g.Palette {
		copy(palette[4*i:], []byte{c.R, c.G, c.B, c.A})
	}
	body = chunk(body, "RGBA", palette)

	file = append(append([]byte(magic), ints(150)...), "MAIN"...)
	file = append(append(file, ints(0, len(body))...), body...)
	s := g.CellSize
	return file, mesh.Matrix{
		s, 0, 0, 0,
		0, 0, -s, 0,
		0, s, 0, 0,
		g.Origin[0] - s*float64(low[0]), g.Origin[1] - s*float64(low[2]), g.Origin[2] + s*float64(size[1]+low[1]), 1,
	}
}

func chunk(to []byte, id string, parts ...[]byte) []byte {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	to = append(append(to, id...), ints(length, 0)...)
	for _, part := range parts {
		to = append(to, part...)
	}
	return to
}

func ints(values ...int) []byte {
	out := make([]byte, 0, 4*len(values))
	for _, v := range values {
		out = le.AppendUint32(out, uint32(v))
	}
	return out
}

func text(s string) []byte { return append(ints(len(s)), s...) }
