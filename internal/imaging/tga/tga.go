// Package tga decodes Truevision TGA images: colour-mapped, true-colour or black-and-white,
// plain or run-length encoded. Fields have the names and numbers of its specification.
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

// The image types. Each has runLengthEncoded added if it is compressed.
const colourMapped, trueColour, blackAndWhite, runLengthEncoded = 1, 2, 3, 8

// The bits of the image descriptor.
const alphaChannelBits, rightToLeft, topToBottom = 0x0f, 0x10, 0x20

// The bits of the byte that starts a packet. It holds one less than the count of pixels.
const runLengthPacket, repetitionCount = 0x80, 0x7f

var le = binary.LittleEndian

type header struct {
	// Fields 1 to 3.
	IDLength, ColourMapType, ImageType uint8
	// Field 4, the colour map specification.
	FirstEntryIndex, ColourMapLength uint16
	ColourMapEntrySize               uint8
	// Field 5, the image specification.
	XOrigin, YOrigin, Width, Height uint16
	PixelDepth, ImageDescriptor     uint8
}

func (h *header) uncompressedType() uint8 { return h.ImageType &^ runLengthEncoded }

func (h *header) sound() bool {
	colourDepths := []uint8{15, 16, 24, 32}
	depths := map[uint8][]uint8{colourMapped: {8}, trueColour: colourDepths, blackAndWhite: {8, 16}}[h.uncompressedType()]
	if !slices.Contains(depths, h.PixelDepth) || h.Width == 0 || h.Height == 0 {
		return false
	}
	if h.ColourMapType == 0 {
		return h.uncompressedType() != colourMapped
	}
	return h.ColourMapType == 1 && slices.Contains(colourDepths, h.ColourMapEntrySize)
}

// Sniff reports whether head makes sense as a header. The format has no signature.
func Sniff(head []byte) bool {
	var h header
	_, err := binary.Decode(head, le, &h)
	return err == nil && h.sound()
}

func readHeader(r io.Reader) (header, error) {
	var h header
	if err := binary.Read(r, le, &h); err != nil {
		return h, err
	}
	if !h.sound() {
		return h, errors.New("its header makes no sense")
	}
	return h, nil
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
		if h.ImageDescriptor&alphaChannelBits != 0 && b[1] < 0x80 {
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

// A decoder hands out the pixels of field 8, the image data, in the file's order.
type decoder struct {
	header
	r         *bufio.Reader
	colourMap []byte
	// value is room for one pixel's bytes, and last is their colour.
	value []byte
	last  color.NRGBA
	// left counts the pixels to come in this packet, and repeats says that they are all one.
	left    int
	repeats bool
}

func (d *decoder) entryBytes() int { return (int(d.ColourMapEntrySize) + 7) / 8 }

func (d *decoder) next() (color.NRGBA, error) {
	startsPacket := d.left == 0 && d.ImageType&runLengthEncoded != 0
	if startsPacket {
		packet, _ := d.r.ReadByte() // The pixel after it is missing too.
		d.left = int(packet&repetitionCount) + 1
		d.repeats = packet&runLengthPacket != 0
	}
	d.left--
	if d.repeats && !startsPacket {
		return d.last, nil
	}
	if _, err := io.ReadFull(d.r, d.value); err != nil {
		return color.NRGBA{}, io.ErrUnexpectedEOF
	}
	switch d.uncompressedType() {
	case trueColour:
		d.last = d.colour(d.value)
	case blackAndWhite:
		d.last = color.NRGBA{R: d.value[0], G: d.value[0], B: d.value[0], A: 255}
		if len(d.value) == 2 {
			d.last.A = d.value[1]
		}
	case colourMapped:
		at := (int(d.value[0]) - int(d.FirstEntryIndex)) * d.entryBytes()
		if at < 0 || at >= len(d.colourMap) {
			return color.NRGBA{}, errors.New("a pixel is not in its palette")
		}
		d.last = d.colour(d.colourMap[at:][:d.entryBytes()])
	}
	return d.last, nil
}

// Decode takes an alpha channel that is 0 throughout for none, as many writers leave it so.
func Decode(from io.Reader) (image.Image, error) {
	r := bufio.NewReader(from)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	d := &decoder{header: h, r: r, value: make([]byte, (h.PixelDepth+7)/8)}
	// Field 6 is the image ID, and field 7 the colour map data.
	idAndMap := make([]byte, int(h.IDLength)+int(h.ColourMapType)*int(h.ColourMapLength)*d.entryBytes())
	if _, err := io.ReadFull(r, idAndMap); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	d.colourMap = idAndMap[h.IDLength:]

	width, height := int(h.Width), int(h.Height)
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	shows := false
	for i := range width * height {
		c, err := d.next()
		if err != nil {
			return nil, err
		}
		x, y := i%width, i/width
		if h.ImageDescriptor&rightToLeft != 0 {
			x = width - 1 - x
		}
		if h.ImageDescriptor&topToBottom == 0 {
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
