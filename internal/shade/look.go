package shade

import (
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Look is all that decides how a point of a surface is lit.
type Look struct {
	Base Color
	// Normal is a unit vector, with any normal map applied.
	Normal, Emissive               mesh.Vec3
	Metallic, Roughness, Occlusion float32
}

// A layer is a texture on a primitive. The zero value is no texture.
type layer struct {
	texture *Texture
	uvs     *mesh.Attribute
	// scale is a normal map's scale or an occlusion map's strength.
	scale float32
}

func (l *layer) at(corners []uint32, u, v float32) Color {
	a, b, c := l.uvs.At(corners[0]), l.uvs.At(corners[1]), l.uvs.At(corners[2])
	return l.texture.Color(a[0]+u*(b[0]-a[0])+v*(c[0]-a[0]), a[1]+u*(b[1]-a[1])+v*(c[1]-a[1]))
}

// A finish gives the whole Look of a primitive, in its own space.
type finish struct {
	*Surface
	material                            *scene.Material
	positions                           []mesh.Vec3
	normals, tangents                   *mesh.Attribute
	metal, relief, occlusion, radiation layer
}

// newFinish leaves out the textures whose pixels cannot be read.
func newFinish(p *scene.Primitive, images *Images) (*finish, error) {
	m, g := scene.DefaultMaterial(), p.Geometry
	if p.Material != nil {
		m = p.Material.Clone()
		for _, t := range p.Material.Textures {
			if t.Image.MIME == scene.MIMEKTX2 {
				m.RemoveTexture(t.Slot)
			}
		}
	}
	surface, err := NewSurface(&scene.Primitive{Geometry: g, Material: m}, images)
	if err != nil {
		return nil, err
	}
	f := &finish{Surface: surface, material: m, positions: g.Positions, normals: attribute(g, mesh.Normal, 3)}
	if f.normals != nil {
		f.tangents = attribute(g, mesh.Tangent, 4)
	}
	for _, slot := range []struct {
		name scene.Slot
		into *layer
	}{
		{scene.SlotMetallicRoughness, &f.metal}, {scene.SlotNormal, &f.relief},
		{scene.SlotOcclusion, &f.occlusion}, {scene.SlotEmissive, &f.radiation},
	} {
		use := m.Texture(slot.name)
		if use == nil || attribute(g, use.UVAttribute(), 2) == nil {
			continue
		}
		*slot.into = layer{uvs: g.Attribute(use.UVAttribute()), scale: 1}
		if slot.into.texture, err = images.Texture(use); err != nil {
			return nil, err
		}
		if use.Scale != nil {
			slot.into.scale = *use.Scale
		}
	}
	return f, nil
}

func blend(a *mesh.Attribute, corners []uint32, u, v float32) mesh.Vec3 {
	return a.Vec3(corners[0]).Scale(1 - u - v).Add(a.Vec3(corners[1]).Scale(u)).Add(a.Vec3(corners[2]).Scale(v))
}

func (f *finish) look(triangle int, u, v float32, out *Look) {
	m, corners := f.material, f.indices[3*triangle:][:3]
	*out = Look{
		Base: f.At(triangle, u, v), Emissive: mesh.Vec3{X: m.Emissive[0], Y: m.Emissive[1], Z: m.Emissive[2]},
		Metallic: m.Metallic, Roughness: m.Roughness, Occlusion: 1,
	}
	if f.metal.texture != nil {
		c := f.metal.at(corners, u, v)
		out.Roughness, out.Metallic = out.Roughness*c.G, out.Metallic*c.B
	}
	if f.occlusion.texture != nil {
		out.Occlusion += f.occlusion.scale * (f.occlusion.at(corners, u, v).R - 1)
	}
	if f.radiation.texture != nil {
		c := f.radiation.at(corners, u, v)
		out.Emissive = mesh.Vec3{X: out.Emissive.X * c.R, Y: out.Emissive.Y * c.G, Z: out.Emissive.Z * c.B}
	}
	if f.normals != nil {
		out.Normal = blend(f.normals, corners, u, v).Unit()
	} else {
		ab, ac := f.sides(corners)
		out.Normal = ab.Cross(ac).Unit()
	}
	if f.relief.texture != nil {
		c, s := f.relief.at(corners, u, v), f.relief.scale
		t, b := f.frame(corners, u, v, out.Normal)
		out.Normal = t.Scale(s * (2*c.R - 1)).Add(b.Scale(s * (2*c.G - 1))).Add(out.Normal.Scale(2*c.B - 1)).Unit()
	}
}

func (f *finish) sides(corners []uint32) (ab, ac mesh.Vec3) {
	a := f.positions[corners[0]]
	return f.positions[corners[1]].Sub(a), f.positions[corners[2]].Sub(a)
}

// frame returns the directions of a normal map's red and green.
func (f *finish) frame(corners []uint32, u, v float32, normal mesh.Vec3) (tangent, bitangent mesh.Vec3) {
	if f.tangents != nil {
		return TangentFrame(f.normals, f.tangents, corners, u, v)
	}
	// Without tangents, viewers follow the slopes of the image across the face.
	var at [3]spot
	for k, vertex := range corners {
		uv := f.relief.uvs.At(vertex)
		at[k] = f.relief.texture.place(uv[0], uv[1])
	}
	ab, ac := f.sides(corners)
	first, second := ac.Cross(normal), normal.Cross(ab)
	tangent = first.Scale(float32(at[1].x - at[0].x)).Add(second.Scale(float32(at[2].x - at[0].x)))
	bitangent = first.Scale(float32(at[0].y - at[1].y)).Add(second.Scale(float32(at[0].y - at[2].y)))
	return tangent.Unit(), bitangent.Unit()
}

// TangentFrame returns the tangent and bitangent at a point of a triangle, as
// viewers find them: at each vertex, and then blended.
func TangentFrame(normals, tangents *mesh.Attribute, corners []uint32, u, v float32) (tangent, bitangent mesh.Vec3) {
	for k, weight := range [3]float32{1 - u - v, u, v} {
		t := tangents.At(corners[k])
		own := mesh.Vec3{X: t[0], Y: t[1], Z: t[2]}
		tangent, bitangent = tangent.Add(own.Scale(weight)), bitangent.Add(normals.Vec3(corners[k]).Cross(own).Scale(weight*t[3]))
	}
	return tangent.Unit(), bitangent.Unit()
}
