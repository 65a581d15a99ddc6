package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A verifier checks each blob once.
type verifier struct {
	*Catalog
	quick  bool
	faults map[string]error
	*voxkilnv1.VerifyResponse
}

// Verify checks the files of every kept revision of a page of the assets whose ids start
// with prefix: their sizes and, unless quick is set, their hashes.
func (c *Catalog) Verify(ctx context.Context, prefix string, page Page, quick bool) (*voxkilnv1.VerifyResponse, error) {
	prefix = manifestPrefix + escapeID(prefix)
	after, err := page.after(prefix)
	if err != nil {
		return nil, err
	}
	infos, err := c.store.List(ctx, prefix, after, page.size())
	if err != nil {
		return nil, storeError(err)
	}
	v := &verifier{Catalog: c, quick: quick, faults: map[string]error{}, VerifyResponse: &voxkilnv1.VerifyResponse{}}
	if len(infos) == page.size() {
		v.NextPageToken = tokenAfter(infos[len(infos)-1].Key)
	}
	for _, info := range infos {
		if err := v.asset(ctx, info.Key); err != nil {
			return nil, err
		}
	}
	return v.VerifyResponse, nil
}

func (v *verifier) asset(ctx context.Context, key string) error {
	current, err := v.revision(ctx, key)
	if current == nil || current.deleted {
		return err
	}
	v.Assets++
	asset := current.Manifest.GetAsset()
	return errors.Join(err, eachPage(ctx, v.store, historyPrefix(asset), func(infos []store.Info) (err error) {
		for i := 0; i < len(infos) && err == nil; i++ {
			if key := infos[i].Key; key > revisionKey(asset, current.floor) && key < revisionKey(asset, current.Manifest.GetRevision()) {
				_, err = v.revision(ctx, key)
			}
		}
		return err
	}))
}

// revision returns an error only when the store does not answer.
func (v *verifier) revision(ctx context.Context, key string) (*Revision, error) {
	r, _, err := read[Revision](ctx, v.store, key)
	switch {
	case errors.Is(err, ErrUnavailable):
		return nil, err
	case err != nil:
		v.Problems = append(v.Problems, &voxkilnv1.Problem{File: key, Message: err.Error()})
	case !r.deleted:
		err := v.file(ctx, r, "source", sourcePrefix, r.Input.Source)
		for _, a := range r.Manifest.GetArtifacts() {
			err = errors.Join(err, v.file(ctx, r, a.Name, artifactPrefix, BlobOf(a)))
		}
		return r, err
	}
	return r, nil
}

func (v *verifier) file(ctx context.Context, r *Revision, name, prefix string, blob Blob) error {
	key := fmt.Sprint(prefix, blob)
	err, checked := v.faults[key]
	if !checked {
		v.Files++
		err = v.check(ctx, prefix, blob)
		v.faults[key] = err
	}
	if errors.Is(err, ErrNotFound) {
		err = errors.New("it is missing")
	} else if !errors.Is(err, ErrDamaged) {
		return storeError(err)
	}
	problem := &voxkilnv1.Problem{Asset: r.Manifest.GetAsset(), Revision: r.Manifest.GetRevision(), File: name, Message: err.Error()}
	v.Problems = append(v.Problems, problem)
	return nil
}

func (v *verifier) check(ctx context.Context, prefix string, blob Blob) error {
	if !v.quick || !IsSHA256(blob.SHA256) {
		return v.copyOut(ctx, prefix, blob, io.Discard)
	}
	info, err := v.store.Stat(ctx, prefix+blob.SHA256)
	if err == nil && info.Size != blob.Size {
		return fmt.Errorf("%w: it has %d bytes, and should have %d", ErrDamaged, info.Size, blob.Size)
	}
	return err
}
