package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/join"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

type bakedAtlas struct {
	*texbake.Unwrapped
	batches []*batch
	// side is the largest worth baking. detail is about how many texels the source has along a side.
	side   int
	detail float64
	// mostSamples are taken along each side of a texel.
	mostSamples int
	// cards is the atlas of the draft's cards, if it has any.
	cards *bakedAtlas

	// maps are those that the draft has now, which were baked as last says.
	maps []*picture
	last mapping
}

type mapping struct {
	side   int
	relief bool
}

// largestAtlas returns the side of the maps for a level with a share of the model's faces.
func largestAtlas(settings *voxkilnv1.Recipe, share float64) int {
	const texelsPerFace, usual = 170, 1024
	side := max(usual, powerOfTwo(math.Sqrt(texelsPerFace*float64(settings.GetTargetFaces()))))
	if share < 1 { // A level of detail is seen smaller, in proportion.
		side = max(smallestAtlas, powerOfTwo(0.75*float64(side)*math.Sqrt(share)))
	}
	return min(side, int(settings.GetMaxTextureSize()))
}

const smallestAtlas = 128

func powerOfTwo(least float64) int { return 1 << int(math.Ceil(math.Log2(max(least, 1)))) }

// ownUVs stands in for the name of a first UV set that stays, while the baker uses that for the atlas.
const ownUVs = "own " + firstUVs

func rename(g *mesh.Mesh, names map[string]string) {
	g.Attributes = slices.Clone(g.Attributes)
	for i, a := range g.Attributes {
		g.Attributes[i].Name = cmp.Or(names[a.Name], a.Name)
	}
}

func (s *search) unwrap(ctx context.Context, d *draft, batches []*batch) (err error) {
	if len(batches) == 0 {
		return nil
	}
	var targets []texbake.Target
	uses := d.primitiveUses()
	buried, err := s.buriedFaces(ctx, d)
	if err != nil {
		return err
	}
	shareStrengths(batches)
	for _, b := range batches {
		b.look, err = s.lookOf(b)
		if err != nil {
			return err
		}
		b.DropAttributes(func(name string) bool { return name == mesh.Tolerance })
		rename(b.Geometry, map[string]string{firstUVs: ownUVs})
		u := uses[b.Primitive]
		scale := float32(scaleOf(&u.largest.World))
		targets = append(targets, texbake.Target{Mesh: b.Geometry, Source: b.look, Scale: scale, Buried: buried[b.Primitive], Mask: b.mask})
	}
	var faces, texels float64
	for _, t := range targets {
		faces += float64(t.Source.Faces())
		texels += t.Source.Texels()
	}
	side := max(smallestAtlas, powerOfTwo(math.Sqrt(min(worth(faces, texels), 1<<30))))
	largest := largestAtlas(s.settings, s.levelShare)
	if s.joining().NeedsAtlas() && texels > float64(largest*largest) { // It stands for several of an artist's images.
		largest = min(2*largest, int(s.settings.GetMaxTextureSize()))
	}
	side = min(side, largest)
	if len(targets) > 1 {
		shareTexels(targets, side)
	}
	unwrapped, err := texbake.Unwrap(ctx, targets)
	if err != nil {
		return err
	}
	if ctx.Err() == nil {
		unwrapped.Pack(side)
	}
	d.atlas = &bakedAtlas{Unwrapped: unwrapped, batches: batches, side: side, detail: math.Sqrt(max(2*faces, texels))}
	d.atlas.mostSamples = effortOf(s.settings).mostSamples
	return nil
}

// bake gives the draft maps of one size, and returns them. With relief unset it has no normal map.
func (a *bakedAtlas) bake(ctx context.Context, side int, relief bool) ([]*picture, error) {
	if a.last == (mapping{side, relief}) {
		return a.maps, nil
	}
	samples := min(max(int(math.Ceil(a.detail/float64(side)-0.25)), 1), a.mostSamples)
	baked, err := a.Bake(ctx, side, samples)
	if errors.Is(err, texbake.ErrCrowded) {
		return nil, errCrowded
	} else if err != nil {
		return nil, err
	}
	cards, err := a.bakeCards(ctx, side, relief)
	if err != nil {
		return nil, err
	}
	ranges := map[string]*texbake.Range{}
	for i, b := range a.batches {
		key := b.materialKey()
		if ranges[key] == nil {
			ranges[key] = new(baked.Ranges[i])
		}
		ranges[key].Include(&baked.Ranges[i])
	}
	maps, materials := bakedMaps{Baked: baked}, map[string]*scene.Material{}
	for _, r := range ranges {
		maps.translucent = maps.translucent || r.Varies(texbake.Base, 3)
	}
	for i, b := range a.batches {
		key := b.materialKey()
		if materials[key] == nil {
			materials[key] = maps.material(b.like, ranges[key], relief)
			b.adopt(materials[key])
		}
		m := materials[key]
		if b.Pooled {
			m = b.relabelled(m)
		}
		b.dress(baked.Meshes[i], m)
	}
	a.maps = append(slices.DeleteFunc(maps.pictures[:], func(p *picture) bool { return p == nil }), cards...)
	a.last = mapping{side, relief}
	return a.maps, nil
}

func (b *batch) materialKey() string {
	if b.Pooled {
		return join.Shading(b.like)
	}
	return fmt.Sprint(behaviour(b.like), b.set, b.wraps != nil)
}

// adopt points a new material at the batch's UV set, and gives it back the colour factor that the maps left out.
func (b *batch) adopt(m *scene.Material) {
	for i := range m.Textures {
		m.Textures[i].UVSet = b.set
	}
	for k := 0; k < 3 && isNamed(b.like) && b.wraps == nil && !b.Pooled; k++ {
		m.BaseColor[k] *= b.like.BaseColor[k]
	}
}

// dress gives a batch its baked geometry and material, less what that material does not use.
func (b *batch) dress(g *mesh.Mesh, m *scene.Material) {
	b.Geometry, b.Material = g, m
	unusedUVs := len(m.Textures) == 0 && !placesTextures(b.sources[0])
	if b.Pooled { // The first UVs of any source have become these.
		unusedUVs = len(m.Textures) == 0 && !slices.ContainsFunc(b.sources, func(p *scene.Primitive) bool { return uvSets(p.Geometry) > 0 })
	}
	b.DropAttributes(func(name string) bool {
		return name == mesh.Tangent && m.Texture(scene.SlotNormal) == nil || name == firstUVs && unusedUVs
	})
	rename(g, map[string]string{firstUVs: fmt.Sprint("TEXCOORD_", b.set), ownUVs: firstUVs})
	if b.wraps != nil {
		b.Geometry = b.transfer(g)
	}
}

// replaces reports whether the new maps take the place of any of the source's in a slot, or in any slot if that is empty.
func (a *bakedAtlas) replaces(slot scene.Slot) bool {
	has := func(p *scene.Primitive) bool {
		return p.Material.Texture(slot) != nil || slot == "" && p.Material != nil && len(p.Material.Textures) > 0
	}
	return slices.ContainsFunc(a.batches, func(b *batch) bool { return slices.ContainsFunc(b.sources, has) })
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
		p := &picture{
			Picture: &imaging.Picture{Pixels: b.Image(which), Content: which.Content(), Normals: which == texbake.Normal},
			image:   &scene.Image{Label: scene.Label{Name: name}},
			baked:   true, serial: int(which),
		}
		p.Seen = b.SeenIn(which)
		b.pictures[which] = p
		if which == texbake.Base && b.translucent {
			p.Content, p.Alpha = imaging.Translucent, true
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
			b.pictures[texbake.Base].Cutoff = withCutoffOf(m, b.pictures[texbake.Base].Cutoff)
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
		b.pictures[texbake.Normal].relief = max(b.pictures[texbake.Normal].relief, reliefShows(m))
	}
	return m
}
