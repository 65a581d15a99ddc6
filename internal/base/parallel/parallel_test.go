package parallel_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

func TestRangesCoverEachItemOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, n := range []int{0, 1, 7, 8, 9, 1000} {
		visits := make([]int, n)
		parallel.Ranges(n, 8, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d items: %v", n, visits)
		}
	}
}

func TestAPanicResumesInTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for name, call := range map[string]func(){
		"Each":  func() { parallel.Each(100, func(int) { panic("broken") }) },
		"Start": parallel.Start(func() { panic("broken") }),
	} {
		func() {
			defer func() {
				if cause := recover(); cause != "broken" {
					t.Errorf("%s: recovered %v", name, cause)
				}
			}()
			call()
		}()
	}
}
