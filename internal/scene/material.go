package scene

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// AlphaMode says what a material does with its alpha.
type AlphaMode int

// The alpha modes.
const (
	AlphaOpaque AlphaMode = iota
	AlphaMask
	AlphaBlend
)

// A Material is a metallic-roughness surface. Colours are linear. Start from
// DefaultMaterial, because the zero value is black and perfectly smooth.
type Material struct {
	Label
	BaseColor           [4]float32
	Metallic, Roughness float32
	Emissive            [3]float32
	AlphaMode           AlphaMode
	// AlphaCutoff matters only to AlphaMask.
	AlphaCutoff float32
	DoubleSided bool
	// Textures holds every texture, those of Extensions too, one to a slot.
	Textures []TextureUse
	// PBRExtras belong to the metallic-roughness part.
	PBRExtras json.RawMessage
	// Extensions holds KHR_materials_* objects by name, without their textures,
	// and those that are kept without being read.
	Extensions map[string]json.RawMessage
}

// DefaultMaterial returns the material that a primitive without one is drawn with.
func DefaultMaterial() *Material {
	return &Material{BaseColor: [4]float32{1, 1, 1, 1}, Metallic: 1, Roughness: 1, AlphaCutoff: 0.5}
}

// Clone returns a copy that can be changed freely. It shares only the images.
func (m *Material) Clone() *Material {
	c := *m
	c.Textures = slices.Clone(m.Textures)
	c.Extensions = maps.Clone(m.Extensions)
	for i := range c.Textures {
		t := &c.Textures[i]
		if t.Transform != nil {
			t.Transform = new(*t.Transform)
		}
		if t.Scale != nil {
			t.Scale = new(*t.Scale)
		}
	}
	return &c
}

// Texture returns the texture in a slot, or nil. The material may be nil.
func (m *Material) Texture(slot Slot) *TextureUse {
	if m == nil {
		return nil
	}
	for i := range m.Textures {
		if m.Textures[i].Slot == slot {
			return &m.Textures[i]
		}
	}
	return nil
}

// ReadsAlpha reports whether a viewer may use the alpha of the texture in a slot. The material may be nil.
func (m *Material) ReadsAlpha(slot Slot) bool {
	return m != nil && m.AlphaMode != AlphaOpaque && slot == SlotBaseColor || strings.HasPrefix(string(slot), "extensions/")
}

// RemoveTexture empties a slot.
func (m *Material) RemoveTexture(slot Slot) {
	m.Textures = slices.DeleteFunc(slices.Clone(m.Textures), func(t TextureUse) bool { return t.Slot == slot })
}

// A Slot is a texture's path inside a glTF material. That of an extension's
// texture is like "extensions/KHR_materials_sheen/sheenColorTexture".
type Slot string

// The slots of core glTF.
const (
	SlotBaseColor         Slot = "pbrMetallicRoughness/baseColorTexture"
	SlotMetallicRoughness Slot = "pbrMetallicRoughness/metallicRoughnessTexture"
	SlotNormal            Slot = "normalTexture"
	SlotOcclusion         Slot = "occlusionTexture"
	SlotEmissive          Slot = "emissiveTexture"
)

// IsNormalMap reports whether the slot holds normals, of the surface or of a coat.
func (s Slot) IsNormalMap() bool {
	return s == SlotNormal || strings.HasSuffix(string(s), "NormalTexture")
}

// A TextureUse maps an image on to one slot of a material.
type TextureUse struct {
	Label
	Slot    Slot
	Image   *Image
	Sampler Sampler
	// UVSet is the n of the TEXCOORD_n attribute that places the image.
	UVSet int
	// Transform is nil when the UVs are used as they are.
	Transform *UVTransform
	// Scale is a normal map's scale or an occlusion map's strength; nil means 1.
	Scale *float32
	// Label is the texture's. These belong to its sampler, and to this use of it.
	SamplerLabel Label
	UseExtras    json.RawMessage
}

// UVAttribute returns the name of the attribute that places the image.
func (t *TextureUse) UVAttribute() string { return "TEXCOORD_" + strconv.Itoa(t.UVSet) }

// A UVTransform scales, rotates and then offsets UVs.
type UVTransform struct {
	Offset [2]float32
	// Rotation is in radians, counter-clockwise with V pointing down.
	Rotation float32
	Scale    [2]float32
}

// Apply returns the place in the image of a vertex's UV. The transform may be nil.
func (t *UVTransform) Apply(u, v float32) (float32, float32) {
	if t == nil {
		return u, v
	}
	u, v = u*t.Scale[0], v*t.Scale[1]
	if t.Rotation != 0 {
		sin, cos := math.Sincos(float64(t.Rotation))
		u, v = float32(cos)*u+float32(sin)*v, float32(cos)*v-float32(sin)*u
	}
	return u + t.Offset[0], v + t.Offset[1]
}

// A Sampler says how an image is tiled and filtered. The zero value repeats, and
// leaves the filters to the viewer.
type Sampler struct {
	WrapU, WrapV         Wrap
	MagFilter, MinFilter Filter
}

// Wrap says what lies outside the UV range from 0 to 1.
type Wrap int

// The wrap modes.
const (
	WrapRepeat Wrap = iota
	WrapClamp
	WrapMirror
)

// Filter says how texels are blended. Its values are OpenGL's.
type Filter int

// The filters. Those with mipmaps serve only as a MinFilter.
const (
	FilterAuto                 Filter = 0
	FilterNearest              Filter = 9728
	FilterLinear               Filter = 9729
	FilterNearestMipmapNearest Filter = 9984
	FilterLinearMipmapNearest  Filter = 9985
	FilterNearestMipmapLinear  Filter = 9986
	FilterLinearMipmapLinear   Filter = 9987
)
