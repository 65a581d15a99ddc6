package shade

import (
	"bytes"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/srgb"
)

// Mean returns the mean by area of a texture over the triangles that show it,
// or white if none does.
func (c *Images) Mean(use *scene.TextureUse, content Content, primitives []*scene.Primitive) (Color, error) {
	texture, err := c.Texture(use)
	if err != nil {
		return Color{}, err
	}
	var sum weighted
	for _, p := range primitives {
		g := p.Geometry
		s := Surface{indices: g.Indices, texture: texture, uvs: attribute(g, use.UVAttribute(), 2)}
		if s.uvs == nil || p.Topology != scene.Triangles {
			continue
		}
		for t := range g.Triangles() {
			f, corners := s.footprint(t), g.Indices[3*t:]
			origin := g.Positions[corners[0]]
			area := float64(g.Positions[corners[1]].Sub(origin).Cross(g.Positions[corners[2]].Sub(origin)).Len())
			for _, at := range [][2]float32{{1. / 6, 1. / 6}, {2. / 3, 1. / 6}, {1. / 6, 2. / 3}} {
				texel := texture.at(f.at(at[0], at[1]))
				if content == Data {
					texel = Color{stored(texel.R), stored(texel.G), stored(texel.B), texel.A}
				}
				sum.add(texel, area)
			}
		}
	}
	if sum.weight == 0 {
		return white, nil
	}
	return sum.mean, nil
}

// stored undoes the sRGB decoding of a sample.
func stored(x float32) float32 { return Data.decode(srgb.Encode(x)) }

// Flat returns the colour of an sRGB image whose pixels are all the same.
func (c *Images) Flat(img *scene.Image) (Color, bool) {
	pixels, err := c.Decode(img)
	if err != nil {
		return Color{}, false
	}
	for pixel := range slices.Chunk(pixels.Pix, 4) {
		if !bytes.Equal(pixel, pixels.Pix[:4]) {
			return Color{}, false
		}
	}
	return (&Texture{pixels: pixels}).texel(0, 0), true
}
