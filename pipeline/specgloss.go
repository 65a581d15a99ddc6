package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
)

const (
	specGloss                = "KHR_materials_pbrSpecularGlossiness"
	slotDiffuse   scene.Slot = "extensions/" + specGloss + "/diffuseTexture"
	slotSpecGloss scene.Slot = "extensions/" + specGloss + "/specularGlossinessTexture"
	// dielectric is the share of light that glTF's non-metals reflect head on.
	dielectric = 0.04
)

// metalRough returns the surface that reflects about as much diffuse and specular light
// as a specular-glossiness one. The specular colour's alpha is the glossiness.
func metalRough(diffuse, specular shade.Color) (base shade.Color, metallic, roughness float32) {
	brightness := func(c shade.Color) float64 { return math.Sqrt(float64(0.299*c.R*c.R + 0.587*c.G*c.G + 0.114*c.B*c.B)) }
	// The diffuse light is base (1 - metallic) (1 - dielectric), and the specular
	// light runs from dielectric to base with metallic. Together they are a quadratic.
	scattered := (1 - max(specular.R, specular.G, specular.B)) / (1 - dielectric)
	if s := brightness(specular); s > dielectric+1e-6 {
		b := brightness(diffuse)*float64(scattered) + s - 2*dielectric
		metallic = min(float32((math.Sqrt(b*b+4*dielectric*(s-dielectric))-b)/(2*dielectric)), 1)
	}
	channel := func(d, s float32) float32 {
		plain, metal := d*scattered/max(1-metallic, 1e-6), (s-dielectric*(1-metallic))/max(metallic, 1e-6)
		return min(max(plain*(1-metallic*metallic)+metal*metallic*metallic, 0), 1)
	}
	if metallic == 0 { // Too little specular light is no reason to change the colour.
		return diffuse, 0, 1 - specular.A
	}
	return shade.Color{R: channel(diffuse.R, specular.R), G: channel(diffuse.G, specular.G), B: channel(diffuse.B, specular.B), A: diffuse.A},
		metallic, 1 - specular.A
}

// A tinted is a factor, times a texture if there is one.
type tinted struct {
	factor [4]float32
	use    *scene.TextureUse
}

func (t tinted) times(c shade.Color) shade.Color {
	return shade.Color{R: t.factor[0] * c.R, G: t.factor[1] * c.G, B: t.factor[2] * c.B, A: t.factor[3] * c.A}
}

// A glossConverter makes each map once, however many materials need it.
type glossConverter struct {
	*job
	made   map[string]*scene.Image
	pixels int64
}

// convertSpecGloss replaces specular-glossiness materials, which three.js does not read.
func (j *job) convertSpecGloss(ctx context.Context) error {
	c := glossConverter{job: j, made: map[string]*scene.Image{}}
	for _, m := range j.scene.Materials() {
		if m.Extensions[specGloss] == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.convert(m); err != nil {
			return fault.Within(err, "%s", called("material", m.Name))
		}
		j.findings.Info("MATERIAL_CONVERTED", "%s was converted from specular-glossiness to metallic-roughness", called("material", m.Name))
	}
	return nil
}

func (c *glossConverter) convert(m *scene.Material) error {
	factors := struct {
		DiffuseFactor    [4]float32
		SpecularFactor   [3]float32
		GlossinessFactor float32
	}{[4]float32{1, 1, 1, 1}, [3]float32{1, 1, 1}, 1}
	if err := json.Unmarshal(m.Extensions[specGloss], &factors); err != nil {
		return fault.Malformed("export the model again", "its specular-glossiness factors are not numbers")
	}
	old, s := m.Clone(), factors.SpecularFactor
	diffuse := tinted{factors.DiffuseFactor, old.Texture(slotDiffuse)}
	specular := tinted{[4]float32{s[0], s[1], s[2], factors.GlossinessFactor}, old.Texture(slotSpecGloss)}
	delete(m.Extensions, specGloss)
	for _, slot := range []scene.Slot{slotDiffuse, slotSpecGloss, scene.SlotBaseColor, scene.SlotMetallicRoughness} {
		m.RemoveTexture(slot)
	}
	attach := func(slot scene.Slot, like scene.TextureUse, img *scene.Image) {
		like.Slot, like.Image = slot, img
		m.Textures = append(m.Textures, like)
	}

	white := shade.Color{R: 1, G: 1, B: 1, A: 1}
	base, metallic, roughness := metalRough(diffuse.times(white), specular.times(white))
	plain := metallic == 0 // A texture only lowers the specular light, so this holds everywhere.
	m.BaseColor, m.Metallic, m.Roughness = [4]float32{base.R, base.G, base.B, base.A}, metallic, roughness
	if slices.ContainsFunc([]tinted{diffuse, specular}, func(t tinted) bool { return t.use != nil && t.use.Image.MIME == scene.MIMEKTX2 }) &&
		(specular.use != nil || !plain) {
		c.findings.Warn("MATERIAL_CONVERTED", "%s needs the pixels of a KTX2 image to become metallic-roughness, and voxkiln cannot read them; "+
			"it is a plain non-metal, unless its textures are exported as PNG or JPEG", called("material", m.Name))
		plain, specular.use, m.BaseColor, m.Metallic, m.Roughness = true, nil, diffuse.factor, 0, max(roughness, 0.5)
	}
	if plain && diffuse.use != nil {
		attach(scene.SlotBaseColor, *diffuse.use, diffuse.use.Image)
	}
	if specular.use == nil && (plain || diffuse.use == nil) {
		return nil
	}
	for _, out := range []struct {
		slot  scene.Slot
		likes []*scene.TextureUse
	}{{scene.SlotBaseColor, []*scene.TextureUse{diffuse.use, specular.use}}, {scene.SlotMetallicRoughness, []*scene.TextureUse{specular.use, diffuse.use}}} {
		if plain && out.slot == scene.SlotBaseColor {
			continue
		}
		like := out.likes[slices.IndexFunc(out.likes, func(use *scene.TextureUse) bool { return use != nil })]
		img, err := c.paint(out.slot, like, [2]tinted{diffuse, specular})
		if err != nil {
			return err
		}
		if attach(out.slot, *like, img); out.slot == scene.SlotBaseColor {
			m.BaseColor = [4]float32{1, 1, 1, 1}
		} else {
			m.Metallic, m.Roughness = 1, 1
		}
	}
	return nil
}

func placedAlike(a, b *scene.TextureUse) bool {
	return a.UVSet == b.UVSet && (a.Transform == b.Transform || a.Transform != nil && b.Transform != nil && *a.Transform == *b.Transform)
}

// paint makes the map for a slot, to be placed like one of the textures. One that is placed otherwise counts as its mean.
func (c *glossConverter) paint(slot scene.Slot, like *scene.TextureUse, inputs [2]tinted) (*scene.Image, error) {
	key, size, lossless := string(slot), like.Image.ImageHeader, true
	for _, in := range inputs {
		if key += fmt.Sprint(in.factor); in.use != nil {
			key += fmt.Sprintf("%p %t", in.use.Image, placedAlike(in.use, like))
			if h := in.use.Image.ImageHeader; placedAlike(in.use, like) && h.GPUBytes() > size.GPUBytes() {
				size = h
			}
			lossless = lossless && in.use.Image.MIME == scene.MIMEPNG
		}
	}
	if made := c.made[key]; made != nil {
		return made, nil
	}
	if c.pixels += int64(size.Width) * int64(size.Height); c.pixels > c.limits.Pixels {
		return nil, fault.Limit("the number of pixels in all converted images", c.pixels, c.limits.Pixels, "export it as metallic-roughness, or raise --limit-pixels")
	}
	var samplers [2]func(u, v float32) shade.Color
	for i, in := range inputs {
		var err error
		if samplers[i], err = c.sampler(in, like); err != nil {
			return nil, err
		}
	}
	pixels, content := image.NewNRGBA(image.Rect(0, 0, size.Width, size.Height)), shade.ContentOf(slot)
	parallel.Ranges(size.Width*size.Height, 1<<16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			u, v := (float32(i%size.Width)+0.5)/float32(size.Width), (float32(i/size.Width)+0.5)/float32(size.Height)
			out, metallic, roughness := metalRough(samplers[0](u, v), samplers[1](u, v))
			if slot == scene.SlotMetallicRoughness {
				out = shade.Color{R: 1, G: roughness, B: metallic, A: 1}
			}
			copy(pixels.Pix[4*i:], []uint8{content.Encode(out.R), content.Encode(out.G), content.Encode(out.B), shade.Data.Encode(out.A)})
		}
	})
	img := &scene.Image{Label: scene.Label{Name: like.Image.Name}}
	c.made[key] = img
	if !lossless && pixels.Opaque() {
		return img, (&picture{image: img, pixels: pixels, content: content}).encode(fineStep, false)
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, pixels)
	img.ImageHeader, img.Data = scene.ImageHeader{MIME: scene.MIMEPNG, Width: size.Width, Height: size.Height}, encoded.Bytes()
	return img, err
}

// sampler returns an input's value at each place in the image of like.
func (c *glossConverter) sampler(in tinted, like *scene.TextureUse) (func(u, v float32) shade.Color, error) {
	mean := shade.Color{R: 1, G: 1, B: 1, A: 1}
	if in.use != nil && placedAlike(in.use, like) {
		texture, err := c.images.Texture(&scene.TextureUse{Slot: in.use.Slot, Image: in.use.Image, Sampler: in.use.Sampler})
		return func(u, v float32) shade.Color { return in.times(texture.Color(u, v)) }, err
	}
	var err error
	if in.use != nil {
		mean, err = c.images.Overall(in.use.Image, shade.Opaque)
	}
	return func(_, _ float32) shade.Color { return in.times(mean) }, err
}
