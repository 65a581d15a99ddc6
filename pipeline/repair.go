package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// repair makes the scene one that can be drawn and written, and drops what
// nothing shows, so that it cannot keep vertices from welding.
func (j *job) repair(ctx context.Context) error {
	if err := j.convertSpecGloss(ctx); err != nil {
		return err
	}
	if err := j.addTangentSpaces(); err != nil {
		return err
	}
	stripped, even := map[withoutUVs]*scene.Material{}, map[*scene.Material]*scene.Material{}
	fitted := func(m *scene.Material, g *mesh.Mesh) *scene.Material {
		return j.withTangents(j.withUVs(m, g, stripped), g, even)
	}
	for _, m := range j.scene.Meshes() {
		for _, p := range m.Primitives {
			p.Material = fitted(p.Material, p.Geometry)
			for i := range p.Variants {
				p.Variants[i].Material = fitted(p.Variants[i].Material, p.Geometry)
			}
			j.dropUnusedAttributes(p)
			j.repairValues(m, p)
		}
	}
	j.shareImages()
	return j.repairSkins()
}

// shareImages keeps one of each set of equal images, since each would take its own GPU memory.
func (j *job) shareImages() {
	firsts, shared := map[[sha256.Size]byte]*scene.Image{}, map[*scene.Image]*scene.Image{}
	for _, image := range j.scene.Images() {
		sum := sha256.Sum256(image.Data)
		firsts[sum] = cmp.Or(firsts[sum], image)
		shared[image] = firsts[sum]
	}
	if copies := len(shared) - len(firsts); copies > 0 {
		j.findings.Add(fault.UnusedData, "%d images repeat another, and were left out", copies)
	}
	for _, m := range j.scene.Materials() {
		for i := range m.Textures {
			m.Textures[i].Image = shared[m.Textures[i].Image]
		}
	}
}

// called names an object in a message.
func called(kind, name string) string {
	if name == "" {
		return "an unnamed " + kind
	}
	return fmt.Sprintf("%s %q", kind, name)
}

type withoutUVs struct {
	material *scene.Material
	slots    string
}

// withUVs returns m, or a copy without the textures that g has no UVs for.
func (j *job) withUVs(m *scene.Material, g *mesh.Mesh, made map[withoutUVs]*scene.Material) *scene.Material {
	if m == nil {
		return nil
	}
	lost := slices.DeleteFunc(slices.Clone(m.Textures), func(t scene.TextureUse) bool { return g.Attribute(t.UVAttribute()) != nil })
	if len(lost) == 0 {
		return m
	}
	key := withoutUVs{material: m}
	for _, t := range lost {
		key.slots += string(t.Slot)
	}
	if made[key] != nil {
		return made[key]
	}
	repaired := m.Clone()
	for _, t := range lost {
		repaired.RemoveTexture(t.Slot)
		j.findings.Add(fault.TextureWithoutUV, "%s has a %s, but its mesh has no %s to place it; the texture was removed",
			called("material", m.Name), t.Slot[strings.LastIndexByte(string(t.Slot), '/')+1:], t.UVAttribute())
		switch t.Slot {
		case scene.SlotBaseColor: // An image of one colour needs no UVs.
			if c, flat := j.images.Flat(t.Image); flat {
				multiply(repaired.BaseColor[:], c)
			}
		case scene.SlotEmissive: // The factor alone would make everything glow.
			c, _ := j.images.Flat(t.Image)
			multiply(repaired.Emissive[:], c)
		case scene.SlotNormal, scene.SlotOcclusion:
		default: // Factors are mostly 1, which alone is bare metal or clear glass.
			if c, err := j.images.Overall(t.Image, imaging.Data); err == nil {
				foldIn(repaired, t.Slot, c)
			}
		}
	}
	made[key] = repaired
	return repaired
}

// dropUnusedAttributes removes the UV sets above the highest in use, and
// tangents that no map needs. A game may have its own use for them, so
// "--textures keep" keeps them.
func (j *job) dropUnusedAttributes(p *scene.Primitive) {
	if j.recipe.GetTextures() == texturesKeep {
		return
	}
	sets, tangents := 0, false
	for _, material := range p.Materials() {
		for _, t := range material.Textures {
			sets = max(sets, t.UVSet+1)
			tangents = tangents || t.Slot.IsNormalMap()
		}
		tangents = tangents || material.Extensions[anisotropy] != nil
	}
	p.Geometry.Attributes = slices.DeleteFunc(p.Geometry.Attributes, func(a mesh.Attribute) bool {
		var set int
		_, err := fmt.Sscanf(a.Name, "TEXCOORD_%d", &set)
		unused := err == nil && set >= sets || a.Name == mesh.Tangent && !tangents
		if unused {
			j.findings.Add(fault.UnusedData, "%s was left out where no texture uses it; --textures keep keeps it", a.Name)
		}
		return unused
	})
}
