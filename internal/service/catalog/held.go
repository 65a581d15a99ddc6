package catalog

import (
	"context"
	"errors"
	"io"
	"time"
)

// sourceGrant names a source among a digest's hashes. It lets a scope bake the source, and not download it.
func sourceGrant(sha256 string) string { return "source " + sha256 }

// OpenSource streams a stored source for a new upload of an asset, and the caller checks its hash. A caller with
// prefixes finds only those of its own revisions and jobs, so that it learns nothing of what others have stored.
func (c *Catalog) OpenSource(ctx context.Context, asset, sha256 string) (io.ReadCloser, error) {
	if err := c.checkSourceGrant(ctx, asset, sha256); err != nil {
		return nil, err
	}
	body, _, err := c.open(ctx, sourcePrefix, sha256)
	return body, err
}

// checkSourceGrant searches the whole scope at most once in a grantLife, as a push asks for a thousand sources that are new.
// So it may miss one that another front end has just taken for another asset, which is then sent again.
func (c *Catalog) checkSourceGrant(ctx context.Context, asset, sha256 string) error {
	scope := CallerOf(ctx).Scope
	wanted := grant{scope.Key("grant"), sourceGrant(sha256)}
	if scope.Whole() || c.granted(wanted) {
		return nil
	}
	if had, err := c.hadSource(ctx, asset, sha256); had || err != nil {
		return err
	}
	searched := grant{wanted.scope, "every source"}
	if c.granted(searched) {
		return ErrNotFound
	}
	start := time.Now()
	err := c.searchScope(ctx, wanted)
	if errors.Is(err, ErrNotFound) {
		c.grants.set(searched, start)
	}
	return err
}

// hadSource reports whether one of an asset's latest uploads had a source.
func (c *Catalog) hadSource(ctx context.Context, asset, sha256 string) (bool, error) {
	if asset == "" {
		return false, nil
	}
	h, err := c.head(ctx, asset, 0)
	if err != nil {
		return false, err
	}
	for i := len(h.uploads) - 1; i >= 0; i-- {
		job, err := c.Job(ctx, h.uploads[i].Job)
		if errors.Is(err, ErrUnavailable) {
			return false, err
		}
		if err == nil && job.Input.Source.SHA256 == sha256 {
			return true, nil
		}
	}
	return false, nil
}

// grantSource notes that the caller has sent a source.
func (c *Catalog) grantSource(ctx context.Context, sha256 string) {
	if scope := CallerOf(ctx).Scope; !scope.Whole() {
		c.grants.set(grant{scope.Key("grant"), sourceGrant(sha256)}, time.Now())
	}
}
