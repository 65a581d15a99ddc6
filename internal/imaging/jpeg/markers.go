package jpeg

import (
	"encoding/binary"
	"io"
)

// markerPrefix starts every marker, and may be repeated before one as fill (section B.1.1.2).
const markerPrefix = 0xff

// The marker codes of table B.1.
const (
	stuffedZero = 0x00 // no marker: it follows a 0xff of entropy-coded data (section F.1.2.3)
	temMarker   = 0x01 // temporary use in arithmetic coding
	sof0Marker  = 0xc0 // start of frame, baseline DCT
	dhtMarker   = 0xc4 // define Huffman tables
	jpgMarker   = 0xc8 // reserved for extensions
	dacMarker   = 0xcc // define arithmetic coding conditioning
	sof15Marker = 0xcf // the last kind of start of frame
	rst0Marker  = 0xd0 // the first of eight restart markers
	soiMarker   = 0xd8 // start of image
	eoiMarker   = 0xd9 // end of image
	sosMarker   = 0xda // start of scan
	dqtMarker   = 0xdb // define quantisation tables
	driMarker   = 0xdd // define restart interval
	app0Marker  = 0xe0 // JFIF's application segment
	app14Marker = 0xee // Adobe's
	app15Marker = 0xef
	comMarker   = 0xfe // comment
)

// The classes of Huffman table, Tc (section B.2.4.2).
const dcTable, acTable = 0, 1

const (
	// samplePrecision is P of a baseline frame, in bits (section B.2.2).
	samplePrecision = 8
	// fullResolution is a component's sampling factors, H and V, when both are 1.
	fullResolution = 0x11
	// maxCodeLength is that of a Huffman code, in bits.
	maxCodeLength = 16
	// eob ends a block, and zrl is a run of 16 zero coefficients (section F.2.2.2).
	eob, zrl = 0x00, 0xf0
)

// FrameSize returns X and Y of the frame header (section B.2.2), or zeros if it
// finds none. It is for the coding processes whose headers image/jpeg refuses:
// arithmetic, lossless and 12-bit.
func FrameSize(r io.ReaderAt) (width, height int) {
	const mostSteps = 4096
	var b [9]byte // a marker, Lf, P, Y and X
	at := int64(2)
	for range mostSteps {
		if n, _ := r.ReadAt(b[:], at); n < len(b) {
			break
		}
		switch marker := b[1]; {
		case b[0] != markerPrefix || marker == markerPrefix || marker == stuffedZero:
			at++
		case marker == temMarker || marker >= rst0Marker && marker <= soiMarker: // These have no segment.
			at += 2
		case marker == eoiMarker || marker == sosMarker:
			return 0, 0
		case marker >= sof0Marker && marker <= sof15Marker && marker != dhtMarker && marker != jpgMarker && marker != dacMarker:
			return int(binary.BigEndian.Uint16(b[7:])), int(binary.BigEndian.Uint16(b[5:]))
		default:
			at += 2 + int64(binary.BigEndian.Uint16(b[2:]))
		}
	}
	return 0, 0
}
