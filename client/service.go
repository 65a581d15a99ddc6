package client

import (
	"context"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Service says what the client's token may do, and which profiles and formats the service has.
func (c *Client) Service(ctx context.Context) (*voxkilnv1.GetServiceResponse, error) {
	return c.service.GetService(ctx, &voxkilnv1.GetServiceRequest{})
}

// ResolveRecipe returns a recipe, which may be nil, as a manifest would have it, or the error that an upload with it would get.
func (c *Client) ResolveRecipe(ctx context.Context, recipe *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	response, err := c.service.ResolveRecipe(ctx, &voxkilnv1.ResolveRecipeRequest{Recipe: recipe})
	return response.GetRecipe(), err
}
