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

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Rank, other.Rank), strings.Compare(p.ID, other.ID))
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

// Search looks at every entry under the query's prefixes, once.
func (t *Table) Search(q Query) (result Result) {
	q.Tags = distinct(q.Tags)
	words := phraseOf(q.Text)
	if q.After != nil {
		q.Offset = 0
	}
	first := ranking{direction: 1, size: min(q.Offset, len(t.rows)) + q.Limit + 1} // One more shows whether a page follows.
	first.hits = make([]hit, 0, min(2*first.size, len(t.rows)))
	if q.Reverse {
		first.direction = -1
	}
	counts := make([]int, len(t.tags))
	for _, prefix := range q.Prefixes {
		from, to := t.span(prefix)
		for at := from; at < to; at++ {
			r := t.rows[at]
			if !q.Admits(&r.Entry) || !words.finds(r) {
				continue
			}
			result.Total++
			for _, number := range r.tagNumbers {
				counts[number]++
			}
			if place := q.Order.Place(&r.Entry); q.After == nil || first.direction*place.compare(*q.After) > 0 {
				first.offer(hit{place.Rank, at})
			}
		}
	}
	first.trim()
	hits := first.hits[min(q.Offset, len(first.hits)):]
	result.More = len(hits) > q.Limit
	for _, h := range hits[:min(q.Limit, len(hits))] {
		result.Entries = append(result.Entries, t.rows[h.at].Entry)
	}
	result.Tags = t.commonest(counts, q.MostTags)
	return result
}

// A hit is a row that was found, in a form that sorts with no look at the row.
type hit struct {
	rank int64
	at   int
}

// A ranking keeps the first hits of an order, which costs far less than sorting them all.
type ranking struct {
	direction, size int
	hits            []hit
	// last, once hits have been dropped, is the last of those that stayed.
	last *hit
}

func (r *ranking) compare(a, b hit) int {
	if a.rank != b.rank {
		return r.direction * cmp.Compare(a.rank, b.rank)
	}
	return r.direction * (a.at - b.at)
}

func (r *ranking) offer(h hit) {
	if r.last != nil && r.compare(h, *r.last) > 0 {
		return
	}
	r.hits = append(r.hits, h)
	if len(r.hits) == 2*r.size {
		r.trim()
		r.last = new(r.hits[r.size-1])
	}
}

func (r *ranking) trim() {
	slices.SortFunc(r.hits, r.compare)
	r.hits = r.hits[:min(r.size, len(r.hits))]
}

// commonest takes the count of each tag by its number.
func (t *Table) commonest(counts []int, most int) (tags []TagCount) {
	if most == 0 {
		return nil
	}
	for number, assets := range counts {
		if assets > 0 {
			tags = append(tags, TagCount{t.tags[number], assets})
		}
	}
	slices.SortFunc(tags, func(a, b TagCount) int { return cmp.Or(b.Assets-a.Assets, strings.Compare(a.Tag, b.Tag)) })
	return tags[:min(most, len(tags))]
}
