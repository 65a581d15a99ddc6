package imaging

import (
	"errors"
	"image/gif"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/voxkiln/voxkiln/internal/imaging/tga"
)

// These encodings become PNG as they are read.
var (
	bmpCodec = codec{
		name:        "BMP",
		endings:     []string{".bmp"},
		mime:        "image/bmp",
		sniff:       startsWith("BM"),
		header:      bmp.DecodeConfig,
		decode:      fromBytes(bmp.Decode),
		unsupported: func(err error) bool { return errors.Is(err, bmp.ErrUnsupported) },
	}
	tiffCodec = codec{
		name:        "TIFF",
		endings:     []string{".tif", ".tiff"},
		mime:        "image/tiff",
		sniff:       startsWith("II*\x00", "MM\x00*"),
		header:      tiff.DecodeConfig,
		decode:      fromBytes(tiff.Decode),
		unsupported: func(err error) bool { return errors.As(err, new(tiff.UnsupportedError)) },
	}
	gifCodec = codec{
		name:    "GIF",
		endings: []string{".gif"},
		mime:    "image/gif",
		sniff:   startsWith("GIF8"),
		header:  gif.DecodeConfig,
		decode:  fromBytes(gif.Decode),
	}
	tgaCodec = codec{
		name:    "TGA",
		endings: []string{".tga"},
		mime:    "image/x-tga",
		sniff:   tga.Sniff,
		header:  tga.DecodeConfig,
		decode:  fromBytes(tga.Decode),
	}
)

// These are refused by name.
var (
	ddsCodec       = codec{name: "DDS", mime: "image/vnd-ms.dds", sniff: startsWith("DDS ")}
	photoshopCodec = codec{name: "Photoshop", mime: "image/vnd.adobe.photoshop", sniff: startsWith("8BPS")}
	openEXRCodec   = codec{name: "OpenEXR", mime: "image/x-exr", sniff: startsWith("v/1\x01")}
)
