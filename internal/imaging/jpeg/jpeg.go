// Package jpeg writes baseline JPEG (ITU-T T.81) for textures. Unlike the
// standard library's encoder it keeps chroma at full resolution, which normal
// maps need, fits its Huffman tables to the image, and can try many qualities
// on one transform. It also reads the commonest kinds of JPEG, quickly.
package jpeg

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A block holds 8 x 8 DCT coefficients row by row, in eighths.
type block [64]int16

// A Picture is an image transformed to DCT coefficients.
type Picture struct {
	width, height int
	// blocks holds Y, Cb and Cr for each square in turn.
	blocks []block
}

// zigzag holds the place in a block of each coefficient, in zigzag order.
var zigzag = func() (order [64]uint8) {
	n := 0
	for diagonal := range uint8(15) {
		for i := max(7, diagonal) - 7; i <= min(diagonal, 7); i++ {
			order[n] = 8*i + diagonal - i
			if diagonal%2 == 0 {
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
				fdct(&planes[k], &half)
				fdct(&half, &planes[k])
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
	quant, scales := quantisationTable(step)
	q := newQuantiser(scales)
	runs := make([]run, parallel.Count(len(p.blocks), runBlocks))
	parallel.Ranges(len(p.blocks), runBlocks, func(lo, hi int) { runs[lo/runBlocks].fill(q, p.blocks, lo, hi) })

	out := []byte{markerPrefix, soiMarker}
	out = appendSegment(out, app0Marker, []byte(jfifHeader))
	out = appendSegment(out, dqtMarker, quant)
	out = appendSegment(out, sof0Marker, p.frameHeader())
	var codes [4][256]code
	scanBits := 0
	for t := range codes {
		var counts [256]int
		for i := range runs {
			for s, n := range &runs[i].counts[t] {
				counts[s] += int(n)
			}
		}
		class, destination := byte(t%2), byte(t/2)
		table := huffman(&counts, &codes[t])
		out = appendSegment(out, dhtMarker, append([]byte{class<<4 | destination}, table...))
		for s, n := range counts {
			scanBits += n * (int(codes[t][s].length) + s&15)
		}
	}
	out = appendSegment(out, sosMarker, scanHeader)
	out = appendStuffed(out, pack(runs, &codes, scanBits))
	return append(out, markerPrefix, eoiMarker)
}

// jfifHeader is of version 1.01, with square pixels and no thumbnail.
const jfifHeader = "JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"

// quantisationTable returns the one table of all components, as section B.2.4.1
// holds it, and what to multiply a block's coefficients by, in zigzag order.
func quantisationTable(step float64) (parameters []byte, scales *[64]float32) {
	parameters = []byte{0} // Pq and Tq
	scales = new([64]float32)
	for k, at := range zigzag {
		element := byte(min(max(math.Round(step*(0.7+0.1*float64(at/8+at%8))), 1), 255))
		parameters = append(parameters, element)
		scales[k] = 1 / (8 * float32(element))
	}
	return parameters, scales
}

// frameHeader follows section B.2.2.
func (p *Picture) frameHeader() []byte {
	header := []byte{samplePrecision}
	header = binary.BigEndian.AppendUint16(header, uint16(p.height))
	header = binary.BigEndian.AppendUint16(header, uint16(p.width))
	return append(header,
		3, // Nf, then each component's C, H and V, and Tq
		1, fullResolution, 0,
		2, fullResolution, 0,
		3, fullResolution, 0)
}

// scanHeader follows section B.2.3.
var scanHeader = []byte{
	3, // Ns, then each component's Cs, Td and Ta
	1, 0x00,
	2, 0x11,
	3, 0x11,
	0, 63, 0, // Ss, Se, Ah and Al: all coefficients, in full
}

func appendSegment(out []byte, marker byte, parameters []byte) []byte {
	out = append(out, markerPrefix, marker)
	out = binary.BigEndian.AppendUint16(out, uint16(2+len(parameters)))
	return append(out, parameters...)
}
