package pipeline

import (
	"bytes"
	"context"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// fitTextures applies the recipe's texture mode and its largest texture size.
func (j *job) fitTextures(ctx context.Context) error {
	if j.recipe.GetTextures() == texturesNone && len(j.scene.Images()) > 0 {
		if err := j.toVertexColors(); err != nil {
			return err
		}
		return j.weld(ctx) // UV seams no longer part vertices.
	}
	contents := map[*scene.Image]shade.Content{}
	for _, m := range j.scene.Materials() {
		for _, t := range m.Textures {
			contents[t.Image] = max(contents[t.Image], contentOf(m, t.Slot))
		}
	}
	for _, image := range j.scene.Images() {
		if err := j.fitImage(image, contents[image]); err != nil {
			return err
		}
	}
	return nil
}

func contentOf(m *scene.Material, slot scene.Slot) shade.Content {
	base := slot == scene.SlotBaseColor || strings.HasSuffix(string(slot), "/diffuseTexture")
	switch {
	case base && m.AlphaMode != scene.AlphaOpaque:
		return shade.Translucent
	case base || slot == scene.SlotEmissive || strings.HasSuffix(string(slot), "ColorTexture"):
		return shade.Opaque
	}
	return shade.Data
}

// fitImage shrinks an image that is too large. It decodes any other that it
// can, so that a damaged one is never published.
func (j *job) fitImage(image *scene.Image, content shade.Content) error {
	side, limit := max(image.Width, image.Height), int(j.recipe.GetMaxTextureSize())
	if side <= limit && image.MIME == scene.MIMEKTX2 {
		return nil
	}
	pixels, err := j.images.Decode(image)
	j.images.Forget(image)
	if err != nil || side <= limit {
		return err
	}
	width, height := max(1, image.Width*limit/side), max(1, image.Height*limit/side)
	j.findings.Warn("TEXTURE_RESIZED", "%s was shrunk from %d x %d to %d x %d pixels",
		called("image", image.Name), image.Width, image.Height, width, height)
	pixels = shade.Shrink(pixels, width, height, content)

	var encoded bytes.Buffer
	// The JPEG encoder halves the resolution of colour, which harms data.
	if image.MIME == scene.MIMEJPEG && content != shade.Data {
		err = jpeg.Encode(&encoded, pixels, &jpeg.Options{Quality: 92})
	} else {
		image.MIME, err = scene.MIMEPNG, png.Encode(&encoded, pixels)
	}
	image.Width, image.Height, image.Data = width, height, encoded.Bytes()
	return err
}

// toVertexColors moves base colour to the vertices, and replaces the other
// textures with their means.
func (j *job) toVertexColors() error {
	j.findings.Info("TEXTURES_REMOVED", "%s images were replaced by vertex colours and material factors", comma(len(j.scene.Images())))
	if len(j.scene.Variants) > 0 {
		j.scene.Variants = nil
		j.findings.Warn("VARIANTS_DROPPED", "vertex colours cannot show material variants; only the default look was kept")
	}
	users := map[*scene.Material][]*scene.Primitive{}
	for _, m := range j.scene.Meshes() {
		for _, p := range m.Primitives {
			p.Variants, users[p.Material] = nil, append(users[p.Material], p)
		}
	}
	for _, m := range j.scene.Materials() {
		if err := j.flatten(m, users[m]); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) flatten(m *scene.Material, users []*scene.Primitive) error {
	if t := m.Texture(scene.SlotMetallicRoughness); t != nil {
		mean, err := j.images.Mean(t, shade.Data, users)
		if err != nil {
			return err
		}
		m.Roughness, m.Metallic = m.Roughness*mean.G, m.Metallic*mean.B
	}
	if t := m.Texture(scene.SlotEmissive); t != nil {
		mean, err := j.images.Mean(t, shade.Opaque, users)
		if err != nil {
			return err
		}
		multiply(m.Emissive[:], mean)
	}
	for _, p := range users {
		surface, err := shade.NewSurface(p, j.images)
		if err != nil {
			return err
		}
		var colors *mesh.Attribute
		if surface.Textured() {
			if colors, err = shade.VertexColors(p, j.images); err != nil {
				return err
			}
		}
		g := p.Geometry
		g.Attributes = slices.DeleteFunc(g.Attributes, func(a mesh.Attribute) bool {
			return strings.HasPrefix(a.Name, "TEXCOORD_") || a.Name == mesh.Tangent || a.Name == mesh.Color && colors != nil
		})
		if colors != nil {
			g.Attributes = append(g.Attributes, *colors)
		}
	}
	m.Textures = nil
	return nil
}

// multiply tints a factor of three or four numbers.
func multiply(factor []float32, c shade.Color) {
	for i, x := range []float32{c.R, c.G, c.B, c.A}[:len(factor)] {
		factor[i] *= min(x, 1)
	}
}
