package blocks

import (
	"image"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/voxelize"
)

// margin frames a picture as render.Picture does.
const margin = 1.02

// Picture returns what render.Picture would for the mesh of a grid, without making that.
func Picture(g *voxelize.Grid, side int) *image.NRGBA {
	black, white := lighting()
	// lit is by the two bytes of a sample.
	var lit [4 << 8]mesh.Vec3
	for i, c := range g.Palette[:min(len(g.Palette), 255)] {
		for axis := range black {
			base := mesh.Vec3{X: srgb.Decode(c.R), Y: srgb.Decode(c.G), Z: srgb.Decode(c.B)}
			lit[axis<<8|(i+1)] = black[axis].Add(base.Scale(white[axis].X - black[axis].X))
		}
	}
	view, out := voxelize.NewView(g, render.Front, margin, 2*side), image.NewNRGBA(image.Rect(0, 0, side, side))
	parallel.Ranges(side, 16, func(lo, hi int) {
		for x := lo; x < hi; x++ {
			left, right := view.Column(2*x), view.Column(2*x+1)
			for y := range side {
				a, b := left[4*y:][:4], right[4*y:][:4]
				covered := int(min(a[0], 1) + min(a[2], 1) + min(b[0], 1) + min(b[2], 1))
				if covered == 0 {
					continue
				}
				of := func(sample []byte) mesh.Vec3 { return lit[int(sample[1]&3)<<8|int(sample[0])] }
				c := of(a).Add(of(a[2:])).Add(of(b)).Add(of(b[2:])).Scale(1 / float32(covered))
				*(*[4]uint8)(out.Pix[y*out.Stride+4*x:]) = [4]uint8{srgb.Encode(c.X), srgb.Encode(c.Y), srgb.Encode(c.Z),
					uint8(255 * covered / 4)}
			}
		}
	})
	return out
}

// lighting returns how a black and a white voxel look on the faces across each axis. Other colours lie in proportion.
func lighting() (black, white [3]mesh.Vec3) {
	m := material()
	for axis, normal := range [3]mesh.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		look := shade.Look{Normal: normal, Metallic: m.Metallic, Roughness: m.Roughness, Occlusion: 1}
		black[axis] = render.Appearance(look)
		look.Base = shade.Color{R: 1, G: 1, B: 1}
		white[axis] = render.Appearance(look)
	}
	return black, white
}
