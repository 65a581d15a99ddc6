// Package jpeg writes baseline JPEG (ITU-T T.81) for textures. Unlike the
// standard library's encoder it keeps colour at full resolution, which normal
// maps need, fits its Huffman tables to the image, and can try many qualities
// on one transform. It also reads the commonest kinds of JPEG, quickly.
package jpeg

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A block holds 8 x 8 frequencies row by row, in eighths.
type block [64]int16

// A Picture is an image transformed to frequencies.
type Picture struct {
	width, height int
	// blocks holds luma, blue and red for each square in turn.
	blocks []block
}

// zigzag holds the place in a block of each frequency, in the file's order.
var zigzag = func() (order [64]uint8) {
	n := 0
	for diagonal := range uint8(15) {
		for i := max(7, diagonal) - 7; i <= min(diagonal, 7); i++ {
			if order[n] = 8*i + diagonal - i; diagonal%2 == 0 {
				order[n] = 8*(diagonal-i) + i
			}
			n++
		}
	}
	return order
}()

// Transform prepares an image for encoding. It ignores alpha.
func Transform(img *image.NRGBA) *Picture {
	p := &Picture{width: img.Rect.Dx(), height: img.Rect.Dy()}
	across, down := (p.width+7)/8, (p.height+7)/8
	p.blocks = make([]block, 3*across*down)
	parallel.Each(down, func(row int) {
		var planes [3]plane
		var half plane
		for column := range across {
			if x, y := 8*column, 8*row; x+8 <= p.width && y+8 <= p.height {
				toPlanes(img.Pix[y*img.Stride+4*x:], img.Stride, &planes)
			} else { // The last pixels are repeated.
				var square [4 * 64]byte
				for i := range 64 {
					copy(square[4*i:][:4], img.Pix[min(y+i/8, p.height-1)*img.Stride+4*min(x+i%8, p.width-1):])
				}
				toPlanes(square[:], 4*8, &planes)
			}
			for k := range planes {
				analyse(&planes[k], &half)
				analyse(&half, &planes[k])
				toBlock(&planes[k], &p.blocks[3*(row*across+column)+k])
			}
		}
	})
	return p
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

	runs, q := make([]run, parallel.Count(len(p.blocks), runBlocks)), newQuantiser(&scales)
	parallel.Ranges(len(p.blocks), runBlocks, func(lo, hi int) { runs[lo/runBlocks].fill(q, p.blocks, lo, hi) })
	var codes [4][256]code
	scanBits := 0
	for t := range codes {
		var counts [256]int
		for i := range runs {
			for s, n := range &runs[i].counts[t] {
				counts[s] += int(n)
			}
		}
		out = segment(out, 0xc4, append([]byte{byte(t%2<<4 | t/2)}, huffman(&counts, &codes[t])...))
		for s, n := range counts {
			scanBits += n * (int(codes[t][s].length) + s&15)
		}
	}
	out = segment(out, 0xda, []byte{3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0})
	return append(appendStuffed(out, pack(runs, &codes, scanBits)), 0xff, 0xd9)
}

func segment(out []byte, marker byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(2+len(body))), body...)
}
