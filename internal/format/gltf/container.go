package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/voxkiln/voxkiln/internal/fault"
)

const (
	glbMagic    = "glTF"
	chunkJSON   = "JSON"
	chunkBinary = "BIN\x00"
	glbHeader   = 12
	chunkHeader = 8
)

var le = binary.LittleEndian

// Sniff reports whether a file that starts with head is a GLB, or JSON that may be a glTF.
func Sniff(head []byte) bool {
	return bytes.HasPrefix(head, []byte(glbMagic)) || bytes.HasPrefix(bytes.TrimSpace(toUTF8(head)), []byte("{"))
}

func truncated(what string, has, wants int64) error {
	return fault.Malformed("copy or export the file again", "%s is cut short: it has %s bytes of %s",
		what, humanize.Comma(has), humanize.Comma(wants))
}

// split finds the JSON of a file, and the binary chunk if it is a GLB that has one.
func split(file *io.SectionReader) (text, bin *io.SectionReader, err error) {
	var head [glbHeader]byte
	n, err := file.ReadAt(head[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	if string(head[:4]) != glbMagic {
		return file, nil, nil
	}
	if n < glbHeader {
		return nil, nil, truncated("the GLB's header", int64(n), glbHeader)
	}
	if version := le.Uint32(head[4:]); version != 2 {
		return nil, nil, fault.Unsupported("export it as glTF 2.0", "the file is a GLB of version %d", version)
	}
	length := int64(le.Uint32(head[8:]))
	if length > file.Size() {
		return nil, nil, truncated("the file", file.Size(), length)
	}
	for at := int64(glbHeader); at+chunkHeader <= length && bin == nil; {
		if _, err := io.ReadFull(io.NewSectionReader(file, at, chunkHeader), head[:chunkHeader]); err != nil {
			return nil, nil, err
		}
		size := int64(le.Uint32(head[:]))
		at += chunkHeader
		if at+size > file.Size() {
			return nil, nil, truncated("the file", file.Size(), at+size)
		}
		switch kind := string(head[4:8]); {
		case text == nil && kind == chunkJSON:
			text = io.NewSectionReader(file, at, size)
		case text != nil && kind == chunkBinary:
			bin = io.NewSectionReader(file, at, size)
		default: // The format puts these two first.
			length = 0
		}
		at += size
	}
	if text == nil {
		return nil, nil, malformed("the GLB does not start with a JSON chunk")
	}
	return text, bin, nil
}
