package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	tus "github.com/tus/tusd/v2/pkg/handler"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

const (
	// settleTime is how long a request waits for a front end to store the last bytes that it has.
	settleTime = 5 * time.Second
	settlePoll = 100 * time.Millisecond
)

// A tusStore is the library's data store. It needs no locker, as the catalog lets only one of two writers add anything.
type tusStore struct{ *service }

func (s tusStore) NewUpload(ctx context.Context, info tus.FileInfo) (tus.Upload, error) {
	x := exchangeOf(ctx)
	record, err := s.createUpload(ctx, x.request, info)
	if err != nil {
		return nil, x.fail(err)
	}
	u := &tusUpload{service: s.service, record: record}
	if err := u.locate(ctx); err != nil {
		return nil, x.fail(err)
	}
	x.Header().Set("Upload-Offset", strconv.FormatInt(u.offset(), 10))
	return u, nil
}

// GetUpload takes the id from the route, as the library gives the whole path.
func (s tusStore) GetUpload(ctx context.Context, _ string) (tus.Upload, error) {
	x := exchangeOf(ctx)
	record, err := s.upload(ctx, x.request.PathValue("upload"))
	if err != nil {
		return nil, x.fail(err)
	}
	u := &tusUpload{service: s.service, record: record}
	return u, x.fail(u.locate(ctx))
}

func (tusStore) AsTerminatableUpload(u tus.Upload) tus.TerminatableUpload { return u.(*tusUpload) }

// upload returns one of the caller's uploads. Another's is as missing as one that never was.
func (s *service) upload(ctx context.Context, id string) (*catalog.Upload, error) {
	record, err := s.Catalog.Upload(ctx, id)
	return record, missing(err, "the token has no such upload, which may have been ended or collected: start a new one")
}

// A tusUpload is an upload during one request. Its offset reaches its size only once it has a job, since a client takes that for success.
type tusUpload struct {
	*service
	record *catalog.Upload
	parts  *catalog.Parts
}

func (u *tusUpload) offset() int64 {
	if u.record.Job != "" {
		return u.record.Size()
	}
	return u.parts.Size()
}

// locate reads how far the upload is.
func (u *tusUpload) locate(ctx context.Context) (err error) {
	if u.record.Job == "" {
		u.parts, err = u.settledParts(ctx)
	}
	if err == nil && u.record.Job == "" && u.offset() == 0 { // Its parts may have gone because it has just finished.
		u.record, err = u.upload(ctx, u.record.ID)
	}
	if err == nil && u.record.Job != "" {
		exchangeOf(ctx).Header().Set(jobHeader, u.record.Job)
	}
	return err
}

// settledParts waits while a front end is busy with the parts. One that stays so may have died, and is not waited for again.
func (u *tusUpload) settledParts(ctx context.Context) (*catalog.Parts, error) {
	for start := time.Now(); ; {
		parts, err := u.Catalog.Parts(ctx, u.record.ID)
		if err != nil || !parts.Busy {
			return parts, err
		}
		if time.Since(start) >= settleTime {
			parts, err = u.Catalog.ExtendParts(ctx, u.record.ID, parts, &io.SectionReader{}, false)
			if !errors.Is(err, catalog.ErrMoved) {
				return parts, err
			}
		}
		select {
		case <-time.After(settlePoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (u *tusUpload) GetInfo(context.Context) (tus.FileInfo, error) {
	metadata := tus.ParseMetadataHeader(u.record.Metadata)
	return tus.FileInfo{ID: u.record.ID, Size: u.record.Size(), Offset: u.offset(), MetaData: metadata}, nil
}

// WriteChunk reads the request's own body, as the library's reader hides whether that ended, broke off or was too long.
func (u *tusUpload) WriteChunk(ctx context.Context, offset int64, _ io.Reader) (int64, error) {
	x := exchangeOf(ctx)
	if err := u.extend(ctx, x.request.Body); err != nil {
		return 0, x.fail(err)
	}
	return u.offset() - offset, nil
}

// FinishUpload has only an empty source left to accept, for which nothing is ever written.
func (u *tusUpload) FinishUpload(ctx context.Context) error {
	x := exchangeOf(ctx)
	if x.failure == nil && u.record.Job == "" {
		x.failure = u.extend(ctx, http.NoBody)
	}
	if x.failure == nil {
		x.Header().Set(jobHeader, u.record.Job)
	}
	return x.failure
}

func (u *tusUpload) GetReader(context.Context) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}

func (u *tusUpload) Terminate(ctx context.Context) error {
	return exchangeOf(ctx).fail(u.Catalog.DeleteUpload(ctx, u.record.ID))
}
