package sample

import (
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// outline holds the radius and height, in metres, of a spline from the middle of
// the foot, up the stalk, out along the gills and over the cap.
var outline = [][2]float64{
	{-0.12, 0}, {0, 0}, {0.12, 0}, {0.22, 0.02}, {0.2, 0.14}, {0.13, 0.28}, {0.12, 0.42}, {0.2, 0.41},
	{0.11, 0.5}, {0.11, 0.62}, {0.24, 0.63}, {0.38, 0.6}, {0.52, 0.55}, {0.54, 0.63}, {0.5, 0.72}, {0.44, 0.8},
	{0.37, 0.87}, {0.29, 0.93}, {0.2, 0.97}, {0.1, 1}, {0, 1.005}, {-0.1, 1},
}

// Places along the outline, from 0 to 1.
const gillsFrom, capFrom = 0.44, 0.585

// profile evaluates the outline as a cubic B-spline.
func profile(t float64) (radius, height float64) {
	spans := len(outline) - 3
	i := min(int(t*float64(spans)), spans-1)
	f := t*float64(spans) - float64(i)
	g := 1 - f
	for k, weight := range [4]float64{g * g * g, 4 - 3*f*f*(2-f), 4 - 3*g*g*(2-g), f * f * f} {
		radius, height = radius+weight*outline[i+k][0]/6, height+weight*outline[i+k][1]/6
	}
	return radius, height
}

func ramp(from, to, x float64) float64 {
	x = min(max((x-from)/(to-from), 0), 1)
	return x * x * (3 - 2*x)
}

// gill and wart say how much of each there is at a place, from 0 to 1.
func gill(t, turn float64) float64 {
	return ramp(gillsFrom, gillsFrom+0.03, t) * ramp(capFrom, capFrom-0.03, t) * (0.5 + 0.5*math.Cos(24*2*math.Pi*turn))
}

func wart(t, turn float64) float64 {
	const warts, goldenTurn = 26, 0.381966
	if t < capFrom {
		return 0
	}
	radius, height := profile(t)
	most := 0.0
	for n := range warts {
		r, h := profile(1 - (0.96-capFrom)*math.Sqrt((float64(n)+0.4)/warts))
		angle := 2 * math.Pi * (turn - goldenTurn*float64(n))
		apart := math.Sqrt(radius*radius + r*r - 2*radius*r*math.Cos(angle) + (height-h)*(height-h) + 1e-12)
		size := 0.045 + 0.01*float64(n%3)
		most = max(most, ramp(size+0.012, size-0.012, apart))
	}
	return most
}

func toadstool(t, turn float64) mesh.Vec3 {
	radius, height := profile(t)
	lift := 0.014 * wart(t, turn)
	radius, height = radius*(1+2*lift), height+lift-0.016*gill(t, turn)
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return mesh.Vec3{X: float32(radius*cos + 0.1*height*height), Y: float32(height), Z: float32(-radius * sin)}
}

// paint returns a colour in linear light.
func paint(t, turn float64) mesh.Vec3 {
	mix := func(a, b mesh.Vec3, share float64) mesh.Vec3 { return a.Add(b.Sub(a).Scale(float32(share))) }
	cream, soil, red := mesh.Vec3{X: 0.85, Y: 0.78, Z: 0.62}, mesh.Vec3{X: 0.2, Y: 0.12, Z: 0.05}, mesh.Vec3{X: 0.62, Y: 0.02, Z: 0.015}
	c := mix(soil, cream, ramp(0.08, 0.18, t)-0.4*gill(t, turn))
	return mix(mix(c, red, ramp(capFrom-0.005, capFrom+0.01, t)), cream, wart(t, turn))
}
