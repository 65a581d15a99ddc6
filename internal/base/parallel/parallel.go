// Package parallel spreads loops over the cores. Work is cut by counts and never
// by the number of threads, so results do not depend on that number.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do(i) for every i in [0, n), and returns when all have.
func Each(n int, do func(i int)) {
	With(n, func() struct{} { return struct{}{} }, func(_ struct{}, i int) { do(i) })
}

// Ranges cuts [0, n) into runs of size and calls do on each.
func Ranges(n, size int, do func(lo, hi int)) {
	Each(Count(n, size), func(i int) { do(i*size, min(n, (i+1)*size)) })
}

// Count returns how many runs Ranges makes.
func Count(n, size int) int { return (n + size - 1) / size }

// With is Each with scratch space: every thread calls scratch once and passes
// the result to each of its calls. A panic in do resumes in the caller.
func With[S any](n int, scratch func() S, do func(s S, i int)) {
	var next atomic.Int64
	work := func() {
		s := scratch()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(s, i)
		}
	}
	if n <= 0 {
		return
	}
	var (
		helpers sync.WaitGroup
		failure atomic.Pointer[any]
	)
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		unstarted.RLock()
		helpers.Go(func() {
			unstarted.RUnlock()
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			work()
		})
	}
	defer func() {
		next.Store(int64(n))
		helpers.Wait()
		if cause := failure.Load(); cause != nil {
			panic(*cause)
		}
	}()
	work()
}

// unstarted is read-locked for each of a loop's threads that has yet to get a core.
var unstarted sync.RWMutex

// GiveWay lets every loop that is waiting for a core have the caller's first. Work that nothing waits for yet
// calls it often, and so fills the time that the rest leaves idle.
func GiveWay() {
	unstarted.Lock()
	defer unstarted.Unlock()
}

// Start calls do beside its caller. wait returns when do has, and resumes its panic, if any.
func Start(do func()) (wait func()) {
	done := make(chan struct{})
	var cause any
	go func() {
		defer close(done)
		defer func() { cause = recover() }()
		do()
	}()
	return func() {
		<-done
		if cause != nil {
			panic(cause)
		}
	}
}
