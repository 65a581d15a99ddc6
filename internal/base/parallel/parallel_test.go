package parallel_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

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

const threads = 4

// barrier returns a function that returns once every thread has called it. Without one, a
// caller finishes a small loop before its helpers start, and the race detector sees one thread.
// In a synctest bubble, a barrier that too few threads reach fails the test at once.
func barrier() (await func()) {
	var arrived sync.WaitGroup
	arrived.Add(threads)
	return func() {
		arrived.Done()
		arrived.Wait()
	}
}

// The tests below share plain variables, so that the race detector checks the ordering that the package promises.

func TestWritesOfAllThreadsReachTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	synctest.Test(t, func(t *testing.T) {
		await := barrier()
		values := []int{1, 2, 3, 4}
		parallel.Each(threads, func(i int) {
			await()
			time.Sleep(time.Duration(i) * time.Second)
			values[i] *= 10
		})
		if want := []int{10, 20, 30, 40}; !slices.Equal(values, want) {
			t.Errorf("got %v, want %v", values, want)
		}
	})
}

func TestEachThreadHasItsOwnScratch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	synctest.Test(t, func(t *testing.T) {
		const n = 1000
		await := barrier()
		var mutex sync.Mutex
		var lists []*[]int
		newList := func() *[]int {
			mutex.Lock()
			defer mutex.Unlock()
			list := new([]int)
			lists = append(lists, list)
			return list
		}
		parallel.With(n, newList, func(list *[]int, i int) {
			if i < threads {
				await()
			}
			*list = append(*list, i)
		})
		if len(lists) != threads {
			t.Fatalf("%d threads made %d lists", threads, len(lists))
		}
		visits := make([]int, n)
		for thread, list := range lists {
			if len(*list) == 0 {
				t.Errorf("list %d was never passed on", thread)
			}
			for _, i := range *list {
				visits[i]++
			}
		}
		if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("the visits are %v", visits)
		}
	})
}

// Each item panics in turn, since any of them may be the one that the caller took.
func TestAPanicWaitsForTheOtherThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	for broken := range threads {
		synctest.Test(t, func(t *testing.T) {
			await := barrier()
			finished := make([]bool, threads)
			defer func() {
				if cause := recover(); cause != "broken" || slices.Contains(finished, false) {
					t.Errorf("item %d: recovered %v with these finished: %v", broken, cause, finished)
				}
			}()
			parallel.Each(threads, func(i int) {
				await()
				if i == broken {
					finished[i] = true
					panic("broken")
				}
				time.Sleep(time.Second)
				finished[i] = true
			})
		})
	}
}

func TestStartRunsBesideItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		value := 1
		wait := parallel.Start(func() {
			<-release
			time.Sleep(time.Second)
			value *= 10
		})
		close(release)
		wait()
		if value != 10 {
			t.Errorf("got %d, want 10", value)
		}
	})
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
