package png

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

// Decode reads a sound PNG of 8-bit RGB or RGBA that is not interlaced, as
// nearly all textures are. For any other file it reports false.
func Decode(data []byte) (*image.NRGBA, bool) {
	header, stream := split(data)
	if len(header) != 13 || header[8] != 8 || header[9]&^4 != 2 || !bytes.Equal(header[10:], []byte{0, 0, 0}) {
		return nil, false
	}
	width, height, size := int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:])), 3+int(header[9]/4)
	rows, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil || width == 0 {
		return nil, false
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	// A line is a filter and a row. Kernels may read the byte after it.
	line, before := make([]byte, 1+size*width, 2+size*width), make([]byte, 1+size*width, 2+size*width)
	for y := range height {
		if _, err := io.ReadFull(rows, line); err != nil || !unfilter(line[0], line[1:], before[1:], size) {
			return nil, false
		}
		if out := img.Pix[y*img.Stride:][:4*width]; size == 4 {
			copy(out, line[1:])
		} else {
			for x := range width { // Each word starts a byte early.
				binary.LittleEndian.PutUint32(out[4*x:], binary.LittleEndian.Uint32(line[3*x:])>>8|0xff<<24)
			}
		}
		line, before = before, line
	}
	_, err = io.ReadFull(rows, line[:1]) // The end brings the checksum.
	return img, errors.Is(err, io.EOF)
}

// split returns a file's header and its compressed rows, or nothing if it is damaged or needs other chunks.
func split(data []byte) (header, stream []byte) {
	data, ok := bytes.CutPrefix(data, []byte("\x89PNG\r\n\x1a\n"))
	var parts [][]byte
	for ok && len(data) >= 12 && int64(binary.BigEndian.Uint32(data)) <= int64(len(data)-12) {
		end := 8 + int(binary.BigEndian.Uint32(data))
		name, body := string(data[4:8]), data[8:end]
		ok, data = crc32.ChecksumIEEE(data[4:end]) == binary.BigEndian.Uint32(data[end:]), data[end+4:]
		switch {
		case header == nil:
			header, ok = body, ok && name == "IHDR"
		case name == "IDAT":
			parts = append(parts, body)
		case name == "IEND" && ok && len(body) == 0:
			return header, bytes.Join(parts, nil)
		default: // A name that starts in lower case may be ignored.
			ok = ok && name[0] >= 'a' && name != "tRNS"
		}
	}
	return nil, nil
}

func unfilter(filter byte, row, above []byte, size int) (known bool) {
	const none, left, up, mean, paeth = 0, 1, 2, 3, 4
	switch above = above[:len(row)]; filter {
	case none:
	case left:
		for i := size; i < len(row); i++ {
			row[i] += row[i-size]
		}
	case up:
		for i, x := range above {
			row[i] += x
		}
	case mean:
		for i := range size {
			row[i] += above[i] / 2
		}
		for i := size; i < len(row); i++ {
			row[i] += byte((uint(row[i-size]) + uint(above[i])) / 2)
		}
	case paeth:
		unpaeth(row, above, size)
	default:
		return false
	}
	return true
}
