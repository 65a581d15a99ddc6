package reduce

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// colouring moves base colour to the vertices, replaces the other textures with
// their means, and then reduces the model.
func (s *search) colouring(ctx context.Context, faces int) (*draft, error) {
	d := s.start(faces, recipe.TexturesNone)
	if images := len(d.Images()); images > 0 {
		if len(d.Variants) > 0 {
			d.Variants = nil
			d.findings.Add(fault.VariantsDropped, "vertex colours cannot show material variants; only the default look was kept")
		}
		materials, users := d.flattenable()
		for _, m := range materials {
			if err := s.flatten(m, users[m]); err != nil {
				return nil, err
			}
		}
		d.findings.Add(fault.TexturesRemoved, "%s images were replaced by vertex colours and material factors",
			figures.Count(images-len(d.Images())))
		d.Weld() // UV seams no longer part vertices.
	}
	return d, s.decimate(ctx, d, s.decimation(faces))
}

// flattenable returns the materials that may lose their textures, with the primitives that draw each.
// It first copies any that a primitive which keeps its textures shares.
func (d *draft) flattenable() (materials []*scene.Material, users map[*scene.Material][]*scene.Primitive) {
	users = map[*scene.Material][]*scene.Primitive{}
	animated, spared := d.AnimatedMaterials(), map[*scene.Material]*scene.Material{}
	var keeping []*scene.Primitive
	for _, m := range d.Meshes() {
		for _, p := range m.Primitives {
			p.Variants = nil
			switch {
			case p.Material == nil || len(p.Material.Textures) == 0 || animated[p.Material]:
			case p.KeepTextures:
				keeping = append(keeping, p)
			default:
				if users[p.Material] == nil {
					materials = append(materials, p.Material)
				}
				users[p.Material] = append(users[p.Material], p)
			}
		}
	}
	for _, p := range keeping {
		if spared[p.Material] == nil {
			spared[p.Material] = p.Material.Clone()
		}
		p.Material = spared[p.Material]
	}
	return materials, users
}

func (r *reducer) flatten(m *scene.Material, users []*scene.Primitive) error {
	for i := range m.Textures {
		t := &m.Textures[i]
		if t.Slot == scene.SlotBaseColor || t.Slot == scene.SlotNormal || t.Slot == scene.SlotOcclusion {
			continue
		}
		mean, err := r.images.Mean(t, users)
		if err != nil {
			return err
		}
		shade.FoldIn(m, t.Slot, mean)
	}
	for _, p := range users {
		surface, err := shade.NewSurface(p, r.images)
		if err != nil {
			return err
		}
		var colors *mesh.Attribute
		if surface.Textured() {
			colors, err = shade.VertexColors(p, r.images)
			if err != nil {
				return err
			}
		}
		spent := placesTextures(p) && uvSets(p.Geometry) == 1 // Later sets are numbered from the first, and need it.
		p.DropAttributes(func(name string) bool {
			return name == mesh.Tangent || name == firstUVs && spent || name == mesh.Color && colors != nil
		})
		if colors != nil {
			p.Geometry.Attributes = append(p.Geometry.Attributes, *colors)
		}
	}
	m.Textures = nil
	return nil
}
