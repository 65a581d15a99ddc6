package e2e_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
)

var webhookSecret = "whsec_" + base64.StdEncoding.EncodeToString([]byte("a secret that only tests use"))

// A hookReceiver verifies events, and refuses them until it is up.
type hookReceiver struct {
	env []string
	up  atomic.Bool
	mu  sync.Mutex
	// taken holds each event in words, by its id.
	taken map[string]string
}

func newHookReceiver(t *testing.T) *hookReceiver {
	h := &hookReceiver{taken: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !h.up.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		var event struct {
			Type string
			Data struct {
				Asset, State                      string
				Revision, RestoredFrom, Succeeded int
			}
		}
		err = must(standardwebhooks.NewWebhook(webhookSecret)).Verify(body, r.Header)
		if err != nil || json.Unmarshal(body, &event) != nil {
			t.Errorf("%v: %s", err, body)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.taken[r.Header.Get("Webhook-Id")] = fmt.Sprintf("%s %+v", event.Type, event.Data)
	}))
	t.Cleanup(server.Close)
	url := strings.Replace(server.URL, "//", "//hush:hush@", 1) + "/hush?hush"
	h.env = []string{"VOXKILN_WEBHOOK=" + url, "VOXKILN_WEBHOOK_SECRET=" + webhookSecret}
	return h
}

func (h *hookReceiver) await(t *testing.T, want ...string) {
	t.Helper()
	slices.Sort(want)
	for end := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		h.mu.Lock()
		got := slices.Sorted(maps.Values(h.taken))
		h.mu.Unlock()
		if slices.Equal(got, want) {
			return
		} else if time.Now().After(end) || len(got) >= len(want) {
			t.Fatalf("the receiver took:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func awaitUndelivered(t *testing.T, address string, want int) {
	t.Helper()
	for end := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		metrics, _ := call(t, 200, "GET "+address+"/metrics", nil)
		if strings.Contains(metrics, fmt.Sprintf("\nvoxkiln_webhook_undelivered %d\n", want)) {
			return
		} else if time.Now().After(end) {
			t.Fatalf("want %d undelivered in:\n%s", want, metrics)
		}
	}
}

// causeEveryEvent returns the events that it has caused.
func causeEveryEvent(t *testing.T, address string) []string {
	small := model(200)
	importModels(t, address, map[string][]byte{"box": small})
	voxkiln(t, 0, "upload", writeFile(t, "box.glb", small), "--outputs", "mesh", "--textures", "none", "--server", address)
	voxkiln(t, 0, "reexport", "--all", "--server", address)
	voxkiln(t, 0, "rollback", "box", "1", "--server", address)
	voxkiln(t, 0, "delete", "box", "--server", address)
	voxkiln(t, 1, "upload", writeFile(t, "torn.glb", small[:len(small)/2]), "--server", address)
	return []string{
		"asset.published {Asset:box State: Revision:1 RestoredFrom:0 Succeeded:0}",
		"asset.published {Asset:box State: Revision:2 RestoredFrom:0 Succeeded:0}",
		"asset.published {Asset:box State: Revision:3 RestoredFrom:0 Succeeded:0}",
		"batch.ended {Asset: State:finished Revision:0 RestoredFrom:0 Succeeded:1}",
		"asset.published {Asset:box State: Revision:4 RestoredFrom:1 Succeeded:0}",
		"asset.deleted {Asset:box State: Revision:5 RestoredFrom:0 Succeeded:0}",
		"job.failed {Asset:torn State:failed Revision:1 RestoredFrom:0 Succeeded:0}",
	}
}

func TestWebhooksOutlastADeadReceiverAndAKill(t *testing.T) {
	t.Parallel()
	h, data := newHookReceiver(t), t.TempDir()
	first := serve(t, h.env, "--data", data, "--log-level", "debug")
	want := causeEveryEvent(t, first.Announced)
	awaitUndelivered(t, first.Announced, len(want))
	voxkiln(t, 0, "gc", "--server", first.Announced)
	if out, errs := voxkiln(t, 0, "verify", "--server", first.Announced); strings.Contains(out+errs, "webhook/") {
		t.Errorf("verify printed:\n%s%s", out, errs)
	}
	first.Kill()
	if log := first.Output(); strings.Contains(log, "hush") || strings.Contains(log, webhookSecret[6:]) {
		t.Errorf("a credential is in the log:\n%s", log)
	}

	unhooked := serve(t, nil, "--data", data)
	voxkiln(t, 0, "rollback", "box", "--server", unhooked.Announced) // This is no event.
	unhooked.Kill()

	h.up.Store(true)
	address := serve(t, h.env, "--data", data).Announced
	h.await(t, want...)
	awaitUndelivered(t, address, 0)
	h.await(t, want...)
}

func TestAClustersWebhooksOutlastItsProcessesAndItsRedis(t *testing.T) {
	t.Parallel()
	h, queue, bucket := newHookReceiver(t), testservers.Redis(t), testservers.S3(t)
	env := environmentOf(queue, bucket)
	hooked := slices.Concat(env, h.env)
	worker := start(t, launch.WorkerReady, env, "worker") // It is older than the webhook, and is not told of it.
	serve(t, hooked, "--no-worker").Kill()
	plain := serve(t, env, "--no-worker")
	contains(t, plain.Output(), "--webhook off")
	want := causeEveryEvent(t, plain.Announced)
	worker.Kill()
	rdb := redis.NewClient(must(redis.ParseURL(queue)))
	defer rdb.Close()
	must(rdb.FlushDB(t.Context()).Result())

	h.up.Store(true)
	senders := []*launch.Process{serve(t, hooked, "--no-worker"), serve(t, hooked, "--no-worker")}
	h.await(t, want...)
	voxkiln(t, 0, "rollback", "box", "2", "--server", plain.Announced)
	h.await(t, append(want, "asset.published {Asset:box State: Revision:6 RestoredFrom:2 Succeeded:0}")...)
	s := must(store.OpenS3(t.Context(), bucket))
	defer s.Close()
	left := func() int { return len(must(s.List(t.Context(), "open/webhook/", "", 10))) }
	for end := time.Now().Add(time.Minute); left() > 0 && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
	}
	for _, sender := range senders {
		sender.Kill()
	}

	serve(t, env, "--no-worker", "--webhook", "off")
	voxkiln(t, 0, "delete", "box", "--server", plain.Announced)
	if n := left(); n > 0 {
		t.Errorf("with the webhook off, %d events are stored", n)
	}
}

func TestAnEventSaysWhoAndWhen(t *testing.T) {
	t.Parallel()
	type event struct {
		Timestamp time.Time
		Data      struct{ By string }
	}
	events := make(chan event, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e event
		_ = json.NewDecoder(r.Body).Decode(&e) // An empty event fails below.
		events <- e
	}))
	defer receiver.Close()
	env := []string{"VOXKILN_WEBHOOK=" + receiver.URL, "VOXKILN_WEBHOOK_SECRET=" + webhookSecret}
	address := serve(t, env, "--data", t.TempDir(), "--tokens", teamsFile(t)).Announced
	ann := newTeam(t, address, "ann")
	ann.publish("crimson/box", model(100), "")
	for r, err := range ann.History(t.Context(), "crimson/box") {
		if e := <-events; e.Data.By != "ann" || !e.Timestamp.Equal(must(r, err).Publication.PublishTime.AsTime()) {
			t.Errorf("got %+v for %v", e, r.Publication)
		}
	}
	before := time.Now()
	must(newTeam(t, address, "crimson").DeleteAsset(t.Context(), "crimson/box"))
	if e := <-events; e.Data.By != "crimson" || e.Timestamp.Before(before) {
		t.Errorf("a deletion after %v gave %+v", before, e)
	}
}

func TestAWebhooksCredentialsStayOffTheCommandLine(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	for remedy, args := range map[string][]string{
		"set VOXKILN_WEBHOOK instead": {"--webhook", strings.Replace(receiver.URL, "//", "//me:hush@", 1)},
		"a user or a query":           {"--webhook", receiver.URL + "?token=hush"},
		"set VOXKILN_WEBHOOK_SECRET":  {"--webhook", receiver.URL + "/hush"},
		"cannot be read":              {"--webhook", receiver.URL, "--webhook-secret-file", "whsec_hush"},
		"is not whsec_":               {"--webhook", receiver.URL, "--webhook-secret-file", writeFile(t, "secret", []byte("hush"))},
	} {
		_, stderr := voxkiln(t, 2, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
		contains(t, stderr, remedy)
		if strings.Contains(stderr, "hush") {
			t.Errorf("a credential is in %s", stderr)
		}
	}
}
