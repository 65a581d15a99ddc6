package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (s *service) probeRoutes() []endpoint {
	return []endpoint{
		{"GET /healthz", "Healthz", func(w http.ResponseWriter, _ *http.Request) error { return writeText(w, "ok") }},
		{"GET /readyz", "Readyz", s.ready},
		{"GET /metrics", "Metrics", func(w http.ResponseWriter, r *http.Request) error { s.Metrics.ServeHTTP(w, r); return nil }},
	}
}

// ready names what is down. Only a caller with a role learns why, as that gives addresses away.
func (s *service) ready(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	var errs [2]error
	var pings sync.WaitGroup
	pings.Go(func() { errs[0] = s.Catalog.Ping(ctx) })
	errs[1] = s.Queue.Ping(ctx)
	pings.Wait()
	var down []string
	for i, name := range []string{"store", "queue"} {
		if text := "the " + name + " is down"; errs[i] != nil && callerOf(ctx).role >= reader {
			down = append(down, fmt.Sprintf("%s (%v)", text, errs[i]))
		} else if errs[i] != nil {
			down = append(down, text)
		}
	}
	if len(down) > 0 {
		return status.Error(codes.Unavailable, strings.ToValidUTF8(strings.Join(down, "; "), "\uFFFD"))
	}
	return writeText(w, "ready")
}

// ServeProbes answers /healthz, /readyz and /metrics alone, for a worker, until ctx ends.
func ServeProbes(ctx context.Context, listener net.Listener, config Config) error {
	s := &service{Config: config.withDefaults()}
	probes := s.newServer(s.mux(s.probeRoutes()))
	defer context.AfterFunc(ctx, func() { _ = probes.Close() })()
	if err := probes.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
