package gltf

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (r *reader) material(def *materialDef) (*scene.Material, error) {
	m := scene.DefaultMaterial()
	m.Label, m.PBRExtras, m.DoubleSided = def.scene(), def.PBR.Extras, def.DoubleSided
	copy(m.BaseColor[:], def.PBR.BaseColor)
	copy(m.Emissive[:], def.Emissive)
	m.Metallic, m.Roughness = valueOr(def.PBR.Metallic, 1), valueOr(def.PBR.Roughness, 1)
	m.AlphaMode = scene.AlphaMode(max(0, slices.Index(alphaModes, strings.ToUpper(def.AlphaMode))))
	m.AlphaCutoff = max(0, valueOr(def.AlphaCutoff, m.AlphaCutoff))
	m.Extensions, m.Foreign = m.Foreign, nil
	for _, name := range slices.Sorted(maps.Keys(def.Extensions)) {
		if slices.Contains(materialExtensions, name) {
			if err := r.addExtension(m, name, def.Extensions[name]); err != nil {
				return nil, err
			}
		}
	}
	r.repairFactors(m)
	extended := m.Textures
	m.Textures = nil
	for _, slot := range def.slots() {
		if err := r.addTexture(m, slot.name, *slot.use); err != nil {
			return nil, err
		}
	}
	m.Textures = append(m.Textures, extended...)
	return m, nil
}

func (r *reader) repairFactors(m *scene.Material) {
	if glow := slices.Max(m.Emissive[:]); glow > 1 {
		strength := struct {
			Strength float64 `json:"emissiveStrength"`
		}{1}
		_ = json.Unmarshal(m.Extensions[extStrength], &strength) // It is absent, or has been repaired.
		strength.Strength = min(strength.Strength*float64(glow), math.MaxFloat32)
		text, _ := encode(strength) // It is finite.
		setExtension(m, extStrength, text)
		m.Emissive = [3]float32{m.Emissive[0] / glow, m.Emissive[1] / glow, m.Emissive[2] / glow}
		r.findings.Info("VALUES_REPAIRED", "material %q has an emissive factor over 1; the excess was moved to %s", m.Name, extStrength)
	}
	factors := []*float32{
		&m.BaseColor[0], &m.BaseColor[1], &m.BaseColor[2], &m.BaseColor[3],
		&m.Emissive[0], &m.Emissive[1], &m.Emissive[2], &m.Metallic, &m.Roughness,
	}
	for _, factor := range factors {
		r.clampFactor(m, factor)
	}
}

func (r *reader) clampFactor(m *scene.Material, factor *float32) {
	if held := min(max(*factor, 0), 1); held != *factor {
		*factor = held
		r.findings.Warn("VALUES_REPAIRED", "material %q has factors outside 0 to 1, which were clamped", m.Name)
	}
}

func setExtension(m *scene.Material, name string, text json.RawMessage) {
	if m.Extensions == nil {
		m.Extensions = map[string]json.RawMessage{}
	}
	m.Extensions[name] = text
}

// addExtension keeps a material extension's JSON, and moves its textures to slots.
func (r *reader) addExtension(m *scene.Material, name string, raw json.RawMessage) error {
	if string(raw) == "null" { // Exporters write this for one that has no members.
		raw = json.RawMessage("{}")
	}
	o, err := parseObject(raw, name)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(o.members)) {
		if !strings.HasSuffix(key, "Texture") {
			continue
		}
		var use *useDef
		if json.Unmarshal(o.members[key], &use) != nil {
			return malformed("%q of %s is not a texture", key, name)
		}
		if err := r.addTexture(m, scene.Slot("extensions/"+name+"/"+key), use); err != nil {
			return err
		}
		delete(o.members, key)
	}
	if o.repairMaterialExtension(name); o.repaired {
		r.findings.Warn("VALUES_REPAIRED", "material %q has values that %s does not allow; they were corrected", m.Name, name)
	}
	setExtension(m, name, o.json())
	return nil
}

// lose stands in for a texture that cannot be had. Its factor is mostly 1, which alone would glow or be bare metal.
func lose(m *scene.Material, slot scene.Slot) {
	switch slot {
	case scene.SlotEmissive:
		m.Emissive = [3]float32{}
	case scene.SlotMetallicRoughness:
		m.Metallic = 0
	}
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
	if slot == scene.SlotOcclusion && use.Scale != nil {
		r.clampFactor(m, use.Scale)
	}
	sources := slices.DeleteFunc([]*whole{texture.Source, texture.Extensions.WebP.Source, texture.Extensions.KTX2.Source}, func(s *whole) bool { return s == nil })
	if len(sources) == 0 {
		r.findings.Warn("TEXTURE_WITHOUT_IMAGE", "material %q names a texture that has no image; the texture was removed", m.Name)
	}
	for _, source := range sources {
		if use.Image != nil || r.missing[*source] {
			continue
		}
		use.Image, err = once(r.images, r.doc.Images, *source, "image", r.image)
		if r.missing[*source] = errors.Is(err, errMissing); err != nil && !r.missing[*source] {
			return err
		}
	}
	if use.Image == nil {
		lose(m, slot)
		return nil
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

// errMissing says that an image's file is not there, which has been reported.
var errMissing = errors.New("the image is missing")

func (r *reader) image(def *imageDef) (*scene.Image, error) {
	var (
		data *io.SectionReader
		err  error
	)
	switch {
	case def.BufferView != nil:
		data, _, err = r.view(*def.BufferView)
	case def.URI != "":
		if data, err = r.fetch(def.URI); err != nil && isSideFile(def.URI) {
			if failure, refused := errors.AsType[*voxkilnv1.Failure](err); refused && failure.Reason != voxkilnv1.ReasonLimitExceeded {
				r.findings.Warn("TEXTURE_WITHOUT_IMAGE", "a texture was left out: %s; %s", failure.Message, failure.Remedy)
				err = errMissing
			}
		}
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
