package impostor

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/cards"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// name is that of the node, its mesh and its material. client/js/src/three knows the mesh by it.
const name = "Impostor"

// finish returns the cards as they are published, with a material for each of the source's variants.
func (m *maker) finish(ctx context.Context, a arrangement, texels int) (*scene.Scene, error) {
	layout, images := cards.Lay(m.model, a.planes, texels), newAlbum(compressesMaps(m.Settings, m.Scene))
	maps, material, err := paint(ctx, layout, m.model, images)
	if err != nil {
		return nil, err
	}
	s, err := m.assemble(layout.Mesh(maps, a.hub), material)
	if err != nil {
		return nil, err
	}
	primitive := s.Roots[0].Mesh.Primitives[0]
	if m.Settings.GetTextures() != recipe.TexturesNone { // The meshes have none then.
		s.Variants = m.Scene.Variants
	}
	for _, variant := range s.Variants {
		model, err := shade.NewInstanced(dressed(m.Scene, variant).Shown(), m.Images)
		if err != nil {
			return nil, err
		}
		_, material, err := paint(ctx, layout, model, images)
		if err != nil {
			return nil, err
		}
		material.Name += " " + variant.Name
		primitive.Variants = append(primitive.Variants, scene.VariantMaterial{Variant: variant, Material: material})
	}
	return s, nil
}

// paint draws a model on some cards, and returns the material that shows it.
func paint(ctx context.Context, layout *cards.Layout, model *shade.Model, images *album) (*cards.Maps, *scene.Material, error) {
	maps, err := layout.Draw(ctx, model)
	if err != nil {
		return nil, nil, err
	}
	material, err := materialOf(ctx, model, maps, images)
	return maps, material, err
}

func (m *maker) assemble(geometry *mesh.Mesh, material *scene.Material) (*scene.Scene, error) {
	if geometry.Triangles() == 0 {
		return nil, m.avoidable(fault.New(voxkilnv1.ReasonEmptyResult, "leave impostor out of --outputs",
			"the model is too thin or too clear to show on an impostor's cards"))
	}
	label := scene.Label{Name: name}
	primitives := []*scene.Primitive{{Geometry: geometry, Material: material}}
	node := &scene.Node{Label: label, Mesh: &scene.Mesh{Label: label, Primitives: primitives}}
	if origin := m.Scene.Origin; origin != [3]float64{} {
		node.Translation = &origin
	}
	return &scene.Scene{Roots: []*scene.Node{node}, Copyright: m.Scene.Copyright}, nil
}

// dressed returns a copy of a scene with a variant's materials in the place of its own.
func dressed(s *scene.Scene, variant *scene.Variant) *scene.Scene {
	index := slices.Index(s.Variants, variant)
	s = s.Clone()
	for _, m := range s.Meshes() {
		for _, p := range m.Primitives {
			for _, own := range p.Variants {
				if own.Variant == s.Variants[index] {
					p.Material = own.Material
				}
			}
		}
	}
	return s
}

func materialOf(ctx context.Context, source *shade.Model, maps *cards.Maps, images *album) (*scene.Material, error) {
	m := scene.DefaultMaterial()
	m.Name = name
	m.AlphaMode, m.AlphaCutoff = scene.AlphaMask, maps.Cutoff
	m.Metallic, m.Roughness = maps.Metallic, maps.Roughness
	slots := []scene.Slot{scene.SlotBaseColor}
	if slices.ContainsFunc(source.Pieces, func(p shade.Piece) bool { return !render.Unlit(p.Material) }) {
		slots = append(slots, scene.SlotNormal)
	} else {
		m.Extensions = map[string]json.RawMessage{"KHR_materials_unlit": json.RawMessage("{}")}
	}
	if maps.Emissive != nil {
		slots = append(slots, scene.SlotEmissive)
		m.Emissive = [3]float32{1, 1, 1}
	}
	sampler := scene.Sampler{
		WrapU: scene.WrapClamp, WrapV: scene.WrapClamp, MagFilter: scene.FilterLinear, MinFilter: scene.FilterLinearMipmapLinear,
	}
	for _, slot := range slots {
		img, err := images.add(ctx, pictureOf(maps, slot))
		if err != nil {
			return nil, err
		}
		m.Textures = append(m.Textures, scene.TextureUse{Slot: slot, Image: img, Sampler: sampler})
	}
	return m, nil
}
