package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Verification says how to verify.
type Verification struct {
	// Quick checks the sizes of files, and not their hashes.
	Quick bool
	// Repair mends what it can. Without it, nothing is written.
	Repair bool
}

// A verifier checks a page of the store. Its methods return an error only when the store does not answer.
type verifier struct {
	*Catalog
	Verification
	*voxkilnv1.VerifyResponse
	// faults holds the outcome for each blob, which is checked once.
	faults map[string]error
	// made holds the key of the job that published each revision, by the revision's key. It is filled when first needed.
	made map[string]string
}

// A kind is the records under one prefix.
type kind struct {
	prefix string
	// ofAsset says that the key goes on with an asset's id.
	ofAsset bool
	// cost is the share of a page that one takes.
	cost  int
	check func(v *verifier, ctx context.Context, key string) error
}

// assetCost is the cost of an asset with its history and files, where that of a record alone is 1.
const assetCost = 10

var kinds = []kind{
	{manifestPrefix, true, assetCost, (*verifier).checkAsset},
	{headPrefix, true, 1, (*verifier).checkHead},
	{copyPrefix, true, 1, (*verifier).checkCopy},
	{jobPrefix, false, 1, (*verifier).checkJob},
	{batchPrefix, false, 1, (*verifier).checkBatch},
	{batchItemPrefix, false, 1, (*verifier).checkPlan},
	{resultPrefix, false, 1, checkCache[result]},
	{requestPrefix, false, 1, checkCache[request]},
	{eventPrefix, false, 1, (*verifier).checkEvent},
}

// Verify checks a page of the store: first the assets, with the files of every kept revision, and then
// each other kind of record, and last the index and the strays. With a prefix, it checks only the assets whose ids start with that.
func (c *Catalog) Verify(ctx context.Context, prefix string, page Page, options Verification) (*voxkilnv1.VerifyResponse, error) {
	var wanted []kind
	for _, k := range kinds {
		if k.ofAsset {
			k.prefix += escapeID(prefix)
		}
		if k.ofAsset || prefix == "" {
			wanted = append(wanted, k)
		}
	}
	first := slices.IndexFunc(wanted, func(k kind) bool {
		_, err := page.after(k.prefix)
		return err == nil
	})
	if first < 0 {
		return nil, ErrPageToken
	}
	v := &verifier{Catalog: c, Verification: options, VerifyResponse: &voxkilnv1.VerifyResponse{}, faults: map[string]error{}}
	room := page.size() * assetCost
	for _, k := range wanted[first:] {
		after, _ := page.after(k.prefix) // It is "" for the kinds that follow the token's.
		for more := true; more; {
			infos, err := listOwn(ctx, c.store, k.prefix, after, page.size())
			if err != nil {
				return nil, err
			}
			for _, info := range infos {
				after = info.Key
				if err := k.check(v, ctx, after); err != nil {
					return nil, err
				}
				room -= k.cost
				if room <= 0 {
					v.NextPageToken = tokenAfter(after)
					return v.VerifyResponse, nil
				}
			}
			more = len(infos) == page.size()
		}
	}
	if err := v.checkIndex(ctx, prefix); err != nil {
		return nil, err
	}
	if prefix == "" {
		if err := v.nameStrays(ctx); err != nil {
			return nil, err
		}
	}
	return v.VerifyResponse, nil
}

// A repair mends a record, and says what it did. It returns ErrNotFound if it cannot.
type repair func(ctx context.Context, broken *UnreadableError) (done string, err error)

// by makes a repair of a mender.
func by(mend mender, done string) repair {
	return func(ctx context.Context, broken *UnreadableError) (string, error) {
		return done, mend(ctx, broken.Key, broken.version)
	}
}

// report notes a record as mended, or as a problem.
func (v *verifier) report(ctx context.Context, broken *UnreadableError, fix repair) error {
	if !v.Repair || !broken.damaged() {
		v.Problems = append(v.Problems, broken.Problem())
		return nil
	}
	switch done, err := fix(ctx, broken); {
	case err == nil:
		v.Repaired = append(v.Repaired, broken.problem(done))
	case errors.Is(err, ErrUnavailable):
		return err
	case broken.Asset() != "":
		return v.reportLostManifest(ctx, broken)
	default:
		v.Problems = append(v.Problems, broken.problem("restore it from a backup, or remove it from the store"))
	}
	return nil
}

func (v *verifier) reportLostManifest(ctx context.Context, broken *UnreadableError) error {
	remedy := "restore it from a backup, or delete the asset, and after that upload it again"
	last, err := v.lastInHistory(ctx, broken.Asset())
	if last > 0 {
		remedy += fmt.Sprintf(" or roll it back: 'voxkiln rollback %q %d' gives the last revision that is kept", broken.Asset(), last)
	}
	v.Problems = append(v.Problems, broken.problem(remedy))
	return err
}

// inspect returns a record, if it can be read or has been repaired. One that has gone is no problem.
func inspect[T any, R record[T]](ctx context.Context, v *verifier, key string, fix repair) (R, error) {
	r, _, err := read[T, R](ctx, v.store, key)
	if broken, ok := errors.AsType[*UnreadableError](err); ok {
		if err := v.report(ctx, broken, fix); err != nil || !v.Repair {
			return nil, err
		}
		r, _, err = read[T, R](ctx, v.store, key)
	}
	if errors.Is(err, ErrUnavailable) {
		return nil, err
	}
	return r, nil
}

// remove is the mender of what only saves work, or is past mending.
func (v *verifier) remove(ctx context.Context, key string, _ store.Version) error {
	return storeError(v.store.Delete(ctx, key))
}

func checkCache[T any, R record[T]](v *verifier, ctx context.Context, key string) error { //nolint:revive // It has a method's form.
	_, err := inspect[T, R](ctx, v, key, by(v.remove, "removed, as it only saves repeating work"))
	return err
}
