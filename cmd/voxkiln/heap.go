package main

import (
	"os"
	"runtime/debug"
)

// ballast counts towards the heap's size. It is never touched, so it takes no memory.
var ballast []byte

// collectSeldom suits a process that only moves files. Its heap is small and short-lived,
// unlike a bake's, so it would otherwise be collected for every few megabytes that pass.
func collectSeldom() {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = make([]byte, 16<<20)
		debug.SetGCPercent(100)
	}
}
