package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

const (
	partsName = "parts.json"
	// MostPieces bounds the record of an upload's parts, which is written again for each.
	MostPieces = 10_000
)

// ErrMoved means that an upload's parts no longer end where a writer thought, so it must ask again.
var ErrMoved = errors.New("the upload is at another offset")

// Parts are the start of an upload's source. A piece is stored under its hash, and counts once a
// conditional write has put it in this list. So of two writers at one offset, only one adds anything.
type Parts struct {
	stamp
	Pieces []Blob
	// Busy says that a front end may have bytes that it has yet to store, or has died with them.
	Busy bool
}

func (p *Parts) fields() fields { return fields{"pieces": &p.Pieces, "busy": &p.Busy} }
func (*Parts) expendable()      {}

// Size is the number of bytes in the pieces.
func (p *Parts) Size() (size int64) {
	for _, piece := range p.Pieces {
		size += piece.Size
	}
	return size
}

// Parts returns those of one of the caller's uploads. If their record is missing or damaged, there are none.
func (c *Catalog) Parts(ctx context.Context, upload string) (*Parts, error) {
	p, _, err := read[Parts](ctx, c.store, uploadFolder(ctx, upload)+partsName)
	if _, lost := lossOf(err); lost {
		return &Parts{}, nil
	}
	return p, err
}

// ExtendParts adds some bytes, which may be none, and sets Busy. It returns ErrMoved unless the parts are still as in from.
func (c *Catalog) ExtendParts(ctx context.Context, upload string, from *Parts, more *io.SectionReader, busy bool) (*Parts, error) {
	folder := uploadFolder(ctx, upload)
	pieces := from.Pieces
	if more.Size() > 0 {
		hash := sha256.New()
		if _, err := io.Copy(hash, more); err != nil {
			return nil, err
		}
		piece := Blob{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: more.Size()}
		if err := c.store.Put(ctx, folder+piece.SHA256, store.Hashed{ReaderAt: more, SHA256: piece.SHA256}, piece.Size); err != nil {
			return nil, storeError(err)
		}
		pieces = append(slices.Clip(pieces), piece)
	}
	return c.replaceParts(ctx, upload, from, pieces, busy)
}

func (c *Catalog) replaceParts(ctx context.Context, upload string, from *Parts, pieces []Blob, busy bool) (*Parts, error) {
	return update(ctx, c.store, uploadFolder(ctx, upload)+partsName, func(p *Parts, _ bool) error {
		if !slices.Equal(p.Pieces, from.Pieces) {
			return ErrMoved
		}
		p.Pieces = pieces
		p.Busy = busy
		return nil
	})
}

// CopyParts writes some parts to w, and checks them. If a piece is missing or damaged, the upload goes back to where that starts,
// and the error is ErrMoved.
func (c *Catalog) CopyParts(ctx context.Context, upload string, p *Parts, w io.Writer) error {
	for i, piece := range p.Pieces {
		switch err := c.copyOut(ctx, uploadFolder(ctx, upload), piece, w); {
		case errors.Is(err, ErrNotFound), errors.Is(err, ErrDamaged):
			_, err := c.replaceParts(ctx, upload, p, p.Pieces[:i], false)
			return cmp.Or(err, ErrMoved)
		case space.IsFull(err), errors.Is(err, ErrUnavailable):
			return err
		case err != nil:
			return storeError(err)
		}
	}
	return nil
}

// DropParts removes an upload's parts, and any piece that lost a race.
func (c *Catalog) DropParts(ctx context.Context, upload string) error {
	folder := uploadFolder(ctx, upload)
	if err := c.store.Delete(ctx, folder+partsName); err != nil {
		return storeError(err)
	}
	return eachPage(ctx, c.store, folder, func(infos []store.Info) error { return c.deletePieces(ctx, infos) })
}

// deletePieces passes over what is no piece.
func (c *Catalog) deletePieces(ctx context.Context, infos []store.Info) error {
	const atOnce = 8
	var deletions errgroup.Group
	deletions.SetLimit(atOnce)
	for _, info := range infos {
		if isPiece(info) {
			deletions.Go(func() error { return c.store.Delete(ctx, info.Key) })
		}
	}
	return storeError(deletions.Wait())
}
