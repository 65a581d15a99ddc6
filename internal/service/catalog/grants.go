package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

// grantLife is how long the sight of a hash in one of a scope's records lets the scope read that artifact.
const grantLife = time.Minute

type grant struct{ scope, sha256 string }

// errGranted ends a search.
var errGranted = errors.New("the artifact is the scope's")

// CheckGrant returns ErrNotFound unless an artifact is one that the caller may read: a file of a kept revision, or a view,
// of an asset in its scope. It never looks at the artifact, so neither its answer nor its time shows what others have stored.
func (c *Catalog) CheckGrant(ctx context.Context, sha256 string) error {
	scope := CallerOf(ctx).Scope
	if scope.Whole() {
		return nil
	} else if !checksum.Valid(sha256) {
		return ErrNotFound
	}
	wanted := grant{scope.Key("grant"), sha256}
	if c.granted(wanted) {
		return nil
	}
	return c.searchScope(ctx, wanted)
}

// searchScope returns ErrNotFound unless one of the caller's records has a grant.
func (c *Catalog) searchScope(ctx context.Context, wanted grant) error {
	scope := CallerOf(ctx).Scope
	// A loader asks for many files at once, and one search serves them all.
	entry, _ := c.searches.LoadOrStore(wanted.scope, semaphore.NewWeighted(1))
	search := entry.(*semaphore.Weighted)
	if err := search.Acquire(ctx, 1); err != nil {
		return err
	}
	defer search.Release(1)
	if c.granted(wanted) {
		return nil
	}
	// A revision enters the history before it leaves the manifest, so this order misses none.
	err := searchGrants[Revision](ctx, c, wanted, append(scope.ranges(manifestPrefix, ""), scope.ranges(revisionPrefix, "")...))
	if err == nil {
		err = searchGrants[Job](ctx, c, wanted, []string{jobPrefix})
	}
	switch {
	case errors.Is(err, errGranted):
		return nil
	case err == nil:
		return ErrNotFound
	}
	return err
}

func (c *Catalog) granted(g grant) bool {
	seen, found := c.grants.get(g)
	return found && time.Since(seen) < grantLife
}

// searchGrants notes the grants of the caller's records under some prefixes, and returns errGranted once it has found one.
func searchGrants[T any, R digestible[T]](ctx context.Context, c *Catalog, wanted grant, prefixes []string) error {
	for _, prefix := range prefixes {
		err := eachPage(ctx, c.store, prefix, func(infos []store.Info) error {
			_, hashes, err := visible[T, R](ctx, c, CallerOf(ctx).Scope, infos)
			for _, hash := range hashes {
				c.grants.set(grant{wanted.scope, hash}, time.Now())
			}
			if slices.Contains(hashes, wanted.sha256) {
				return errGranted
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
