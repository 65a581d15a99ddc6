//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakOf(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	var unit int64 = 1024
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return unit * int64(usage.Maxrss) //nolint:unconvert // It has 32 bits on some systems.
}
