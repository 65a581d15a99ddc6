package pipeline

import (
	"bytes"
	"image"
	"image/png"
	"strings"

	"github.com/voxkiln/voxkiln/internal/imaging/jpeg"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// A picture is an image of a draft, with the means to encode it again.
type picture struct {
	image  *scene.Image
	pixels *image.NRGBA
	// content is Translucent whenever alpha must be kept.
	content shade.Content
	// original is the source's own encoding of these pixels, if it has one.
	original *scene.Image
	// unshrunk is the bytes of the JPEG that the pixels were shrunk from, if they were.
	unshrunk int

	lossless  []byte
	transform *jpeg.Picture
}

// The steps of JPEG rounding. At exact, a source's image keeps its own bytes.
const exact, fineStep, coarsestStep = 0, 4, 40

// encode sets the image's bytes. Pixels whose alpha counts, or that are too few
// for JPEG to pay, are a PNG. A search needs finer steps to give more bytes, so
// only outside one may a busy picture take a coarser step than it was given.
func (p *picture) encode(step float64, searching bool) error {
	size := p.pixels.Rect.Size()
	header, data := scene.ImageHeader{MIME: scene.MIMEPNG, Width: size.X, Height: size.Y}, p.lossless
	const few = 128 * 128
	switch {
	case p.original != nil && (step == exact || p.content == shade.Translucent):
		header, data = p.original.ImageHeader, p.original.Data
	case p.content != shade.Translucent && (step > fineStep || size.X*size.Y > few):
		if p.transform == nil {
			p.transform = jpeg.Transform(p.pixels)
		}
		step := max(step, fineStep)
		header.MIME, data = scene.MIMEJPEG, p.transform.Encode(step)
		// A picture that needs more than this is so busy that coarser rounding does not show.
		const bytesPerPixel = 0.42
		if surplus := float64(len(data)) / (bytesPerPixel * float64(size.X*size.Y)); !searching && surplus > 1 && size.X*size.Y > few {
			step = min(step*surplus*surplus, max(step, fairStep))
			data = p.transform.Encode(step)
		}
		// Bytes beyond those of the larger JPEG would only record its own noise.
		for !searching && p.unshrunk > 0 && len(data) > p.unshrunk && step < coarsestStep {
			step = min(step*max(1.1, float64(len(data))/float64(p.unshrunk)), coarsestStep)
			data = p.transform.Encode(step)
		}
	case data == nil:
		var out bytes.Buffer
		if err := png.Encode(&out, p.pixels); err != nil {
			return err
		}
		p.lossless, data = out.Bytes(), out.Bytes()
	}
	// Losing detail must save much.
	if p.original != nil && len(p.original.Data) <= len(data)*3/2 && (step <= fineStep || len(p.original.Data) <= len(data)) {
		header, data = p.original.ImageHeader, p.original.Data
	}
	p.image.ImageHeader, p.image.Data = header, data
	return nil
}

// A kept is one of the source's images that a draft still uses.
type kept struct {
	image    *scene.Image
	original scene.Image
	content  shade.Content
	// alpha is set when some slot reads it.
	alpha bool
}

// keptImages lists the draft's images that can be decoded, before any is changed.
func (d *draft) keptImages() (all []*kept) {
	byImage, baked := map[*scene.Image]*kept{}, map[*scene.Primitive]bool{}
	if d.atlas != nil {
		for _, p := range d.atlas.primitives {
			baked[p.Primitive] = true
		}
	}
	note := func(m *scene.Material, t *scene.TextureUse) {
		k := byImage[t.Image]
		if k == nil {
			k = &kept{image: t.Image, original: *t.Image}
			byImage[t.Image], all = k, append(all, k)
		}
		content := shade.ContentOf(t.Slot)
		if m.AlphaMode != scene.AlphaOpaque && t.Slot == scene.SlotBaseColor {
			content = shade.Translucent
		}
		k.content, k.alpha = max(k.content, content), k.alpha || content == shade.Translucent || strings.HasPrefix(string(t.Slot), "extensions/")
	}
	for _, m := range d.Meshes() {
		for _, p := range m.Primitives {
			for _, material := range p.Materials() {
				for i := range material.Textures {
					if t := &material.Textures[i]; !baked[p] && len(p.Geometry.Indices) > 0 && t.Image.MIME != scene.MIMEKTX2 {
						note(material, t)
					}
				}
			}
		}
	}
	return all
}

// within returns the image's size once its longer side is at most side.
func (k *kept) within(side int) scene.ImageHeader {
	h := k.original.ImageHeader
	if longer := max(h.Width, h.Height); longer > side {
		h.Width, h.Height = max(1, h.Width*side/longer), max(1, h.Height*side/longer)
	}
	return h
}

// picture decodes the image even if it will be copied, so that a damaged one is never published.
func (k *kept) picture(images *shade.Images, side int) (*picture, error) {
	pixels, err := images.Decode(&k.original)
	if err != nil {
		return nil, err
	}
	p := &picture{image: k.image, pixels: pixels, content: k.content, original: &k.original}
	if h := k.within(side); h != k.original.ImageHeader {
		p.pixels, p.original = shade.Shrink(pixels, h.Width, h.Height, k.content), nil
		if k.original.MIME == scene.MIMEJPEG {
			p.unshrunk = len(k.original.Data)
		}
	}
	if p.content = min(k.content, shade.Opaque); k.alpha && !p.pixels.Opaque() {
		p.content = shade.Translucent
	}
	return p, nil
}
