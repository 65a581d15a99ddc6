package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
)

const (
	longestFilename   = 255
	anonymousFilename = "source"
)

// check refuses what it can before the body has arrived, and returns the submission but for its source.
func (s *service) check(ctx context.Context, kind string, header *voxkilnv1.SourceHeader) (workers.Submission, error) {
	submission := workers.Submission{
		Kind:     kind,
		Asset:    header.Asset,
		Key:      header.IdempotencyKey,
		Reset:    header.Reset_,
		Expected: header.ExpectedRevision,
		Input:    catalog.Input{Filename: baseName(header.Filename), Recipe: header.Recipe, Tags: header.Tags},
	}
	err := s.checkHeader(ctx, kind, header)
	if err == nil && kind != voxkilnv1.JobValidate {
		err = s.inherit(ctx, &submission)
	}
	if err != nil {
		return submission, err
	}
	submission.Resolved, err = s.resolve(ctx, recipe.Join(submission.Inherited.GetRecipe(), header.Recipe))
	if err == nil || header.Reset_ || kind == voxkilnv1.JobValidate {
		return submission, err
	}
	if _, alone := s.resolve(ctx, header.Recipe); alone != nil && alone.Error() == err.Error() { // What was given is at fault.
		return submission, recipe.WhenInheriting(err)
	}
	refusal := s.status(err)
	return submission, status.Errorf(refusal.Code(), "%s; %s", refusal.Message(), recipe.ResetRemedy(submission.Inherited))
}

// checkHeader is the part of check that reads nothing from the store.
func (s *service) checkHeader(ctx context.Context, kind string, header *voxkilnv1.SourceHeader) error {
	err := cmp.Or(checkKey(header.IdempotencyKey), checkTags(header.Tags), s.checkSize(int64(header.GetSizeBytes())))
	err = cmp.Or(err, checkHash("the stored source", header.StoredSource), checkHash("the hash of the source", header.Sha256))
	if kind != voxkilnv1.JobValidate {
		err = cmp.Or(checkAsset(ctx, header.Asset), err)
	}
	return err
}

// inherit gives a submission the settings and tags of the asset's previous version that it does not give itself.
func (s *service) inherit(ctx context.Context, submission *workers.Submission) error {
	previous, number, err := s.Catalog.Previous(ctx, submission.Asset)
	if err != nil {
		return err
	}
	submission.Input.TagEdits = previous.TagEdits
	if submission.Reset {
		return nil
	}
	inherited := &voxkilnv1.Inheritance{Revision: number, Recipe: s.Profiles.Get().Inherited(previous.Recipe, submission.Input.Recipe)}
	if len(submission.Input.Tags) == 0 {
		inherited.Tags = previous.Tags
	}
	if inherited.Recipe != nil || len(inherited.Tags) > 0 {
		submission.Inherited = inherited
	}
	return nil
}

// resolve fills in a recipe, and holds it to its profile unless the caller is an admin.
func (s *service) resolve(ctx context.Context, given *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	profiles := s.Profiles.Get()
	resolved, err := profiles.Resolve(given)
	if err == nil && callerOf(ctx).role < admin {
		if err := profiles.CheckCeilings(resolved); err != nil {
			return nil, status.Errorf(codes.PermissionDenied, "%v; only an admin's recipe may exceed its profile", err)
		}
	}
	return resolved, err
}

func (s *service) largestSource() int64 { return min(s.SourceBytes, math.MaxUint32) }

func (s *service) checkSize(size int64) error {
	if size > s.largestSource() {
		const remedy = "split the model, or raise the server's --limit-source-bytes"
		return fault.Limit("the size of the upload in bytes", size, s.largestSource(), remedy)
	}
	return nil
}

func (s *service) spool(body io.Reader) (*spool, error) {
	sp, err := newSpool()
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	sp.blob.Size, err = io.CopyBuffer(io.MultiWriter(sp.file, hash), io.LimitReader(body, s.largestSource()+1), make([]byte, chunkBytes))
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		err = fmt.Errorf("spool the upload: %w", err)
	} else if err != nil {
		err = invalid("the upload broke off after %d bytes (%v): send it again", sp.blob.Size, err)
	} else {
		err = s.checkSize(sp.blob.Size)
	}
	if err != nil {
		sp.discard()
		return nil, err
	}
	sp.blob.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return sp, nil
}

// receive checks a header, has fill spool the body, and queues the job. fill may complete the header.
func (s *service) receive(
	ctx context.Context, kind string, header *voxkilnv1.SourceHeader, fill func() (*spool, error),
) (_ *voxkilnv1.Job, err error) {
	ctx, end := telemetry.Start(ctx, "upload")
	defer func() { end(err) }()
	kind = settleKind(kind, header)
	if err := s.admit(ctx, kind, header, true); err != nil {
		return nil, err
	}
	defer s.leavePlace(ctx)
	sp, err := fill()
	if err != nil {
		return nil, err
	}
	defer func() { sp.release(err) }()
	return s.accept(ctx, kind, header, sp.blob, sp.file)
}

// settleKind returns the kind of a header's job, and clears what that kind ignores.
func settleKind(kind string, header *voxkilnv1.SourceHeader) string {
	if kind == voxkilnv1.JobValidate {
		header.Asset = ""
		header.ExpectedRevision = nil
	} else if header.Unbaked {
		return voxkilnv1.JobImport
	}
	return kind
}

// admit refuses what it can before the bytes are sent. With take, the caller then has a place until leavePlace.
func (s *service) admit(ctx context.Context, kind string, header *voxkilnv1.SourceHeader, take bool) error {
	if _, err := s.check(ctx, kind, header); err != nil {
		return err
	}
	return s.findRoom(ctx, kind, header, take)
}

// findRoom is the part of admit that depends on other uploads.
func (s *service) findRoom(ctx context.Context, kind string, header *voxkilnv1.SourceHeader, take bool) error {
	err := s.Catalog.CheckExpected(ctx, header.Asset, header.ExpectedRevision)
	if err != nil && !s.Jobs.Repeats(ctx, header.IdempotencyKey) {
		return unexpected(err)
	}
	if err := s.askPlace(ctx, take); err != nil {
		return err
	}
	err = s.Jobs.CheckRoom(ctx, kind, header.IdempotencyKey, s.OpenJobs)
	if err != nil && take {
		s.leavePlace(ctx)
	}
	return err
}

// accept queues the job of a source that has arrived whole.
func (s *service) accept(
	ctx context.Context, kind string, header *voxkilnv1.SourceHeader, source catalog.Blob, body io.ReaderAt,
) (*voxkilnv1.Job, error) {
	submission, err := s.check(ctx, kind, header)
	if err != nil {
		return nil, err
	}
	if header.SizeBytes != nil && int64(*header.SizeBytes) != source.Size {
		return nil, invalid("the upload has %d bytes, but its header announced %d: send it again", source.Size, *header.SizeBytes)
	}
	if header.Sha256 != "" && header.Sha256 != source.SHA256 {
		return nil, &hashError{got: source.SHA256, announced: header.Sha256}
	}
	submission.Input.Source = source
	submission.Body = body
	job, err := s.Jobs.Accept(ctx, submission)
	return job, unexpected(err)
}

// A hashError refuses a source that is not the one that was announced.
type hashError struct{ got, announced string }

func (e *hashError) Error() string {
	const format = "the upload has the SHA-256 %s, but announced %s, so the file may have changed on the way: send it again"
	return fmt.Sprintf(format, e.got, e.announced)
}

func (e *hashError) GRPCStatus() *status.Status { return status.New(codes.InvalidArgument, e.Error()) }

// unexpected adds its remedy to the refusal of an upload that expects another revision, and passes any other error on.
func unexpected(err error) error {
	if late, ok := errors.AsType[*catalog.SupersededError](err); ok {
		return status.Errorf(codes.Aborted, "%v: %s", late, workers.UnexpectedRemedy)
	}
	return err
}

// baseName keeps the folders of the uploader's machine out of manifests.
func baseName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if name == "" {
		return anonymousFilename
	}
	return strings.ToValidUTF8(name[max(0, len(name)-longestFilename):], "\uFFFD")
}
