package formats

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/voxkiln/voxkiln/internal/format"
)

// HeadBytes is how much of a file is read to tell its format.
const HeadBytes = 1 << 16

// The signatures that a zip may start with.
const zipLocalHeader, zipEndOfDirectory = "PK\x03\x04", "PK\x05\x06"

// A Head is the start of a file of Size bytes.
type Head struct {
	Bytes []byte
	Size  int64
}

// ReadHead reads the start of a file.
func ReadHead(data io.ReaderAt, size int64) (Head, error) {
	start, err := format.ReadAll(io.NewSectionReader(data, 0, min(size, HeadBytes)))
	return Head{start, size}, err
}

// IsZip reports whether the file is an archive.
func (h Head) IsZip() bool {
	return bytes.HasPrefix(h.Bytes, []byte(zipLocalHeader)) || bytes.HasPrefix(h.Bytes, []byte(zipEndOfDirectory))
}

func (h Head) binary() bool { return bytes.ContainsRune(h.Bytes, 0) }

// opensWithComments reports whether a file may be an OBJ whose first vertex lies beyond its head.
func opensWithComments(h Head) bool {
	return h.Size > int64(len(h.Bytes)) && bytes.ContainsRune(h.Bytes, '#') && !h.binary()
}

// MayNameFiles reports whether a file of this format may need side files. It decodes nothing.
func (f *Format) MayNameFiles(data *io.SectionReader, head Head) (bool, error) {
	if f.References != nil {
		return f.References(data, head)
	}
	return f.ReferenceBytes > 0, nil
}

func glbHasURI(data *io.SectionReader, h Head) (bool, error) {
	const chunkLengthAt, jsonAt = 12, 20
	if len(h.Bytes) <= jsonAt {
		return true, nil // Reading it will say what is wrong.
	}
	length := int64(binary.LittleEndian.Uint32(h.Bytes[chunkLengthAt:]))
	text, err := format.ReadAll(io.NewSectionReader(data, jsonAt, min(h.Size-jsonAt, length)))
	return bytes.Contains(text, []byte(`"uri"`)), err
}

func plyNamesTexture(_ *io.SectionReader, h Head) (bool, error) {
	text, err := io.ReadAll(format.Text(bytes.NewReader(h.Bytes)))
	return bytes.Contains(bytes.ToLower(text), []byte("texturefile")), err
}
