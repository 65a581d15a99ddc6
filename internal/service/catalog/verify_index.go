package catalog

import (
	"context"
	"fmt"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/service/search"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// checkIndex compares the stored index with the records of the assets whose ids start with a prefix.
// A store that has none has no problem: a front end builds one.
func (v *verifier) checkIndex(ctx context.Context, prefix string) error {
	if missing, err := v.lacks(ctx, rootKey); missing || err != nil {
		return err
	}
	ix := newIndex() // This process's own would hide what is wrong with the stored one.
	if err := v.withIndex(ctx, ix, func() {}); err != nil {
		return err
	}
	if ix.fault != nil {
		return v.report(ctx, ix.fault, func(ctx context.Context, _ *UnreadableError) (string, error) {
			return "rebuilt from the manifests", v.saveIndex(ctx, ix, ix.draft())
		})
	}
	derived, err := v.deriveTable(ctx, prefix)
	if err != nil {
		return err
	}
	wrong, err := v.stillWrong(ctx, ix, derived.Differences(ix.table, prefix))
	if len(wrong) == 0 {
		return err
	}
	const named = 5
	examples := wrong[:min(named, len(wrong))]
	fault := fmt.Sprintf("the search index is wrong about %s, such as %q", figures.Several(len(wrong), "asset"), examples)
	if !v.Repair {
		v.Problems = append(v.Problems, &voxkilnv1.Problem{File: rootKey, Message: fault + ": run 'voxkiln verify --repair'"})
		return nil
	}
	for _, asset := range wrong {
		if err := v.correctIndex(ctx, asset); err != nil {
			return err
		}
	}
	v.Repaired = append(v.Repaired, &voxkilnv1.Problem{File: rootKey, Message: fault + ": read from the manifests again"})
	return nil
}

// stillWrong leaves out the assets that differed only because they were changing. The
// others' records are the same before and after a refresh of the index, which still differs.
func (v *verifier) stillWrong(ctx context.Context, ix *index, assets []string) (wrong []string, _ error) {
	before, err := v.readEntries(ctx, assets)
	if err != nil {
		return nil, err
	}
	if err := v.withIndex(ctx, ix, func() {}); err != nil {
		return nil, err
	}
	after, err := v.readEntries(ctx, assets)
	if err != nil {
		return nil, err
	}
	for i, r := range after {
		steady := r.version == before[i].version && r.entry.Equal(before[i].entry)
		// An unreadable record is a problem already, and is no fault of the index.
		if steady && r.entry.State != search.Unreadable && !r.entry.Equal(ix.table.Get(assets[i])) {
			wrong = append(wrong, assets[i])
		}
	}
	return wrong, nil
}
