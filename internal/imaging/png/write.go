// Package png writes rendered pictures on all cores. The standard library's
// encoder takes longer than drawing them does, for files of about the same size.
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
	// paeth is the filter of every row.
	paeth = 4
)

// Encode returns a picture with at least one pixel as an 8-bit RGBA PNG file.
func Encode(picture *image.NRGBA) []byte {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	rowBytes := 1 + 4*width
	rows, filtered := max(1, bandBytes/rowBytes), make([]byte, height*rowBytes)
	bands := make([]bytes.Buffer, parallel.Count(height, rows))
	// Neither the level nor a buffer can fail.
	parallel.With(len(bands), func() *flate.Writer { w, _ := flate.NewWriter(nil, level); return w }, func(w *flate.Writer, band int) {
		top, bottom := band*rows, min(height, (band+1)*rows)
		for y := top; y < bottom; y++ {
			above := picture.Pix[max(0, y-1)*picture.Stride:][:4*width]
			if y == 0 {
				above = make([]byte, 4*width)
			}
			filtered[y*rowBytes] = paeth
			filter(filtered[y*rowBytes+1:][:4*width], picture.Pix[y*picture.Stride:][:4*width], above)
		}
		w.Reset(&bands[band])
		_, _ = w.Write(filtered[top*rowBytes : bottom*rowBytes])
		if bottom < height { // A flush ends on a whole byte, where the next band's blocks can follow.
			_ = w.Flush()
		} else {
			_ = w.Close()
		}
	})

	be, stream := binary.BigEndian, []byte{0x78, 0x5e}
	for i := range bands {
		stream = append(stream, bands[i].Bytes()...)
	}
	const depth, rgba = 8, 6
	file := chunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(be.AppendUint32(be.AppendUint32(nil, uint32(width)), uint32(height)), depth, rgba, 0, 0, 0))
	return chunk(chunk(file, "IDAT", be.AppendUint32(stream, adler32.Checksum(filtered))), "IEND", nil)
}

func chunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// filter fills out, which is zero, with each byte less the neighbour that Paeth's rule chooses.
func filter(out, row, above []byte) {
	var left, corner uint32
	for at := 0; at+4 <= len(row); at += 4 {
		own, up := binary.LittleEndian.Uint32(row[at:]), binary.LittleEndian.Uint32(above[at:])
		if own != left || up != corner { // Otherwise the rule chooses the left, which leaves 0.
			for k := range 4 {
				out[at+k] = row[at+k] - predict(byte(left>>(8*k)), byte(up>>(8*k)), byte(corner>>(8*k)))
			}
		}
		left, corner = own, up
	}
}

func predict(left, up, corner byte) byte {
	a, b, c := int(left), int(up), int(corner)
	fromLeft, fromUp, fromCorner := max(b-c, c-b), max(a-c, c-a), max(a+b-2*c, 2*c-a-b)
	if fromCorner < fromUp {
		b = c
	}
	if min(fromUp, fromCorner) < fromLeft {
		a = b
	}
	return byte(a)
}
