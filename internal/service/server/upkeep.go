package server

import (
	"context"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	day                        = 24 * time.Hour
	usualGrace, leastGrace     = day, 10 * time.Minute
	usualHistory, leastHistory = 30 * day, day
)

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
		removed := []any{"sources", tally.Sources, "artifacts", tally.Artifacts, "uploads", tally.Uploads, "records", tally.Records}
		s.Logger.Info("garbage collected", append(removed, "bytes", int64(tally.Bytes), by(ctx))...)
	}
	return tally, err
}

func (s *service) Verify(ctx context.Context, request *voxkilnv1.VerifyRequest) (*voxkilnv1.VerifyResponse, error) {
	if err := checkPrefix(request.Prefix); err != nil {
		return nil, err
	}
	options := catalog.Verification{Quick: request.Quick, Repair: request.Repair}
	found, err := s.Catalog.Verify(ctx, request.Prefix, pageOf(request), options)
	for _, mended := range found.GetRepaired() {
		s.Logger.Info("damage repaired", "file", mended.File, "message", mended.Message, by(ctx))
	}
	return found, err
}
