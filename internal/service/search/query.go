package search

import (
	"cmp"
	"slices"
	"strings"
)

// An Order is what a search sorts by. Entries that tie are in the order of their ids.
type Order string

// ByName is the byte order of the ids. The others put the newest or the largest first.
const (
	ByName Order = "name"
	ByDate Order = "date"
	BySize Order = "size"
	ByGPU  Order = "gpu"
)

// Orders lists every Order.
var Orders = []Order{ByName, ByDate, BySize, ByGPU}

// A Place is where an entry comes in an order. It still marks a point when that entry has changed or gone.
type Place struct {
	Rank int64
	ID   string
}

// Place returns an entry's.
func (o Order) Place(e *Entry) Place {
	switch o {
	case ByDate:
		return Place{-e.Time, e.ID}
	case BySize:
		return Place{-e.SizeBytes, e.ID}
	case ByGPU:
		return Place{-e.GPUBytes, e.ID}
	default:
		return Place{0, e.ID}
	}
}

// A Filter says which assets a search finds.
type Filter struct {
	// Text has words that an id must have, whatever their order, case, accents and separators.
	Text string
	// Tags must all be there, exactly.
	Tags []string
	// Deleted finds the deleted assets instead of the published ones.
	Deleted bool
}

// Admits reports whether an entry has the filter's state and tags.
func (f *Filter) Admits(e *Entry) bool {
	switch {
	case e.State == Absent, f.Deleted != (e.State == Deleted):
		return false
	case e.State == Unreadable:
		return true
	}
	return !slices.ContainsFunc(f.Tags, func(tag string) bool { return !slices.Contains(e.Tags, tag) })
}

// A Query asks for a page of a search.
type Query struct {
	Filter
	// Prefixes bounds the search to the ids that start with one of these. They are in order, and none starts another.
	Prefixes []string
	Order    Order
	Reverse  bool
	// The page starts after the place After, or if that is nil, after Offset entries. It has at most Limit.
	After         *Place
	Offset, Limit int
	// MostTags is how many tags to count.
	MostTags int
}

// A Result is a page of a search, and what is known of all its pages.
type Result struct {
	Entries []Entry
	// More says that entries follow the page.
	More  bool
	Total int
	// Tags has the commonest first.
	Tags []TagCount
}

// A TagCount says how many of the assets that were found have a tag.
type TagCount struct {
	Tag    string
	Assets int
}

// Search looks at every entry under the query's prefixes.
func (t *Table) Search(q Query) Result {
	q.Tags = distinct(q.Tags)
	words := phraseOf(q.Text)
	var found []*row
	for _, prefix := range q.Prefixes {
		for _, r := range t.under(prefix) {
			if q.Admits(&r.Entry) && words.finds(r) {
				found = append(found, r)
			}
		}
	}
	result := Result{Total: len(found), Tags: countTags(found, q.MostTags)}
	hits := q.sorted(found)
	if q.After == nil {
		hits = hits[min(q.Offset, len(hits)):]
	}
	result.More = len(hits) > q.Limit
	for _, h := range hits[:min(q.Limit, len(hits))] {
		result.Entries = append(result.Entries, found[h.at].Entry)
	}
	return result
}

// A hit is a row that was found, in a form that sorts with no look at the row.
type hit struct {
	rank int64
	at   int
}

// sorted takes rows in the order of their ids, and returns those that follow q.After in the query's order.
func (q *Query) sorted(rows []*row) []hit {
	direction := 1
	if q.Reverse {
		direction = -1
	}
	hits := make([]hit, 0, len(rows))
	for at, r := range rows {
		place := q.Order.Place(&r.Entry)
		if q.After == nil || direction*cmp.Or(cmp.Compare(place.Rank, q.After.Rank), strings.Compare(place.ID, q.After.ID)) > 0 {
			hits = append(hits, hit{place.Rank, at})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		if a.rank != b.rank {
			return direction * cmp.Compare(a.rank, b.rank)
		}
		return direction * (a.at - b.at)
	})
	return hits
}

func countTags(rows []*row, most int) []TagCount {
	if most == 0 {
		return nil
	}
	counts := map[string]int{}
	for _, r := range rows {
		for i, tag := range r.Tags {
			if !slices.Contains(r.Tags[:i], tag) { // An upload may give one twice.
				counts[tag]++
			}
		}
	}
	tags := make([]TagCount, 0, len(counts))
	for tag, assets := range counts {
		tags = append(tags, TagCount{tag, assets})
	}
	slices.SortFunc(tags, func(a, b TagCount) int { return cmp.Or(b.Assets-a.Assets, strings.Compare(a.Tag, b.Tag)) })
	return tags[:min(most, len(tags))]
}
