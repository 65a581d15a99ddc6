//go:build !amd64 || purego

package shade

import "github.com/voxkiln/voxkiln/mesh"

func (r *run) fill(into *Column, x float32)  { r.fillPortable(into, x) }
func (r *run) combine(into, a, b, c *Column) { r.combinePortable(into, a, b, c) }
func (r *run) normalise(c *[3]Column)        { r.normalisePortable(c) }

func (r *run) blend(into *[4]*Column, from *mesh.Attribute, channels int, scale *[4]float32) {
	r.blendPortable(into, from, channels, scale)
}

func (r *run) filter(into *[4]Column, uv *[3]Column, g *grid, channels int, left *[MostLooks / lanes]uint8) {
	r.filterPortable(into, uv, g, channels, left)
}
