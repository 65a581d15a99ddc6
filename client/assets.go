package client

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Manifest returns the manifest that is published for an asset.
func (c *Client) Manifest(ctx context.Context, asset string) (*voxkilnv1.Manifest, error) {
	response, err := c.service.GetManifest(ctx, &voxkilnv1.GetManifestRequest{Asset: asset})
	return response.GetManifest(), err
}

// Assets yields the manifests that filter selects, in a stable order, and
// fetches pages as they are needed. A nil filter selects all. An error ends the
// sequence.
func (c *Client) Assets(ctx context.Context, filter *voxkilnv1.ListAssetsRequest) iter.Seq2[*voxkilnv1.Manifest, error] {
	return pages(filter.GetPageToken(), func(token string) ([]*voxkilnv1.Manifest, string, error) {
		request := &voxkilnv1.ListAssetsRequest{}
		proto.Merge(request, filter)
		request.PageToken = token
		response, err := c.service.ListAssets(ctx, request)
		return response.GetManifests(), response.GetNextPageToken(), err
	})
}
