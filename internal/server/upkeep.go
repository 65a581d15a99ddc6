package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	day                        = 24 * time.Hour
	usualGrace, leastGrace     = day, 10 * time.Minute
	usualHistory, leastHistory = 30 * day, day
	noAsset                    = "there is no asset %q: check the id and its case"
)

func checkID(id string) error {
	if err := voxkilnv1.CheckAssetID(id); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func checkPrefix(prefix string) error {
	if prefix == "" {
		return nil
	}
	return checkID(prefix)
}

type pagedRequest interface {
	GetPageSize() uint32
	GetPageToken() string
}

func pageOf(request pagedRequest) catalog.Page {
	return catalog.Page{Size: int(request.GetPageSize()), Token: request.GetPageToken()}
}

// lenientPage is pageOf for a listing that goes on past unreadable records, and adds them to problems.
func (s *service) lenientPage(request pagedRequest, problems *[]*voxkilnv1.Problem) catalog.Page {
	page := pageOf(request)
	page.Unreadable = func(err *catalog.UnreadableError) {
		s.Logger.Warn("a listing passed over a record", "error", err)
		*problems = append(*problems, err.Problem())
	}
	return page
}

func manifestsOf(revisions []*catalog.Revision) (manifests []*voxkilnv1.Manifest) {
	for _, r := range revisions {
		manifests = append(manifests, r.Manifest)
	}
	return manifests
}

func (s *service) ListRevisions(ctx context.Context, request *voxkilnv1.ListRevisionsRequest) (*voxkilnv1.ListRevisionsResponse, error) {
	if err := checkID(request.Asset); err != nil {
		return nil, err
	}
	var problems []*voxkilnv1.Problem
	revisions, next, err := s.Catalog.ListRevisions(ctx, request.Asset, s.lenientPage(request, &problems))
	return &voxkilnv1.ListRevisionsResponse{Manifests: manifestsOf(revisions), NextPageToken: next, Problems: problems}, missing(err, noAsset, request.Asset)
}

func (s *service) Rollback(ctx context.Context, request *voxkilnv1.RollbackRequest) (*voxkilnv1.RollbackResponse, error) {
	if err := checkID(request.Asset); err != nil {
		return nil, err
	}
	if request.Revision != nil && *request.Revision == 0 {
		return nil, invalid("revisions count from 1: give one, or none for the one before")
	}
	manifest, err := s.Catalog.Rollback(ctx, request.Asset, request.GetRevision())
	switch {
	case errors.Is(err, catalog.ErrNoRevision):
		return nil, status.Errorf(codes.NotFound, "%q has no such earlier revision, or its files are gone: list its revisions", request.Asset)
	case errors.Is(err, catalog.ErrDamaged):
		return nil, status.Errorf(codes.DataLoss, "%v; choose another revision, or upload the source again", err)
	case err != nil:
		return nil, missing(err, noAsset, request.Asset)
	}
	s.Logger.Info("asset rolled back", "asset", request.Asset, "revision", manifest.Revision, "from", manifest.GetRestoredFrom())
	return &voxkilnv1.RollbackResponse{Manifest: manifest}, nil
}

func (s *service) DeleteAsset(ctx context.Context, request *voxkilnv1.DeleteAssetRequest) (*voxkilnv1.DeleteAssetResponse, error) {
	if err := checkID(request.Asset); err != nil {
		return nil, err
	}
	manifest, err := s.Catalog.Delete(ctx, request.Asset)
	if err != nil {
		return nil, missing(err, noAsset, request.Asset)
	}
	s.Logger.Info("asset deleted", "asset", request.Asset, "revision", manifest.Revision)
	return &voxkilnv1.DeleteAssetResponse{Manifest: manifest}, nil
}

func (s *service) CollectGarbage(ctx context.Context, request *voxkilnv1.CollectGarbageRequest) (*voxkilnv1.CollectGarbageResponse, error) {
	options := catalog.Collection{Grace: usualGrace, History: usualHistory, DryRun: request.DryRun}
	if request.GraceSeconds != nil {
		options.Grace = time.Duration(*request.GraceSeconds) * time.Second
	}
	if request.HistorySeconds != nil {
		options.History = time.Duration(*request.HistorySeconds) * time.Second
	}
	if options.Grace < leastGrace {
		return nil, invalid("the grace period is %v, which could cost a running job its files: give at least %v", options.Grace, leastGrace)
	}
	if options.History < leastHistory {
		return nil, invalid("the history is %v: give at least %v", options.History, leastHistory)
	}
	tally, err := s.Catalog.Collect(ctx, options)
	if err == nil && !request.DryRun {
		s.Logger.Info("garbage collected", "sources", tally.Sources, "artifacts", tally.Artifacts, "records", tally.Records, "bytes", int64(tally.Bytes))
	}
	return tally, err
}

func (s *service) Verify(ctx context.Context, request *voxkilnv1.VerifyRequest) (*voxkilnv1.VerifyResponse, error) {
	if err := checkPrefix(request.Prefix); err != nil {
		return nil, err
	}
	return s.Catalog.Verify(ctx, request.Prefix, pageOf(request), request.Quick)
}
