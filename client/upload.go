package client

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const chunkBytes = 256 << 10

// Upload streams a source to the service, and returns its bake as soon as that
// is queued. Follow the job with [Client.Wait]. If progress is not nil, it is
// called with the number of bytes sent so far.
//
// If reading body fails, the service discards what it has received. [Client.Submit] goes on from there instead.
//
// If the header has an ExpectedRevision and another came first, the error has the code
// Aborted. If that happens only while the job runs, the job fails as SUPERSEDED.
func (c *Client) Upload(
	ctx context.Context, header *voxkilnv1.SourceHeader, body io.Reader, progress func(sent int64),
) (*voxkilnv1.Job, error) {
	first := &voxkilnv1.UploadRequest{Part: &voxkilnv1.UploadRequest_Header{Header: header}}
	response, err := send(ctx, c.service.Upload, first, body, progress, func(chunk []byte) *voxkilnv1.UploadRequest {
		return &voxkilnv1.UploadRequest{Part: &voxkilnv1.UploadRequest_Chunk{Chunk: chunk}}
	})
	return response.GetJob(), err
}

// Validate is like [Client.Upload], but its job ends with a report on the
// source and publishes nothing.
func (c *Client) Validate(
	ctx context.Context, header *voxkilnv1.SourceHeader, body io.Reader, progress func(sent int64),
) (*voxkilnv1.Job, error) {
	first := &voxkilnv1.ValidateRequest{Part: &voxkilnv1.ValidateRequest_Header{Header: header}}
	response, err := send(ctx, c.service.Validate, first, body, progress, func(chunk []byte) *voxkilnv1.ValidateRequest {
		return &voxkilnv1.ValidateRequest{Part: &voxkilnv1.ValidateRequest_Chunk{Chunk: chunk}}
	})
	return response.GetJob(), err
}

func send[Request, Response any](
	ctx context.Context,
	open func(context.Context, ...grpc.CallOption) (grpc.ClientStreamingClient[Request, Response], error),
	first *Request, body io.Reader, progress func(int64), wrap func([]byte) *Request,
) (*Response, error) {
	// Cancelling, unlike closing, tells the service that the source is incomplete.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx)
	if err != nil {
		return nil, err
	}
	var sent int64
	for err = stream.Send(first); err == nil; {
		// gRPC may read a message after Send returns, so each has its own buffer.
		chunk, readErr := readChunk(body)
		ended := readErr == io.EOF //nolint:errorlint // A wrapped one means that the body was cut off.
		if readErr != nil && !ended {
			return nil, fmt.Errorf("read the source: %w", readErr)
		}
		if len(chunk) > 0 {
			err = stream.Send(wrap(chunk))
			sent += int64(len(chunk))
			if err == nil && progress != nil {
				progress(sent)
			}
		}
		if ended {
			break
		}
	}
	// From Send, io.EOF means that the service has answered early.
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return stream.CloseAndRecv()
}

// readChunk is not io.ReadFull, whose io.ErrUnexpectedEOF for a short last
// chunk cannot be told from that of a body which was cut off.
func readChunk(body io.Reader) (chunk []byte, err error) {
	chunk = make([]byte, 0, chunkBytes)
	for len(chunk) < cap(chunk) && err == nil {
		var n int
		n, err = body.Read(chunk[len(chunk):cap(chunk)])
		chunk = chunk[:len(chunk)+n]
	}
	return chunk, err
}
