package gltf

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
)

func (w *writer) material(m *scene.Material) *whole {
	if m == nil {
		return nil
	}
	return place(w, &w.doc.Materials, m, func() materialDef {
		def := materialDef{label: w.label(m.Label), DoubleSided: m.DoubleSided, Extensions: maps.Clone(m.Extensions)}
		def.PBR.Extras = m.PBRExtras
		plain := scene.DefaultMaterial()
		if m.BaseColor != plain.BaseColor {
			def.PBR.BaseColor = m.BaseColor[:]
		}
		if m.Emissive != plain.Emissive {
			def.Emissive = m.Emissive[:]
		}
		def.PBR.Metallic = unless(m.Metallic, plain.Metallic)
		def.PBR.Roughness = unless(m.Roughness, plain.Roughness)
		if m.AlphaMode != scene.AlphaOpaque {
			def.AlphaMode = alphaModes[m.AlphaMode]
		}
		if m.AlphaMode == scene.AlphaMask {
			def.AlphaCutoff = unless(m.AlphaCutoff, plain.AlphaCutoff)
		}
		for _, slot := range def.slots() {
			if use := m.Texture(slot.name); use != nil {
				*slot.use = w.textureUse(use)
			}
		}
		for name := range m.Extensions {
			w.extensions[name] = false
		}
		for i := range m.Textures {
			w.extensionTexture(def.Extensions, &m.Textures[i])
		}
		return def
	})
}

// unless returns nil for a value that is the format's default.
func unless[T comparable](value, implied T) *T {
	if value == implied {
		return nil
	}
	return &value
}

// extensionTexture puts a texture back into its extension's JSON, if it has one.
func (w *writer) extensionTexture(extensions map[string]json.RawMessage, use *scene.TextureUse) {
	path := strings.SplitN(string(use.Slot), "/", 3)
	if path[0] != "extensions" {
		return
	}
	o, err := parseObject(extensions[path[1]], path[1])
	if err != nil {
		w.err = errors.Join(w.err, err)
		return
	}
	o.members[path[2]] = w.marshal(w.textureUse(use))
	extensions[path[1]] = o.json()
}

func (w *writer) textureUse(use *scene.TextureUse) *useDef {
	type texture struct {
		image        *scene.Image
		sampler      samplerKey
		name, extras string
	}
	key := texture{use.Image, samplerOf(use), use.Name, string(use.Extras)}
	def := &useDef{Index: *place(w, &w.doc.Textures, key, func() textureDef { return w.texture(use) }), TexCoord: whole(use.UVSet)}
	def.Extras = use.UseExtras
	if use.Slot == scene.SlotOcclusion {
		def.Strength = use.Scale
	} else if use.Slot.IsNormalMap() {
		def.Scale = use.Scale
	}
	if t := use.Transform; t != nil {
		w.extensions[extTransform] = true
		def.Extensions.Transform = &transformDef{Offset: t.Offset, Rotation: t.Rotation, Scale: unless(t.Scale, [2]float32{1, 1})}
	}
	return def
}

type samplerKey struct {
	scene.Sampler
	name, extras string
}

func samplerOf(use *scene.TextureUse) samplerKey {
	return samplerKey{use.Sampler, use.SamplerLabel.Name, string(use.SamplerLabel.Extras)}
}

func (w *writer) texture(use *scene.TextureUse) textureDef {
	def := textureDef{label: w.label(use.Label)}
	image := use.Image
	source := place(w, &w.doc.Images, image, func() imageDef {
		return imageDef{label: w.label(image.Label), MIME: image.MIME, BufferView: w.view(image.Data, 0, 0)}
	})
	switch image.MIME {
	case imaging.MIMEWebP:
		w.extensions[extWebP] = true
		def.Extensions.WebP.Source = source
	case imaging.MIMEKTX2:
		w.extensions[extKTX2] = true
		def.Extensions.KTX2.Source = source
	default:
		def.Source = source
	}
	if s := samplerOf(use); s != (samplerKey{}) {
		def.Sampler = place(w, &w.doc.Samplers, s, func() samplerDef {
			return samplerDef{w.label(use.SamplerLabel), whole(s.MagFilter), whole(s.MinFilter), wraps[s.WrapU], wraps[s.WrapV]}
		})
	}
	return def
}
