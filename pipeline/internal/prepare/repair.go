// Package prepare makes a source ready for any output: repaired, welded, placed, and with its clips thinned.
// A function that takes a scene or voxels owns them, and returns them changed.
package prepare

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Repair makes a scene one that can be drawn and written.
func Repair(
	ctx context.Context, s *scene.Scene, settings *voxkilnv1.Recipe, limits recipe.Limits, images *shade.Images,
) (*scene.Scene, fault.Findings, error) {
	r := &repairer{scene: s, settings: settings, limits: limits, images: images}
	err := r.repair(ctx)
	return s, r.findings, err
}

type repairer struct {
	scene    *scene.Scene
	settings *voxkilnv1.Recipe
	limits   recipe.Limits
	images   *shade.Images
	findings fault.Findings
}

func (r *repairer) repair(ctx context.Context) error {
	if err := r.convertSpecGloss(ctx); err != nil {
		return err
	}
	if err := r.addTangentSpaces(); err != nil {
		return err
	}
	stripped, even := map[withoutUVs]*scene.Material{}, map[*scene.Material]*scene.Material{}
	copies := standIns{}
	fitted := func(m *scene.Material, g *mesh.Mesh) *scene.Material {
		repaired := r.withTangents(r.withUVs(m, g, stripped), g, even)
		copies.note(m, repaired)
		return repaired
	}
	for _, m := range r.scene.Meshes() {
		for _, p := range m.Primitives {
			p.Material = fitted(p.Material, p.Geometry)
			for i := range p.Variants {
				p.Variants[i].Material = fitted(p.Variants[i].Material, p.Geometry)
			}
			r.repairValues(m, p)
		}
	}
	r.driveStandIns(copies)
	r.shareImages()
	return r.repairSkins()
}

// shareImages keeps one of each set of equal images, since each would take its own GPU memory.
func (r *repairer) shareImages() {
	firsts, shared := map[[sha256.Size]byte]*scene.Image{}, map[*scene.Image]*scene.Image{}
	for _, image := range r.scene.Images() {
		sum := sha256.Sum256(image.Data)
		firsts[sum] = cmp.Or(firsts[sum], image)
		shared[image] = firsts[sum]
	}
	if copies := len(shared) - len(firsts); copies > 0 {
		r.findings.Add(fault.UnusedData, "%d images repeat another, and were left out", copies)
	}
	for _, m := range r.scene.Materials() {
		for i := range m.Textures {
			m.Textures[i].Image = shared[m.Textures[i].Image]
		}
	}
}

type withoutUVs struct {
	material *scene.Material
	slots    string
}

// withUVs returns m, or a copy without the textures that g has no UVs for.
func (r *repairer) withUVs(m *scene.Material, g *mesh.Mesh, made map[withoutUVs]*scene.Material) *scene.Material {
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
		r.findings.Add(fault.TextureWithoutUV, "%s has a %s, but its mesh has no %s to place it; the texture was removed",
			fault.Called("material", m.Name), t.Slot[strings.LastIndexByte(string(t.Slot), '/')+1:], t.UVAttribute())
		r.foldIn(repaired, t)
	}
	made[key] = repaired
	return repaired
}

// foldIn gives a material's factors what they can hold of a texture that it has lost.
func (r *repairer) foldIn(m *scene.Material, t scene.TextureUse) {
	switch t.Slot {
	case scene.SlotBaseColor: // An image of one colour needs no UVs.
		if c, flat := r.images.Flat(t.Image); flat {
			shade.Tint(m.BaseColor[:], c)
		}
	case scene.SlotEmissive: // The factor alone would make everything glow.
		c, _ := r.images.Flat(t.Image)
		shade.Tint(m.Emissive[:], c)
	case scene.SlotNormal, scene.SlotOcclusion:
	default: // Factors are mostly 1, which alone is bare metal or clear glass.
		if c, err := r.images.Overall(t.Image, imaging.Data); err == nil {
			shade.FoldIn(m, t.Slot, c)
		}
	}
}
