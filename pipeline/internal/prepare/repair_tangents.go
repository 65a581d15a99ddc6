package prepare

import (
	"cmp"
	"image"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	anisotropy                = "KHR_materials_anisotropy"
	slotAnisotropy scene.Slot = "extensions/" + anisotropy + "/anisotropyTexture"
	slotCoatNormal scene.Slot = "extensions/KHR_materials_clearcoat/clearcoatNormalTexture"
)

func hasTangents(g *mesh.Mesh) bool {
	return g.Attribute(mesh.Tangent) != nil && g.Attribute(mesh.Normal) != nil
}

// addTangentSpaces gives a flat normal map to each material that needs tangents and
// is drawn without. Viewers then find them from the UVs, as glTF has it for that map alone.
func (r *repairer) addTangentSpaces() error {
	flat, err := imaging.EncodePNG(&image.NRGBA{Pix: []uint8{128, 128, 255, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)})
	if err != nil {
		return err
	}
	img := &scene.Image{Header: flat.Header, Data: flat.Data}
	for _, owner := range r.scene.Meshes() {
		for _, p := range owner.Primitives {
			g := p.Geometry
			if hasTangents(g) {
				continue
			}
			for _, m := range slices.DeleteFunc(p.Materials(), func(m *scene.Material) bool { return m.Texture(scene.SlotNormal) != nil }) {
				coat := m.Texture(slotCoatNormal)
				like := cmp.Or(coat, m.Texture(slotAnisotropy), &scene.TextureUse{})
				use := scene.TextureUse{Slot: scene.SlotNormal, Image: img, Scale: new(float32), UVSet: like.UVSet}
				if (coat != nil || m.Extensions[anisotropy] != nil) && g.Attribute(use.UVAttribute()) != nil {
					m.Textures = append(m.Textures, use)
					r.findings.Add(fault.ValuesRestated,
						"%s needs tangents that its mesh lacks; a flat normal map now makes viewers find them", fault.Called("material",
							m.Name))
				}
			}
		}
	}
	return nil
}

// withTangents returns m, or a copy without anisotropy if nothing gives that a direction on g.
func (r *repairer) withTangents(m *scene.Material, g *mesh.Mesh, made map[*scene.Material]*scene.Material) *scene.Material {
	if m == nil || m.Extensions[anisotropy] == nil || hasTangents(g) || m.Texture(scene.SlotNormal) != nil {
		return m
	}
	if made[m] == nil {
		made[m] = m.Clone()
		delete(made[m].Extensions, anisotropy)
		made[m].RemoveTexture(slotAnisotropy)
		r.findings.Add(fault.ExtensionDropped, "%s has anisotropy, but its mesh has no tangents or UVs to direct it; that was left out",
			fault.Called("material", m.Name))
	}
	return made[m]
}
