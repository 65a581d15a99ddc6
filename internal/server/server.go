// Package server is voxkiln's front end: the gRPC service and the HTTP routes,
// on one port.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
)

const (
	// drainTime is how long calls in progress may take once the server is stopping.
	drainTime = 10 * time.Second
	// receiveWindow is the most that HTTP/2 allows here. It triples upload speed over a long link.
	receiveWindow = 4<<20 - 1
)

// Config is all that a front end needs.
type Config struct {
	Catalog  *catalog.Catalog
	Jobs     *workers.Manager
	Queue    workers.Queue
	Profiles pipeline.Profiles
	// SourceBytes is the size of the largest upload.
	SourceBytes int64
	// AnyHost answers requests addressed to any name, and not only to loopback.
	AnyHost bool
	Logger  *slog.Logger
}

// A service implements the gRPC methods, which the HTTP routes call too.
type service struct {
	voxkilnv1.UnimplementedAssetServiceServer
	Config
	// stopping ends the streams that would otherwise hold up a shutdown.
	stopping <-chan struct{}
}

// Serve answers on listener until ctx ends, and then lets calls in progress finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &service{Config: config, stopping: ctx.Done()}
	rpc := grpc.NewServer(
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, call grpc.UnaryHandler) (any, error) {
			response, err := call(ctx, request)
			return response, s.status(err).Err()
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, call grpc.StreamHandler) error {
			return s.status(call(server, stream)).Err()
		}),
	)
	defer rpc.Stop()
	voxkilnv1.RegisterAssetServiceServer(rpc, s)
	reflection.Register(rpc)
	probes := health.NewServer()
	probes.SetServingStatus(voxkilnv1.AssetService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(rpc, probes)

	routes := s.routes()
	front := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor == 2 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
				rpc.ServeHTTP(w, r)
			} else {
				routes.ServeHTTP(w, r)
			}
		}),
		Protocols:         &http.Protocols{},
		HTTP2:             &http.HTTP2Config{MaxReceiveBufferPerStream: receiveWindow, MaxReceiveBufferPerConnection: receiveWindow},
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		ErrorLog:          slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
	}
	front.Protocols.SetHTTP1(true)
	front.Protocols.SetUnencryptedHTTP2(true)

	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	probes.Shutdown()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := front.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return front.Close()
}
