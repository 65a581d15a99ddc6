package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// checkAsset checks a manifest record, and the revisions and files that it keeps.
func (v *verifier) checkAsset(ctx context.Context, key string) error {
	current, err := inspect[Revision](ctx, v, key, v.repairManifest)
	if current == nil {
		return err
	}
	asset := current.Manifest.GetAsset()
	repaired := len(v.Repaired)
	doubtful, err := v.crossCheck(ctx, key, v.judgeManifest)
	if err == nil && len(v.Repaired) > repaired {
		current, err = v.standing(ctx, asset)
	}
	if err != nil {
		return err
	}
	if !doubtful { // Otherwise its number and content must not spread.
		err = errors.Join(v.checkNumbering(ctx, asset, current.Manifest.GetRevision()), v.checkCopyOf(ctx, current))
	}
	if !current.deleted {
		v.Assets++
		err = errors.Join(err, v.checkFiles(ctx, current, true))
	}
	return errors.Join(err, eachPage(ctx, v.store, historyPrefix(asset), func(infos []store.Info) error {
		for _, info := range infos {
			if err := v.checkFormer(ctx, current, info.Key); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (v *verifier) checkFormer(ctx context.Context, current *Revision, key string) error {
	number := numberOf(key)
	former, err := inspect[Revision](ctx, v, key, v.repairFormer)
	if former == nil || number < current.floor || number >= current.Manifest.GetRevision() {
		return err
	}
	repaired := len(v.Repaired)
	_, err = v.crossCheck(ctx, key, v.judgeByOrigin)
	if err == nil && len(v.Repaired) > repaired {
		former, _, err = read[Revision](ctx, v.store, key)
	}
	if err != nil {
		return err
	}
	return v.checkFiles(ctx, former, false)
}

// repairManifest restores a manifest record from its copy, or else from the last job that published one.
func (v *verifier) repairManifest(ctx context.Context, broken *UnreadableError) (string, error) {
	if err := v.mendManifest(ctx, broken.Key, broken.version); !errors.Is(err, ErrNotFound) {
		return "restored from its copy", err
	}
	asset := assetOf(broken.Key)
	number, err := v.lastMade(ctx, asset)
	if err != nil {
		return "", err
	}
	replaced, err := v.lastInHistory(ctx, asset)
	if err != nil {
		return "", err
	}
	if number <= replaced { // A rollback or a deletion came after it.
		return "", ErrNotFound
	}
	r, err := v.fromJob(ctx, asset, number)
	if err != nil {
		return "", err
	}
	r.replaced = replaced
	return "rebuilt from the job that published it; check its tags", replace(ctx, v.store, broken.Key, r, broken.version)
}

// lastMade returns the highest number that a job which still has a record published for an asset, or 0.
func (v *verifier) lastMade(ctx context.Context, asset string) (last uint32, err error) {
	err = v.indexJobs(ctx)
	prefix := historyPrefix(asset)
	for key := range v.made {
		if strings.HasPrefix(key, prefix) {
			last = max(last, numberOf(key))
		}
	}
	return last, err
}

func (v *verifier) repairFormer(ctx context.Context, broken *UnreadableError) (string, error) {
	r, err := v.fromJob(ctx, assetOf(broken.Key), numberOf(broken.Key))
	if errors.Is(err, ErrNotFound) {
		return "removed, as nothing else records that revision", v.remove(ctx, broken.Key, broken.version)
	} else if err != nil {
		return "", err
	}
	return "rebuilt from the job that published it", replace(ctx, v.store, broken.Key, r, broken.version)
}

// checkNumbering sees that an asset has a head, which is not behind a number that is taken. checkHead reports one that is damaged.
func (v *verifier) checkNumbering(ctx context.Context, asset string, taken uint32) error {
	key := headKey(asset)
	switch h, _, err := read[head](ctx, v.store, key); {
	case errors.Is(err, ErrUnavailable):
		return err
	case errors.Is(err, ErrNotFound):
		return v.report(ctx, missingRecord(key), v.repairHead(taken))
	case err == nil && h.revision < taken:
		behind := fmt.Errorf("it has counted to %d, but revision %d exists", h.revision, taken)
		return v.report(ctx, &UnreadableError{Key: key, cause: behind, legible: true}, v.repairHead(taken))
	}
	return nil
}

func (v *verifier) repairHead(taken uint32) repair {
	return func(ctx context.Context, broken *UnreadableError) (string, error) {
		_, err := v.head(ctx, assetOf(broken.Key), taken)
		return "rebuilt from the asset's revisions and jobs", err
	}
}

// checkHead also finds an asset that has been published, and has lost its manifest record.
func (v *verifier) checkHead(ctx context.Context, key string) error {
	if _, err := inspect[head](ctx, v, key, v.repairHead(0)); err != nil {
		return err
	}
	asset := assetOf(key)
	missing, err := v.lacks(ctx, manifestKey(asset))
	if !missing {
		return err
	}
	if kept, _, _ := read[spare](ctx, v.store, copyKey(asset)); kept != nil && kept.first() {
		return nil
	}
	uncopied, copyErr := v.lacks(ctx, copyKey(asset))
	replaced, historyErr := v.lastInHistory(ctx, asset)
	made, jobErr := v.lastMade(ctx, asset)
	if err := errors.Join(copyErr, historyErr, jobErr); err != nil || uncopied && replaced == 0 && made == 0 {
		return err
	}
	missing, err = v.lacks(ctx, manifestKey(asset)) // Its first job may have published it meanwhile.
	if !missing {
		return err
	}
	if err := v.report(ctx, missingRecord(manifestKey(asset)), v.repairManifest); err != nil {
		return err
	}
	return v.checkAsset(ctx, manifestKey(asset))
}

// checkCopyOf has a repair write a copy that is missing or behind. Neither is a problem: the first release kept none.
func (v *verifier) checkCopyOf(ctx context.Context, current *Revision) error {
	if !v.Repair {
		return nil
	}
	_, _, err := read[spare](ctx, v.store, copyKey(current.Manifest.GetAsset()))
	if errors.As(err, new(*UnreadableError)) { // checkCopy reports it.
		return nil
	}
	return v.keepCopy(ctx, current)
}

func (v *verifier) checkCopy(ctx context.Context, key string) error {
	_, err := inspect[spare](ctx, v, key, func(ctx context.Context, _ *UnreadableError) (string, error) {
		current, _, err := read[Revision](ctx, v.store, manifestKey(assetOf(key)))
		if err != nil {
			return "", err
		}
		return "copied from the manifest again", v.keepCopy(ctx, current)
	})
	return err
}

func (v *verifier) checkFiles(ctx context.Context, r *Revision, current bool) error {
	remedy := "upload the same source again to restore it"
	err := v.checkFile(ctx, r, "source", sourcePrefix, r.Input.Source, remedy)
	remedy = "restore it from a backup, or do not roll back to this revision"
	if current {
		remedy = "run 'voxkiln reexport' on the asset"
	}
	for _, a := range r.Manifest.GetArtifacts() {
		err = errors.Join(err, v.checkFile(ctx, r, a.Name, artifactPrefix, BlobOf(a), remedy))
	}
	return err
}

func (v *verifier) checkFile(ctx context.Context, r *Revision, name, prefix string, blob Blob, remedy string) error {
	key := fmt.Sprint(prefix, blob)
	err, checked := v.faults[key]
	if !checked {
		v.Files++
		err = v.checkBlob(ctx, prefix, blob)
		v.faults[key] = err
	}
	if errors.Is(err, ErrNotFound) {
		err = errors.New("it is missing")
	} else if !errors.Is(err, ErrDamaged) {
		return storeError(err)
	}
	problem := &voxkilnv1.Problem{Asset: r.Manifest.GetAsset(), Revision: r.Manifest.GetRevision(), File: name}
	// An import's model is stored both as its source and as its artifact.
	twin := map[string]string{sourcePrefix: artifactPrefix, artifactPrefix: sourcePrefix}[prefix]
	if v.Repair && v.checkBlob(ctx, twin, blob) == nil {
		v.faults[key] = nil
		problem.Message = fmt.Sprintf("%v: restored from the same bytes in %s", err, twin)
		v.Repaired = append(v.Repaired, problem)
		return v.copyBlob(ctx, twin, prefix, blob)
	}
	problem.Message = fmt.Sprintf("%v: %s", err, remedy)
	v.Problems = append(v.Problems, problem)
	return nil
}

func (v *verifier) checkBlob(ctx context.Context, prefix string, blob Blob) error {
	if v.Quick {
		return v.checkSize(ctx, prefix, blob)
	}
	return v.copyOut(ctx, prefix, blob, io.Discard)
}

func (c *Catalog) checkSize(ctx context.Context, prefix string, blob Blob) error {
	if !checksum.Valid(blob.SHA256) {
		return ErrNotFound
	}
	info, err := c.store.Stat(ctx, prefix+blob.SHA256)
	if err == nil && info.Size != blob.Size {
		return fmt.Errorf("%w: it has %d bytes, and should have %d", ErrDamaged, info.Size, blob.Size)
	}
	return storeError(err)
}
