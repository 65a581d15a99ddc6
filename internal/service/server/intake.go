package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
)

const (
	mostTags          = 32
	longestFilename   = 255
	anonymousFilename = "source"
)

// check refuses what it can before the body has arrived, and resolves the recipe.
func (s *service) check(ctx context.Context, kind string, header *voxkilnv1.SourceHeader) (*voxkilnv1.Recipe, error) {
	if kind != voxkilnv1.JobValidate {
		if err := checkID(header.Asset); err != nil {
			return nil, err
		}
	}
	if key := header.IdempotencyKey; key != "" && voxkilnv1.CheckAssetID(key) != nil {
		return nil, invalid("the idempotency key is not printable text of up to 200 bytes")
	}
	if len(header.Tags) > mostTags {
		return nil, invalid("there are %d tags: give at most %d", len(header.Tags), mostTags)
	}
	for _, tag := range header.Tags {
		if voxkilnv1.CheckAssetID(tag) != nil {
			return nil, invalid("the tag %.220q is not printable text of 1 to 200 bytes", tag)
		}
	}
	if err := s.checkSize(int64(header.GetSizeBytes())); err != nil {
		return nil, err
	}
	resolved, err := s.Profiles.Resolve(header.Recipe)
	if err == nil && callerOf(ctx).role < admin {
		if err := s.Profiles.CheckCeilings(resolved); err != nil {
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

// A spool is an upload on disk.
type spool struct {
	file *os.File
	blob catalog.Blob
}

func (s *service) spool(body io.Reader) (*spool, error) {
	file, err := os.CreateTemp("", "voxkiln-upload-")
	if err != nil {
		return nil, fmt.Errorf("spool the upload: %w", err)
	}
	_ = os.Remove(file.Name()) // Where an open file can be removed, a crash then leaves nothing.
	sp := &spool{file: file}
	hash := sha256.New()
	sp.blob.Size, err = io.CopyBuffer(io.MultiWriter(file, hash), io.LimitReader(body, s.largestSource()+1), make([]byte, chunkBytes))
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

func (sp *spool) discard() {
	_ = sp.file.Close()
	_ = os.Remove(sp.file.Name())
}

// receive checks a header, has fill spool the body, and queues the job. fill may complete the header.
func (s *service) receive(
	ctx context.Context, kind string, header *voxkilnv1.SourceHeader, fill func() (*spool, error),
) (_ *voxkilnv1.Job, err error) {
	ctx, end := telemetry.Start(ctx, "upload")
	defer func() { end(err) }()
	if kind == voxkilnv1.JobValidate {
		header.Asset = ""
	} else if header.Unbaked {
		kind = voxkilnv1.JobImport
	}
	if _, err := s.check(ctx, kind, header); err != nil {
		return nil, err
	}
	select {
	case s.uploads <- struct{}{}:
		defer func() { <-s.uploads }()
	default:
		message := fmt.Sprintf("the server is taking its limit of %d uploads: send it again in a second", s.Uploads)
		return nil, exhausted(message, time.Second).Err()
	}
	if err := s.Jobs.CheckRoom(ctx, kind, header.IdempotencyKey, s.OpenJobs); err != nil {
		return nil, err
	}
	sp, err := fill()
	if err != nil {
		return nil, err
	}
	defer sp.discard()
	resolved, err := s.check(ctx, kind, header)
	if err != nil {
		return nil, err
	}
	if header.SizeBytes != nil && int64(*header.SizeBytes) != sp.blob.Size {
		return nil, invalid("the upload has %d bytes, but its header announced %d: send it again", sp.blob.Size, *header.SizeBytes)
	}
	return s.Jobs.Accept(ctx, workers.Submission{
		Kind: kind, Asset: header.Asset, Key: header.IdempotencyKey, Resolved: resolved, Body: sp.file,
		Input: catalog.Input{Source: sp.blob, Filename: baseName(header.Filename), Recipe: header.Recipe, Tags: header.Tags},
	})
}

// baseName keeps the folders of the uploader's machine out of manifests.
func baseName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if name == "" {
		return anonymousFilename
	}
	return strings.ToValidUTF8(name[max(0, len(name)-longestFilename):], "\uFFFD")
}
