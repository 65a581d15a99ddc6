package catalog

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An Upload is a request whose source may arrive over many calls. The first half of its id names its
// Parts, and with the caller its folder. So another caller who gives that id looks in another folder.
type Upload struct {
	stamp
	ID string
	// Kind is a value of Job.Kind.
	Kind string
	// Header has a size.
	Header *voxkilnv1.SourceHeader
	// Metadata is the client's, to be given back.
	Metadata string
	// Job is set once the source is whole and accepted.
	Job string
}

func (u *Upload) fields() fields {
	return fields{"id": &u.ID, "kind": &u.Kind, "header": message(&u.Header), "metadata": &u.Metadata, "job": &u.Job}
}

func (u *Upload) hollow() bool { return u.Header == nil || !isUploadID(u.ID) }
func (*Upload) expendable()    {}

// Size is that of the whole source.
func (u *Upload) Size() int64 { return int64(u.Header.GetSizeBytes()) }

// halfDigits is the length of each half of an upload's id.
const halfDigits = 24

func isUploadID(text string) bool { return isHex(text, 2*halfDigits) }

func halfID(of ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", of)))[:halfDigits]
}

// NewUploadID returns the id of an upload that shares its parts with no other.
func NewUploadID() string { return halfID(rand.Text()) + halfID(rand.Text()) }

// SharedUploadID returns the same id for the same request, whose header has a hash.
// Requests that bring the same bytes to the same asset share their parts, whatever else they ask for.
func SharedUploadID(kind string, header *voxkilnv1.SourceHeader) (string, error) {
	request, err := proto.MarshalOptions{Deterministic: true}.Marshal(header)
	return halfID(header.Asset, header.Sha256, header.GetSizeBytes()) + halfID(kind, request), err
}

// uploadFolder holds some parts, and the uploads that share them.
func uploadFolder(ctx context.Context, id string) string {
	caller := CallerOf(ctx)
	return uploadPrefix + halfID(caller.Scope.Key("name "+caller.Name), id[:halfDigits]) + "/"
}

func uploadKey(ctx context.Context, id string) string {
	return uploadFolder(ctx, id) + id[halfDigits:] + ".json"
}

func isUploadKey(key string) bool {
	folder, name, _ := strings.Cut(strings.TrimPrefix(key, uploadPrefix), "/")
	half, isJSON := strings.CutSuffix(name, ".json")
	return isHex(folder, halfDigits) && (name == partsName || checksum.Valid(name) || isJSON && isHex(half, halfDigits))
}

func isPiece(info store.Info) bool { return checksum.Valid(path.Base(info.Key)) }

// CreateUpload records an upload of the caller's, or returns the one that has its id already.
func (c *Catalog) CreateUpload(ctx context.Context, wanted Upload) (*Upload, error) {
	return update(ctx, c.store, uploadKey(ctx, wanted.ID), func(u *Upload, found bool) error {
		if found {
			return errUnchanged
		}
		*u = wanted
		return nil
	})
}

// Upload returns one of the caller's uploads. A damaged one is missing, so that its sender starts again.
func (c *Catalog) Upload(ctx context.Context, id string) (*Upload, error) {
	if !isUploadID(id) {
		return nil, ErrNotFound
	}
	u, _, err := read[Upload](ctx, c.store, uploadKey(ctx, id))
	if _, lost := lossOf(err); lost {
		return nil, ErrNotFound
	}
	return u, err
}

// FinishUpload records the job that an upload has become.
func (c *Catalog) FinishUpload(ctx context.Context, id, job string) error {
	_, err := update(ctx, c.store, uploadKey(ctx, id), func(u *Upload, found bool) error {
		if !found || u.Job == job {
			return errUnchanged
		}
		u.Job = job
		return nil
	})
	return err
}

// DeleteUpload removes an upload and its parts.
func (c *Catalog) DeleteUpload(ctx context.Context, id string) error {
	if err := c.store.Delete(ctx, uploadKey(ctx, id)); err != nil {
		return storeError(err)
	}
	return c.DropParts(ctx, id)
}
