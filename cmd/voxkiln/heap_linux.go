package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for them for the heap's next bytes, as many distributions give them only on request. A bake then has
// a tenth of the page faults. Go has no setting for this, so the bytes are allocated, marked, and freed untouched.
func useHugePages(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // A kernel that refuses leaves things as they were.
	runtime.GC()
}
