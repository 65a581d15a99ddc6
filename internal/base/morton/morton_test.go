package morton_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/base/morton"
)

func TestCodesInterleaveAndSortStably(t *testing.T) {
	if got := morton.Code(0b11, 0b10, morton.Cells+1); got != 0b011_101 {
		t.Errorf("the code is %b", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 300, 100_000} {
		items := make([]uint32, n)
		codes := make([]uint32, n)
		for i := range items {
			items[i] = uint32(i)
			codes[i] = morton.Code(random.Uint32()&0x303, random.Uint32()&0x111, random.Uint32())
		}
		want := slices.Clone(items)
		got := make([]uint32, n)
		slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(codes[a], codes[b]) })
		sorted := make([]uint32, n)
		morton.Sort(got, sorted, items, codes)
		if !slices.Equal(got, want) || !slices.IsSorted(sorted) {
			t.Errorf("%d items are out of order", n)
		}
	}
}
