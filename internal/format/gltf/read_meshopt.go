package gltf

import (
	"io"

	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/meshopt"
)

// unpack decodes a compressed buffer view.
func (r *reader) unpack(v *viewDef) (*io.SectionReader, error) {
	p := v.packed()
	decode := map[string]func(out, stream []byte, stride int) error{
		packedAttributes: meshopt.DecodeAttributes, packedTriangles: meshopt.DecodeTriangles, packedIndices: meshopt.DecodeSequence,
	}[p.Mode]
	if decode == nil || p.ByteStride > 256 || p.Count > mostElements {
		return nil, malformed("it is compressed as %d elements of %d bytes in the mode %q", p.Count, p.ByteStride, p.Mode)
	}
	section, err := r.section(p.Buffer, p.ByteOffset, p.ByteLength)
	if err != nil {
		return nil, err
	}
	if err := r.charge(int64(p.Count*p.ByteStride) + section.Size()); err != nil {
		return nil, err
	}
	stream, err := format.ReadAll(section)
	if err != nil {
		return nil, err
	}
	data := make([]byte, p.Count*p.ByteStride)
	if decode(data, stream, int(p.ByteStride)) != nil || meshopt.Unfilter(p.Filter, data, int(p.ByteStride)) != nil {
		return nil, malformed("%v", meshopt.ErrDamaged)
	}
	return format.InMemory(data), nil
}
