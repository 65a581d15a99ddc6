package formattest

import (
	"encoding/binary"
	"hash/crc32"
)

// PNGHeader returns a sound PNG of side x side pixels, up to where they would start.
func PNGHeader(side uint32) string {
	ihdr := binary.BigEndian.AppendUint32([]byte("IHDR"), side)
	ihdr = binary.BigEndian.AppendUint32(ihdr, side)
	ihdr = append(ihdr, 8, 6, 0, 0, 0) // 8-bit RGBA
	return "\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(binary.BigEndian.AppendUint32(ihdr, crc32.ChecksumIEEE(ihdr)))
}

// JPEGHeader returns a sound grey JPEG of side x side pixels, up to where they would start.
func JPEGHeader(side uint16) string {
	size := string(binary.BigEndian.AppendUint16(nil, side))
	return "\xff\xd8\xff\xc0\x00\x0b\x08" + size + size + "\x01\x01\x11\x00" + "\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00"
}

// WebPHeader returns a sound extended WebP of side x side pixels, up to where they would start. side is at most 46,340.
func WebPHeader(side uint32) string {
	size := string(binary.LittleEndian.AppendUint32(nil, side-1)[:3])
	return "RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00" + size + size
}
