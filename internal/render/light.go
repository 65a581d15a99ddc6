package render

import (
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A lamp lights the studio. It moves with the camera, whose back is +Z.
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

var lamps = [...]lamp{newLamp(mesh.Vec3{X: -0.5, Y: 0.62, Z: 0.6}, 0.75), newLamp(mesh.Vec3{X: 0.85, Y: 0.05, Z: 0.5}, 0.25)}

// Quad returns the sums of the lit colours and of the base colours, in linear light, of
// the 2 x 2 pixels from x and y, and how many are covered. Like a GPU, it shades a
// face once for all its pixels there, unless it has textures, which would then alias.
func (f *Frame) Quad(x, y int) (lit, base mesh.Vec3, covered int) {
	first := y*f.Side + x
	above, below := f.Faces[first:first+2], f.Faces[first+f.Side:first+f.Side+2]
	if above[0]&above[1]&below[0]&below[1] == NoFace {
		return lit, base, 0
	}
	faces := [4]uint32{above[0], above[1], below[0], below[1]}
	for k := range faces {
		face := faces[k]
		if face == NoFace {
			continue
		}
		piece, count, right, down := f.model.PieceOf(face), 1, k&1, k>>1
		for later := k + 1; later < len(faces) && len(piece.Material.Textures) == 0; later++ {
			if faces[later] == face {
				faces[later], count, right, down = NoFace, count+1, right+later&1, down+later>>1
			}
		}
		n, share := float32(count), shares[count]
		l, b := f.shade(piece, face, float32(x)+0.5+float32(right)*share, float32(y)+0.5+float32(down)*share)
		lit, base, covered = lit.Add(l.Scale(n)), base.Add(b.Scale(n)), covered+count
	}
	return lit, base, covered
}

var shares = [...]float32{0, 1, 1. / 2, 1. / 3, 1. / 4}

// shade returns the lit colour and the base colour of a face, at a point of the screen.
func (f *Frame) shade(piece *shade.Piece, face uint32, x, y float32) (lit, base mesh.Vec3) {
	var look shade.Look
	u, v, back := f.weights(face, x, y)
	f.model.Look(face, u, v, &look)
	base = mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B}
	if m := piece.Material; len(m.Extensions) > 0 && m.Extensions["KHR_materials_unlit"] != nil {
		return base, base
	}
	n := mesh.Vec3{X: look.Normal.Dot(f.camera.Right), Y: look.Normal.Dot(f.camera.Up), Z: look.Normal.Dot(f.camera.Back)}
	if back {
		n = n.Scale(-1)
	}

	// The sky is brighter above, and highlights follow the GGX distribution.
	mirrored := 2 * n.Z * n.Y * (1 - look.Roughness/2)
	diffuse, specular := look.Occlusion*(0.24+0.1*n.Y), look.Occlusion*(0.34+0.2*mirrored)
	width := look.Roughness * look.Roughness
	if width < 0.08 {
		width = 0.08
	}
	width *= width
	for i := range lamps {
		lamp := &lamps[i]
		if facing := n.Dot(lamp.from); facing > 0 {
			along := facing + n.Z
			d := along*along*lamp.perHalf*(width-1) + 1
			diffuse += lamp.power * facing
			specular += lamp.power * facing * width / (4 * d * d)
		}
	}
	sheen := 0.04 * (1 - look.Metallic) * specular
	lit = base.Scale((1-look.Metallic)*diffuse + look.Metallic*specular).Add(mesh.Vec3{X: sheen, Y: sheen, Z: sheen})
	return lit.Add(look.Emissive), base
}
