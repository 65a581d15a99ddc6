package texbake

import (
	"image"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// Image returns a map with the space between its charts filled from them, so
// that no level of its mipmaps shows a foreign colour.
func (b *Baked) Image(m Map) *image.NRGBA {
	img := b.images[m]
	fill(img.Pix, b.covered, img.Rect.Dx())
	return img
}

// fill halves the picture until nothing is empty, and blends those means back
// into the gaps (Gortler et al., 1996).
func fill(pix []uint8, covered []bool, side int) {
	if side == 1 {
		return
	}
	half := (side + 1) / 2
	coarse, known := make([]uint8, 4*half*half), make([]bool, half*half)
	parallel.Each(half, func(y int) {
		for x := range half {
			var sum [4]int
			n := 0
			for i := range 4 {
				if at := min(2*y+i/2, side-1)*side + min(2*x+i%2, side-1); covered[at] {
					for k, level := range pix[4*at:][:4] {
						sum[k] += int(level)
					}
					n++
				}
			}
			for k := 0; k < 4 && n > 0; k++ {
				coarse[4*(y*half+x)+k], known[y*half+x] = uint8((sum[k]+n/2)/n), true
			}
		}
	})
	fill(coarse, known, half)
	parallel.Each(side, func(y int) {
		near, far := y/2*half, min(max(y/2+y%2*2-1, 0), half-1)*half
		for x := range side {
			if covered[y*side+x] {
				continue
			}
			own, next := x/2, min(max(x/2+x%2*2-1, 0), half-1)
			for k := range 4 {
				at := func(i int) int { return int(coarse[4*i+k]) }
				pix[4*(y*side+x)+k] = uint8((9*at(near+own) + 3*at(near+next) + 3*at(far+own) + at(far+next) + 8) / 16)
			}
		}
	})
}
