package shade

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Surface gives the base colour of a primitive: its material's factor, times
// its texture, times COLOR_0. A texture that has no UVs is left out. It is safe for
// concurrent use while the primitive does not change.
type Surface struct {
	indices []uint32
	factor  Color
	opaque  bool
	// These are nil when the primitive has none.
	texture     *Texture
	uvs, colors *mesh.Attribute
}

// NewSurface decodes the texture of p, and fails as Images.Decode does.
func NewSurface(p *scene.Primitive, images *Images) (*Surface, error) {
	m := p.Material
	if m == nil {
		m = scene.DefaultMaterial()
	}
	factor := m.BaseColor
	use := m.Texture(scene.SlotBaseColor)
	s := &Surface{
		indices: p.Geometry.Indices,
		factor:  Color{factor[0], factor[1], factor[2], factor[3]},
		opaque:  m.AlphaMode == scene.AlphaOpaque,
		colors:  attribute(p.Geometry, mesh.Color, 3),
	}
	if use == nil || use.Image == nil {
		return s, nil
	}
	var err error
	s.uvs = attribute(p.Geometry, use.UVAttribute(), 2)
	if s.uvs != nil {
		s.texture, err = images.Texture(use)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func attribute(g *mesh.Mesh, name string, minWidth int) *mesh.Attribute {
	if a := g.Attribute(name); a != nil && a.Width >= minWidth {
		return a
	}
	return nil
}

// At returns the colour of a triangle abc at the point a + u(b-a) + v(c-a).
// Alpha is 1 on an opaque material.
func (s *Surface) At(triangle int, u, v float32) Color {
	return s.at((*[3]uint32)(s.indices[3*triangle:]), u, v)
}

func (s *Surface) at(corners *[3]uint32, u, v float32) Color {
	c := s.factor
	if s.colors != nil {
		x, y, z := valuesOf(s.colors, corners)
		_, _, _ = x[2], y[2], z[2]
		c.R, c.G, c.B = c.R*between(x[0], y[0], z[0], u, v), c.G*between(x[1], y[1], z[1], u, v), c.B*between(x[2], y[2], z[2], u, v)
		if !s.opaque && s.colors.Width > 3 {
			c.A *= between(x[3], y[3], z[3], u, v)
		}
	}
	if s.texture != nil {
		c = c.mul(s.texture.on(s.uvs, corners, u, v))
	}
	if s.opaque {
		c.A = 1
	}
	return c
}

// between is exact when a, b and c are equal, so a flat colour stays itself.
func between(a, b, c, u, v float32) float32 { return a + (b-a)*u + (c-a)*v }

// valuesOf returns an attribute's values from those of each corner on.
func valuesOf(a *mesh.Attribute, corners *[3]uint32) (x, y, z []float32) {
	return a.Values[int(corners[0])*a.Width:], a.Values[int(corners[1])*a.Width:], a.Values[int(corners[2])*a.Width:]
}

// Textured reports whether the colour comes partly from an image.
func (s *Surface) Textured() bool { return s.texture != nil }

// Texels returns about how many texels a triangle crosses, or 0 with no texture.
func (s *Surface) Texels(triangle int) float32 {
	if s.texture == nil {
		return 0
	}
	f := s.footprint(triangle)
	return f.texels()
}

// A footprint is a triangle in its image: a corner and the two edges from it.
type footprint struct{ a, ab, ac spot }

func (s *Surface) spot(vertex uint32) spot {
	uv := s.uvs.At(vertex)
	return s.texture.place(uv[0], uv[1])
}

func (s *Surface) footprint(triangle int) footprint {
	corners := s.indices[3*triangle:][:3]
	a, b, c := s.spot(corners[0]), s.spot(corners[1]), s.spot(corners[2])
	return footprint{a, spot{b.x - a.x, b.y - a.y}, spot{c.x - a.x, c.y - a.y}}
}

func (f *footprint) at(u, v float32) spot {
	s, t := float64(u), float64(v)
	return spot{f.a.x + s*f.ab.x + t*f.ac.x, f.a.y + s*f.ab.y + t*f.ac.y}
}

// texels counts length as well as area, because UVs may lie along a line.
func (f *footprint) texels() float32 {
	area := math.Abs(f.ab.x*f.ac.y-f.ab.y*f.ac.x) / 2
	if n := max(area, math.Abs(f.ab.x), math.Abs(f.ab.y), math.Abs(f.ac.x), math.Abs(f.ac.y)); n < 1<<60 {
		return float32(n)
	}
	return 1 << 60
}
