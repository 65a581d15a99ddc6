package render

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

type lamp struct {
	from  mesh.Vec3
	power float32
	// perHalf is one over the squared length of the vector halfway to the camera.
	perHalf float32
}

func newLamp(from mesh.Vec3, power float32) lamp {
	from = from.Unit()
	return lamp{from, power, 1 / (2 + 2*from.Z)}
}

// lamps move with the camera, whose back is +Z.
var lamps = [...]lamp{newLamp(mesh.Vec3{X: -0.5, Y: 0.62, Z: 0.6}, 0.75), newLamp(mesh.Vec3{X: 0.85, Y: 0.05, Z: 0.5}, 0.25)}

// A studio is the camera's axes and its lamps, in the model's space.
type studio struct {
	up, back mesh.Vec3
	lamps    [len(lamps)]lamp
}

func newStudio(c *Camera) studio {
	s := studio{c.Up, c.Back, lamps}
	for i, l := range &lamps {
		s.lamps[i].from = c.Right.Scale(l.from.X).Add(c.Up.Scale(l.from.Y)).Add(c.Back.Scale(l.from.Z))
	}
	return s
}

// A lighting is some points to light.
type lighting struct {
	studio studio
	shade.Looks
	// facing is negative where a face shows its back.
	facing shade.Column
	// The lit colour is the base colour times gain, plus sheen and emission.
	gain, sheen shade.Column
}

// lightPortably sets the gain and sheen of the first n points. The sky is brighter
// above, and highlights follow the GGX distribution. Its order of operations is that of lightVectors.
func (l *lighting) lightPortably(n int) {
	for i := range n {
		normal := mesh.Vec3{X: l.Normal[0][i], Y: l.Normal[1][i], Z: l.Normal[2][i]}
		length := float32(math.Sqrt(float64(normal.Dot(normal) + 1e-30)))
		if math.Signbit(float64(l.facing[i])) {
			length = -length
		}
		normal = normal.Scale(1 / length)
		up, back := normal.Dot(l.studio.up), normal.Dot(l.studio.back)
		rough := l.Roughness[i]
		diffuse := (0.1*up + 0.24) * l.Occlusion[i]
		specular := ((0.4-0.2*rough)*up*back + 0.34) * l.Occlusion[i]
		width := max(rough*rough, 0.08)
		width *= width
		for k := range l.studio.lamps {
			lamp := &l.studio.lamps[k]
			facing := max(normal.Dot(lamp.from), 0)
			along := facing + back
			light := facing * lamp.power
			d := min(along*along*lamp.perHalf, 1)*(width-1) + 1
			diffuse += light
			specular += light * width / ((d + d) * (d + d))
		}
		plain := 1 - l.Metallic[i]
		l.gain[i] = plain*diffuse + l.Metallic[i]*specular
		l.sheen[i] = 0.04 * plain * specular
	}
}
