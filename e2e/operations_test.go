package e2e_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestAClusterShowsItsQueueAndTracesAJobAcrossProcesses(t *testing.T) {
	t.Parallel()
	const trace = "0af7651916cd43dd8448eb211c80319c"
	var mu sync.Mutex
	var spans []string
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var export collector.ExportTraceServiceRequest
		if err := proto.Unmarshal(must(io.ReadAll(r.Body)), &export); err != nil {
			t.Error(err)
		}
		for _, span := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			if hex.EncodeToString(span.TraceId) == trace {
				spans = append(spans, span.Name)
			}
		}
	}))
	defer sink.Close()
	redis := must(launch.Redis())
	defer redis.Kill()
	env := append(environmentOf(redis.URL, testservers.S3(t)), "VOXKILN_OTLP="+sink.URL)
	front := serve(t, env, "--no-worker", "--max-queue", "3")
	address := front.Announced
	put := func(status int, asset string, body []byte, headers ...string) (string, http.Header) {
		return call(t, status, "PUT "+address+"/v1/assets/"+asset+"/source?faces=100&textures=none", body, headers...)
	}
	_, first := put(202, "a", model(2000), "Traceparent", "00-"+trace+"-b7ad6b7169203331-01", "Idempotency-Key", "k")
	_, bad := put(202, "b", []byte("nonsense"))
	text, _ := put(202, "c", model(200))
	last := decode(t, text, &voxkilnv1.Job{})
	text, full := put(429, "d", model(200))
	contains(t, text, "RESOURCE_EXHAUSTED")
	if full.Get("Retry-After") == "" || last.GetQueuePosition() != 3 {
		t.Errorf("the third job is %v, and the fourth is answered with %v", last, full)
	}
	if _, again := put(202, "a", model(2000), "Idempotency-Key", "k"); again.Get("Location") != first.Get("Location") {
		t.Error("a repeated key made another job")
	}
	voxkiln(t, 0, "cancel", last.Id, "--server", address)
	voxkiln(t, 1, "watch", last.Id, "--server", address)
	for !strings.Contains(text, `voxkiln_queue_depth{lane="interactive"} 2`) {
		time.Sleep(50 * time.Millisecond)
		text, _ = call(t, 200, "GET "+address+"/metrics", nil)
	}

	worker := start(t, launch.WorkerReady, env, "worker", "--metrics-listen", "127.0.0.1:0")
	job := lastEvent(t, address, first)
	lastEvent(t, address, bad)
	voxkiln(t, 1, "cancel", job.Id, "--server", address)
	probes := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(worker.Output())[1]
	text, _ = call(t, 200, "GET "+probes+"/metrics", nil)
	contains(t, text, `voxkiln_jobs_total{kind="bake",reason="UNSUPPORTED",state="failed"} 1`)
	contains(t, text, `voxkiln_stage_seconds_count{stage="reduce"} 1`)
	if !regexp.MustCompile(`voxkiln_bytes_saved_total [1-9]`).MatchString(text) {
		t.Errorf("no bytes were saved:\n%s", text)
	}
	contains(t, worker.Output(), `msg="job succeeded" job=`+job.Id)

	redis.Kill()
	for _, at := range []string{address, probes} {
		text, _ = call(t, 503, "GET "+at+"/readyz", nil)
		contains(t, text, `"the queue is down`)
	}
	_ = front.Stop()
	_ = worker.Stop()
	mu.Lock()
	defer mu.Unlock()
	for _, name := range []string{"upload", "job", "fetch", "read", "reduce", "store", "publish"} {
		if !slices.Contains(spans, name) {
			t.Errorf("the trace has no %q among %q", name, spans)
		}
	}
}
