package server

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A sourcePart is a message of an upload or a validation.
type sourcePart interface {
	GetHeader() *voxkilnv1.SourceHeader
	GetChunk() []byte
}

// A chunkReader reads the messages after the header as a stream of bytes.
type chunkReader[P sourcePart] struct {
	next   func() (P, error)
	unread []byte
}

func (r *chunkReader[P]) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		part, err := r.next()
		if err != nil {
			return 0, err
		}
		if part.GetHeader() != nil {
			return 0, errors.New("it has a second header")
		}
		r.unread = part.GetChunk()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func receiveStream[P sourcePart](ctx context.Context, s *service, kind string, next func() (P, error)) (*voxkilnv1.Job, error) {
	first, err := next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if first.GetHeader() == nil {
		return nil, invalid("the first message must be the header")
	}
	header := first.GetHeader()
	return s.receive(ctx, kind, header, func() (*spool, error) { return s.spoolSource(ctx, header, &chunkReader[P]{next: next}) })
}

func (s *service) Upload(stream grpc.ClientStreamingServer[voxkilnv1.UploadRequest, voxkilnv1.UploadResponse]) error {
	job, err := receiveStream(stream.Context(), s, voxkilnv1.JobBake, stream.Recv)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&voxkilnv1.UploadResponse{Job: job})
}

func (s *service) Validate(stream grpc.ClientStreamingServer[voxkilnv1.ValidateRequest, voxkilnv1.ValidateResponse]) error {
	job, err := receiveStream(stream.Context(), s, voxkilnv1.JobValidate, stream.Recv)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&voxkilnv1.ValidateResponse{Job: job})
}
