package shade

import (
	"image"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// Shrink returns a smaller picture, each pixel the mean of the area that it covers.
func Shrink(from *image.NRGBA, width, height int, content Content) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	parallel.Each(height, func(y int) {
		for x := range width {
			var sum [4]float64
			var total, area float64
			covered(y, height, from.Rect.Dy(), func(row int, tall float64) {
				covered(x, width, from.Rect.Dx(), func(column int, wide float64) {
					p, weight := from.Pix[row*from.Stride+4*column:][:4], wide*tall
					sum[3], area = sum[3]+weight*float64(p[3]), area+weight
					if content == Translucent {
						weight *= float64(p[3]) + 0.01 // Clear pixels keep a colour, for filtering.
					}
					total += weight
					for k, level := range p[:3] {
						sum[k] += weight * float64(levels[content][level])
					}
				})
			})
			p := out.Pix[y*out.Stride+4*x:][:4]
			for k := range 3 {
				p[k] = content.Encode(float32(sum[k] / total))
			}
			p[3] = uint8(sum[3]/area + 0.5)
		}
	})
	return out
}

// covered visits the old pixels under new pixel i, with the share of each that it covers.
func covered(i, fewer, more int, visit func(old int, share float64)) {
	start, end := i*more, (i+1)*more // in units of 1/fewer of an old pixel
	for old := start / fewer; old*fewer < end; old++ {
		visit(old, float64(min(end, (old+1)*fewer)-max(start, old*fewer)))
	}
}
