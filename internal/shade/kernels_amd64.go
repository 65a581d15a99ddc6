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

func (r *run) blend(into *Column, from *mesh.Attribute, channel int, scale float32) {
	if values := from.Values[channel:]; cpu.X86.HasAVX2 && len(values) > 0 {
		blendAVX2(r, into, values, from.Width, scale)
	} else {
		r.blendPortable(into, from, channel, scale)
	}
}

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
func blendAVX2(r *run, into *Column, values []float32, width int, scale float32)

//go:noescape
func normaliseAVX2(r *run, c *[3]Column, one, least float32)

//go:noescape
func filterAVX2(r *run, into *[4]Column, uv *[3]Column, image *grid, channels int, left *[MostLooks / lanes]uint8)
