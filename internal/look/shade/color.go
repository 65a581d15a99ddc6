package shade

import "github.com/voxkiln/voxkiln/mesh"

// A Color is linear light, with an alpha that is not multiplied in.
type Color struct{ R, G, B, A float32 }

var white = Color{1, 1, 1, 1}

func (c Color) mul(d Color) Color { return Color{c.R * d.R, c.G * d.G, c.B * d.B, c.A * d.A} }

// mix is exact when c and d are equal, so a flat colour stays itself.
func (c Color) mix(d Color, t float32) Color {
	return Color{c.R + (d.R-c.R)*t, c.G + (d.G-c.G)*t, c.B + (d.B-c.B)*t, c.A + (d.A-c.A)*t}
}

func (c Color) lower(d Color) Color {
	return Color{min(c.R, d.R), min(c.G, d.G), min(c.B, d.B), min(c.A, d.A)}
}

func (c Color) upper(d Color) Color {
	return Color{max(c.R, d.R), max(c.G, d.G), max(c.B, d.B), max(c.A, d.A)}
}

// colorOf reads vertex v of a colour attribute that is three or four wide.
func colorOf(a *mesh.Attribute, v uint32) Color {
	x := a.At(v)
	if len(x) > 3 {
		return Color{x[0], x[1], x[2], x[3]}
	}
	return Color{x[0], x[1], x[2], 1}
}
