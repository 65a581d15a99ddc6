package client

import (
	"context"
	"io"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A host is where a Loader reads: a service or a static tree.
type host interface {
	// manifest fails with the code NotFound for an asset that is not published.
	manifest(ctx context.Context, asset string) (*voxkilnv1.Manifest, error)
	// artifact returns verified bytes, which it reads through watch.
	artifact(ctx context.Context, a *voxkilnv1.Artifact, watch func(io.Reader) io.Reader) ([]byte, error)
}

type serviceHost struct{ *Client }

func (c serviceHost) manifest(ctx context.Context, asset string) (*voxkilnv1.Manifest, error) {
	var down outage
	for {
		m, err := c.Manifest(ctx, asset)
		if err == nil {
			return m, nil
		}
		if err := c.await(ctx, &down, err); err != nil {
			return nil, err
		}
	}
}

func (c serviceHost) artifact(ctx context.Context, a *voxkilnv1.Artifact, watch func(io.Reader) io.Reader) ([]byte, error) {
	body, err := c.Download(ctx, a)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data := make([]byte, a.SizeBytes)
	if _, err := io.ReadFull(watch(body), data); err != nil {
		return nil, err
	}
	return data, nil
}
