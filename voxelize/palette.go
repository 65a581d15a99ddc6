package voxelize

import (
	"image/color"
	"math/bits"
)

const (
	paletteSize = 255
	// mostShades bounds the points that are clustered, whatever the number of voxels.
	mostShades = 8192
)

// An rgb is an 8-bit sRGB colour with the bits of its channels interleaved.
// Colours that share their leading bits are alike, and sort together.
type rgb uint32

func pack(r, g, b uint8) rgb { return spread(g)<<2 | spread(r)<<1 | spread(b) }

func spread(c uint8) rgb {
	x := rgb(c)
	x = (x | x<<8) & 0x00f00f
	x = (x | x<<4) & 0x0c30c3
	return (x | x<<2) & 0x249249
}

func condense(x rgb) uint8 {
	x &= 0x249249
	x = (x | x>>2) & 0x0c30c3
	x = (x | x>>4) & 0x00f00f
	return uint8(x | x>>8)
}

func (c rgb) unpack() color.NRGBA {
	return color.NRGBA{R: condense(c >> 1), G: condense(c >> 2), B: condense(c), A: 255}
}

// A palette stands for a set of colours with at most 255 of them.
type palette struct {
	entries []color.NRGBA
	// present has a bit for each colour of the set, and before counts the bits
	// ahead of each word. Together they number the colours without hashing.
	present []uint64
	before  []uint32
	// index holds the palette index of each colour, by its number.
	index []uint8
}

// newPalette chooses entries for lists of colours, in which each mention weighs the same.
func newPalette(lists [][]rgb, size int) *palette {
	p := &palette{present: make([]uint64, 1<<24/64), before: make([]uint32, 1<<24/64)}
	for _, list := range lists {
		for _, c := range list {
			p.present[c/64] |= 1 << (c % 64)
		}
	}
	var distinct []rgb
	for i, word := range p.present {
		if word != 0 {
			p.before[i] = uint32(len(distinct))
		}
		for ; word != 0; word &= word - 1 {
			distinct = append(distinct, rgb(64*i+bits.TrailingZeros64(word)))
		}
	}
	p.index = make([]uint8, len(distinct))
	if len(distinct) <= size {
		for i, c := range distinct {
			p.entries = append(p.entries, c.unpack())
			p.index[i] = uint8(i + 1)
		}
		return p
	}

	counts := make([]uint32, len(distinct))
	for _, list := range lists {
		for _, c := range list {
			counts[p.number(c)]++
		}
	}
	shades := mergeShades(distinct, counts)
	for _, centre := range cluster(shades, size) {
		p.entries = append(p.entries, centre.sRGB())
	}
	for _, s := range shades {
		for i := s.from; i < s.to; i++ {
			p.index[i] = s.cluster + 1
		}
	}
	return p
}

func (p *palette) number(c rgb) int {
	return int(p.before[c/64]) + bits.OnesCount64(p.present[c/64]&(1<<(c%64)-1))
}

// indices returns the palette index of each colour, which must be of the set.
func (p *palette) indices(colors []rgb) []uint8 {
	out := make([]uint8, len(colors))
	for i, c := range colors {
		out[i] = p.index[p.number(c)]
	}
	return out
}

// mergeShades groups sorted colours by ignoring as few of their last bits as
// leaves at most mostShades groups.
func mergeShades(colors []rgb, counts []uint32) []shade {
	var differIn [25]int
	for i := 1; i < len(colors); i++ {
		differIn[bits.Len32(uint32(colors[i]^colors[i-1]))]++
	}
	ignored, groups := 0, len(colors)
	for groups > mostShades {
		ignored++
		groups -= differIn[ignored]
	}
	shades := make([]shade, 0, groups)
	for from, to := 0, 0; from < len(colors); from = to {
		var r, g, b, weight float64
		for ; to < len(colors) && colors[to]>>ignored == colors[from]>>ignored; to++ {
			c, n := colors[to].unpack(), float64(counts[to])
			r, g, b, weight = r+n*float64(c.R), g+n*float64(c.G), b+n*float64(c.B), weight+n
		}
		mean := color.NRGBA{R: uint8(r/weight + 0.5), G: uint8(g/weight + 0.5), B: uint8(b/weight + 0.5)}
		shades = append(shades, shade{oklab: toOklab(mean), weight: weight, from: uint32(from), to: uint32(to)})
	}
	return shades
}
