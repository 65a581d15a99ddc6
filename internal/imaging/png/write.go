package png

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"image"

	"github.com/klauspost/compress/flate"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// bandBytes is about how much of a picture is compressed as one piece.
	bandBytes = 128 << 10
	// level of compression. Higher ones gain little on filtered pixels.
	level = 5
)

// zlibHeader says deflate, with a window of 32 KiB, at a fast level.
const zlibHeader = "\x78\x5e"

// Encode returns a picture with at least one pixel as an 8-bit RGBA PNG file.
//
// With image/png instead, "voxkiln resample" of the corpus's vox/nurse.vox takes
// 54 ms of CPU time, not 44: this saves 19%, for a preview of 13 kB in place of 8.
func Encode(picture *image.NRGBA) []byte {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	lineBytes := 1 + 4*width
	bandLines := max(1, bandBytes/lineBytes)
	filtered := make([]byte, height*lineBytes)
	bands := make([]bytes.Buffer, parallel.Count(height, bandLines))
	parallel.With(len(bands), newCompressor, func(w *flate.Writer, band int) {
		top, bottom := band*bandLines, min(height, (band+1)*bandLines)
		for y := top; y < bottom; y++ {
			prior := picture.Pix[max(0, y-1)*picture.Stride:][:4*width]
			if y == 0 {
				prior = make([]byte, 4*width)
			}
			filtered[y*lineBytes] = filterPaeth
			paeth(filtered[y*lineBytes+1:][:4*width], picture.Pix[y*picture.Stride:][:4*width], prior)
		}
		w.Reset(&bands[band])
		// A buffer cannot fail.
		_, _ = w.Write(filtered[top*lineBytes : bottom*lineBytes])
		if bottom < height { // A flush ends on a whole byte, where the next band's blocks can follow.
			_ = w.Flush()
		} else {
			_ = w.Close()
		}
	})

	stream := []byte(zlibHeader)
	for i := range bands {
		stream = append(stream, bands[i].Bytes()...)
	}
	stream = binary.BigEndian.AppendUint32(stream, adler32.Checksum(filtered))

	header := ihdr{Width: uint32(width), Height: uint32(height), BitDepth: 8, ColourType: truecolourWithAlpha}
	headerData, _ := binary.Append(nil, binary.BigEndian, header) // Its size is fixed.
	file := appendChunk([]byte(signature), "IHDR", headerData)
	file = appendChunk(file, "IDAT", stream)
	return appendChunk(file, "IEND", nil)
}

func newCompressor() *flate.Writer {
	w, _ := flate.NewWriter(nil, level) // The level is valid.
	return w
}

func appendChunk(file []byte, chunkType string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(file, chunkType...)
	file = append(file, data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// paeth fills out, which is zero, with each byte of an RGBA row less its Paeth predictor.
func paeth(out, row, prior []byte) {
	var left, upperLeft uint32
	for at := 0; at+4 <= len(row); at += 4 {
		own := binary.LittleEndian.Uint32(row[at:])
		above := binary.LittleEndian.Uint32(prior[at:])
		if own != left || above != upperLeft { // Otherwise the predictor is the left, which leaves 0.
			for k := range 4 {
				out[at+k] = row[at+k] - paethPredictor(byte(left>>(8*k)), byte(above>>(8*k)), byte(upperLeft>>(8*k)))
			}
		}
		left, upperLeft = own, above
	}
}
