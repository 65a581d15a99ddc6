package shade

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Texture is a decoded image with its sampler and UV transform. It is safe
// for concurrent use.
type Texture struct {
	pixels  *image.NRGBA
	sampler scene.Sampler
	// levels decodes a colour channel.
	levels *[256]float32
	// x and y take (u, v, 1) to texels from the image's top left corner.
	x, y [3]float64
	// grid has no pixels unless the kernels can filter them.
	grid grid
}

// Texture prepares use for sampling. It fails as Decode does.
func (c *Images) Texture(use *scene.TextureUse) (*Texture, error) {
	pixels, err := c.Decode(use.Image)
	if err != nil {
		return nil, err
	}
	var (
		offset [2]float32
		turn   *scene.UVTransform
	)
	if t := use.Transform; t != nil {
		offset = t.Offset
		turn = &scene.UVTransform{Rotation: t.Rotation, Scale: t.Scale}
	}
	ux, uy := turn.Apply(1, 0)
	vx, vy := turn.Apply(0, 1)
	w, h := float64(pixels.Rect.Dx()), float64(pixels.Rect.Dy())
	t := &Texture{
		pixels: pixels, sampler: use.Sampler, levels: ContentOf(use.Slot).Levels(),
		x: [3]float64{w * float64(ux), w * float64(vx), w * float64(offset[0])},
		y: [3]float64{h * float64(uy), h * float64(vy), h * float64(offset[1])},
	}
	if min(w, h) >= 2 && w*h < math.MaxInt32 && use.Sampler.MagFilter != scene.FilterNearest {
		axes := [2]axis{newAxis(t.x, w, use.Sampler.WrapU), newAxis(t.y, h, use.Sampler.WrapV)}
		t.grid = grid{pix: pixels.Pix, stride: pixels.Stride, levels: t.levels, axes: axes}
		if ContentOf(use.Slot) != imaging.Data {
			t.grid.curved = 3
		}
	}
	return t, nil
}

func newAxis(from [3]float64, texels float64, mode scene.Wrap) axis {
	a := axis{
		perU: float32(from[0]), perV: float32(from[1]), offset: float32(from[2] - 0.5),
		period: float32(texels), last: float32(texels - 1),
	}
	if mode != scene.WrapClamp && mode != scene.WrapMirror {
		a.frequency = 1 / a.period
	}
	return a
}

// Color returns the value at a vertex's UV. It blends the four nearest texels in
// linear light, unless the sampler magnifies with the nearest alone.
func (t *Texture) Color(u, v float32) Color { return t.at(t.place(u, v)) }

// on returns the value at a point of a triangle.
func (t *Texture) on(uvs *mesh.Attribute, corners *[3]uint32, u, v float32) Color {
	a, b, c := valuesOf(uvs, corners)
	along := func(k int) float64 {
		return float64(a[k]) + (float64(b[k])-float64(a[k]))*float64(u) + (float64(c[k])-float64(a[k]))*float64(v)
	}
	y, x := along(1), along(0)
	return t.at(spot{t.x[0]*x + t.x[1]*y + t.x[2], t.y[0]*x + t.y[1]*y + t.y[2]})
}

// A spot is a place in an image, in texels, before wrapping.
type spot struct{ x, y float64 }

func (t *Texture) place(u, v float32) spot {
	a, b := float64(u), float64(v)
	return spot{t.x[0]*a + t.x[1]*b + t.x[2], t.y[0]*a + t.y[1]*b + t.y[2]}
}

func (t *Texture) at(p spot) Color {
	w, h := t.pixels.Rect.Max.X, t.pixels.Rect.Max.Y
	pix, stride := t.pixels.Pix, t.pixels.Stride
	if t.sampler.MagFilter == scene.FilterNearest {
		x, _ := split(p.x)
		y, _ := split(p.y)
		return t.texel(wrap(x, w, t.sampler.WrapU), wrap(y, h, t.sampler.WrapV))
	}
	p.x, p.y = p.x-0.5, p.y-0.5
	if p.x >= 0 && p.y >= 0 && p.x < float64(w-1) && p.y < float64(h-1) {
		x, y := int(p.x), int(p.y)
		at := y*stride + 4*x
		above, below := binary.LittleEndian.Uint64(pix[at:]), binary.LittleEndian.Uint64(pix[at+stride:])
		return t.mix(above, below, float32(p.x-float64(x)), float32(p.y-float64(y)))
	}
	x, across := split(p.x)
	y, down := split(p.y)
	left, right := 4*wrap(x, w, t.sampler.WrapU), 4*wrap(x+1, w, t.sampler.WrapU)
	pair := func(y int) uint64 {
		row := pix[wrap(y, h, t.sampler.WrapV)*stride:]
		return uint64(binary.LittleEndian.Uint32(row[left:])) | uint64(binary.LittleEndian.Uint32(row[right:]))<<32
	}
	return t.mix(pair(y), pair(y+1), across, down)
}

// mix blends two pairs of texels.
func (t *Texture) mix(above, below uint64, across, down float32) Color {
	channel := func(levels *[256]float32, shift uint) float32 {
		a, b := levels[uint8(above>>shift)], levels[uint8(above>>(shift+32))]
		c, d := levels[uint8(below>>shift)], levels[uint8(below>>(shift+32))]
		a, c = a+(b-a)*across, c+(d-c)*across
		return a + (c-a)*down
	}
	const opaque = 0xff000000_ff000000
	c := Color{channel(t.levels, 0), channel(t.levels, 8), channel(t.levels, 16), 1}
	if above&below&opaque != opaque {
		c.A = channel(imaging.Data.Levels(), 24)
	}
	return c
}

func (t *Texture) texel(x, y int) Color {
	p := t.pixels.Pix[y*t.pixels.Stride+4*x:][:4]
	return Color{t.levels[p[0]], t.levels[p[1]], t.levels[p[2]], float32(p[3]) / 255}
}

// split returns the whole and fractional parts of a coordinate, whatever its size.
func split(x float64) (int, float32) {
	const far = 1 << 30
	switch {
	case x > -far && x < far:
		whole := math.Floor(x)
		return int(whole), float32(x - whole)
	case x > 0:
		return far, 0
	}
	return -far, 0
}

// wrap brings texel i into a row of n.
func wrap(i, n int, mode scene.Wrap) int {
	switch {
	case i >= 0 && i < n:
		return i
	case mode == scene.WrapClamp:
		return min(max(i, 0), n-1)
	case mode == scene.WrapMirror:
		i = (i%(2*n) + 2*n) % (2 * n)
		return min(i, 2*n-1-i)
	}
	return (i%n + n) % n
}
