package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// needs are what a part has besides its shape, and a result must have too.
type needs struct {
	attributes []string
	targets    int
	maps       []scene.Slot
	// masks are the maps with an alpha that no viewer reads.
	masks []scene.Slot
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// add notes those of a primitive, which has those looks. Maps may take the place of its normals and
// tangents, and of colours that are all its look. A map that is the same all over may become a factor.
func (n *needs) add(p *scene.Primitive, looks []shade.Look, images *shade.Images) {
	for _, a := range p.Geometry.Attributes {
		n.targets = max(n.targets, a.Target)
		isLook := a.Name == mesh.Color && p.Material.Texture(scene.SlotBaseColor) == nil
		if a.Target == 0 && a.Name != mesh.Normal && a.Name != mesh.Tangent && !isLook {
			n.attributes = appendNew(n.attributes, a.Name)
		}
	}
	if p.Material == nil {
		return
	}
	for i := range p.Material.Textures {
		use := &p.Material.Textures[i]
		if shows(use, p.Material, looks, images) {
			n.maps = appendNew(n.maps, use.Slot)
		}
		if !p.Material.ReadsAlpha(use.Slot) && images.HasAlpha(use, p) {
			n.masks = appendNew(n.masks, use.Slot)
		}
	}
}

func shows(use *scene.TextureUse, m *scene.Material, looks []shade.Look, images *shade.Images) bool {
	varies := func(channels func(*shade.Look) mesh.Vec3) bool {
		const least = 0.05
		box := mesh.EmptyBox()
		for i := range looks {
			box = box.Extend(channels(&looks[i]))
		}
		return box.Size().Len() > least
	}
	switch {
	case !use.Image.Decodable():
		return true
	case use.Slot == scene.SlotBaseColor:
		_, flat := images.Flat(use.Image)
		return !flat && varies(func(l *shade.Look) mesh.Vec3 { return mesh.Vec3{X: l.Base.R, Y: l.Base.G, Z: l.Base.B}.Scale(l.Base.A) })
	case use.Slot == scene.SlotEmissive:
		return varies(func(l *shade.Look) mesh.Vec3 { return l.Emissive })
	case use.Slot == scene.SlotMetallicRoughness:
		return varies(func(l *shade.Look) mesh.Vec3 { return mesh.Vec3{X: l.Metallic, Y: l.Roughness} })
	case use.Slot == scene.SlotOcclusion:
		return varies(func(l *shade.Look) mesh.Vec3 { return mesh.Vec3{X: l.Occlusion} })
	}
	_, flat := images.Flat(use.Image)
	return !flat && (use.Scale == nil || *use.Scale != 0) && m.Extensions["KHR_materials_unlit"] == nil
}

// lacking words what none of a result's primitives has. Vertex colours replace maps, and the UVs that placed them.
func (n *needs) lacking(result []*scene.Primitive, vertexColours bool, images *shade.Images) (lost []string) {
	none := func(has func(*scene.Primitive) bool) bool { return !slices.ContainsFunc(result, has) }
	for _, name := range n.attributes {
		excused := vertexColours && (name == "TEXCOORD_0" || name == mesh.Color)
		if !excused && none(func(p *scene.Primitive) bool { return p.Geometry.Attribute(name) != nil }) {
			lost = append(lost, fmt.Sprintf("the attribute %.80q", name))
		}
	}
	morphs := func(p *scene.Primitive) bool {
		return slices.ContainsFunc(p.Geometry.Attributes, func(a mesh.Attribute) bool { return a.Target > 0 })
	}
	if n.targets > 0 && none(morphs) {
		lost = append(lost, "the morph targets")
	}
	if vertexColours {
		return lost
	}
	for _, slot := range n.maps {
		if none(func(p *scene.Primitive) bool { return p.Material.Texture(slot) != nil }) {
			lost = append(lost, "the "+slotName(slot))
		}
	}
	for _, slot := range n.masks {
		masked := func(p *scene.Primitive) bool {
			use := p.Material.Texture(slot)
			if use == nil || !use.Image.Decodable() {
				return use != nil
			}
			pixels, err := images.Decode(use.Image)
			return err == nil && !pixels.Opaque()
		}
		if none(masked) {
			lost = append(lost, "the alpha channel of the "+slotName(slot))
		}
	}
	return lost
}

func slotName(slot scene.Slot) string {
	return string(slot[strings.LastIndexByte(string(slot), '/')+1:])
}

// lostClips words the clips that a result lacks, and the channels that move no vertex. Poses show the loss of any other.
func lostClips(source, result *scene.Scene) (lost []string) {
	theirs := map[string][]*scene.Clip{}
	for _, clip := range result.Clips {
		if len(clip.Channels) > 0 {
			theirs[clip.Name] = append(theirs[clip.Name], clip)
		}
	}
	for _, clip := range source.Clips {
		idle := func(c *scene.Channel) bool { return c.Path == scene.PathWeights && c.Node.Mesh.Faces() == 0 }
		if len(slices.DeleteFunc(slices.Clone(clip.Channels), idle)) == 0 {
			continue
		}
		if len(theirs[clip.Name]) == 0 {
			lost = append(lost, fmt.Sprintf("the clip %.80q", clip.Name))
			continue
		}
		kept := map[string]bool{}
		for _, c := range theirs[clip.Name][0].Channels {
			kept[c.Target()] = true
		}
		theirs[clip.Name] = theirs[clip.Name][1:]
		for _, c := range clip.Channels {
			if !movesVertices(c.Path) && !kept[c.Target()] {
				lost = append(lost, fmt.Sprintf("%s in the clip %.80q", c.Target(), clip.Name))
			}
		}
	}
	return lost
}

func movesVertices(path scene.Path) bool {
	return slices.Contains([]scene.Path{scene.PathTranslation, scene.PathRotation, scene.PathScale, scene.PathWeights}, path)
}
