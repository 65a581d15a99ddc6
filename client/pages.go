package client

import (
	"iter"

	"google.golang.org/grpc/codes"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// pages yields the items of each page in turn. Only an empty token ends the
// list, since a filtered page may be empty without being the last.
func pages[T any](first string, fetch func(token string) (items []*T, next string, err error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for token := first; ; {
			items, next, err := fetch(token)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			token = next
			if token == "" {
				return
			}
		}
	}
}

// A listingPage is a response that may have passed over unreadable records.
type listingPage interface {
	GetNextPageToken() string
	GetProblems() []*voxkilnv1.Problem
}

// listing is pages that, after the last item, yields an error if any record was passed over.
func listing[T any](first string, fetch func(token string) ([]*T, listingPage, error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		var problems []*voxkilnv1.Problem
		for item, err := range pages(first, func(token string) ([]*T, string, error) {
			items, page, err := fetch(token)
			problems = append(problems, page.GetProblems()...)
			return items, page.GetNextPageToken(), err
		}) {
			if !yield(item, err) || err != nil {
				return
			}
		}
		if len(problems) == 1 {
			yield(nil, errorf(codes.DataLoss, "the listing is incomplete: %s", problems[0].Message))
		} else if len(problems) > 1 {
			yield(nil, errorf(codes.DataLoss, "the listing lacks %d records. For one, %s", len(problems), problems[0].Message))
		}
	}
}
