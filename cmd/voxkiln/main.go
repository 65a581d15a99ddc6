// Command voxkiln bakes game assets to face and byte budgets, locally or as a service.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

// ballast counts as live memory but is never touched, so that a small heap is not collected every few milliseconds.
var ballast []byte

func main() {
	// The heap is mostly arrays without pointers, so collecting often is cheap and keeps the peak low.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
		ballast = make([]byte, 32<<20)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
