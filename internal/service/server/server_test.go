package server

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	"github.com/voxkiln/voxkiln/workers"
)

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	s, err := store.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// It has no Catalog, so a call that reads a manifest panics.
	config := Config{Logger: slog.New(slog.DiscardHandler), Metrics: telemetry.NewMetrics()}
	config.Jobs = workers.NewManager(catalog.New(s), workers.NewLocalQueue(), config.Logger, config.Metrics)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- Serve(ctx, listener, config) }()
	defer func() { stop(); <-served }()

	c, err := client.Dial(listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if _, err := c.Manifest(ctx, "a"); status.Code(err) != codes.Internal {
		t.Errorf("the call that panics gives %v", err)
	}
	if _, err := c.Job(ctx, "a"); status.Code(err) != codes.NotFound {
		t.Errorf("the next call gives %v", err)
	}
}
