package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
)

// extend adds a request's body to an upload, and queues the job if that makes the source whole. Otherwise it stores what has arrived.
func (u *tusUpload) extend(ctx context.Context, body io.Reader) (err error) {
	ctx, end := telemetry.Start(ctx, "upload")
	defer func() { end(err) }()
	if err := u.admitBytes(ctx); err != nil {
		return err
	}
	defer u.leavePlace(ctx)
	if len(u.parts.Pieces) >= catalog.MostPieces {
		return invalid("the upload has come in %d pieces, which is the limit: start one with larger requests", catalog.MostPieces)
	}
	ctx = context.WithoutCancel(ctx) // What has arrived is kept even if its sender has gone. The store bounds its own calls.
	in, err := newInflow(ctx, u.Catalog, u.record, u.parts)
	if err != nil {
		return orResumable(err)
	}
	defer func() { in.release(err) }()
	err = in.receive(ctx, u.closing, body)
	if err == nil && in.whole() {
		err = u.finish(ctx, in)
	}
	switch _, mismatch := errors.AsType[*hashError](err); {
	case u.record.Job != "", mismatch, errors.Is(err, errEnded):
		if err := u.Catalog.DropParts(ctx, u.record.ID); err != nil {
			u.Logger.Warn("an upload's parts are left for gc", "error", err, by(ctx))
		}
	case !errors.Is(err, catalog.ErrMoved):
		err = cmp.Or(err, in.save(ctx, false))
		u.parts = in.parts
	}
	return orResumable(err)
}

// admitBytes is admit for a request with bytes. The first follows the upload's creation, which
// has just resolved the recipe, and accept does so again. So it spares the store those reads.
func (u *tusUpload) admitBytes(ctx context.Context) error {
	kind, header := u.record.Kind, u.record.Header
	if u.offset() > 0 {
		return u.admit(ctx, kind, header, true)
	}
	if err := u.checkHeader(ctx, kind, header); err != nil {
		return err
	}
	return u.findRoom(ctx, kind, header, true)
}

func orResumable(err error) error {
	if errors.Is(err, catalog.ErrMoved) {
		return resumable(err.Error())
	}
	return err
}

// errEnded is the error of a request whose upload was deleted while it was under way.
var errEnded = status.Error(codes.NotFound, "the upload was ended while these bytes were sent: start a new one")

// finish makes the job of an upload whose last byte has arrived.
func (u *tusUpload) finish(ctx context.Context, in *inflow) error {
	if _, err := u.Catalog.Upload(ctx, u.record.ID); errors.Is(err, catalog.ErrNotFound) {
		return errEnded
	} else if err != nil {
		return err
	}
	if u.record.Header.Sha256 == "" { // Another writer may have been told that other bytes were taken.
		parts, err := u.Catalog.Parts(ctx, u.record.ID)
		if err != nil {
			return err
		} else if !slices.Equal(parts.Pieces, in.parts.Pieces) {
			return catalog.ErrMoved
		}
	}
	blob, source, err := in.assemble(ctx)
	if err != nil {
		return err
	}
	job, err := u.accept(ctx, u.record.Kind, u.record.Header, blob, source)
	if err == nil {
		err = u.Catalog.FinishUpload(ctx, u.record.ID, job.Id)
	}
	if err == nil {
		u.record.Job = job.Id
	}
	return err
}
