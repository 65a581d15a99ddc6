package catalog

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/search"
)

// A Listed asset is one that a search found.
type Listed struct {
	// Revision is the one that is published, or that a deleted asset had last.
	*Revision
	// Change is the same, or that asset's deletion.
	Change *Revision
}

// Found is a page of a search.
type Found struct {
	Assets []Listed
	// Next is the next page's token.
	Next string
	// Total and Tags are about all the pages.
	Total int
	Tags  []search.TagCount
}

// Search returns a page of the caller's assets whose ids start with prefix. It finds every change that was made before the call,
// by any process. It sets the query's Prefixes, After and Limit itself. The page must have Unreadable.
func (c *Catalog) Search(ctx context.Context, prefix string, q search.Query, page Page) (_ *Found, err error) {
	q.Order = cmp.Or(q.Order, search.ByName)
	q.Prefixes = CallerOf(ctx).Scope.Under(prefix)
	q.Limit = page.size()
	q.After, err = placeIn(page.Token, q, prefix)
	if err != nil {
		return nil, err
	}
	var table *search.Table
	untidy := true // After a failure too, since KeepIndex can finish a build that this caller gave up on.
	err = c.withIndex(ctx, c.index, func() {
		table = c.index.table
		untidy = c.index.untidy() || len(c.index.notices) > len(c.index.spent)
	})
	if untidy {
		c.indexWork.Send()
	}
	if err != nil {
		return nil, err
	}
	result := table.Search(q)
	found := &Found{Total: result.Total, Tags: result.Tags}
	taken, err := c.fill(ctx, found, result.Entries, q.Filter, page)
	if err != nil {
		return nil, err
	}
	if result.More || taken < len(result.Entries) {
		found.Next = tokenFor(q, q.Order.Place(&result.Entries[taken-1]))
	}
	return found, nil
}

// fill reads the records of as many entries as fit in a page, and returns how many that is.
func (c *Catalog) fill(ctx context.Context, found *Found, entries []search.Entry, filter search.Filter, page Page) (taken int, _ error) {
	size := 0
	for some := range slices.Chunk(entries, parallelReads) {
		readings := make([]*reading, len(some))
		var group errgroup.Group
		for i, e := range some {
			group.Go(func() (err error) {
				readings[i], err = c.confirm(ctx, e)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		for _, r := range readings {
			switch {
			case !filter.Admits(&r.entry):
				found.Total--
			case r.broken != nil:
				page.Unreadable(r.broken)
			default:
				size += proto.Size(r.shown.Manifest)
				if size > maxPageBytes && len(found.Assets) > 0 {
					return taken, nil
				}
				found.Assets = append(found.Assets, Listed{r.shown, r.current})
			}
			taken++
		}
	}
	return taken, nil
}

// confirm reads the records behind an entry, and corrects the index if they say otherwise.
func (c *Catalog) confirm(ctx context.Context, e search.Entry) (*reading, error) {
	r, err := c.readEntry(ctx, e.ID)
	if err == nil && !r.entry.Equal(e) {
		_ = c.correctIndex(ctx, e.ID) // The page is right without it.
	}
	return r, err
}

func orderOf(q search.Query) string { return fmt.Sprintf("%s %t ", q.Order, q.Reverse) }

func tokenFor(q search.Query, last search.Place) string {
	return tokenAfter(fmt.Sprintf("%s%d %s", orderOf(q), last.Rank, last.ID))
}

// placeIn is the inverse of tokenFor. It returns nil for the first page.
func placeIn(token string, q search.Query, prefix string) (*search.Place, error) {
	if token == "" {
		return nil, nil
	}
	text, textErr := base64.RawURLEncoding.DecodeString(token)
	place, sameOrder := strings.CutPrefix(string(text), orderOf(q))
	digits, id, _ := strings.Cut(place, " ")
	rank, rankErr := strconv.ParseInt(digits, 10, 64)
	if errors.Join(textErr, rankErr) != nil || !sameOrder || !strings.HasPrefix(id, prefix) {
		return nil, ErrPageToken
	}
	return &search.Place{Rank: rank, ID: id}, nil
}
