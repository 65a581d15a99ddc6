package gltf

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
)

func (r *reader) material(def *materialDef) (*scene.Material, error) {
	m := scene.DefaultMaterial()
	m.Label, m.PBRExtras, m.DoubleSided = def.scene(), def.PBR.Extras, def.DoubleSided
	copy(m.BaseColor[:], def.PBR.BaseColor)
	copy(m.Emissive[:], def.Emissive)
	m.Metallic, m.Roughness = valueOr(def.PBR.Metallic, 1), valueOr(def.PBR.Roughness, 1)
	m.AlphaMode = scene.AlphaMode(max(0, slices.Index(alphaModes, strings.ToUpper(def.AlphaMode))))
	m.AlphaCutoff = max(0, valueOr(def.AlphaCutoff, m.AlphaCutoff))
	for _, factor := range []*float32{
		&m.BaseColor[0], &m.BaseColor[1], &m.BaseColor[2], &m.BaseColor[3],
		&m.Emissive[0], &m.Emissive[1], &m.Emissive[2], &m.Metallic, &m.Roughness,
	} {
		if held := min(max(*factor, 0), 1); held != *factor {
			*factor = held
			r.findings.Warn("VALUES_REPAIRED", "material %q has factors outside 0 to 1, which were clamped", m.Name)
		}
	}
	for _, slot := range def.slots() {
		if err := r.addTexture(m, slot.name, *slot.use); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(def.Extensions)) {
		if !slices.Contains(materialExtensions, name) {
			r.dropExtension(name)
		} else if err := r.addExtension(m, name, def.Extensions[name]); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// addExtension keeps a material extension's JSON, and moves its textures to slots.
func (r *reader) addExtension(m *scene.Material, name string, raw json.RawMessage) error {
	object, err := members(raw, name)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !strings.HasSuffix(key, "Texture") {
			continue
		}
		var use *useDef
		if json.Unmarshal(object[key], &use) != nil {
			return malformed("%q of %s is not a texture", key, name)
		}
		if err := r.addTexture(m, scene.Slot("extensions/"+name+"/"+key), use); err != nil {
			return err
		}
		delete(object, key)
	}
	if m.Extensions == nil {
		m.Extensions = map[string]json.RawMessage{}
	}
	m.Extensions[name], err = json.Marshal(object)
	return err
}

func (r *reader) addTexture(m *scene.Material, slot scene.Slot, def *useDef) error {
	if def == nil {
		return nil
	}
	texture, err := pick(r.doc.Textures, def.Index, "texture")
	if err != nil {
		return err
	}
	use := scene.TextureUse{Label: texture.scene(), Slot: slot, UVSet: int(def.TexCoord), Scale: cmp.Or(def.Scale, def.Strength)}
	use.UseExtras = def.Extras
	source := cmp.Or(texture.Source, texture.Extensions.WebP.Source, texture.Extensions.KTX2.Source)
	if source == nil {
		r.findings.Warn("TEXTURE_WITHOUT_IMAGE", "material %q names a texture that has no image; the texture was removed", m.Name)
		return nil
	}
	if use.Image, err = once(r.images, r.doc.Images, *source, "image", r.image); err != nil {
		return err
	}
	if texture.Sampler != nil {
		sampler, err := pick(r.doc.Samplers, *texture.Sampler, "sampler")
		if err != nil {
			return err
		}
		use.Sampler, use.SamplerLabel = readSampler(sampler), sampler.scene()
	}
	if t := def.Extensions.Transform; t != nil {
		use.Transform = &scene.UVTransform{Offset: t.Offset, Rotation: t.Rotation, Scale: valueOr(t.Scale, [2]float32{1, 1})}
		use.UVSet = int(valueOr(t.TexCoord, def.TexCoord))
	}
	m.Textures = append(m.Textures, use)
	return nil
}

// readSampler takes the default for a value that the format does not allow, as viewers do.
func readSampler(def *samplerDef) scene.Sampler {
	s := scene.Sampler{
		WrapU: scene.Wrap(max(0, slices.Index(wraps, def.WrapS))),
		WrapV: scene.Wrap(max(0, slices.Index(wraps, def.WrapT))),
	}
	plain := func(f scene.Filter) bool { return f == scene.FilterNearest || f == scene.FilterLinear }
	if f := scene.Filter(def.MagFilter); plain(f) {
		s.MagFilter = f
	}
	if f := scene.Filter(def.MinFilter); plain(f) || f >= scene.FilterNearestMipmapNearest && f <= scene.FilterLinearMipmapLinear {
		s.MinFilter = f
	}
	return s
}

func (r *reader) image(def *imageDef) (*scene.Image, error) {
	var (
		data *io.SectionReader
		err  error
	)
	switch {
	case def.BufferView != nil:
		data, _, err = r.view(*def.BufferView)
	case def.URI != "":
		data, err = r.fetch(def.URI)
	default:
		err = malformed("it has no data")
	}
	if err != nil {
		return nil, err
	}
	if err := r.charge(data.Size()); err != nil {
		return nil, err
	}
	image, err := r.assets.Image(data)
	if err == nil {
		image.Label = def.scene()
	}
	return image, err
}
