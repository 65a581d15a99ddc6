package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Download streams an artifact of a manifest. The caller closes the reader.
//
// The reader never gives more than the artifact's size, and gives the last
// bytes only if the size and SHA-256 match. Otherwise it fails with the code
// DataLoss. A dropped stream resumes where it stopped, for the time that
// [WithReconnectTime] sets.
func (c *Client) Download(ctx context.Context, artifact *voxkilnv1.Artifact) (io.ReadCloser, error) {
	d := &download{client: c, artifact: artifact, hash: sha256.New()}
	d.ctx, d.cancel = context.WithCancel(ctx)
	d.err = d.fill()
	if d.err != nil && !errors.Is(d.err, io.EOF) {
		d.cancel()
		return nil, d.err
	}
	return d, nil
}

type download struct {
	client   *Client
	artifact *voxkilnv1.Artifact
	ctx      context.Context
	cancel   context.CancelFunc
	stream   grpc.ServerStreamingClient[voxkilnv1.DownloadResponse]

	hash     hash.Hash
	received uint32
	unread   []byte
	err      error // follows unread
}

func (d *download) Read(p []byte) (int, error) {
	for len(d.unread) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		d.err = d.fill()
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *download) Close() error {
	d.cancel()
	return nil
}

// fill puts the next chunk in unread, and returns io.EOF with the last.
func (d *download) fill() error {
	name := d.artifact.GetName()
	size := d.artifact.GetSizeBytes()
	chunk, err := d.receive()
	ended := errors.Is(err, io.EOF)
	switch {
	case err != nil && !ended:
		return err
	case ended && d.received < size:
		return errorf(codes.DataLoss, "the server sent %d bytes of %q, but the manifest gives %d", d.received, name, size)
	case int64(len(chunk)) > int64(size-d.received):
		return errorf(codes.DataLoss, "the server sent more of %q than the %d bytes that the manifest gives", name, size)
	}
	d.hash.Write(chunk)
	d.received += uint32(len(chunk))
	if d.received < size {
		d.unread = chunk
		return nil
	}
	if sum := hex.EncodeToString(d.hash.Sum(nil)); sum != d.artifact.GetSha256() {
		const mismatch = "the server sent %q with the SHA-256 %s, but the manifest gives %q"
		return errorf(codes.DataLoss, mismatch, name, sum, d.artifact.GetSha256())
	}
	d.unread = chunk
	return io.EOF
}

// receive returns the next chunk, from a new stream if the last has dropped.
func (d *download) receive() ([]byte, error) {
	var down outage
	for {
		var err error
		if d.stream == nil {
			d.stream, err = d.client.service.Download(d.ctx, &voxkilnv1.DownloadRequest{Sha256: d.artifact.GetSha256(), Offset: d.received})
		}
		if err == nil {
			var response *voxkilnv1.DownloadResponse
			response, err = d.stream.Recv()
			if err == nil {
				return response.GetChunk(), nil
			}
		}
		d.stream = nil
		if err := d.client.await(d.ctx, &down, err); err != nil {
			return nil, err
		}
	}
}
