package shade

import "github.com/voxkiln/voxkiln/mesh"

// MostLooks is the points that a Looks holds.
const MostLooks = 128

// A Column holds one number for each point of a Looks.
type Column = [MostLooks]float32

// Looks is the Look of many points, in columns that vector code can read.
type Looks struct {
	// Faces, U and V say where the points are.
	Faces [MostLooks]uint32
	U, V  Column

	Base, Emissive [3]Column
	// Normal has no particular length.
	Normal                         [3]Column
	Metallic, Roughness, Occlusion Column
}

func put(columns *[3]Column, i int, v mesh.Vec3) {
	columns[0][i], columns[1][i], columns[2][i] = v.X, v.Y, v.Z
}

// Looks fills out for its first n points.
func (m *Model) Looks(out *Looks, n int) {
	var look Look
	for i := 0; i < n; {
		if p := m.PieceOf(out.Faces[i]); len(p.Material.Textures) == 0 {
			i = p.plainLooks(out, i, n)
			continue
		}
		m.Look(out.Faces[i], out.U[i], out.V[i], &look)
		put(&out.Base, i, mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B})
		put(&out.Emissive, i, look.Emissive)
		put(&out.Normal, i, look.Normal)
		out.Metallic[i], out.Roughness[i], out.Occlusion[i] = look.Metallic, look.Roughness, look.Occlusion
		i++
	}
}

// plainLooks is the quick way for a piece with no textures. It stops at a point of another piece, and returns that.
func (p *Piece) plainLooks(out *Looks, from, to int) int {
	f, m := p.finish, p.Material
	indices, first, us, vs := f.indices, uint32(p.First), &out.U, &out.V
	if p.mirrored {
		us, vs = vs, us
	}
	var corners [MostLooks][3]uint32
	for i := from; i < to; i++ {
		at := 3 * uint(out.Faces[i]-first)
		if at+2 >= uint(len(indices)) {
			to = i
			break
		}
		corners[i] = [3]uint32{indices[at], indices[at+1], indices[at+2]}
		put(&out.Emissive, i, mesh.Vec3{X: m.Emissive[0], Y: m.Emissive[1], Z: m.Emissive[2]})
		out.Metallic[i], out.Roughness[i], out.Occlusion[i] = m.Metallic, m.Roughness, 1
	}
	blendAll := func(a *mesh.Attribute, into *[3]Column, scale mesh.Vec3) {
		values, width := a.Values, uint(a.Width)
		for i := from; i < to; i++ {
			c, u, v := &corners[i], us[i], vs[i]
			x, y, z := (*[3]float32)(values[uint(c[0])*width:]), (*[3]float32)(values[uint(c[1])*width:]), (*[3]float32)(values[uint(c[2])*width:])
			w := 1 - u - v
			into[0][i] = scale.X * (w*x[0] + u*y[0] + v*z[0])
			into[1][i] = scale.Y * (w*x[1] + u*y[1] + v*z[1])
			into[2][i] = scale.Z * (w*x[2] + u*y[2] + v*z[2])
		}
	}
	if factor := (mesh.Vec3{X: f.factor.R, Y: f.factor.G, Z: f.factor.B}); f.colors != nil {
		blendAll(f.colors, &out.Base, factor)
	} else {
		for i := from; i < to; i++ {
			put(&out.Base, i, factor)
		}
	}
	if f.normals != nil {
		blendAll(f.normals, &out.Normal, mesh.Vec3{X: 1, Y: 1, Z: 1})
	}
	for i := from; f.normals == nil && i < to; i++ {
		ab, ac := f.sides(&corners[i])
		put(&out.Normal, i, ab.Cross(ac).Unit())
	}
	for i, rows := from, p.normals; rows != nil && i < to; i++ {
		n := mesh.Vec3{X: out.Normal[0][i], Y: out.Normal[1][i], Z: out.Normal[2][i]}
		put(&out.Normal, i, mesh.Vec3{X: rows[0].Dot(n), Y: rows[1].Dot(n), Z: rows[2].Dot(n)}.Unit())
	}
	return to
}
