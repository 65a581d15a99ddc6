package turntable

import (
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// imageSide is that of a frame of an image, which most then fill pixel for pixel.
const imageSide = 1024

// An imageUse is the first use of an image.
type imageUse struct {
	*scene.TextureUse
	material string
}

// imageUses lists a scene's images, the base colours first.
func imageUses(s *scene.Scene) []imageUse {
	var colours, others []imageUse
	seen := map[*scene.Image]bool{}
	for _, m := range s.Materials() {
		for i := range m.Textures {
			switch use := (imageUse{&m.Textures[i], m.Name}); {
			case seen[use.Image]:
			case use.Slot == scene.SlotBaseColor:
				colours = append(colours, use)
			default:
				others = append(others, use)
			}
			seen[m.Textures[i].Image] = true
		}
	}
	return slices.Concat(colours, others)
}

func (u imageUse) describe() *voxkilnv1.Image {
	return &voxkilnv1.Image{
		Material: u.material, Slot: string(u.Slot), Format: u.Image.Format(),
		Width: uint32(u.Image.Width), Height: uint32(u.Image.Height), SizeBytes: uint32(len(u.Image.Data)),
	}
}

// drawImage draws one of the result's images, and the edges of the faces that it is mapped on to.
func (r Request) drawImage(ctx context.Context) (sheets []*sheet, err error) {
	s, err := r.level(ctx, recipe.ModelAt(r.Manifest, r.Shot.Level))
	if err != nil {
		return nil, err
	}
	uses := imageUses(s)
	if int64(r.Shot.Image) >= int64(len(uses)) {
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, "give one that the result's view lists",
			"the result has no image %d: it has %d, which count from 0", r.Shot.Image, len(uses))
	}
	img := uses[r.Shot.Image].Image
	l := newLoupe(img, r.Shot.Window)
	for _, name := range r.Shot.Views {
		sheet := newSheet(name, 1, imageSide)
		sheet.Windows = []*voxkilnv1.Window{l.window}
		sheets = append(sheets, sheet)
		if name == voxkilnv1.ViewUVs {
			l.traceUVs(ctx, sheet.picture, s, img)
			continue
		}
		pixels, err := r.Images.Decode(img)
		if err != nil {
			return nil, err
		}
		l.resample(sheet.picture, pixels)
	}
	return sheets, nil
}

// A loupe takes the UVs of an image to the pixels of a frame: u goes to left + u * width.
type loupe struct {
	window                   *voxkilnv1.Window
	left, top, width, height float64
}

func newLoupe(img *scene.Image, asked *voxkilnv1.Window) loupe {
	w := &voxkilnv1.Window{Radius: 1}
	if asked != nil {
		w = &voxkilnv1.Window{X: min(max(asked.X, -2), 2), Y: min(max(asked.Y, -2), 2), Radius: min(max(asked.Radius, 1./mostZoom), 2)}
	}
	scale := imageSide / (2 * w.Radius)
	texel := 2 * scale / float64(max(img.Width, img.Height))
	width, height := texel*float64(img.Width), texel*float64(img.Height)
	return loupe{w, (imageSide-width)/2 - w.X*scale, (imageSide-height)/2 + w.Y*scale, width, height}
}

// resample gives each pixel the mean of a few texels, so that a magnified texel is a sharp square.
func (l loupe) resample(out, texels *image.NRGBA) {
	const samples = render.Samples
	size := texels.Rect.Size()
	parallel.Each(imageSide, func(y int) {
		for x := range imageSide {
			var red, green, blue, alpha int
			for i := range samples * samples {
				u := (float64(x) + (float64(i%samples)+0.5)/samples - l.left) / l.width
				v := (float64(y) + (float64(i/samples)+0.5)/samples - l.top) / l.height
				c := texels.NRGBAAt(int(math.Floor(u*float64(size.X))), int(math.Floor(v*float64(size.Y))))
				a := int(c.A)
				red, green, blue, alpha = red+a*int(c.R), green+a*int(c.G), blue+a*int(c.B), alpha+a
			}
			if alpha > 0 {
				out.SetNRGBA(x, y, color.NRGBA{
					R: uint8(red / alpha), G: uint8(green / alpha), B: uint8(blue / alpha), A: uint8(alpha / (samples * samples)),
				})
			}
		}
	})
}

// traceUVs draws the edges of every face that shows an image. Each face is moved by whole tiles to lie on it.
func (l loupe) traceUVs(ctx context.Context, out *image.NRGBA, s *scene.Scene, img *scene.Image) {
	for _, m := range s.Meshes() {
		primitives, _ := m.Surfaces()
		for _, p := range primitives {
			use := useOf(p, img)
			if use == nil {
				continue
			}
			uvs := p.Geometry.Attribute(use.UVAttribute())
			for face := range slices.Chunk(p.Geometry.Indices, 3) {
				if uvs == nil || ctx.Err() != nil {
					break
				}
				var u, v [3]float64
				for i, vertex := range face {
					across, down := use.Transform.Apply(uvs.At(vertex)[0], uvs.At(vertex)[1])
					u[i], v[i] = float64(across), float64(down)
				}
				tileU, tileV := math.Floor((u[0]+u[1]+u[2])/3), math.Floor((v[0]+v[1]+v[2])/3)
				at := func(i int) [2]float64 {
					return [2]float64{l.left + (u[i]-tileU)*l.width, l.top + (v[i]-tileV)*l.height}
				}
				for i := range face {
					line(out, at(i), at((i+1)%3))
				}
			}
		}
	}
}

// useOf returns how a primitive shows an image in any variant, or nil.
func useOf(p *scene.Primitive, img *scene.Image) *scene.TextureUse {
	for _, m := range p.Materials() {
		if i := slices.IndexFunc(m.Textures, func(use scene.TextureUse) bool { return use.Image == img }); i >= 0 {
			return &m.Textures[i]
		}
	}
	return nil
}

// line draws in white, a pixel at a time along its longer axis, and only as far as the frame goes.
func line(out *image.NRGBA, from, to [2]float64) {
	long := 0
	if math.Abs(to[1]-from[1]) > math.Abs(to[0]-from[0]) {
		long = 1
	}
	slope := (to[1-long] - from[1-long]) / (to[long] - from[long])
	for along := math.Ceil(max(min(from[long], to[long]), 0)); along < min(max(from[long], to[long]), imageSide); along++ {
		if across := from[1-long] + slope*(along-from[long]); across >= 0 && across < imageSide {
			var at [2]int
			at[long], at[1-long] = int(along), int(across)
			out.SetNRGBA(at[0], at[1], color.NRGBA{R: 255, G: 255, B: 255, A: 255})
		}
	}
}
