package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
)

// A spoiledStore counts writes, and refuses the Puts under a prefix.
type spoiledStore struct {
	store.Store
	writes  atomic.Int32
	refusal atomic.Pointer[refusal]
}

type refusal struct {
	prefix string
	err    error
}

func (s *spoiledStore) Put(ctx context.Context, key string, body io.ReaderAt, size int64) error {
	if r := s.refusal.Load(); r != nil && strings.HasPrefix(key, r.prefix) {
		return r.err
	}
	s.writes.Add(1)
	return s.Store.Put(ctx, key, body, size)
}

func (s *spoiledStore) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	s.writes.Add(1)
	return s.Store.Swap(ctx, key, data, old)
}

// A tusRig has a store that a test can look into.
type tusRig struct {
	*rig
	store *spoiledStore
}

func newTusRig(t *testing.T, change func(*Config)) tusRig {
	config := newConfig(t)
	s := &spoiledStore{Store: must(store.OpenDir(t.TempDir()))}
	t.Cleanup(func() { s.Close() })
	config.Catalog = catalog.New(s)
	config.Jobs = workers.NewManager(config.Catalog, config.Queue, config.Logger, config.Metrics)
	if change != nil {
		change(&config)
	}
	return tusRig{newRig(t, config), s}
}

// tus makes a request that must be answered with a status, unless that is 0.
func (r tusRig) tus(status int, method, path, body string, headers ...string) answer {
	r.t.Helper()
	got := r.call(method, path, []byte(body), append([]string{"Tus-Resumable", "1.0.0"}, headers...)...)
	if status != 0 && got.status != status || got.header.Get("Tus-Resumable") != "1.0.0" {
		r.t.Fatalf("%s %s answers %d, want %d, with %v: %s", method, path, got.status, status, got.header, got.body)
	}
	return got
}

func (r tusRig) create(query string, size int, headers ...string) (path string) {
	r.t.Helper()
	created := r.tus(201, "POST", "/v1/uploads?"+query, "", append(headers, "Upload-Length", strconv.Itoa(size))...)
	return "/v1/" + created.header.Get("Location")
}

func (r tusRig) patch(status int, path string, offset int, body string, headers ...string) answer {
	r.t.Helper()
	return r.tus(status, "PATCH", path, body, append(headers, "Content-Type", tusBytes, "Upload-Offset", strconv.Itoa(offset))...)
}

func (r tusRig) wantOffset(path string, offset int, headers ...string) {
	r.t.Helper()
	if got := r.tus(200, "HEAD", path, "", headers...).header.Get("Upload-Offset"); got != strconv.Itoa(offset) {
		r.t.Fatalf("the offset is %s, want %d", got, offset)
	}
}

// wantJob checks that an answer names a job, whose stored source is some text.
func (r tusRig) wantJob(finished answer, source string) *catalog.Job {
	r.t.Helper()
	job := must(r.config.Catalog.Job(r.t.Context(), finished.header.Get(jobHeader)))
	var stored bytes.Buffer
	if err := r.config.Catalog.CopySource(r.t.Context(), job.Input.Source, &stored); err != nil || stored.String() != source {
		r.t.Fatalf("the source is %q (%v), want %q", &stored, err, source)
	}
	return job
}

func (r tusRig) pieces() (keys []string) {
	for _, info := range must(r.store.List(r.t.Context(), "uploads/", "", 100)) {
		if checksum.Valid(path.Base(info.Key)) {
			keys = append(keys, info.Key)
		}
	}
	return keys
}

func TestTusFromCreationToJob(t *testing.T) {
	r := newTusRig(t, nil)
	options := r.tus(200, "OPTIONS", "/v1/uploads", "").header
	if options.Get("Tus-Extension") != "creation,creation-with-upload,termination" || options.Get("Tus-Max-Size") != "1073741824" {
		t.Errorf("OPTIONS gives %v", options)
	}
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	metadata := "id " + encoded("props/é") + ",filename " + encoded("a.obj") + ",recipe " + encoded("profile: mobile")
	upload := r.create("faces=900&tag=x", 9, "Upload-Metadata", metadata)
	r.patch(204, upload, 0, "abc")
	r.patch(409, upload, 0, "xyz")
	r.patch(413, upload, 3, "defghij")
	r.tus(415, "PATCH", upload, "def", "Upload-Offset", "3")
	r.tus(412, "PATCH", upload, "def", "Tus-Resumable", "0.2.2")
	r.tus(400, "GET", upload, "")
	r.tus(204, "POST", upload, "def", "X-HTTP-Method-Override", "PATCH", "Content-Type", tusBytes, "Upload-Offset", "3")
	head := r.tus(200, "HEAD", upload, "").header
	hasName := strings.Contains(head.Get("Upload-Metadata"), encoded("a.obj"))
	if head.Get("Upload-Offset") != "6" || head.Get("Upload-Length") != "9" || !hasName {
		t.Errorf("HEAD gives %v", head)
	}
	job := r.wantJob(r.patch(204, upload, 6, "ghi"), "abcdefghi")
	recipe := job.Input.Recipe
	if job.Asset != "props/é" || job.Input.Filename != "a.obj" || recipe.GetProfile() != "mobile" || recipe.GetFaces() != 900 {
		t.Errorf("the job is %v, of %v", job.Job, job.Input)
	}
	for _, again := range []answer{r.tus(200, "HEAD", upload, ""), r.patch(204, upload, 9, "")} {
		if again.header.Get(jobHeader) != job.Id || len(r.pieces()) > 0 {
			t.Errorf("a finished upload gives %v, and keeps %q", again.header, r.pieces())
		}
	}

	atOnce := r.tus(201, "POST", "/v1/uploads/?validate=true", "abc", "Upload-Length", "3", "Content-Type", tusBytes)
	if job := r.wantJob(atOnce, "abc"); job.Kind != voxkilnv1.JobValidate {
		t.Errorf("a validation is a job of the kind %q", job.Kind)
	}
	r.wantOffset("/v1/uploads/"+atOnce.header.Get("Location"), 3)
	r.wantJob(r.tus(201, "POST", "/v1/uploads?id=empty", "", "Upload-Length", "0"), "")

	long := r.tus(201, "POST", "/v1/uploads?id=c&faces=900", "profile: hero", "Upload-Length", "0", "Content-Type", "application/yaml")
	if recipe := r.wantJob(long, "").Input.Recipe; recipe.GetProfile() != "hero" || recipe.GetFaces() != 900 {
		t.Errorf("a recipe in the body gives %v", recipe)
	}

	ended := r.create("id=b", 9)
	r.patch(204, ended, 0, "abc")
	r.tus(204, "DELETE", ended, "")
	r.patch(404, ended, 3, "def")
	if left := r.pieces(); len(left) > 0 {
		t.Errorf("an upload that was ended keeps %q", left)
	}
}

func TestTusRefusesBeforeItRecordsAnything(t *testing.T) {
	r := newTusRig(t, func(c *Config) { c.SourceBytes, c.OpenJobs = 100, 1 })
	r.call("PUT", "/v1/assets/first/source", []byte("fills the queue"))
	before := r.store.writes.Load()
	for query, status := range map[string]int{
		"": 400, "id=a&faces=0": 400, "id=a&nope=1": 400, "id=a&sha256=abc": 400, "id=a&stored=" + hashOf([]byte("")): 400,
		"id=a&expect-revision=2": 409, "id=a": 429,
	} {
		r.tus(status, "POST", "/v1/uploads?"+query, "", "Upload-Length", "9")
	}
	r.tus(413, "POST", "/v1/uploads?id=a", "", "Upload-Length", "4294967305")
	r.tus(400, "POST", "/v1/uploads?id=a", "", "Upload-Defer-Length", "1")
	r.tus(415, "POST", "/v1/uploads?id=a", "faces: 9", "Upload-Length", "9")
	r.tus(400, "POST", "/v1/uploads?id=a", "faces: many", "Upload-Length", "9", "Content-Type", "application/yaml")
	r.tus(400, "POST", "/v1/uploads", `{"asset": "a", "sizeBytes": 8}`, "Upload-Length", "9", "Content-Type", "application/json")
	r.tus(403, "POST", "/v1/uploads?id=a", "", "Upload-Length", "9", "Origin", "https://elsewhere.test", "Sec-Fetch-Site", "cross-site")
	if writes := r.store.writes.Load() - before; writes > 0 {
		t.Errorf("the refusals made %d writes", writes)
	}
}

func teamTokens(t *testing.T) *Watched[Tokens] {
	const tokens = "write ann-0123456789abcdef name=ann prefix=a/\nwrite ann2-0123456789abcdef name=ann prefix=a/\n" +
		"write bob-0123456789abcdef name=bob prefix=a/\nadmin namesake-0123456789abcdef name=ann prefix=b/\n" +
		"admin root-0123456789abcdef\nread viewer-0123456789abcdef name=ann prefix=a/"
	file := filepath.Join(t.TempDir(), "tokens.txt")
	must(0, os.WriteFile(file, []byte(tokens), 0o600))
	return must(Watch(func(contents [][]byte) (Tokens, error) { return ParseTokens(contents[0]) }, file))
}

func as(name string) []string {
	return []string{"Authorization", "Bearer " + name + "-0123456789abcdef"}
}

func TestOneNameCannotHoldEveryPlace(t *testing.T) {
	r := newTusRig(t, func(c *Config) { c.Tokens, c.Uploads = teamTokens(t), 2 })
	upload := r.create("id=a/x", 6, as("ann")...)
	conn := must(net.Dial("tcp", strings.TrimPrefix(r.url, "http://")))
	defer conn.Close()
	fmt.Fprintf(conn, "PUT /v1/assets/a%%2Fy/source HTTP/1.1\r\nHost: localhost\r\n%s\r\n", strings.Join(as("ann"), ": "))
	fmt.Fprint(conn, "Content-Length: 9\r\nExpect: 100-continue\r\n\r\n")
	must(conn.Read(make([]byte, 1))) // It has its place once it is asked for its bytes.
	r.patch(429, upload, 0, "abc", as("ann")...)
	r.tus(429, "POST", "/v1/uploads?id=a/z", "", append(as("ann2"), "Upload-Length", "6")...)
	r.patch(204, r.create("id=a/z", 6, as("bob")...), 0, "abcdef", as("bob")...)
}

func TestAListedSiteMayResume(t *testing.T) {
	const site = "https://tools.test"
	r := newTusRig(t, func(c *Config) { c.Origins = []string{site} })
	upload := r.create("id=a", 6, "Origin", site)
	asked := "content-type,tus-resumable,upload-length,upload-metadata,upload-offset"
	allowed := r.call("OPTIONS", upload, nil,
		"Origin", site, "Access-Control-Request-Method", "PATCH", "Access-Control-Request-Headers", asked)
	exposed := r.patch(204, upload, 0, "abcdef", "Origin", site).header.Get("Access-Control-Expose-Headers")
	if allowed.header.Get("Access-Control-Allow-Origin") != site || !strings.Contains(exposed, "Upload-Offset") {
		t.Errorf("the preflight gives %v, and the page may read %s", allowed.header, exposed)
	}
}

func TestAnUploadIsItsOwnersAlone(t *testing.T) {
	r := newTusRig(t, func(c *Config) { c.Tokens = teamTokens(t) })
	same := func(name string) string {
		return r.create("id=a/x&sha256="+hashOf([]byte("abcdef")), 6, append(as(name), "Idempotency-Key", "k")...)
	}
	upload := same("ann")
	r.patch(204, upload, 0, "abc", as("ann")...)
	for name, status := range map[string]int{"bob": 404, "namesake": 404, "root": 404, "viewer": 403, "nobody": 401} {
		r.tus(status, "HEAD", upload, "", as(name)...)
		r.patch(status, upload, 3, "def", as(name)...)
		r.tus(status, "DELETE", upload, "", as(name)...)
	}
	r.tus(403, "POST", "/v1/uploads?id=a/x", "", append(as("namesake"), "Upload-Length", "6")...)
	r.wantOffset(same("bob"), 0, as("bob")...)
	if job := r.wantJob(r.patch(204, upload, 3, "def", as("ann2")...), "abcdef"); job.CreatedBy != "ann" {
		t.Errorf("the job is by %q", job.CreatedBy)
	}
}

func TestOfWritersAtOneOffsetOnlyOneAddsAnything(t *testing.T) {
	r := newTusRig(t, nil)
	upload := r.create("id=a", 6)
	race := func(offset int, body func(writer int) string) (taken map[string]answer) {
		taken = map[string]answer{}
		var mu sync.Mutex
		var writers sync.WaitGroup
		for i := range 8 {
			writers.Go(func() {
				if got := r.patch(0, upload, offset, body(i)); got.status == http.StatusNoContent {
					mu.Lock()
					defer mu.Unlock()
					taken[body(i)+got.header.Get(jobHeader)] = got
				}
			})
		}
		writers.Wait()
		if len(taken) != 1 {
			t.Fatalf("at %d, these were taken: %v", offset, taken)
		}
		return taken
	}
	for start := range race(0, func(i int) string { return strings.Repeat(strconv.Itoa(i), 3) }) {
		for _, finished := range race(3, func(int) string { return "end" }) {
			r.wantJob(finished, start+"end")
		}
	}
	if jobs := must(r.store.List(t.Context(), "jobs/", "", 10)); len(jobs) != 1 {
		t.Errorf("there are %d jobs", len(jobs))
	}
}

func TestAnUploadIsNotWholeUntilItHasAJob(t *testing.T) {
	r := newTusRig(t, nil)
	upload := r.create("id=a", 6)
	r.store.refusal.Store(&refusal{"uploads/", space.ErrFull})
	r.patch(507, upload, 0, "abc")
	r.store.refusal.Store(&refusal{"sources/", errors.New("down")})
	r.patch(503, upload, 0, "abcdef")
	r.wantOffset(upload, 5)
	r.store.refusal.Store(nil)
	r.wantJob(r.patch(204, upload, 5, "f"), "abcdef")
}

func TestWrongBytesNeverBecomeASource(t *testing.T) {
	r := newTusRig(t, nil)
	upload := r.create("id=a&sha256="+hashOf([]byte("abcdefghi")), 9)
	r.patch(204, upload, 0, "abX")
	r.patch(400, upload, 3, "defghi")
	r.wantOffset(upload, 0)

	r.patch(204, upload, 0, "abc")
	folder := path.Dir(r.pieces()[0])
	for _, spoil := range []func(key string) error{
		func(key string) error { return r.store.Delete(t.Context(), key) },
		func(key string) error { return r.store.Put(t.Context(), key, strings.NewReader("dXf"), 3) },
	} {
		r.patch(204, upload, 3, "def")
		must(0, spoil(folder+"/"+hashOf([]byte("def"))))
		r.patch(409, upload, 6, "ghi")
		r.wantOffset(upload, 3)
	}
	r.wantJob(r.patch(204, upload, 3, "defghi"), "abcdefghi")

	if got := r.call("PUT", "/v1/assets/a/source?sha256="+hashOf([]byte("abc")), []byte("abX")); got.status != http.StatusBadRequest {
		t.Errorf("a PUT of other bytes than it announces gets %d", got.status)
	}
}

func TestResumingCostsFewWrites(t *testing.T) {
	r := newTusRig(t, nil)
	writes := func(size int, send func(*voxkilnv1.SourceHeader, *io.SectionReader) (*voxkilnv1.Job, error)) int32 {
		before := r.store.writes.Load()
		name := fmt.Sprint("asset", before)
		body := io.NewSectionReader(bytes.NewReader(make([]byte, size)), 0, int64(size))
		must(send(&voxkilnv1.SourceHeader{Asset: name, IdempotencyKey: name}, body))
		return r.store.writes.Load() - before
	}
	submit := func(h *voxkilnv1.SourceHeader, body *io.SectionReader) (*voxkilnv1.Job, error) {
		return r.Submit(t.Context(), h, body, nil)
	}
	writes(100, submit) // The first write to a store makes records that later ones find.
	plain := writes(100, func(h *voxkilnv1.SourceHeader, body *io.SectionReader) (*voxkilnv1.Job, error) {
		return r.Upload(t.Context(), h, body, nil)
	})
	if small, large := writes(4<<20, submit), writes(5<<20, submit); small != plain || large != plain+3 {
		t.Errorf("a small source takes %d writes and a large one %d, want %d and 3 more", small, large, plain)
	}
}
