package texbake

import (
	"encoding/binary"
	"image"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// Image returns a map, with the space between its charts filled from them, so
// that no level of its mipmaps shows a foreign colour. Surface and Emissive exist
// only if the sources have such textures or differ in such factors.
func (b *Baked) Image(m Map) *image.NRGBA {
	img := b.images[m]
	Fill(img.Pix, b.Seen, img.Rect.Dx())
	if m == Base {
		b.applyMask(img.Pix)
	}
	return img
}

// A widePixel holds a pixel's channels 16 bits apart, so that one addition sums all four.
type widePixel uint64

const ones widePixel = 0x0001000100010001

func load(pix []uint8, at int) widePixel {
	p := widePixel(binary.LittleEndian.Uint32(pix[4*at : 4*at+4]))
	return (p | p<<24) & (255 * ones)
}

func (w widePixel) store(pix []uint8, at int) {
	w &= 255 * ones
	binary.LittleEndian.PutUint32(pix[4*at:4*at+4], uint32(w|w>>24))
}

// over divides a sum of n pixels by n, which is from 1 to 4.
func (w widePixel) over(n widePixel) widePixel {
	w += n / 2 * ones
	if n != 3 {
		return w >> (n / 2 % 4)
	}
	return w&0xffff/3 | w>>16&0xffff/3<<16 | w>>32&0xffff/3<<32 | w>>48/3<<48
}

func count(seen uint8) widePixel {
	if seen > 0 {
		return 1
	}
	return 0
}

// Fill colours the pixels of a square RGBA picture that are not covered. It halves the picture until nothing is empty,
// and blends those means back into the gaps (Gortler et al., 1996).
func Fill(pix []uint8, covered []uint8, side int) {
	if side == 1 {
		return
	}
	const rows = 32
	half := (side + 1) / 2
	coarse := make([]uint8, 4*half*half)
	known := make([]uint8, half*half)
	parallel.Ranges(half, rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			upper, lower := 2*y*side, min(2*y+1, side-1)*side
			for x := range half {
				left, right := 2*x, min(2*x+1, side-1)
				a, b := count(covered[upper+left]), count(covered[upper+right])
				c, d := count(covered[lower+left]), count(covered[lower+right])
				if n := a + b + c + d; n > 0 {
					total := a*load(pix, upper+left) + b*load(pix, upper+right) + c*load(pix, lower+left) + d*load(pix, lower+right)
					total.over(n).store(coarse, y*half+x)
					known[y*half+x] = 1
				}
			}
		}
	})
	Fill(coarse, known, half)
	parallel.Ranges(side, rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			near, far := coarse[4*(y/2*half):], coarse[4*min(max(y/2+y%2*2-1, 0), half-1)*half:]
			// Each two pixels lie between two columns of the coarse rows, which are blended first.
			column := func(x int) widePixel { return 3*load(near, x) + load(far, x) }
			row := pix[4*y*side:]
			done := covered[y*side:][:side]
			for x := -1; x < side; x += 2 {
				first, second := max(x, 0), min(x+1, side-1)
				if done[first] > 0 && done[second] > 0 {
					continue
				}
				left, right := column(first/2), column(min((x+1)/2, half-1))
				if x >= 0 && done[x] == 0 {
					((3*left + right + 8*ones) >> 4).store(row, x)
				}
				if x+1 < side && done[x+1] == 0 {
					((3*right + left + 8*ones) >> 4).store(row, x+1)
				}
			}
		}
	})
}
