package texbake

import (
	"encoding/binary"
	"image"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// Image returns a map, with the space between its charts filled from them, so
// that no level of its mipmaps shows a foreign colour. Surface and Emissive exist
// only if the sources have such textures or differ in such factors.
func (b *Baked) Image(m Map) *image.NRGBA {
	img := b.images[m]
	fill(img.Pix, b.covered, img.Rect.Dx())
	return img
}

// A wide holds a pixel's channels 16 bits apart, so that one addition sums all four.
type wide uint64

const ones wide = 0x0001000100010001

func load(pix []uint8, at int) wide {
	p := wide(binary.LittleEndian.Uint32(pix[4*at:]))
	return (p | p<<24) & (255 * ones)
}

func (w wide) store(pix []uint8, at int) {
	w &= 255 * ones
	binary.LittleEndian.PutUint32(pix[4*at:], uint32(w|w>>24))
}

// over divides a sum of n pixels by n, which is from 1 to 4.
func (w wide) over(n int) wide {
	if w += wide(n/2) * ones; n != 3 {
		return w >> (n / 2)
	}
	return w&0xffff/3 | w>>16&0xffff/3<<16 | w>>32&0xffff/3<<32 | w>>48/3<<48
}

// fill halves the picture until nothing is empty, and blends those means back
// into the gaps (Gortler et al., 1996).
func fill(pix []uint8, covered []bool, side int) {
	if side == 1 {
		return
	}
	const rows = 32
	half := (side + 1) / 2
	coarse, known := make([]uint8, 4*half*half), make([]bool, half*half)
	parallel.Ranges(half, rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			upper, lower := 2*y*side, min(2*y+1, side-1)*side
			for x := range half {
				left, right := 2*x, min(2*x+1, side-1)
				var sum wide
				n := 0
				for _, at := range [4]int{upper + left, upper + right, lower + left, lower + right} {
					if covered[at] {
						sum, n = sum+load(pix, at), n+1
					}
				}
				if n > 0 {
					sum.over(n).store(coarse, y*half+x)
					known[y*half+x] = true
				}
			}
		}
	})
	fill(coarse, known, half)
	beside := func(i int) int { return min(max(i>>1+i&1*2-1, 0), half-1) }
	parallel.Ranges(side, rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			near, far := coarse[4*(y/2*half):], coarse[4*beside(y)*half:]
			for x, done := range covered[y*side:][:side] {
				if !done {
					own, next := x/2, beside(x)
					((9*load(near, own) + 3*(load(near, next)+load(far, own)) + load(far, next) + 8*ones) >> 4).store(pix, y*side+x)
				}
			}
		}
	})
}
