package gltf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
)

// view returns the bytes of a buffer view, without reading them.
func (r *reader) view(index whole) (*io.SectionReader, *viewDef, error) {
	v, err := pick(r.doc.BufferViews, index, "buffer view")
	if err != nil {
		return nil, nil, err
	}
	var data *io.SectionReader
	if v.packed() != nil {
		data, err = once(r.unpacked, r.doc.BufferViews, index, "buffer view", r.unpack)
	} else {
		data, err = r.section(v.Buffer, v.ByteOffset, v.ByteLength)
	}
	return data, v, err
}

func (r *reader) section(index, offset, length whole) (*io.SectionReader, error) {
	buffer, err := once(r.buffers, r.doc.Buffers, index, "buffer", r.buffer)
	if err != nil {
		return nil, err
	}
	if end := int64(offset + length); end > buffer.Size() {
		return nil, truncated(fmt.Sprintf("buffer %d", index), buffer.Size(), end)
	}
	return io.NewSectionReader(buffer, int64(offset), int64(length)), nil
}

func (r *reader) buffer(b *bufferDef) (*io.SectionReader, error) {
	if b.URI != "" {
		return r.fetch(b.URI)
	}
	if r.bin == nil || b != &r.doc.Buffers[0] {
		return nil, malformed("it has no data")
	}
	return r.bin, nil
}

// fetch resolves a data URI or a side file. It never touches the network.
func (r *reader) fetch(uri string) (*io.SectionReader, error) {
	scheme, rest, _ := strings.Cut(uri, ":")
	switch strings.ToLower(scheme) {
	case "data":
		data, err := decodeData(rest)
		if err != nil {
			return nil, malformed("its data URI is damaged: %v", err)
		}
		return format.InMemory(data), nil
	case "http", "https":
		return nil, fault.Unsupported("put the file beside the model, or export a GLB", "it is at %q, and voxkiln downloads nothing", uri)
	}

	return r.assets.Open(uri)
}

func isSideFile(uri string) bool {
	scheme, _, _ := strings.Cut(uri, ":")
	return !slices.Contains([]string{"data", "http", "https"}, strings.ToLower(scheme))
}

func decodeData(uri string) ([]byte, error) {
	kind, payload, found := strings.Cut(uri, ",")
	if !found {
		return nil, errors.New("it has no comma")
	}
	payload, err := url.PathUnescape(payload)
	if err != nil || !strings.HasSuffix(strings.ToLower(kind), ";base64") {
		return []byte(payload), err
	}
	payload = strings.TrimRight(payload, "=\r\n")
	if strings.ContainsAny(payload, "-_") {
		return base64.RawURLEncoding.DecodeString(payload)
	}
	return base64.RawStdEncoding.DecodeString(payload)
}

// charge accounts for memory before it is allocated.
func (r *reader) charge(bytes int64) error {
	r.decodedBytes += bytes
	if limit := r.in.Limits.DecodedBytes(r.assets.Bytes); r.decodedBytes > limit {
		return fault.Limit("the decoded size in bytes", r.decodedBytes, limit,
			"split the model, or raise --limit-decoded-bytes and --limit-expansion")
	}
	return nil
}
