package heap

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// Go has no setting for this, so the bytes are allocated, marked, and freed untouched.
func useHugePages() {
	const bytes = 256 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // A kernel that refuses leaves things as they were.
	runtime.GC()
}
