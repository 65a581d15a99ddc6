// Package server is voxkiln's front end: the gRPC service and the HTTP routes,
// on one port.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"path"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
)

const (
	// chunkBytes is how much of a file moves at a time.
	chunkBytes = 256 << 10
	// drainTime is how long calls in progress may take once the server is stopping.
	drainTime = 10 * time.Second
	// receiveWindow is the most that HTTP/2 allows here. It triples upload speed over a long link.
	receiveWindow = 4<<20 - 1
)

// The defaults of Config.
const (
	DefaultUploads  = 16
	DefaultQueue    = 1000
	DefaultWindow   = 64
	DefaultPatience = 30 * time.Second
)

// Config is all that a front end needs. A limit that is zero takes its default.
type Config struct {
	Catalog  *catalog.Catalog
	Jobs     *workers.Manager
	Queue    workers.Queue
	Profiles *Watched[recipe.Profiles]
	Logger   *slog.Logger
	Metrics  *telemetry.Metrics

	// SourceBytes is the size of the largest upload, and Uploads the most at once.
	SourceBytes int64
	Uploads     int
	// OpenJobs is the most that a lane takes from one name, and Window the most that one batch has.
	OpenJobs, Window int
	// Patience is how long a client may take over each few kilobytes.
	Patience time.Duration

	// Without Tokens, every caller is an admin.
	Tokens *Watched[Tokens]
	// PublicRead lets anyone read a manifest or an artifact.
	PublicRead bool
	// Hosts are the domain names that it answers to when there are no tokens. "*" is any.
	Hosts []string
	// Origins are the other sites whose pages may call. "*" lets any read, and with tokens call.
	Origins []string
	// Certificate is nil for plain text.
	Certificate *Watched[*tls.Certificate]

	// ArtifactBase, if set, is a URL that ends with "/" and has each artifact under its hash.
	ArtifactBase string
	// Presign, if set, is the lifetime of the store's own URLs for artifacts, which serve instead.
	Presign time.Duration
}

func (c Config) withDefaults() Config {
	c.SourceBytes = cmp.Or(c.SourceBytes, recipe.DefaultLimits().SourceBytes)
	c.Uploads = cmp.Or(c.Uploads, DefaultUploads)
	c.OpenJobs = cmp.Or(c.OpenJobs, DefaultQueue)
	c.Window = cmp.Or(c.Window, DefaultWindow)
	c.Patience = cmp.Or(c.Patience, DefaultPatience)
	return c
}

// A service implements the gRPC methods, which the HTTP routes call too.
type service struct {
	voxkilnv1.UnimplementedAssetServiceServer
	Config
	// stopping ends the streams that would otherwise hold up a shutdown.
	stopping <-chan struct{}
	batches  *workers.Reexporter
	places   *places
	// closing ends when uploads that can resume must stop, to store what they have before the server does.
	closing context.Context
}

// call is the way of every RPC and route: it checks the caller's role, and counts the outcome.
func (s *service) call(ctx context.Context, name string, run func() error) *status.Status {
	err := authorise(ctx, name)
	if err == nil && (name == "StartReexport" || name == "ResumeBatch") { // Their records would use up the store's reserve.
		err = s.Catalog.CheckRoom(ctx)
	}
	if err == nil {
		err = s.survive(name, run)
	}
	outcome := s.status(s.discreet(ctx, err))
	s.Metrics.Calls.WithLabelValues(name, outcome.Code().String()).Inc()
	return outcome
}

func (s *service) callUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, run grpc.UnaryHandler) (response any, _ error) {
	outcome := s.call(ctx, path.Base(info.FullMethod), func() (err error) {
		response, err = run(ctx, request)
		return err
	})
	return response, outcome.Err()
}

func (s *service) callStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, run grpc.StreamHandler) error {
	return s.call(stream.Context(), path.Base(info.FullMethod), func() error { return run(server, stream) }).Err()
}

// survive makes an error of a panic. gRPC runs each call in a goroutine of its own and recovers
// nothing, so one would end the process, and with it every upload and embedded job.
func (s *service) survive(name string, run func() error) (err error) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			s.Logger.Error("a call panicked", "call", name, "cause", cause, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "the server met a fault of its own: look for this call in its log")
		}
	}()
	return run()
}

// newServer wraps a handler in what every request goes through.
func (s *service) newServer(handler http.Handler) *http.Server {
	front := &http.Server{
		Handler: s.paced(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ctx := withCaller(r.Context(), s.identify(r))
			handler.ServeHTTP(w, r.WithContext(telemetry.Continue(ctx, r.Header.Get("Traceparent"))))
		})),
		Protocols: &http.Protocols{},
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream:     receiveWindow,
			MaxReceiveBufferPerConnection: receiveWindow,
			WriteByteTimeout:              s.Patience,
		},
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: min(s.Patience, 10*time.Second),
		IdleTimeout:       5 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.Logger.Handler(), slog.LevelDebug),
	}
	if s.Certificate != nil {
		front.TLSConfig = &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.Certificate.Get(), nil },
		}
	}
	front.Protocols.SetHTTP1(true)
	front.Protocols.SetHTTP2(true)
	front.Protocols.SetUnencryptedHTTP2(true)
	return front
}

// Serve answers on listener, feeds the batches, keeps the search index and follows its files
// until ctx ends, and then lets calls in progress finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &service{Config: config.withDefaults(), stopping: ctx.Done()}
	s.batches = &workers.Reexporter{Manager: s.Jobs, Profiles: s.Profiles.Get, Window: s.Window}
	s.places = newPlaces(s.Uploads)
	closing, closeUploads := context.WithCancel(context.WithoutCancel(ctx))
	defer closeUploads()
	s.closing = closing
	var chores sync.WaitGroup
	running, stop := context.WithCancel(ctx)
	chores.Go(func() { s.batches.Feed(running) })
	chores.Go(func() { s.keepIndex(running) })
	chores.Go(func() { s.Tokens.follow(running, s.Logger, "tokens") })
	chores.Go(func() { s.Profiles.follow(running, s.Logger, "profiles") })
	chores.Go(func() { s.Certificate.follow(running, s.Logger, "certificates") })
	defer chores.Wait()
	defer stop()

	rpc := grpc.NewServer(grpc.UnaryInterceptor(s.callUnary), grpc.StreamInterceptor(s.callStream))
	defer rpc.Stop()
	voxkilnv1.RegisterAssetServiceServer(rpc, s)
	reflection.Register(rpc)
	probes := health.NewServer()
	probes.SetServingStatus(voxkilnv1.AssetService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(rpc, probes)

	routes := s.routes()
	front := s.newServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
			rpc.ServeHTTP(w, r)
		} else {
			routes.ServeHTTP(w, r)
		}
	}))

	failed := make(chan error, 1)
	go func() {
		if s.Certificate != nil {
			failed <- front.ServeTLS(listener, "", "")
		} else {
			failed <- front.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	probes.Shutdown()
	defer time.AfterFunc(drainTime/2, closeUploads).Stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := front.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		s.places.awaitEmpty(draining) // An upload whose connection has gone may still be storing its bytes.
		return err
	}
	return front.Close()
}
