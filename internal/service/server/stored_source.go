package server

import (
	"context"
	"errors"
	"io"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func checkHash(what, sha256 string) error {
	if sha256 != "" && !checksum.Valid(sha256) {
		return invalid("%s is %.80q: give its SHA-256, as 64 lower-case hexadecimal digits", what, sha256)
	}
	return nil
}

// spoolSource spools an upload's body, or the stored source that its header names. One that is damaged is
// as missing as one that was collected, since to send the file mends both.
func (s *service) spoolSource(ctx context.Context, header *voxkilnv1.SourceHeader, body io.Reader) (*spool, error) {
	if header.StoredSource == "" {
		return s.spool(body)
	}
	if n, _ := io.ReadFull(body, make([]byte, 1)); n > 0 {
		return nil, invalid("the upload names a stored source, and has a file too: give one of them")
	}
	const absent = "the service has no source with the hash %s: upload the file itself"
	stored, err := s.Catalog.OpenSource(ctx, header.Asset, header.StoredSource)
	if err != nil {
		return nil, missing(err, absent, header.StoredSource)
	}
	defer stored.Close()
	fromStore := &watchedReader{Reader: stored}
	sp, err := s.spool(fromStore)
	switch {
	case fromStore.err != nil:
		return nil, errors.Join(catalog.ErrUnavailable, fromStore.err)
	case err == nil && sp.blob.SHA256 != header.StoredSource:
		sp.discard()
		return nil, missing(catalog.ErrNotFound, absent, header.StoredSource)
	}
	return sp, err
}

// A watchedReader remembers why it broke off.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
