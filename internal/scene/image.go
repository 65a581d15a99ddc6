package scene

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// The image encodings.
const (
	MIMEPNG  = "image/png"
	MIMEJPEG = "image/jpeg"
	MIMEWebP = "image/webp"
	MIMEKTX2 = "image/ktx2"
)

// An Image is an encoded picture. Materials may share one.
type Image struct {
	Label
	ImageHeader
	Data []byte
}

// An ImageHeader is what an image says of itself before its pixels.
type ImageHeader struct {
	MIME          string
	Width, Height int
}

// GPUBytes returns the size of the image as RGBA8 with mipmaps.
func (h ImageHeader) GPUBytes() int64 {
	return int64(min(math.Round(float64(h.Width)*float64(h.Height)*16/3), 1<<53))
}

// NewImage wraps encoded bytes, which it keeps. It decodes no pixels.
func NewImage(data []byte) (*Image, error) {
	h, err := ReadImageHeader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return &Image{ImageHeader: h, Data: data}, nil
}

var (
	errImageType   = errors.New("it is not a PNG, JPEG, WebP or KTX2 image")
	errImageHeader = errors.New("its header is damaged")
)

// ReadImageHeader tells an image's type by its content, and reads its size.
func ReadImageHeader(r io.ReaderAt) (ImageHeader, error) {
	var head [32]byte
	n, err := r.ReadAt(head[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return ImageHeader{}, err
	}
	var (
		mime string
		w, h uint32
	)
	switch start := string(head[:]); {
	case start[:8] == "\x89PNG\r\n\x1a\n":
		mime = MIMEPNG
		if start[12:16] == "IHDR" && n >= 24 {
			w, h = binary.BigEndian.Uint32(head[16:]), binary.BigEndian.Uint32(head[20:])
		}
	case start[:3] == "\xff\xd8\xff":
		mime = MIMEJPEG
		w, h = jpegSize(r)
	case start[:4] == "RIFF" && start[8:12] == "WEBP":
		mime = MIMEWebP
		w, h = webpSize(head[:n])
	case start[:12] == "\xabKTX 20\xbb\r\n\x1a\n":
		mime = MIMEKTX2
		if n >= 28 {
			w, h = binary.LittleEndian.Uint32(head[20:]), binary.LittleEndian.Uint32(head[24:])
		}
	default:
		return ImageHeader{}, errImageType
	}
	if w == 0 || h == 0 || w > math.MaxInt32 || h > math.MaxInt32 {
		return ImageHeader{}, errImageHeader
	}
	return ImageHeader{MIME: mime, Width: int(w), Height: int(h)}, nil
}

// jpegSize hops from segment to segment until the frame header.
func jpegSize(r io.ReaderAt) (w, h uint32) {
	const mostHops = 4096
	var b [9]byte
	at := int64(2)
	for range mostHops {
		if n, _ := r.ReadAt(b[:], at); n < len(b) {
			break
		}
		switch marker := b[1]; {
		case b[0] != 0xff || marker == 0xff || marker == 0: // padding between segments
			at++
		case marker == 0x01 || marker >= 0xd0 && marker <= 0xd8: // markers with no body
			at += 2
		case marker == 0xd9 || marker == 0xda: // the end, or the pixels
			return 0, 0
		case marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc:
			return uint32(binary.BigEndian.Uint16(b[7:])), uint32(binary.BigEndian.Uint16(b[5:]))
		default:
			at += 2 + int64(binary.BigEndian.Uint16(b[2:]))
		}
	}
	return 0, 0
}

// webpSize reads the first chunk, which is lossless, lossy or extended.
func webpSize(b []byte) (w, h uint32) {
	le := binary.LittleEndian
	switch {
	case len(b) >= 25 && string(b[12:16]) == "VP8L":
		bits := le.Uint32(b[21:])
		return bits&0x3fff + 1, bits>>14&0x3fff + 1
	case len(b) >= 30 && string(b[12:16]) == "VP8 ":
		return uint32(le.Uint16(b[26:]) & 0x3fff), uint32(le.Uint16(b[28:]) & 0x3fff)
	case len(b) >= 30 && string(b[12:16]) == "VP8X":
		return le.Uint32(b[23:])>>8 + 1, le.Uint32(b[26:])>>8 + 1
	}
	return 0, 0
}
