package server

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) RenderViews(ctx context.Context, request *voxkilnv1.RenderViewsRequest) (*voxkilnv1.RenderViewsResponse, error) {
	if err := checkAsset(ctx, request.Asset); err != nil {
		return nil, err
	}
	subject, err := s.revisionToDraw(ctx, request)
	if err != nil {
		return nil, unpublished(err, request.Asset)
	}
	shot, err := recipe.ResolveShot(subject.Manifest, request.Shot)
	if err != nil {
		return nil, invalid("%v", err)
	}
	job, err := s.Jobs.Views(ctx, subject, shot, s.OpenJobs)
	return &voxkilnv1.RenderViewsResponse{Job: job}, err
}

func (s *service) revisionToDraw(ctx context.Context, request *voxkilnv1.RenderViewsRequest) (*catalog.Revision, error) {
	switch {
	case request.Revision == nil:
		return s.Catalog.Current(ctx, request.Asset)
	case *request.Revision == 0:
		return nil, invalid("revisions count from 1: give one, or none for the one that is published")
	}
	kept, err := s.Catalog.Kept(ctx, request.Asset, *request.Revision)
	if errors.Is(err, catalog.ErrNoRevision) {
		return nil, status.Errorf(codes.NotFound, "%q has no revision %d: list its revisions", request.Asset, *request.Revision)
	}
	return kept, err
}
