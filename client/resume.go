package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
)

const (
	// smallSource is the most that is first tried as one call, which is quicker but cannot resume.
	smallSource = 4 << 20
	// shortRequest is what each request carries once a long one has left nothing, as behind a proxy that passes on only whole ones.
	shortRequest = 4 << 20
	// frameBytes is how much is written at a time. HTTP/2 hands on only whole frames, so a cut loses up to one.
	frameBytes = 32 << 10
)

// Submit is [Client.Upload] that tries again: for as long as the service is full, and through
// an outage. It gives the upload an idempotency key if it has none, so that it makes one job.
//
// A source of over 4 MiB, or a smaller one whose first try broke off, goes on from the last byte that the service has.
// So does a later call, in any process, that sends the same bytes to the same asset, with a token of the same name.
// The bytes are known by their SHA-256, which Submit works out unless the header has it. progress counts from the source's start.
//
// That takes the tus protocol, over HTTP on the same port. If only gRPC gets through, each try sends the whole source.
func (c *Client) Submit(
	ctx context.Context, header *voxkilnv1.SourceHeader, body *io.SectionReader, progress func(sent int64),
) (*voxkilnv1.Job, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	s := &submission{Client: c, header: cmp.Or(proto.CloneOf(header), &voxkilnv1.SourceHeader{}), body: body, progress: progress}
	s.header.IdempotencyKey = cmp.Or(s.header.IdempotencyKey, rand.Text())
	s.canResume = s.header.StoredSource == "" && body.Size() > 0 && body.Size() <= math.MaxUint32
	s.wantsResume = body.Size() > smallSource
	s.longest = body.Size()
	for {
		job, err := s.try(ctx)
		if delay, full := RetryAfter(err); full {
			s.down = outage{}
			err = pause(ctx, delay)
		} else if err == nil {
			return job, nil
		} else {
			s.wantsResume = true
			err = c.await(ctx, &s.down, err)
		}
		if err != nil {
			return nil, err
		}
	}
}

// A submission is one call of Submit.
type submission struct {
	*Client
	header   *voxkilnv1.SourceHeader
	body     *io.SectionReader
	progress func(sent int64)

	canResume, wantsResume bool
	// down starts anew whenever the offset moves, so a poor link is not taken for a dead one.
	down   outage
	offset int64
	// longest bounds the bytes of a request, and lost says that the last one broke off after some were sent.
	longest int64
	lost    bool
}

func (s *submission) try(ctx context.Context) (*voxkilnv1.Job, error) {
	if s.canResume && s.wantsResume {
		job, err := s.resume(ctx)
		if !errors.Is(err, errNoTus) {
			return job, err
		}
		s.canResume = false
	}
	return s.Upload(ctx, s.header, io.NewSectionReader(s.body, 0, s.body.Size()), s.progress)
}

// resume asks how much of the source the service has, and sends the rest.
func (s *submission) resume(ctx context.Context) (_ *voxkilnv1.Job, err error) {
	if s.header.Sha256 == "" {
		if s.header.Sha256, err = hashOf(ctx, s.body); err != nil {
			return nil, err
		}
	}
	upload, err := s.createUpload(ctx, s.header, s.body.Size())
	if err != nil {
		return nil, err
	}
	if s.lost && upload.offset == s.offset {
		s.longest = shortRequest
	}
	for s.reach(upload.offset); upload.job == ""; s.reach(upload.offset) {
		rest := io.NewSectionReader(s.body, upload.offset, min(s.longest, s.body.Size()-upload.offset))
		if err := s.extendUpload(ctx, upload, rest, s.report); err != nil {
			s.lost = dropped(err)
			return nil, err
		}
	}
	return s.Job(ctx, upload.job)
}

// reach notes where the service says that the upload is.
func (s *submission) reach(offset int64) {
	if offset != s.offset {
		s.offset = offset
		s.down = outage{}
	}
	s.lost = false
	s.report(0)
}

// report takes the bytes that the current request has sent.
func (s *submission) report(sent int64) {
	if s.progress != nil {
		s.progress(s.offset + sent)
	}
}

func hashOf(ctx context.Context, body *io.SectionReader) (string, error) {
	hash, size, err := checksum.Of(ctx, io.NewSectionReader(body, 0, body.Size()))
	switch {
	case ctx.Err() != nil:
		return "", contextError(ctx)
	case err != nil || size < body.Size():
		return "", fmt.Errorf("read the source: %w", cmp.Or(err, io.EOF))
	}
	return hash, nil
}

// copySection writes a section from its start. It stops with no error if w takes no more.
func copySection(ctx context.Context, w io.Writer, from *io.SectionReader, progress func(copied int64)) error {
	buffer := make([]byte, min(frameBytes, from.Size()))
	for copied := int64(0); copied < from.Size(); progress(copied) {
		if ctx.Err() != nil {
			return contextError(ctx)
		}
		chunk := buffer[:min(frameBytes, from.Size()-copied)]
		if n, err := from.ReadAt(chunk, copied); n < len(chunk) {
			return fmt.Errorf("read the source: %w", err)
		}
		if _, err := w.Write(chunk); err != nil {
			return nil //nolint:nilerr // The request that reads from w has the cause.
		}
		copied += int64(len(chunk))
	}
	return nil
}
