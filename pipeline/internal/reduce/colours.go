package reduce

import (
	"context"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// colouring moves base colour to the vertices, replaces the other textures with
// their means, and then reduces the model.
func (r *reducer) colouring(ctx context.Context, faces int) (*draft, error) {
	d := r.start(faces, recipe.TexturesNone)
	if images := len(d.Images()); images > 0 {
		d.findings.Add(fault.TexturesRemoved, "%s images were replaced by vertex colours and material factors", figures.Count(images))
		if len(d.Variants) > 0 {
			d.Variants = nil
			d.findings.Add(fault.VariantsDropped, "vertex colours cannot show material variants; only the default look was kept")
		}
		users := map[*scene.Material][]*scene.Primitive{}
		for _, m := range d.Meshes() {
			for _, p := range m.Primitives {
				p.Variants = nil
				users[p.Material] = append(users[p.Material], p)
			}
		}
		for _, m := range d.Materials() {
			if err := r.flatten(m, users[m]); err != nil {
				return nil, err
			}
		}
		d.Scene.Weld() // UV seams no longer part vertices.
	}
	return d, d.decimate(ctx, r.decimation(faces))
}

func isMapping(attribute string) bool {
	return strings.HasPrefix(attribute, "TEXCOORD_") || attribute == mesh.Tangent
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
		p.DropAttributes(func(name string) bool { return isMapping(name) || name == mesh.Color && colors != nil })
		if colors != nil {
			p.Geometry.Attributes = append(p.Geometry.Attributes, *colors)
		}
	}
	m.Textures = nil
	return nil
}
