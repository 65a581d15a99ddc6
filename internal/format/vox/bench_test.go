package vox

import (
	"testing"

	"github.com/voxkiln/voxkiln/voxelize"
)

// benchmarkGrids runs on a full cube, and on a wavy sheet that takes four models.
func benchmarkGrids(b *testing.B, do func(g *voxelize.Grid, file []byte)) {
	for _, bb := range []struct {
		name   string
		voxels int
		at     func(i int) voxelize.Cell
	}{
		{"cube", 1 << 24, func(i int) voxelize.Cell { return voxelize.Cell{X: i & 255, Y: i >> 8 & 255, Z: i >> 16} }},
		{"sheet", 1 << 18, func(i int) voxelize.Cell { return voxelize.Cell{X: i & 511, Y: (i&511 + i>>10) % 200, Z: i >> 9} }},
	} {
		b.Run(bb.name, func(b *testing.B) {
			builder := voxelize.NewBuilder()
			for i := range bb.voxels {
				builder.Set(bb.at(i), uint8(1+i%255))
			}
			g, _ := builder.Grid(1, defaultPalette())
			file, _ := write(g)
			b.SetBytes(int64(len(file)))
			b.ReportAllocs()
			for b.Loop() {
				do(g, file)
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	benchmarkGrids(b, func(_ *voxelize.Grid, file []byte) {
		if _, err := Read(file, plenty); err != nil {
			panic(err)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	benchmarkGrids(b, func(g *voxelize.Grid, _ []byte) { write(g) })
}
