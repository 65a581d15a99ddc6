package imaging

import (
	"encoding/binary"
	"io"
)

func pngSize(r io.ReaderAt) (w, h uint32) {
	var head [24]byte
	if n, _ := r.ReadAt(head[:], 0); n < len(head) || string(head[12:16]) != "IHDR" {
		return 0, 0
	}
	return binary.BigEndian.Uint32(head[16:]), binary.BigEndian.Uint32(head[20:])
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
func webpSize(r io.ReaderAt) (w, h uint32) {
	b := make([]byte, 30)
	n, _ := r.ReadAt(b, 0)
	b = b[:n]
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
