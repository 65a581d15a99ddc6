package gltf

import (
	"errors"
	"io"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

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
	use := scene.TextureUse{Label: texture.scene(), Slot: slot, UVSet: int(def.TexCoord), UseExtras: def.Extras}
	if slot.IsNormalMap() {
		use.Scale = def.Scale
	} else if slot == scene.SlotOcclusion && def.Strength != nil {
		use.Scale = def.Strength
		r.clampFactor(m, use.Scale)
	}
	sources := []*whole{texture.Source, texture.Extensions.WebP.Source, texture.Extensions.KTX2.Source}
	sources = slices.DeleteFunc(sources, func(s *whole) bool { return s == nil })
	if len(sources) == 0 {
		r.findings.Add(fault.TextureWithoutImage, "material %q names a texture that has no image; the texture was removed", m.Name)
		r.lacksImages = true
	}
	for _, source := range sources {
		if use.Image != nil || r.missing[*source] {
			continue
		}
		use.Image, err = once(r.images, r.doc.Images, *source, "image", r.image)
		r.missing[*source] = errors.Is(err, errMissing)
		if err != nil && !r.missing[*source] {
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
		use.Sampler = readSampler(sampler)
		use.SamplerLabel = sampler.scene()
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
		data, err = r.fetch(def.URI)
		if err != nil && schemeOf(def.URI) == "" {
			if failure, refused := errors.AsType[*voxkilnv1.Failure](err); refused && failure.Reason != voxkilnv1.ReasonLimitExceeded {
				r.findings.Add(fault.TextureWithoutImage, "a texture was left out: %s; %s", failure.Message, failure.Remedy)
				r.lacksImages = true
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
