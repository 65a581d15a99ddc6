package gltf

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
)

// view returns the bytes of a buffer view, without reading them.
func (r *reader) view(index whole) (*io.SectionReader, *viewDef, error) {
	v, err := pick(r.doc.BufferViews, index, "buffer view")
	if err != nil {
		return nil, nil, err
	}
	var data *io.SectionReader
	if v.Extensions.Meshopt != nil {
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
		return inMemory(data), nil
	case "http", "https":
		return nil, fault.Unsupported("put the file beside the model, or export a GLB", "it is at %q, and voxkiln downloads nothing", uri)
	}

	if r.in.Files == nil {
		return nil, fault.Unsupported("export a GLB, which holds everything", "it is in the side file %q, and only the model itself was given", uri)
	}

	// Exporters escape names, as the format asks, or else write them as they are.
	names := []string{uri}
	if unescaped, err := url.PathUnescape(uri); err == nil && unescaped != uri {
		names = []string{unescaped, uri}
	}
	const remedy = "keep its side files in the model's folder, or export a GLB, which holds everything"
	for _, name := range names {
		name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
		if !fs.ValidPath(name) {
			return nil, fault.Unsupported(remedy, "the file %q is outside the model's folder", name)
		}
		data, err := r.sideFile(name)
		if _, refused := errors.AsType[*fs.PathError](err); refused && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Malformed(remedy, "the file %q cannot be read: %v", name, errors.Unwrap(err))
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return nil, fault.Malformed(remedy, "the file %q is missing", names[0])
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

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func (r *reader) sideFile(name string) (*io.SectionReader, error) {
	if data := r.sideFiles[name]; data != nil {
		return data, nil
	}
	info, err := fs.Stat(r.in.Files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	if r.sourceBytes += info.Size(); r.sourceBytes > r.in.Limits.SourceBytes {
		return nil, fault.Limit("the size of the model and its side files in bytes", r.sourceBytes, r.in.Limits.SourceBytes,
			"split the model, or raise --limit-source-bytes")
	}
	file, err := r.in.Files.Open(name)
	if err != nil {
		return nil, err
	}
	r.opened = append(r.opened, file)
	if at, ok := file.(io.ReaderAt); ok {
		r.sideFiles[name] = io.NewSectionReader(at, 0, info.Size())
	} else {
		data, err := io.ReadAll(io.LimitReader(file, info.Size()))
		if err != nil {
			return nil, err
		}
		r.sideFiles[name] = inMemory(data)
	}
	return r.sideFiles[name], nil
}

// charge accounts for memory before it is allocated.
func (r *reader) charge(bytes int64) error {
	r.decodedBytes += bytes
	if limit := r.in.Limits.DecodedBytes(r.sourceBytes); r.decodedBytes > limit {
		return fault.Limit("the decoded size in bytes", r.decodedBytes, limit,
			"split the model, or raise --limit-decoded-bytes and --limit-expansion")
	}
	return nil
}
