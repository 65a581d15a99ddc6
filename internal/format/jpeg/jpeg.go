// Package jpeg writes baseline JPEG (ITU-T T.81) for textures. Unlike the
// standard library's encoder it keeps colour at full resolution, which normal
// maps need, fits its Huffman tables to the image, and can try many qualities
// on one transform.
package jpeg

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/voxkiln/voxkiln/internal/parallel"
)

// A block holds 8 x 8 frequencies in zigzag order, in eighths.
type block [64]int16

// A Picture is an image transformed to frequencies.
type Picture struct {
	width, height int
	// blocks holds luma, blue and red for each square in turn.
	blocks []block
}

var zigzag, cosines = func() (order [64]int, cosines [8][8]float32) {
	n := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			if order[n] = 8*i + diagonal - i; diagonal%2 == 0 {
				order[n] = 8*(diagonal-i) + i
			}
			n++
		}
	}
	for i := range 64 {
		if cosines[i/8][i%8] = float32(math.Cos(float64((2*(i%8)+1)*(i/8))*math.Pi/16) / 2); i < 8 {
			cosines[0][i] /= math.Sqrt2
		}
	}
	return order, cosines
}()

// Transform prepares an image for encoding. It ignores alpha.
func Transform(img *image.NRGBA) *Picture {
	p := &Picture{width: img.Rect.Dx(), height: img.Rect.Dy()}
	across, down := (p.width+7)/8, (p.height+7)/8
	p.blocks = make([]block, 3*across*down)
	parallel.Each(down, func(row int) {
		var planes [3][64]float32
		for column := range across {
			for i := range 64 {
				c := img.Pix[min(8*row+i/8, p.height-1)*img.Stride+4*min(8*column+i%8, p.width-1):][:3]
				luma := 0.299*float32(c[0]) + 0.587*float32(c[1]) + 0.114*float32(c[2])
				planes[0][i], planes[1][i], planes[2][i] = luma-128, (float32(c[2])-luma)/1.772, (float32(c[0])-luma)/1.402
			}
			for k := range planes {
				var half [64]float32
				transformRows(&planes[k], &half)
				transformRows(&half, &planes[k])
				out := &p.blocks[3*(row*across+column)+k]
				for i, at := range &zigzag {
					out[i] = int16(8 * planes[k][at])
				}
			}
		}
	})
	return p
}

// transformRows writes each row's cosine transform as a column.
func transformRows(from, to *[64]float32) {
	for row := range 8 {
		x := from[8*row:][:8]
		sums := [4]float32{x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]}
		differences := [4]float32{x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4]}
		for f := 0; f < 8; f += 2 {
			even, odd := &cosines[f], &cosines[f+1]
			to[8*f+row] = even[0]*sums[0] + even[1]*sums[1] + even[2]*sums[2] + even[3]*sums[3]
			to[8*f+8+row] = odd[0]*differences[0] + odd[1]*differences[1] + odd[2]*differences[2] + odd[3]*differences[3]
		}
	}
}

// Encode returns the file. step is the size of the rounding, in levels of 255:
// 2 is nearly exact and 30 is coarse. It rises gently with frequency, since a
// texture is mostly seen filtered.
func (p *Picture) Encode(step float64) []byte {
	out := []byte{0xff, 0xd8}
	out = segment(out, 0xe0, []byte("JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"))
	table := make([]byte, 1, 65)
	var scales [64]float32
	for i, at := range zigzag {
		table = append(table, byte(min(max(math.Round(step*(0.7+0.1*float64(at/8+at%8))), 1), 255)))
		scales[i] = 1 / (8 * float32(table[1+i]))
	}
	out = segment(out, 0xdb, table)
	size := binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16([]byte{8}, uint16(p.height)), uint16(p.width))
	out = segment(out, 0xc0, append(size, 3, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0))

	symbols := p.symbols(&scales)
	var counts [4][256]int
	for _, s := range symbols {
		counts[s.table][s.code]++
	}
	var codes [4][256]code
	for t := range counts {
		out = segment(out, 0xc4, append([]byte{byte(t%2<<4 | t/2)}, huffman(&counts[t], &codes[t])...))
	}
	w := bitWriter{out: segment(out, 0xda, []byte{3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0})}
	for _, s := range symbols {
		c, extra := codes[s.table][s.code], s.code&15
		w.write(uint32(c.bits)<<extra|uint32(s.extra), c.length+extra)
	}
	w.write(0x7f, 7)
	return append(w.out, 0xff, 0xd9)
}

func segment(out []byte, marker byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(2+len(body))), body...)
}
