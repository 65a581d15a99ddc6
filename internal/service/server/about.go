package server

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) GetService(ctx context.Context, _ *voxkilnv1.GetServiceRequest) (*voxkilnv1.GetServiceResponse, error) {
	response := &voxkilnv1.GetServiceResponse{
		Role: callerOf(ctx).role.String(), TokensRequired: s.Tokens != nil,
		PipelineVersion: recipe.PipelineVersion, Formats: formats.Describe(),
		Name: callerOf(ctx).name, Prefixes: scopeOf(ctx),
	}
	profiles := s.Profiles.Get()
	for _, name := range profiles.Names() {
		profile, err := profiles.Resolve(&voxkilnv1.Recipe{Profile: &name})
		if err != nil {
			return nil, err
		}
		response.Profiles = append(response.Profiles, profile)
	}
	return response, nil
}

func (s *service) ResolveRecipe(ctx context.Context, request *voxkilnv1.ResolveRecipeRequest) (*voxkilnv1.ResolveRecipeResponse, error) {
	resolved, err := s.resolve(ctx, request.Recipe)
	if err != nil {
		return nil, err
	}
	resolved, err = recipe.Profiles{}.Resolve(resolved) // So does the pipeline.
	return &voxkilnv1.ResolveRecipeResponse{Recipe: resolved}, err
}
