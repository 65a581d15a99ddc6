package imaging

import (
	"image"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// Shrink returns a smaller picture, each pixel the mean of the area that it covers.
func Shrink(from *image.NRGBA, width, height int, content Content) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	columns := make([][]share, width)
	for x := range columns {
		columns[x] = covered(x, width, from.Rect.Dx())
	}
	table := content.Levels()
	parallel.With(height, func() []tally { return make([]tally, width) }, func(tallies []tally, y int) {
		clear(tallies)
		for _, tall := range covered(y, height, from.Rect.Dy()) {
			row := from.Pix[tall.old*from.Stride:]
			for x, shares := range columns {
				t := &tallies[x]
				red, green, blue, alpha, total := t.red, t.green, t.blue, t.alpha, t.weight
				for _, wide := range shares {
					p := (*[4]uint8)(row[4*wide.old:])
					weight := wide.size * tall.size
					alpha += weight * float64(p[3])
					if content == Translucent {
						weight *= float64(p[3]) + 0.01 // Clear pixels keep a colour, for filtering.
					}
					red += weight * float64(table[p[0]])
					green += weight * float64(table[p[1]])
					blue += weight * float64(table[p[2]])
					total += weight
				}
				*t = tally{red, green, blue, alpha, total}
			}
		}
		area := float64(from.Rect.Dx()) * float64(from.Rect.Dy())
		for x := range tallies {
			t := &tallies[x]
			p := out.Pix[y*out.Stride+4*x:][:4]
			p[0] = content.Encode(float32(t.red / t.weight))
			p[1] = content.Encode(float32(t.green / t.weight))
			p[2] = content.Encode(float32(t.blue / t.weight))
			p[3] = uint8(t.alpha/area + 0.5)
		}
	})
	return out
}

// A tally holds the weighted sums for a new pixel.
type tally struct{ red, green, blue, alpha, weight float64 }

// A share is how much of an old pixel lies under a new one.
type share struct {
	old  int
	size float64
}

// covered returns the old pixels under new pixel i.
func covered(i, fewer, more int) (shares []share) {
	start, end := i*more, (i+1)*more // in units of 1/fewer of an old pixel
	for old := start / fewer; old*fewer < end; old++ {
		shares = append(shares, share{old, float64(min(end, (old+1)*fewer) - max(start, old*fewer))})
	}
	return shares
}
