package render

import (
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// lamps light the studio. They move with the camera, whose back is +Z.
var lamps = [...]struct {
	from  mesh.Vec3
	power float32
}{
	{mesh.Vec3{X: -0.5, Y: 0.62, Z: 0.6}.Unit(), 0.75},
	{mesh.Vec3{X: 0.85, Y: 0.05, Z: 0.5}.Unit(), 0.25},
}

// Shade returns the lit colour and the base colour of a covered pixel, in linear light.
func (f *Frame) Shade(pixel int) (lit, base mesh.Vec3) {
	var look shade.Look
	face := f.Faces[pixel]
	u, v := f.weights(pixel)
	f.model.Look(face, u, v, &look)
	base = mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B}
	m := f.model.PieceOf(face).Material
	if len(m.Extensions) > 0 && m.Extensions["KHR_materials_unlit"] != nil {
		return base, base
	}
	n := mesh.Vec3{X: look.Normal.Dot(f.camera.Right), Y: look.Normal.Dot(f.camera.Up), Z: look.Normal.Dot(f.camera.Back)}
	if m.DoubleSided && f.turned(face) {
		n = n.Scale(-1)
	}

	// The sky is brighter above, and highlights follow the GGX distribution.
	mirrored := 2 * n.Z * n.Y * (1 - look.Roughness/2)
	diffuse, specular := look.Occlusion*(0.24+0.1*n.Y), look.Occlusion*(0.34+0.2*mirrored)
	width := max(look.Roughness*look.Roughness, 0.08)
	for _, lamp := range &lamps {
		if facing := n.Dot(lamp.from); facing > 0 {
			half := mesh.Vec3{X: lamp.from.X, Y: lamp.from.Y, Z: lamp.from.Z + 1}
			along := n.Dot(half)
			d := along*along/half.Dot(half)*(width*width-1) + 1
			diffuse += lamp.power * facing
			specular += lamp.power * facing * width * width / (4 * d * d)
		}
	}
	sheen := 0.04 * (1 - look.Metallic) * specular
	lit = base.Scale((1-look.Metallic)*diffuse + look.Metallic*specular).Add(mesh.Vec3{X: sheen, Y: sheen, Z: sheen})
	return lit.Add(look.Emissive), base
}
