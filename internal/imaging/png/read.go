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

// Decode reads a sound PNG of 8-bit RGB or RGBA that is not interlaced, as nearly
// all textures are. For any other file it reports false, which leaves it to a
// general decoder. It allocates what the file's header says.
//
// With image/png alone, "voxkiln voxelize" of the corpus's
// generated/trellis_lamp_post.glb takes 246 ms of CPU time, not 180: this saves 27%.
func Decode(data []byte) (*image.NRGBA, bool) {
	header, stream := readChunks(data)
	bpp := bytesPerPixel(header)
	if bpp == 0 {
		return nil, false
	}
	scanlines, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, false
	}
	width, height := int(header.Width), int(header.Height)
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	// Each starts with its filter type. Kernels may read the byte after it.
	line := make([]byte, 1+bpp*width, 2+bpp*width)
	prior := make([]byte, 1+bpp*width, 2+bpp*width)
	for y := range height {
		if _, err := io.ReadFull(scanlines, line); err != nil {
			return nil, false
		}
		if known := unfilter(line[0], line[1:], prior[1:], bpp); !known {
			return nil, false
		}
		if out := img.Pix[y*img.Stride:][:4*width]; bpp == 4 {
			copy(out, line[1:])
		} else {
			for x := range width { // Each word starts a byte early.
				binary.LittleEndian.PutUint32(out[4*x:], binary.LittleEndian.Uint32(line[3*x:])>>8|0xff<<24)
			}
		}
		line, prior = prior, line
	}
	_, err = io.ReadFull(scanlines, line[:1]) // The end brings the checksum.
	return img, errors.Is(err, io.EOF)
}

// bytesPerPixel returns 0 for a kind of file that Decode does not read.
func bytesPerPixel(h ihdr) int {
	switch {
	case h.Width == 0 || h.BitDepth != 8 || h.CompressionMethod != 0 || h.FilterMethod != 0 || h.InterlaceMethod != 0:
		return 0
	case h.ColourType == truecolour:
		return 3
	case h.ColourType == truecolourWithAlpha:
		return 4
	}
	return 0
}

// readChunks returns a file's header and the data of its IDAT chunks, or nothing if it is damaged or needs other chunks.
func readChunks(data []byte) (header ihdr, stream []byte) {
	const framing = 12 // a chunk's length, type and CRC
	data, ok := bytes.CutPrefix(data, []byte(signature))
	var parts [][]byte
	for i := 0; ok && len(data) >= framing; i++ {
		length := int64(binary.BigEndian.Uint32(data))
		if length > int64(len(data)-framing) {
			break
		}
		end := 8 + int(length)
		if crc32.ChecksumIEEE(data[4:end]) != binary.BigEndian.Uint32(data[end:]) {
			break
		}
		chunkType := string(data[4:8])
		chunkData := data[8:end]
		data = data[end+4:]
		switch {
		case i == 0:
			n, err := binary.Decode(chunkData, binary.BigEndian, &header)
			ok = chunkType == "IHDR" && err == nil && n == len(chunkData)
		case chunkType == "IDAT":
			parts = append(parts, chunkData)
		case chunkType == "IEND" && length == 0:
			return header, bytes.Join(parts, nil)
		default:
			ancillary := chunkType[0] >= 'a'
			ok = ancillary && chunkType != "tRNS"
		}
	}
	return ihdr{}, nil
}

// unfilter reverses a filter in place, given the prior scanline and the bytes per pixel.
func unfilter(filterType byte, row, prior []byte, bpp int) (known bool) {
	prior = prior[:len(row)]
	switch filterType {
	case filterNone:
	case filterSub:
		for i := bpp; i < len(row); i++ {
			row[i] += row[i-bpp]
		}
	case filterUp:
		for i, x := range prior {
			row[i] += x
		}
	case filterAverage:
		for i := range bpp {
			row[i] += prior[i] / 2
		}
		for i := bpp; i < len(row); i++ {
			row[i] += byte((uint(row[i-bpp]) + uint(prior[i])) / 2)
		}
	case filterPaeth:
		unpaeth(row, prior, bpp)
	default:
		return false
	}
	return true
}
