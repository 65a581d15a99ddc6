package build

import (
	"context"
	"path/filepath"
	"slices"
	"time"
)

// settle waits until each file of an attempt has been left alone for a while, so that one which was half written is seen to change.
// A failure is a likely sign of that, so it is doubted for longer.
func (r *run) settle(ctx context.Context, a *attempt) {
	quiet := r.Settle
	if a.err != nil && !a.same && r.hasFiles(ctx, a.Files) {
		quiet *= 3
	}
	for name := range a.Files {
		if awaitQuiet(ctx, filepath.Join(r.project.Sources, name), quiet, r.Settle) {
			quiet = r.Settle
		}
	}
}

// awaitQuiet waits until a file has not changed for some time, or for a shorter one once it is seen to. It reports whether it was.
func awaitQuiet(ctx context.Context, path string, quiet, shorter time.Duration) (changed bool) {
	last, err := stampOf(path)
	since := time.Unix(0, min(last.Changed, time.Now().UnixNano())) // A file server's clock may be ahead.
	for err == nil && time.Since(since) < quiet {
		select {
		case <-time.After(shorter / 10):
		case <-ctx.Done():
			return changed
		}
		var now stamp
		if now, err = stampOf(path); now != last {
			last = now
			since = time.Now()
			quiet = shorter
			changed = true
		}
	}
	return changed
}

// stillGone returns those of some ids that the project lacks after a while too, since a program may save by removing the old file first.
func (r *run) stillGone(ctx context.Context, ids []string) ([]string, error) {
	if r.Settle == 0 || len(ids) == 0 {
		return ids, nil
	}
	select {
	case <-time.After(r.Settle):
	case <-ctx.Done():
	}
	plan, err := r.project.Plan(ctx)
	if err != nil {
		return nil, err
	}
	gone := r.tree.gone(plan.Assets)
	return slices.DeleteFunc(ids, func(id string) bool {
		_, still := slices.BinarySearch(gone, id)
		return !still
	}), nil
}
