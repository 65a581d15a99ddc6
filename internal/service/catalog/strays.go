package catalog

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// isOwn reports whether the catalog could have written a key. Any other is a stray, such as a backup or an editor's swap file.
func isOwn(key string) bool {
	folder, name, _ := strings.Cut(key, "/")
	switch prefix := folder + "/"; prefix {
	case sourcePrefix, artifactPrefix:
		return checksum.Valid(name)
	case headPrefix, manifestPrefix, copyPrefix:
		asset := assetOf(key)
		return asset != "" && name == escapeID(asset)+".json"
	case revisionPrefix:
		return numberOf(key) > 0 && key == revisionKey(assetOf(key), numberOf(key))
	case jobPrefix, batchPrefix:
		return idOf(key) != "" && key == newestFirst(prefix, idOf(key))
	case batchItemPrefix:
		id := path.Dir(name)
		return isID(id) && (key == planKey(id) || key == sheetKey(id, numberOf(key)))
	case requestPrefix, resultPrefix:
		hash, isJSON := strings.CutSuffix(name, ".json")
		return isJSON && checksum.Valid(hash)
	case openPrefix:
		lane, id, _ := strings.Cut(name, "/")
		round, isRound := roundOf(id)
		return slices.Contains(Lanes, Lane(lane)) && isID(id) || isRound && key == round.marker() || isEventKey(key)
	case indexPrefix:
		return isIndexKey(key)
	case uploadPrefix:
		return isUploadKey(key)
	case doomedPrefix:
		blob, id, _ := strings.Cut(name, ".")
		return isID(name) || isID(id) && checksum.Valid(path.Base(blob)) && isOwn(blob)
	}
	return key == wantedKey
}

// roundOf reads the last segment of a round's marker.
func roundOf(name string) (Round, bool) {
	id, digits, _ := strings.Cut(name, ".")
	number, err := strconv.ParseUint(digits, 10, 32)
	return Round{Batch: id, Number: uint32(number)}, err == nil && isID(id)
}

// listOwn is the store's List without the strays. Every listing goes through it, so none is ever read or removed.
func listOwn(ctx context.Context, s store.Store, prefix, after string, limit int) (own []store.Info, _ error) {
	for {
		infos, err := s.List(ctx, prefix, after, limit)
		if err != nil {
			return nil, storeError(err)
		}
		for _, info := range infos {
			after = info.Key
			if isOwn(info.Key) && len(own) < limit {
				own = append(own, info)
			}
		}
		if len(infos) < limit || len(own) == limit {
			return own, nil
		}
	}
}

// nameStrays reports the first strays, and counts the rest.
func (v *verifier) nameStrays(ctx context.Context) error {
	const most = 1000
	count := 0
	err := v.store.Walk(ctx, func(name string) {
		if isOwn(name) {
			return
		}
		count++
		if count <= most {
			message := fmt.Sprintf("%q is not voxkiln's, and is ignored: move it out of the store", name)
			v.Strays = append(v.Strays, &voxkilnv1.Problem{File: strings.ToValidUTF8(name, "\uFFFD"), Message: message})
		}
	})
	if count > most {
		message := fmt.Sprintf("%d more files are not voxkiln's: move those above out of the store, and verify again", count-most)
		v.Strays = append(v.Strays, &voxkilnv1.Problem{Message: message})
	}
	return storeError(err)
}
