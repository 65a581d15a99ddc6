package server

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	"github.com/voxkiln/voxkiln/workers"
	"github.com/voxkiln/voxkiln/workers/child"
)

const childArgument = "be-the-child"

// TestMain makes the test binary a job's child process too.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == childArgument {
		if err := child.Run(child.Pipeline); err != nil {
			panic(err)
		}
		return
	}
	// Otherwise the race detector holds each child for a second as it exits.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newConfig returns the defaults, on an empty folder store.
func newConfig(t *testing.T) Config {
	s := must(store.OpenDir(t.TempDir()))
	t.Cleanup(func() { s.Close() })
	config := Config{
		Catalog: catalog.New(s),
		Queue:   workers.NewLocalQueue(),
		Logger:  slog.New(slog.DiscardHandler),
		Metrics: telemetry.NewMetrics(),
	}
	config.Jobs = workers.NewManager(config.Catalog, config.Queue, config.Logger, config.Metrics)
	return config
}

// background runs task until the test ends or stop is called, which waits for it.
func background(t *testing.T, task func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		if err := task(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		done.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// A rig is a front end on a loopback port, with a gRPC client and an HTTP one.
type rig struct {
	*client.Client
	t      *testing.T
	config Config
	web    *http.Client
	url    string
	stop   func()
}

func newRig(t *testing.T, config Config) *rig {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	r := &rig{
		Client: must(client.Dial(address, client.WithReconnectTime(0))),
		t:      t,
		config: config,
		web:    &http.Client{Transport: &http.Transport{DisableCompression: true}},
		url:    "http://" + address,
		stop:   background(t, func(ctx context.Context) error { return Serve(ctx, listener, config) }),
	}
	t.Cleanup(func() {
		r.Close()
		r.web.CloseIdleConnections()
	})
	return r
}

// work adds the rest of an embedded service: a worker and a reconciler.
func (r *rig) work() {
	options := workers.WorkOptions{
		Concurrency: 2, Background: 2, Memory: 8 << 30, JobMemory: 8 << 30, Timeout: time.Hour,
		Command: []string{must(os.Executable()), childArgument},
	}
	background(r.t, func(ctx context.Context) error { return r.config.Jobs.Work(ctx, options) })
	background(r.t, func(ctx context.Context) error {
		r.config.Jobs.Reconcile(ctx)
		return nil
	})
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// call makes an HTTP request, with headers in pairs.
func (r *rig) call(method, path string, body []byte, headers ...string) answer {
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.url+path, bytes.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := r.web.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, must(io.ReadAll(response.Body))}
}
