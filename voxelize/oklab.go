package voxelize

import (
	"image/color"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
)

// An oklab is a colour as lightness, green to red and blue to yellow (Ottosson,
// 2020). Equal distances in it look about equally different.
type oklab [3]float64

func toOklab(c color.NRGBA) oklab {
	return linearOklab(float64(srgb.Decode(c.R)), float64(srgb.Decode(c.G)), float64(srgb.Decode(c.B)))
}

func linearOklab(r, g, b float64) oklab {
	l := math.Cbrt(0.4122214708*r + 0.5363325363*g + 0.0514459929*b)
	m := math.Cbrt(0.2119034982*r + 0.6806995451*g + 0.1073969566*b)
	s := math.Cbrt(0.0883024619*r + 0.2817188376*g + 0.6299787005*b)
	return oklab{
		0.2104542553*l + 0.7936177850*m - 0.0040720468*s,
		1.9779984951*l - 2.4285922050*m + 0.4505937099*s,
		0.0259040371*l + 0.7827717662*m - 0.8086757660*s,
	}
}

func (c *oklab) sRGB() color.NRGBA {
	l := c[0] + 0.3963377774*c[1] + 0.2158037573*c[2]
	m := c[0] - 0.1055613458*c[1] - 0.0638541728*c[2]
	s := c[0] - 0.0894841775*c[1] - 1.2914855480*c[2]
	l, m, s = l*l*l, m*m*m, s*s*s
	return color.NRGBA{
		R: srgb.Encode(float32(4.0767416621*l - 3.3077115913*m + 0.2309699292*s)),
		G: srgb.Encode(float32(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s)),
		B: srgb.Encode(float32(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s)),
		A: 255,
	}
}

func (c *oklab) squaredDistance(d *oklab) float64 {
	l, a, b := c[0]-d[0], c[1]-d[1], c[2]-d[2]
	return l*l + a*a + b*b
}

// rank returns a number that orders colours by their distance from c, and ends in the byte that names d.
func (c *oklab) rank(d *oklab, name uint8) uint64 {
	return math.Float64bits(c.squaredDistance(d))&^255 | uint64(name)
}
