package server

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) LookUpAssets(ctx context.Context, request *voxkilnv1.LookUpAssetsRequest) (*voxkilnv1.LookUpAssetsResponse, error) {
	const mostAssets, atOnce = 100, 8
	if len(request.Assets) > mostAssets {
		return nil, invalid("there are %d assets: look up at most %d at a time", len(request.Assets), mostAssets)
	}
	for _, asset := range request.Assets {
		if err := checkAsset(ctx, asset); err != nil {
			return nil, err
		}
	}
	standings := make([]*voxkilnv1.Standing, len(request.Assets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, asset := range request.Assets {
		group.Go(func() (err error) {
			standings[i], err = s.standing(ctx, asset)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &voxkilnv1.LookUpAssetsResponse{Standings: standings}, nil
}

func (s *service) standing(ctx context.Context, asset string) (*voxkilnv1.Standing, error) {
	// In this order, an upload that is published meanwhile shows in one or the other.
	_, latest, err := s.Catalog.Previous(ctx, asset)
	if err != nil {
		return nil, err
	}
	current, err := s.Catalog.Current(ctx, asset)
	if errors.Is(err, catalog.ErrNotFound) {
		return &voxkilnv1.Standing{Asset: asset, UnderWay: latest > 0}, nil
	} else if err != nil {
		return nil, err
	}
	return &voxkilnv1.Standing{
		Asset:        asset,
		Revision:     current.Manifest.Revision,
		UnderWay:     latest > current.Manifest.Revision,
		Recipe:       current.Input.Recipe,
		Tags:         current.Manifest.Tags,
		SourceSha256: current.Input.Source.SHA256,
		Filename:     current.Input.Filename,
		CreatedBy:    current.By,
	}, nil
}
