package imaging

import (
	"image"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/imaging/tile"
)

// FullySeen is the highest value of Picture.Seen.
const FullySeen = tile.Full

// A smaller level has a quarter of the texels, and is seen when the model covers a quarter of the pixels.
// Its errors count twice as much, which is halfway between caring for each texel and for each view.
const levelWeight, mostLevelWeight = 2, 8

// mipmaps returns the picture, and then each half of the one before down to one texel.
func (p *Picture) mipmaps() []tile.Level {
	levels := []tile.Level{p.level()}
	for last := levels[0]; last.Pixels.Rect.Size() != image.Pt(1, 1); {
		last = p.halve(last)
		levels = append(levels, last)
	}
	if p.Alpha && p.Cutoff > 0 {
		keepCoverage(levels[0], levels[1:], p.Cutoff)
	}
	return levels
}

// halve averages in linear light, and counts each texel by how much it is seen, so that no gutter tints a chart.
func (p *Picture) halve(from tile.Level) tile.Level {
	size := from.Pixels.Rect.Size()
	width, height := max(size.X/2, 1), max(size.Y/2, 1)
	to := tile.Level{Weight: min(levelWeight*from.Weight, mostLevelWeight)}
	if size != image.Pt(2*width, 2*height) {
		to.Pixels = Shrink(from.Pixels, width, height, p.Content)
		for at := 0; p.Normals && at < len(to.Pixels.Pix); at += 4 {
			texel := (*[4]uint8)(to.Pixels.Pix[at:])
			storeNormal(texel, levels[Data][texel[0]], levels[Data][texel[1]], levels[Data][texel[2]])
		}
		return to
	}
	const rows = 32
	to.Pixels = image.NewNRGBA(image.Rect(0, 0, width, height))
	var seen []uint8
	if from.Importance != nil {
		seen = make([]uint8, width*height)
	}
	parallel.Ranges(height, rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			p.halveRow(from, to.Pixels, seen, y)
		}
	})
	to.Importance = dilate(seen, width)
	return to
}

func (p *Picture) halveRow(from tile.Level, to *image.NRGBA, seen []uint8, y int) {
	const faint = 0.01 // What is never seen, or is clear, keeps a colour for filtering.
	table, width := p.Content.Levels(), to.Rect.Dx()
	above, below := from.Pixels.Pix[2*y*from.Pixels.Stride:], from.Pixels.Pix[(2*y+1)*from.Pixels.Stride:]
	for x := range width {
		upper, lower := (*[8]uint8)(above[8*x:]), (*[8]uint8)(below[8*x:])
		var a, b, c, d float32 = 1, 1, 1, 1
		if seen != nil {
			first, second := (*[2]uint8)(from.Importance[4*y*width+2*x:]), (*[2]uint8)(from.Importance[(4*y+2)*width+2*x:])
			seen[y*width+x] = max(first[0], first[1], second[0], second[1])
			a, b, c, d = float32(first[0])+faint, float32(first[1])+faint, float32(second[0])+faint, float32(second[1])+faint
		}
		texel := (*[4]uint8)(to.Pix[y*to.Stride+4*x:])
		texel[3] = upper[3]
		if upper[3] != upper[7] || upper[3] != lower[3] || upper[3] != lower[7] {
			texel[3] = uint8((a*float32(upper[3])+b*float32(upper[7])+c*float32(lower[3])+d*float32(lower[7]))/(a+b+c+d) + 0.5)
		}
		if p.Content == Translucent {
			a, b = a*(float32(upper[3])+faint), b*(float32(upper[7])+faint)
			c, d = c*(float32(lower[3])+faint), d*(float32(lower[7])+faint)
		}
		share := 1 / (a + b + c + d)
		red := a*table[upper[0]] + b*table[upper[4]] + c*table[lower[0]] + d*table[lower[4]]
		green := a*table[upper[1]] + b*table[upper[5]] + c*table[lower[1]] + d*table[lower[5]]
		blue := a*table[upper[2]] + b*table[upper[6]] + c*table[lower[2]] + d*table[lower[6]]
		if p.Normals {
			storeNormal(texel, red*share, green*share, blue*share)
		} else {
			texel[0], texel[1], texel[2] = p.Content.Encode(red*share), p.Content.Encode(green*share), p.Content.Encode(blue*share)
		}
	}
}

// storeNormal gives length 1 to a direction whose parts run from 0 to 1.
func storeNormal(texel *[4]uint8, x, y, z float32) {
	x, y, z = x-0.5, y-0.5, z-0.5
	length := float32(math.Sqrt(float64(x*x + y*y + z*z)))
	if length < 0.01 { // Opposite directions have no mean.
		x, y, z, length = 0, 0, 1, 1
	}
	scale := 127.5 / length
	texel[0], texel[1], texel[2] = uint8(x*scale+127.99), uint8(y*scale+127.99), uint8(z*scale+127.99)
}

// dilate gives some importance to the texels beside those that have it, as filtering reaches them.
func dilate(seen []uint8, width int) []uint8 {
	wider := slices.Clone(seen)
	for at, own := range seen {
		if own > 0 {
			continue
		}
		x, y := at%width, at/width
		for row := max(y-1, 0); row <= min(y+1, len(seen)/width-1); row++ {
			own = max(own, seen[row*width+max(x-1, 0)], seen[row*width+x], seen[row*width+min(x+1, width-1)])
		}
		wider[at] = (own + 7) / 8
	}
	return wider
}
