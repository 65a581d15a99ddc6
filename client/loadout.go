package client

import (
	"context"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// CheckLoadout asks the service which assets fit a budget, at which level of detail, and why not.
func (c *Client) CheckLoadout(ctx context.Context, request *voxkilnv1.CheckLoadoutRequest) (*voxkilnv1.CheckLoadoutResponse, error) {
	return c.service.CheckLoadout(ctx, request)
}
