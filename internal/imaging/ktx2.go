package imaging

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
)

// MIMEKTX2 is the media type of KTX 2.0.
const MIMEKTX2 = "image/ktx2"

const ktx2Identifier = "\xabKTX 20\xbb\r\n\x1a\n"

// A KTX2 image can only be copied. Its cost is that of RGBA8, the most that a game may transcode it to.
var ktx2Codec = codec{
	name:    "KTX2",
	endings: []string{".ktx2"},
	mime:    MIMEKTX2,
	inGLTF:  true,
	sniff:   startsWith(ktx2Identifier),
	header:  ktx2Header,
}

func ktx2Header(r io.Reader) (image.Config, error) {
	var h struct {
		Identifier              [len(ktx2Identifier)]byte
		VkFormat, TypeSize      uint32
		PixelWidth, PixelHeight uint32
	}
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return image.Config{}, err
	}
	if max(h.PixelWidth, h.PixelHeight) > math.MaxInt32 {
		return image.Config{}, errors.New("its size makes no sense")
	}
	return image.Config{Width: int(h.PixelWidth), Height: int(h.PixelHeight)}, nil
}
