//go:build amd64 && !purego

package shade

import (
	"golang.org/x/sys/cpu"

	"github.com/voxkiln/voxkiln/mesh"
)

func (r *run) fill(into *Column, x float32) {
	if cpu.X86.HasAVX2 {
		fillAVX2(r, into, x)
	} else {
		r.fillPortable(into, x)
	}
}

func (r *run) combine(into, a, b, c *Column) {
	if cpu.X86.HasAVX2 {
		combineAVX2(r, into, a, b, c)
	} else {
		r.combinePortable(into, a, b, c)
	}
}

func (r *run) blend(into *[4]*Column, from *mesh.Attribute, channels int, scale *[4]float32) {
	if !cpu.X86.HasAVX2 {
		r.blendPortable(into, from, channels, scale)
		return
	}
	_ = from.At(r.highest)[channels-1]
	blendAVX2(r, into, from.Values, from.Width, (*[4]int32)(masks[4-channels:]), scale)
}

var masks = [8]int32{-1, -1, -1, -1}

func (r *run) normalise(c *[3]Column) {
	if cpu.X86.HasAVX2 {
		normaliseAVX2(r, c, 1, tiny)
	} else {
		r.normalisePortable(c)
	}
}

func (r *run) filter(into *[4]Column, uv *[3]Column, g *grid, channels int, left *[MostLooks / lanes]uint8) {
	if cpu.X86.HasAVX2 {
		filterAVX2(r, into, uv, g, channels, left)
	} else {
		r.filterPortable(into, uv, g, channels, left)
	}
}

//go:noescape
func fillAVX2(r *run, into *Column, x float32)

//go:noescape
func combineAVX2(r *run, into, a, b, c *Column)

//go:noescape
func blendAVX2(r *run, into *[4]*Column, values []float32, width int, mask *[4]int32, scale *[4]float32)

//go:noescape
func normaliseAVX2(r *run, c *[3]Column, one, least float32)

//go:noescape
func filterAVX2(r *run, into *[4]Column, uv *[3]Column, image *grid, channels int, left *[MostLooks / lanes]uint8)
