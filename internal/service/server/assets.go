package server

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const noAsset = "there is no asset %q: check the id and its case"

func (s *service) GetManifest(ctx context.Context, request *voxkilnv1.GetManifestRequest) (*voxkilnv1.GetManifestResponse, error) {
	if err := checkAsset(ctx, request.Asset); err != nil {
		return nil, err
	}
	current, err := s.Catalog.Current(ctx, request.Asset)
	if err != nil {
		return nil, unpublished(err, request.Asset)
	}
	return &voxkilnv1.GetManifestResponse{Manifest: current.Manifest}, nil
}

func unpublished(err error, asset string) error {
	return missing(err, "no asset %q is published: check the id and its case, and that its job has succeeded", asset)
}

func manifestsOf(revisions []*catalog.Revision) (manifests []*voxkilnv1.Manifest) {
	for _, r := range revisions {
		manifests = append(manifests, r.Manifest)
	}
	return manifests
}

func publicationOf(r *catalog.Revision) *voxkilnv1.Publication {
	publication := &voxkilnv1.Publication{Revision: r.Manifest.Revision, CreatedBy: r.By}
	if !r.Time.IsZero() {
		publication.PublishTime = timestamppb.New(r.Time)
	}
	return publication
}

func (s *service) ListRevisions(ctx context.Context, request *voxkilnv1.ListRevisionsRequest) (*voxkilnv1.ListRevisionsResponse, error) {
	if err := checkAsset(ctx, request.Asset); err != nil {
		return nil, err
	}
	var problems []*voxkilnv1.Problem
	revisions, next, err := s.Catalog.ListRevisions(ctx, request.Asset, s.lenientPage(request, &problems))
	response := &voxkilnv1.ListRevisionsResponse{Manifests: manifestsOf(revisions), NextPageToken: next, Problems: problems}
	for _, r := range revisions {
		response.Publications = append(response.Publications, publicationOf(r))
	}
	return response, missing(err, noAsset, request.Asset)
}

func (s *service) Rollback(ctx context.Context, request *voxkilnv1.RollbackRequest) (*voxkilnv1.RollbackResponse, error) {
	if err := checkAsset(ctx, request.Asset); err != nil {
		return nil, err
	}
	if request.Revision != nil && *request.Revision == 0 {
		return nil, invalid("revisions count from 1: give one, or none for the one before")
	}
	manifest, err := s.Catalog.Rollback(ctx, request.Asset, request.GetRevision())
	switch {
	case errors.Is(err, catalog.ErrNoRevision):
		const noRevision = "%q has no such earlier revision, or its files are gone: list its revisions"
		return nil, status.Errorf(codes.NotFound, noRevision, request.Asset)
	case errors.As(err, new(*catalog.LostRevisionError)):
		return nil, status.Errorf(codes.NotFound, "%q: %v", request.Asset, err)
	case errors.Is(err, catalog.ErrDamaged):
		return nil, status.Errorf(codes.DataLoss, "%v; choose another revision, or upload the source again", err)
	case err != nil:
		return nil, missing(err, noAsset, request.Asset)
	}
	s.Logger.Info("asset rolled back", "asset", request.Asset, "revision", manifest.Revision, "from", manifest.GetRestoredFrom(), by(ctx))
	return &voxkilnv1.RollbackResponse{Manifest: manifest}, nil
}

func (s *service) TagAsset(ctx context.Context, request *voxkilnv1.TagAssetRequest) (*voxkilnv1.TagAssetResponse, error) {
	if err := cmp.Or(checkAsset(ctx, request.Asset), checkTags(request.Add), checkTags(request.Remove)); err != nil {
		return nil, err
	}
	if len(request.Add)+len(request.Remove) == 0 && !request.Clear {
		return nil, invalid("no change is given: give tags to add or to remove, or clear")
	}
	for _, tag := range request.Add {
		if slices.Contains(request.Remove, tag) {
			return nil, invalid("the tag %q is both added and removed: give it once", tag)
		}
	}
	manifest, err := s.Catalog.Tag(ctx, request)
	if errors.Is(err, catalog.ErrTooManyTags) {
		return nil, invalid("%v", err)
	} else if err != nil {
		return nil, unpublished(err, request.Asset)
	}
	s.Logger.Info("asset tagged", "asset", request.Asset, "tags", manifest.Tags, by(ctx))
	return &voxkilnv1.TagAssetResponse{Manifest: manifest}, nil
}

func (s *service) DeleteAsset(ctx context.Context, request *voxkilnv1.DeleteAssetRequest) (*voxkilnv1.DeleteAssetResponse, error) {
	if err := checkAsset(ctx, request.Asset); err != nil {
		return nil, err
	}
	manifest, err := s.Catalog.Delete(ctx, request.Asset)
	if err != nil {
		return nil, missing(err, noAsset, request.Asset)
	}
	s.Logger.Info("asset deleted", "asset", request.Asset, "revision", manifest.Revision, by(ctx))
	return &voxkilnv1.DeleteAssetResponse{Manifest: manifest}, nil
}
