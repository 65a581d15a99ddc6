// Package tga decodes Truevision TGA images: indexed, true-colour or grey, plain or run-length encoded.
package tga

import (
	"bufio"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"slices"
)

// The kinds of image. Each has runLength added if it is compressed.
const indexed, trueColour, grey, runLength = 1, 2, 3, 8

// The bits of a header's descriptor.
const alphaBits, fromRight, fromTop = 0x0f, 0x10, 0x20

var le = binary.LittleEndian

type header struct {
	IDBytes, HasMap, Kind uint8
	MapFirst, MapLength   uint16
	MapDepth              uint8
	_, _, Width, Height   uint16
	Depth, Descriptor     uint8
}

func (h *header) sound() bool {
	colours := []uint8{15, 16, 24, 32}
	depths := map[uint8][]uint8{indexed: {8}, trueColour: colours, grey: {8, 16}}[h.Kind&^runLength]
	return slices.Contains(depths, h.Depth) && h.Width > 0 && h.Height > 0 &&
		(h.HasMap == 1 && slices.Contains(colours, h.MapDepth) || h.HasMap == 0 && h.Kind&^runLength != indexed)
}

// Sniff reports whether head makes sense as a header. The format has no signature.
func Sniff(head []byte) bool {
	var h header
	_, err := binary.Decode(head, le, &h)
	return err == nil && h.sound()
}

func readHeader(r io.Reader) (h header, err error) {
	if err = binary.Read(r, le, &h); err == nil && !h.sound() {
		err = errors.New("its header makes no sense")
	}
	return h, err
}

// DecodeConfig returns an image's size.
func DecodeConfig(r io.Reader) (image.Config, error) {
	h, err := readHeader(r)
	return image.Config{ColorModel: color.NRGBAModel, Width: int(h.Width), Height: int(h.Height)}, err
}

// colour reads one of 2 to 4 bytes, with blue lowest.
func (h *header) colour(b []byte) color.NRGBA {
	if len(b) == 2 {
		level := func(shift int) uint8 { return uint8(le.Uint16(b) >> shift & 31 * 255 / 31) }
		c := color.NRGBA{R: level(10), G: level(5), B: level(0), A: 255}
		if h.Descriptor&alphaBits != 0 && b[1] < 0x80 {
			c.A = 0
		}
		return c
	}
	c := color.NRGBA{R: b[2], G: b[1], B: b[0], A: 255}
	if len(b) == 4 {
		c.A = b[3]
	}
	return c
}

// Decode takes an alpha channel that is 0 throughout for none, as many writers leave it so.
func Decode(from io.Reader) (image.Image, error) {
	r := bufio.NewReader(from)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	entry := int(h.MapDepth+7) / 8
	preamble := make([]byte, int(h.IDBytes)+int(h.HasMap)*int(h.MapLength)*entry)
	if _, err := io.ReadFull(r, preamble); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	width, height, palette := int(h.Width), int(h.Height), preamble[h.IDBytes:]
	out, raw := image.NewNRGBA(image.Rect(0, 0, width, height)), make([]byte, (h.Depth+7)/8)
	var (
		c              color.NRGBA
		left           int
		repeats, shows bool
	)
	for i := range width * height {
		starts := left == 0 && h.Kind&runLength != 0
		if starts {
			packet, _ := r.ReadByte() // The pixel after it is missing too.
			left, repeats = int(packet&0x7f)+1, packet >= 0x80
		}
		if left--; starts || !repeats {
			if _, err := io.ReadFull(r, raw); err != nil {
				return nil, io.ErrUnexpectedEOF
			}
			switch at := (int(raw[0]) - int(h.MapFirst)) * entry; h.Kind &^ runLength {
			case trueColour:
				c = h.colour(raw)
			case grey:
				if c = (color.NRGBA{R: raw[0], G: raw[0], B: raw[0], A: 255}); len(raw) == 2 {
					c.A = raw[1]
				}
			default:
				if at < 0 || at >= len(palette) {
					return nil, errors.New("a pixel is not in its palette")
				}
				c = h.colour(palette[at : at+entry])
			}
		}
		x, y := i%width, i/width
		if h.Descriptor&fromRight != 0 {
			x = width - 1 - x
		}
		if h.Descriptor&fromTop == 0 {
			y = height - 1 - y
		}
		out.SetNRGBA(x, y, c)
		shows = shows || c.A > 0
	}
	for i := 3; !shows && i < len(out.Pix); i += 4 {
		out.Pix[i] = 255
	}
	return out, nil
}
