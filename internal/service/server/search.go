package server

import (
	"context"
	"slices"

	"github.com/voxkiln/voxkiln/internal/service/search"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const mostTagCounts = 1000

func (s *service) ListAssets(ctx context.Context, request *voxkilnv1.ListAssetsRequest) (*voxkilnv1.ListAssetsResponse, error) {
	if err := checkPrefix(request.Prefix); err != nil {
		return nil, err
	}
	query := search.Query{
		Filter:   search.Filter{Text: request.Query, Tags: request.Tags, Deleted: request.Deleted},
		Order:    search.Order(request.Sort),
		Reverse:  request.Reverse,
		Offset:   int(request.Offset),
		MostTags: int(min(request.CountTags, mostTagCounts)),
	}
	if query.Order != "" && !slices.Contains(search.Orders, query.Order) {
		return nil, invalid("assets cannot be sorted by %.64q: give name, date, size or gpu", request.Sort)
	}
	response := &voxkilnv1.ListAssetsResponse{}
	found, err := s.Catalog.Search(ctx, request.Prefix, query, s.lenientPage(request, &response.Problems))
	if err != nil {
		return nil, err
	}
	response.NextPageToken = found.Next
	response.Total = uint32(found.Total)
	for _, asset := range found.Assets {
		response.Manifests = append(response.Manifests, asset.Manifest)
		response.Publications = append(response.Publications, publicationOf(asset.Change))
	}
	for _, count := range found.Tags {
		response.Tags = append(response.Tags, &voxkilnv1.TagCount{Tag: count.Tag, Assets: uint32(count.Assets)})
	}
	return response, nil
}

func (s *service) keepIndex(ctx context.Context) {
	s.Catalog.KeepIndex(ctx, func(err error) {
		s.Logger.Warn("the search index was not stored, so searches may be slower", "error", err)
	})
}
