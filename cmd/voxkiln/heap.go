package main

import (
	"os"
	"runtime/debug"
)

// ballast counts towards the heap's size, so that a small heap is not collected every
// few milliseconds. It is never touched, so it takes no memory.
var ballast []byte

// collectOften suits a bake. Its heap is mostly arrays without pointers, so collecting is cheap, and keeps the peak low.
func collectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1) // The ballast itself is no reason to collect.
		ballast = make([]byte, 48<<20)
		debug.SetGCPercent(40)
	}
}

// collectSeldom suits a process that only moves files. Its heap is small and
// short-lived, so it would otherwise be collected for every few megabytes that pass.
func collectSeldom() {
	if ballast != nil {
		debug.SetGCPercent(60)
	}
}
