package imaging

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// toNRGBA converts a decoded picture, whose corner is at the origin. The
// standard conversions go through premultiplied alpha, which would lose the
// colours that an opaque material still shows. videoRange says that luma runs
// from 16 to 235, as in lossy WebP, where package image assumes JPEG's 0 to 255.
func toNRGBA(picture image.Image, videoRange bool) *image.NRGBA {
	var at func(x, y int) color.NRGBA
	switch p := picture.(type) {
	case *image.NRGBA:
		return p
	case *image.RGBA: // Decoders use it only for opaque pictures.
		return (*image.NRGBA)(p)
	case *image.NRGBA64:
		at = func(x, y int) color.NRGBA {
			c := p.NRGBA64At(x, y)
			return color.NRGBA{R: uint8(c.R >> 8), G: uint8(c.G >> 8), B: uint8(c.B >> 8), A: uint8(c.A >> 8)}
		}
	case *image.Paletted:
		var palette [256]color.NRGBA
		for i, c := range p.Palette {
			palette[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
		}
		at = func(x, y int) color.NRGBA { return palette[p.ColorIndexAt(x, y)] }
	case *image.NYCbCrA:
		at = func(x, y int) color.NRGBA { return fromVideo(p.YCbCrAt(x, y), p.A[p.AOffset(x, y)]) }
	case *image.YCbCr:
		if videoRange {
			at = func(x, y int) color.NRGBA { return fromVideo(p.YCbCrAt(x, y), 255) }
		}
	}

	out := image.NewNRGBA(picture.Bounds())
	parallel.Ranges(out.Rect.Dy(), 64, func(top, bottom int) {
		if at == nil { // The picture is opaque, and drawing on RGBA is fast.
			draw.Draw((*image.RGBA)(out), image.Rect(0, top, out.Rect.Dx(), bottom), picture, image.Pt(0, top), draw.Src)
			return
		}
		for y := top; y < bottom; y++ {
			for x := range out.Rect.Dx() {
				out.SetNRGBA(x, y, at(x, y))
			}
		}
	})
	return out
}

// fromVideo converts by ITU-R BT.601.
func fromVideo(c color.YCbCr, alpha uint8) color.NRGBA {
	y := (float32(c.Y) - 16) * 255 / 219
	cb := (float32(c.Cb) - 128) * 255 / 224
	cr := (float32(c.Cr) - 128) * 255 / 224
	round := func(x float32) uint8 { return uint8(min(max(x+0.5, 0), 255)) }
	return color.NRGBA{R: round(y + 1.402*cr), G: round(y - 0.344136*cb - 0.714136*cr), B: round(y + 1.772*cb), A: alpha}
}
