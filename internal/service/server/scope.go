package server

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// scoped lists the calls that keep to a token's prefixes, or touch no asset. Any other is refused to a token that has some.
var scoped = []string{
	"Studio", "Healthz", "Readyz", "Check", "Watch", "List", "ServerReflectionInfo", "GetService", "ResolveRecipe",
	"Upload", "Validate", "GetJob", "ListJobs", "WatchJob", "CancelJob", "RetryJob",
	"GetManifest", "ListAssets", "ListRevisions", "Rollback", "TagAsset", "DeleteAsset", "RenderViews", "Download", "CheckLoadout",
	"ReadRecipe", "LookUpAssets",
	"PlanReexport", "StartReexport", "GetBatch", "ListBatches", "ListBatchItems", "CancelBatch", "ResumeBatch",
}

func scopeOf(ctx context.Context) catalog.Scope { return catalog.CallerOf(ctx).Scope }

// by names the caller in a log line.
func by(ctx context.Context) slog.Attr { return telemetry.By(catalog.CallerOf(ctx).Name) }

func authoriseScope(ctx context.Context, call string) error {
	if scopeOf(ctx).Whole() || slices.Contains(scoped, call) {
		return nil
	}
	return status.Error(codes.PermissionDenied, "this is about the whole store, and the token has prefixes: use one that has none")
}

// checkAsset refuses an id that is malformed or is not the caller's, before anything is read.
func checkAsset(ctx context.Context, id string) error {
	if err := checkID(id); err != nil || scopeOf(ctx).Has(id) {
		return err
	}
	return outside(ctx, id)
}

func outside(ctx context.Context, id string) error {
	const format = "%q is outside the token's prefixes: use an id that starts with one of %q, or another token"
	return status.Errorf(codes.PermissionDenied, format, id, scopeOf(ctx))
}

// ownJob returns a job's record. One that is not the caller's is as missing as one that never was.
func (s *service) ownJob(ctx context.Context, id string) (*catalog.Job, error) {
	job, err := s.Catalog.Job(ctx, id)
	return own(ctx, job, err)
}

// ownBatch is like ownJob.
func (s *service) ownBatch(ctx context.Context, id string) (*catalog.Batch, error) {
	batch, err := s.Catalog.Batch(ctx, id)
	return own(ctx, batch, err)
}

func own[R interface{ Reach() catalog.Scope }](ctx context.Context, record R, err error) (none R, _ error) {
	scope := scopeOf(ctx)
	_, unreadable := errors.AsType[*catalog.UnreadableError](err)
	if unreadable && !scope.Whole() || err == nil && !scope.Covers(record.Reach()) {
		return none, catalog.ErrNotFound
	}
	return record, err
}

// describe returns a job as the caller may see it. If someone with more ids made it,
// its batch is theirs, and the result that it reused may be too.
func (s *service) describe(ctx context.Context, record *catalog.Job) *voxkilnv1.Job {
	job := s.Jobs.Describe(ctx, record)
	if !scopeOf(ctx).Covers(record.Scope) {
		job = proto.CloneOf(job)
		job.Batch = ""
		job.Reused = false
	}
	return job
}

// discreet keeps the store's own words from a caller with prefixes, as they may name any key.
func (s *service) discreet(ctx context.Context, err error) error {
	if scopeOf(ctx).Whole() || !errors.Is(err, catalog.ErrUnavailable) || space.IsFull(err) || errors.Is(err, context.Canceled) {
		return err
	}
	s.Logger.Warn("a call found the store unavailable", "error", err, by(ctx))
	return catalog.ErrUnavailable
}
