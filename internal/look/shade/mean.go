package shade

import (
	"bytes"
	"slices"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// Mean returns the mean by area of a texture over the triangles that show it,
// or white if none does.
func (c *Images) Mean(use *scene.TextureUse, primitives []*scene.Primitive) (Color, error) {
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
			f := s.footprint(t)
			corners := g.Indices[3*t:]
			origin := g.Positions[corners[0]]
			area := float64(g.Positions[corners[1]].Sub(origin).Cross(g.Positions[corners[2]].Sub(origin)).Len())
			for _, at := range [][2]float32{{1. / 6, 1. / 6}, {2. / 3, 1. / 6}, {1. / 6, 2. / 3}} {
				sum.add(texture.at(f.at(at[0], at[1])), area)
			}
		}
	}
	if sum.weight == 0 {
		return white, nil
	}
	return sum.mean, nil
}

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
	return (&Texture{pixels: pixels, levels: imaging.Opaque.Levels()}).texel(0, 0), true
}

// Overall returns the mean of a whole image.
func (c *Images) Overall(img *scene.Image, content imaging.Content) (Color, error) {
	pixels, err := c.Decode(img)
	if err != nil {
		return Color{}, err
	}
	return (&Texture{pixels: imaging.Shrink(pixels, 1, 1, content), levels: content.Levels()}).texel(0, 0), nil
}
