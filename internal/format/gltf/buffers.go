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
	switch schemeOf(uri) {
	case "data":
		data, err := decodeData(uri)
		if err != nil { // Only now is a pass over so long a text worth its time.
			data, err = decodeData(strings.ReplaceAll(tidied(uri), " ", ""))
		}
		if err != nil {
			return nil, malformed("its data URI is damaged: %v", err)
		}
		return format.InMemory(data), nil
	case "http", "https":
		return nil, fault.Unsupported("put the file beside the model, or export a GLB", "it is at %q, and voxkiln downloads nothing", uri)
	}
	// Exporters leave "#" and "?" unescaped in names, so they start parameters only when no file is so named.
	file, err := r.assets.Open(uri)
	bare := tidied(uri)
	for _, name := range []string{bare, bare[:strings.IndexAny(bare+"?", "?#")]} {
		if format.IsMissing(err) && name != uri {
			if other, failure := r.assets.Open(name); !format.IsMissing(failure) {
				return other, failure
			}
		}
	}
	return file, err
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// tidied returns a URI without the white space that is no part of it.
func tidied(uri string) string {
	return lineBreaks.Replace(strings.TrimFunc(uri, func(c rune) bool { return c <= ' ' }))
}

// schemeOf returns "data", "http" or "https", or nothing for a side file.
func schemeOf(uri string) string {
	scheme, _, found := strings.Cut(uri, ":")
	scheme = strings.ToLower(tidied(scheme))
	if found && slices.Contains([]string{"data", "http", "https"}, scheme) {
		return scheme
	}
	return ""
}

func decodeData(uri string) ([]byte, error) {
	kind, payload, found := strings.Cut(uri, ",")
	if !found {
		return nil, errors.New("it has no comma")
	}
	payload, err := url.PathUnescape(payload)
	if err != nil || !strings.HasSuffix(strings.ToLower(strings.ReplaceAll(tidied(kind), " ", "")), ";base64") {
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
	if limit := r.in.Limits.MostDecoded(r.assets.Bytes); r.decodedBytes > limit {
		return fault.Limit("the decoded size in bytes", r.decodedBytes, limit,
			"split the model, or raise --limit-decoded-bytes and --limit-expansion")
	}
	return nil
}
