package catalog

import (
	"context"
	"encoding/base64"
	"errors"
	"iter"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
	// maxPageBytes keeps a page under the 4 MiB that gRPC clients accept by default.
	maxPageBytes = 3 << 20
	// maxScanned bounds the work of one call when a filter rejects most records.
	maxScanned    = 2000
	parallelReads = 8
	// maxSieved is the most keys that a sieve is given at once.
	maxSieved = 5000
)

// ErrPageToken refuses a token that the same listing did not give.
var ErrPageToken = errors.New("the page token is not from this listing: pass on the previous page's token unchanged")

const longestKey = 1024

var recordKeyPattern = regexp.MustCompile(`^[a-z0-9_~/-]+(\.revisions/\d{10})?\.json$`)

// A Page selects part of a listing. A page may be short without being the last,
// which is the one whose next token is empty.
type Page struct {
	// Size is 50 when zero, and at most 500.
	Size int
	// Token is empty for the first page.
	Token string
	// Unreadable is told of each record that the page passes over. If it is nil, the first fails the listing.
	Unreadable func(*UnreadableError)
	// mend, if it is set, is tried on each damaged record first.
	mend mender
	// ranges, unless it is nil, narrows the listing to the keys that start with one of these, which are in order.
	ranges []string
	// sieve, if it is set, removes the objects that the caller may not know of. They show in no token, and end no page.
	sieve func([]store.Info) ([]store.Info, error)
}

func (p Page) size() int {
	if p.Size <= 0 {
		return defaultPageSize
	}
	return min(p.Size, maxPageSize)
}

// after returns the last key of the previous page.
func (p Page) after(prefix string) (string, error) {
	if p.Token == "" {
		return "", nil
	}
	key, err := base64.RawURLEncoding.DecodeString(p.Token)
	if err != nil || len(key) > longestKey || !recordKeyPattern.Match(key) || !strings.HasPrefix(string(key), prefix) {
		return "", ErrPageToken
	}
	return string(key), nil
}

// list returns a page of the records under prefix that keep accepts.
func list[T any, R record[T]](ctx context.Context, s store.Store, prefix string, page Page, keep func(R) bool) ([]R, string, error) {
	after, err := page.after(prefix)
	if err != nil {
		return nil, "", err
	}
	var kept []R
	var keptBytes int64
	scanned := 0
	batch := max(page.size(), parallelReads) + 1 // One more shows whether a page follows.
	if page.ranges == nil {
		page.ranges = []string{prefix}
	}
	for last := after; ; {
		infos, err := listRanges(ctx, s, page.ranges, last, batch)
		if err != nil {
			return nil, "", err
		}
		listed := len(infos)
		if listed > 0 {
			last = infos[listed-1].Key
		}
		if page.sieve != nil {
			infos, err = page.sieve(infos)
			if err != nil {
				return nil, "", err
			}
		}
		for some := range runs(infos, max(page.size(), parallelReads)+1) {
			records, unreadable, err := readAll[T, R](ctx, s, some)
			if err != nil {
				return nil, "", err
			}
			for i, r := range records {
				if len(kept) == page.size() || scanned == maxScanned || len(kept) > 0 && keptBytes+some[i].Size > maxPageBytes {
					return kept, tokenAfter(after), nil
				}
				if unreadable[i] != nil && page.mend != nil {
					r, err = readMended[T, R](ctx, s, some[i].Key, page.mend)
					if err == nil {
						unreadable[i] = nil
					}
				}
				switch {
				case unreadable[i] != nil && page.Unreadable == nil:
					return nil, "", unreadable[i]
				case unreadable[i] != nil:
					page.Unreadable(unreadable[i])
				case r != nil && keep(r):
					kept = append(kept, r)
					keptBytes += some[i].Size
				}
				scanned++
				after = some[i].Key
			}
		}
		if listed < batch {
			return kept, "", nil
		}
		if page.sieve != nil {
			batch = min(2*batch, maxSieved)
		}
	}
}

// listRanges is listOwn for several prefixes, which are in order.
func listRanges(ctx context.Context, s store.Store, prefixes []string, after string, limit int) (infos []store.Info, _ error) {
	for i := 0; i < len(prefixes) && len(infos) < limit; i++ {
		more, err := listOwn(ctx, s, prefixes[i], after, limit-len(infos))
		if err != nil {
			return nil, err
		}
		infos = append(infos, more...)
	}
	return infos, nil
}

// runs splits objects into those to read at once: at most n, and little more than fills a page.
// A manifest of many parts takes a megabyte, so a count alone does not bound the memory.
func runs(infos []store.Info, n int) iter.Seq[[]store.Info] {
	return func(yield func([]store.Info) bool) {
		for len(infos) > 0 {
			count := 0
			for size := int64(0); count < min(n, len(infos)) && size <= maxPageBytes; count++ {
				size += infos[count].Size
			}
			if !yield(infos[:count]) {
				return
			}
			infos = infos[count:]
		}
	}
}

func tokenAfter(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }

// readAll gives each object's record, or why it is unreadable, or neither if it has gone since it was listed.
func readAll[T any, R record[T]](ctx context.Context, s store.Store, infos []store.Info) ([]R, []*UnreadableError, error) {
	records := make([]R, len(infos))
	unreadable := make([]*UnreadableError, len(infos))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, info := range infos {
		group.Go(func() (err error) {
			records[i], _, err = read[T, R](ctx, s, info.Key)
			if errors.Is(err, ErrNotFound) || errors.As(err, &unreadable[i]) {
				return nil
			}
			return err
		})
	}
	return records, unreadable, group.Wait()
}

// eachPage visits every object under prefix, in the order of their keys.
func eachPage(ctx context.Context, s store.Store, prefix string, visit func([]store.Info) error) error {
	const batch = 1000
	for after := ""; ; {
		infos, err := listOwn(ctx, s, prefix, after, batch)
		if err != nil {
			return err
		}
		if len(infos) == batch {
			after = infos[batch-1].Key
		}
		if err := visit(infos); err != nil || len(infos) < batch {
			return err
		}
	}
}

// eachRecord visits every record under prefix. It gives one that is unreadable to broken.
func eachRecord[T any, R record[T]](
	ctx context.Context, s store.Store, prefix string, visit func(R, store.Info) error, broken func(*UnreadableError, store.Info) error,
) error {
	return eachPage(ctx, s, prefix, func(infos []store.Info) error {
		for some := range runs(infos, len(infos)) {
			records, unreadable, err := readAll[T, R](ctx, s, some)
			for i := 0; err == nil && i < len(records); i++ {
				if unreadable[i] != nil {
					err = broken(unreadable[i], some[i])
				} else if records[i] != nil {
					err = visit(records[i], some[i])
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
