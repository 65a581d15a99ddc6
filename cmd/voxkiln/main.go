// Command voxkiln bakes game assets to face and byte budgets, locally or as a service.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	collectOften()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
