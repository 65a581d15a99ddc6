// Package disjoint joins numbered items into sets.
package disjoint

// Sets holds each item's parent. A set's root is its lowest item.
type Sets[N int | int32 | uint32] []N

// New returns n items, each in a set of its own.
func New[N int | int32 | uint32](n int) Sets[N] {
	s := make(Sets[N], n)
	for i := range s {
		s[i] = N(i)
	}
	return s
}

// Root returns the root of an item's set.
func (s Sets[N]) Root(x N) N {
	for s[x] != x {
		s[x] = s[s[x]]
		x = s[x]
	}
	return x
}

// Join makes one set of two items', and reports whether they were apart.
func (s Sets[N]) Join(a, b N) bool {
	a, b = s.Root(a), s.Root(b)
	s[max(a, b)] = min(a, b)
	return a != b
}
