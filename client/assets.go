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

// Assets yields the manifests that filter selects, in the order that it asks for, and
// fetches pages as they are needed. A nil filter selects all. An error ends the
// sequence.
func (c *Client) Assets(ctx context.Context, filter *voxkilnv1.ListAssetsRequest) iter.Seq2[*voxkilnv1.Manifest, error] {
	return listing(filter.GetPageToken(), func(token string) ([]*voxkilnv1.Manifest, listingPage, error) {
		response, err := c.Search(ctx, atPage(filter, token))
		return response.GetManifests(), response, err
	})
}

// Library is like [Client.Assets], and also says who published or deleted each asset, and when.
func (c *Client) Library(ctx context.Context, filter *voxkilnv1.ListAssetsRequest) iter.Seq2[*Revision, error] {
	return listing(filter.GetPageToken(), func(token string) ([]*Revision, listingPage, error) {
		response, err := c.Search(ctx, atPage(filter, token))
		return revisionsOf(response.GetManifests(), response.GetPublications()), response, err
	})
}

// Search returns one page of [Client.Assets], with the total of all pages and any counts of tags that it asks for.
func (c *Client) Search(ctx context.Context, request *voxkilnv1.ListAssetsRequest) (*voxkilnv1.ListAssetsResponse, error) {
	return c.service.ListAssets(ctx, request)
}

func atPage(filter *voxkilnv1.ListAssetsRequest, token string) *voxkilnv1.ListAssetsRequest {
	request := &voxkilnv1.ListAssetsRequest{}
	proto.Merge(request, filter)
	request.PageToken = token
	return request
}

// Revisions yields the manifests that an asset has had, oldest first.
func (c *Client) Revisions(ctx context.Context, asset string) iter.Seq2[*voxkilnv1.Manifest, error] {
	return listing("", func(token string) ([]*voxkilnv1.Manifest, listingPage, error) {
		response, err := c.service.ListRevisions(ctx, &voxkilnv1.ListRevisionsRequest{Asset: asset, PageToken: token})
		return response.GetManifests(), response, err
	})
}

// A Revision is a manifest that an asset has had, with who published it and when.
type Revision struct {
	Manifest *voxkilnv1.Manifest
	// Publication is nil if the service is of a release that has none.
	Publication *voxkilnv1.Publication
}

// History is like [Client.Revisions], and also says who published each revision, and when.
func (c *Client) History(ctx context.Context, asset string) iter.Seq2[*Revision, error] {
	return listing("", func(token string) ([]*Revision, listingPage, error) {
		response, err := c.service.ListRevisions(ctx, &voxkilnv1.ListRevisionsRequest{Asset: asset, PageToken: token})
		return revisionsOf(response.GetManifests(), response.GetPublications()), response, err
	})
}

func revisionsOf(manifests []*voxkilnv1.Manifest, publications []*voxkilnv1.Publication) []*Revision {
	revisions := make([]*Revision, len(manifests))
	for i, manifest := range manifests {
		revisions[i] = &Revision{Manifest: manifest}
		if i < len(publications) {
			revisions[i].Publication = publications[i]
		}
	}
	return revisions
}

// Rollback publishes an earlier revision again, under a new number, and returns its manifest.
func (c *Client) Rollback(ctx context.Context, request *voxkilnv1.RollbackRequest) (*voxkilnv1.Manifest, error) {
	response, err := c.service.Rollback(ctx, request)
	return response.GetManifest(), err
}

// TagAsset edits a published asset's tags, with no bake, and returns its manifest.
func (c *Client) TagAsset(ctx context.Context, request *voxkilnv1.TagAssetRequest) (*voxkilnv1.Manifest, error) {
	response, err := c.service.TagAsset(ctx, request)
	return response.GetManifest(), err
}

// DeleteAsset unpublishes an asset, and returns its last manifest.
func (c *Client) DeleteAsset(ctx context.Context, asset string) (*voxkilnv1.Manifest, error) {
	response, err := c.service.DeleteAsset(ctx, &voxkilnv1.DeleteAssetRequest{Asset: asset})
	return response.GetManifest(), err
}

// CollectGarbage removes what no revision or open job needs, and counts it.
func (c *Client) CollectGarbage(ctx context.Context, request *voxkilnv1.CollectGarbageRequest) (*voxkilnv1.CollectGarbageResponse, error) {
	return c.service.CollectGarbage(ctx, request)
}

// Verify checks the store's records and files, repairs them on request, and yields the outcome for each page.
func (c *Client) Verify(ctx context.Context, filter *voxkilnv1.VerifyRequest) iter.Seq2[*voxkilnv1.VerifyResponse, error] {
	return pages(filter.GetPageToken(), func(token string) ([]*voxkilnv1.VerifyResponse, string, error) {
		request := &voxkilnv1.VerifyRequest{}
		proto.Merge(request, filter)
		request.PageToken = token
		response, err := c.service.Verify(ctx, request)
		return []*voxkilnv1.VerifyResponse{response}, response.GetNextPageToken(), err
	})
}
