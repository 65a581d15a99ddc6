package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/base/wake"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

const (
	// mostUnsaved is how far the bytes that have arrived may run ahead of the store, and so what a front end that is killed loses.
	mostUnsaved = 32 << 20
	pieceBytes  = mostUnsaved / 2
	// Fewer bytes are stored too once the sender has been silent for quietTime, as its connection may be dead, or every slowTime.
	quietTime = time.Second
	slowTime  = 30 * time.Second
)

// An inflow is the bytes that one request adds to an upload. They go to a temporary file, and from there to the store in pieces.
// The request that brings the last byte has the file to make the source of, so its last pieces are never stored.
type inflow struct {
	*spool
	catalog *catalog.Catalog
	upload  *catalog.Upload
	// earlier are the parts that the request found, and parts those that there are now.
	earlier, parts *catalog.Parts
	// start, saved and received are offsets in the source. The file begins at start.
	start           int64
	saved, received atomic.Int64
	hash            hash.Hash
}

// newInflow marks the parts as busy, so that a sender who comes back waits to hear of its last byte.
func newInflow(ctx context.Context, c *catalog.Catalog, upload *catalog.Upload, parts *catalog.Parts) (*inflow, error) {
	sp, err := newSpool()
	if err != nil {
		return nil, err
	}
	in := &inflow{spool: sp, catalog: c, upload: upload, earlier: parts, parts: parts, start: parts.Size(), hash: sha256.New()}
	in.saved.Store(in.start)
	in.received.Store(in.start)
	if err := in.save(ctx, true); err != nil {
		sp.discard()
		return nil, err
	}
	return in, nil
}

func (in *inflow) whole() bool    { return in.received.Load() == in.upload.Size() }
func (in *inflow) unsaved() int64 { return in.received.Load() - in.saved.Load() }

// save stores what has arrived, but for the source's last byte. So if no job comes of that, the sender has something left to send.
func (in *inflow) save(ctx context.Context, busy bool) error {
	from := in.saved.Load()
	to := max(from, min(in.received.Load(), in.upload.Size()-1))
	if to == from && !busy && !in.parts.Busy {
		return nil
	}
	parts, err := in.catalog.ExtendParts(ctx, in.upload.ID, in.parts, io.NewSectionReader(in.file, from-in.start, to-from), busy)
	if err == nil {
		in.parts = parts
		in.saved.Store(to)
	}
	return err
}

// receive reads a body to its end, or until closing ends, and saves pieces meanwhile.
func (in *inflow) receive(ctx, closing context.Context, body io.Reader) error {
	arrived, saved := wake.New(), wake.New()
	saving, fail := context.WithCancelCause(ctx)
	go func() { fail(in.keepSaving(ctx, arrived, saved)) }()
	var err error
	for buffer := make([]byte, chunkBytes); err == nil && saving.Err() == nil; {
		switch {
		case closing.Err() != nil && !in.whole():
			err = status.Error(codes.Unavailable, "the server is stopping: go on with the upload once it is back")
		case in.unsaved() > mostUnsaved:
			select {
			case <-saved:
			case <-saving.Done():
			}
		default:
			err = in.read(body, buffer)
			arrived.Send()
		}
	}
	close(arrived)
	<-saving.Done()
	switch failure := context.Cause(saving); {
	case errors.Is(err, io.EOF) && in.whole(): // The source can be made without the piece that failed.
		return nil
	case !errors.Is(failure, context.Canceled):
		return failure
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

// read moves some bytes to the file, and returns io.EOF with the last.
func (in *inflow) read(body io.Reader, buffer []byte) error {
	n, broken := body.Read(buffer)
	if in.received.Load()+int64(n) > in.upload.Size() {
		return errOverLength
	}
	if _, err := in.file.Write(buffer[:n]); err != nil {
		return fmt.Errorf("spool the upload: %w", err)
	}
	if in.start == 0 {
		in.hash.Write(buffer[:n])
	}
	in.received.Add(int64(n))
	if broken != nil && !errors.Is(broken, io.EOF) {
		return resumable(fmt.Sprintf("the upload broke off after %d bytes (%v)", in.received.Load(), broken))
	}
	return broken
}

// keepSaving saves each piece as it falls due, until arrived is closed.
func (in *inflow) keepSaving(ctx context.Context, arrived, saved wake.Signal) error {
	quiet := time.NewTimer(quietTime)
	defer quiet.Stop()
	for last := time.Now(); ; {
		sparing := len(in.parts.Pieces) > catalog.MostPieces/2 // The rest are for full pieces.
		busy := true
		select {
		case _, open := <-arrived:
			if !open {
				return nil
			}
			quiet.Reset(quietTime)
			full := in.unsaved() >= pieceBytes && in.upload.Size()-in.saved.Load() > mostUnsaved
			if !full && (sparing || in.parts.Busy && time.Since(last) < slowTime) {
				continue
			}
		case <-quiet.C:
			if sparing || len(arrived) > 0 {
				continue
			}
			busy = false
		}
		if err := in.save(ctx, busy); err != nil {
			return err
		}
		last = time.Now()
		saved.Send()
	}
}

// assemble returns the whole source. The earlier parts are put after this request's bytes in the file.
func (in *inflow) assemble(ctx context.Context) (catalog.Blob, io.ReaderAt, error) {
	own := in.upload.Size() - in.start
	if in.start > 0 {
		if err := in.catalog.CopyParts(ctx, in.upload.ID, in.earlier, io.MultiWriter(in.file, in.hash)); err != nil {
			return catalog.Blob{}, nil, err
		}
		if _, err := io.CopyBuffer(in.hash, io.NewSectionReader(in.file, 0, own), make([]byte, chunkBytes)); err != nil {
			return catalog.Blob{}, nil, fmt.Errorf("spool the upload: %w", err)
		}
	}
	blob := catalog.Blob{SHA256: hex.EncodeToString(in.hash.Sum(nil)), Size: in.upload.Size()}
	return blob, joined{io.NewSectionReader(in.file, own, in.start), io.NewSectionReader(in.file, 0, own)}, nil
}

// joined reads one section and then another.
type joined struct{ first, second *io.SectionReader }

func (j joined) ReadAt(p []byte, offset int64) (int, error) {
	n, err := j.first.ReadAt(p, offset)
	if n == len(p) || !errors.Is(err, io.EOF) {
		return n, err
	}
	more, err := j.second.ReadAt(p[n:], offset+int64(n)-j.first.Size())
	return n + more, err
}
