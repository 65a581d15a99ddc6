package reduce

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A bakedPrimitive takes its geometry and material from each bake.
type bakedPrimitive struct {
	*scene.Primitive
	source *shade.Model
}

type bakedAtlas struct {
	*texbake.Unwrapped
	primitives []bakedPrimitive
	// side is the largest worth baking. detail is about how many texels the source has along a side.
	side   int
	detail float64
}

// largestAtlas returns the side of the maps for a mesh of that many faces.
func (r *reducer) largestAtlas(faces int) int {
	const texelsPerFace, usual = 170, 1024
	target := float64(r.settings.GetTargetFaces())
	side := max(usual, powerOfTwo(math.Sqrt(texelsPerFace*target)))
	// A level of detail is seen smaller, in proportion.
	if slices.Contains(r.settings.Lods, uint32(faces)) {
		side = max(smallestAtlas, powerOfTwo(0.75*float64(side)*math.Sqrt(float64(faces)/target)))
	}
	return min(side, int(r.settings.GetMaxTextureSize()))
}

const smallestAtlas = 128

func powerOfTwo(least float64) int { return 1 << int(math.Ceil(math.Log2(max(least, 1)))) }

func (r *reducer) unwrap(ctx context.Context, d *draft, primitives []bakedPrimitive, targets []texbake.Target) error {
	if len(targets) == 0 {
		return nil
	}
	unwrapped, err := texbake.Unwrap(ctx, targets)
	if err != nil {
		return err
	}
	// Each face of the source is worth a few texels, and each of its texels one and some gutter.
	var faces, texels float64
	for _, t := range targets {
		faces += float64(t.Source.Faces())
		texels += t.Source.Texels()
	}
	side := max(smallestAtlas, powerOfTwo(math.Sqrt(min(16*faces+2*texels, 1<<30))))
	d.atlas = &bakedAtlas{unwrapped, primitives, min(side, r.largestAtlas(d.faces)), math.Sqrt(max(2*faces, texels))}
	return nil
}

// bake gives the draft maps of one size, and returns them. With relief unset it has no normal map.
func (a *bakedAtlas) bake(ctx context.Context, side int, relief bool) ([]*picture, error) {
	samples := min(max(int(math.Ceil(a.detail/float64(side)-0.25)), 1), 4)
	baked, err := a.Bake(ctx, side, samples)
	if errors.Is(err, texbake.ErrCrowded) {
		return nil, errCrowded
	} else if err != nil {
		return nil, err
	}
	ranges := map[string]*texbake.Range{}
	for i, p := range a.primitives {
		key := behaviour(p.source.Pieces[0].Material)
		if ranges[key] == nil {
			ranges[key] = new(baked.Ranges[i])
		}
		ranges[key].Include(&baked.Ranges[i])
	}
	maps, materials := bakedMaps{Baked: baked}, map[string]*scene.Material{}
	for _, r := range ranges {
		maps.translucent = maps.translucent || r.Varies(texbake.Base, 3)
	}
	for i, p := range a.primitives {
		like := p.source.Pieces[0].Material
		key := behaviour(like)
		if materials[key] == nil {
			materials[key] = maps.material(like, ranges[key], relief)
		}
		p.Material, p.Geometry = materials[key], baked.Meshes[i]
		p.DropAttributes(func(name string) bool {
			return name == mesh.Tangent && p.Material.Texture(scene.SlotNormal) == nil || isMapping(name) && len(p.Material.Textures) == 0
		})
	}
	return slices.DeleteFunc(maps.pictures[:], func(p *picture) bool { return p == nil }), nil
}

// bakedMaps makes a picture of each map that some material needs.
type bakedMaps struct {
	*texbake.Baked
	pictures [texbake.Maps]*picture
	// translucent says that the base map holds alpha. Otherwise only the factors do.
	translucent bool
}

func (b *bakedMaps) attach(m *scene.Material, slot scene.Slot, which texbake.Map) {
	if b.pictures[which] == nil {
		name := [...]string{"base colour", "normal", "occlusion, roughness, metalness", "emission"}[which]
		p := &picture{image: &scene.Image{Label: scene.Label{Name: name}},
			Picture: imaging.Picture{Pixels: b.Image(which), Content: which.Content()}}
		b.pictures[which] = p
		if which == texbake.Base && b.translucent {
			p.Content = imaging.Translucent
		}
		for alpha := 3; which == texbake.Base && !b.translucent && alpha < len(p.Pixels.Pix); alpha += 4 {
			p.Pixels.Pix[alpha] = 255
		}
	}
	clamped := scene.Sampler{WrapU: scene.WrapClamp, WrapV: scene.WrapClamp}
	m.Textures = append(m.Textures, scene.TextureUse{Slot: slot, Image: b.pictures[which].image, Sampler: clamped})
}

// material returns one that behaves like another, with a map for whatever varies and a factor for the rest.
func (b *bakedMaps) material(like *scene.Material, r *texbake.Range, relief bool) *scene.Material {
	m := like.Clone()
	m.Textures = nil
	for k := range m.BaseColor {
		m.BaseColor[k] = r.Middle(texbake.Base, k)
	}
	if r.Varies(texbake.Base, 0, 1, 2, 3) {
		b.attach(m, scene.SlotBaseColor, texbake.Base)
		m.BaseColor = [4]float32{1, 1, 1, m.BaseColor[3]}
		if b.translucent {
			m.BaseColor[3] = 1
		}
	}
	m.Roughness, m.Metallic = r.Middle(texbake.Surface, 1), r.Middle(texbake.Surface, 2)
	if r.Varies(texbake.Surface, 1, 2) {
		b.attach(m, scene.SlotMetallicRoughness, texbake.Surface)
		m.Roughness, m.Metallic = 1, 1
	}
	if r.Varies(texbake.Surface, 0) || r.Middle(texbake.Surface, 0) < 0.99 {
		b.attach(m, scene.SlotOcclusion, texbake.Surface)
	}
	for k := range m.Emissive {
		m.Emissive[k] = r.Middle(texbake.Emissive, k)
	}
	if r.Varies(texbake.Emissive, 0, 1, 2) {
		b.attach(m, scene.SlotEmissive, texbake.Emissive)
		m.Emissive = [3]float32{1, 1, 1}
	}
	tilted := r.Varies(texbake.Normal, 0, 1) || r.Middle(texbake.Normal, 2) < 0.999
	if relief && tilted && m.Extensions["KHR_materials_unlit"] == nil {
		b.attach(m, scene.SlotNormal, texbake.Normal)
	}
	return m
}
