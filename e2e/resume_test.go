package e2e_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	mebibyte = 1 << 20
	// framing is ample for the headers and frames of a few tries, and the start of a frame that each cut loses.
	framing = 256 << 10
)

// bulky returns an OBJ of one triangle, which random comments bring to some size.
func bulky(size int, seed byte) []byte {
	file := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(file)
	for i, b := range file {
		file[i] = 'a' + b&15
	}
	for i := 64; i+1 < size; i += 4096 {
		copy(file[i:], "\n#")
	}
	copy(file, "v 0 0 0\nv 0 0 1\nv 1 0 1\nf 1 2 3\n#")
	return file
}

func wantSource(t *testing.T, job *voxkilnv1.Job, source []byte) {
	t.Helper()
	if want := fmt.Sprintf("%x", sha256.Sum256(source)); job.SourceSha256 != want {
		t.Errorf("the job's source has the hash %s, want %s", job.SourceSha256, want)
	}
}

func submitBulk(t *testing.T, c *client.Client, asset string, source []byte) *voxkilnv1.Job {
	t.Helper()
	var sent int64
	header := &voxkilnv1.SourceHeader{Asset: asset, Filename: "bulk.obj", Unbaked: true}
	body := io.NewSectionReader(bytes.NewReader(source), 0, int64(len(source)))
	job, err := c.Submit(t.Context(), header, body, func(n int64) { sent = n })
	if err != nil || sent != int64(len(source)) {
		t.Fatalf("Submit ends with %v, after a progress of %d", err, sent)
	}
	wantSource(t, job, source)
	return job
}

func TestACutUploadGoesOnFromItsLastByte(t *testing.T) {
	t.Parallel()
	source := bulky(12*mebibyte, 1)
	try := func(t *testing.T, first, second string) {
		proxy := newCutter(t, first,
			cut{after: 3 * mebibyte, next: second}, cut{after: 6 * mebibyte, next: first, silent: true}, cut{after: 9 * mebibyte})
		path := writeFile(t, "resumed.obj", source)
		stdout, _ := voxkiln(t, 0, "import", filepath.Dir(path), "--server", proxy.address, "--json")
		wantSource(t, decode(t, stdout, &voxkilnv1.Job{}), source)
		proxy.wantCrossed(t, len(source), framing)
	}
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		try(t, shared(t), shared(t))
	})
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		env := clusterEnvironment(t)
		try(t, serve(t, env).Announced, serve(t, env, "--no-worker").Announced)
	})
}

func TestASmallUploadResumesOnceItHasBrokenOff(t *testing.T) {
	t.Parallel()
	source := bulky(3*mebibyte, 2)
	proxy := newCutter(t, shared(t), cut{after: mebibyte}, cut{after: 3 * mebibyte})
	submitBulk(t, dial(t, proxy.address), "resumed-small", source)
	proxy.wantCrossed(t, mebibyte+len(source), framing)
}

func TestAnotherFrontEndGoesOnWhereOneWasKilled(t *testing.T) {
	t.Parallel()
	const mostLost = 33 * mebibyte
	env := clusterEnvironment(t)
	first, second := serve(t, env, "--no-worker"), serve(t, env, "--no-worker")
	source := bulky(50*mebibyte, 3)
	proxy := newCutter(t, first.Announced, cut{after: 48 * mebibyte, next: second.Announced, first: first.Kill})
	submitBulk(t, dial(t, proxy.address), "large", source)
	const inFlight = 4 * mebibyte // It had crossed the proxy, but the front end had yet to read it.
	proxy.wantCrossed(t, len(source), mostLost+inFlight+framing)
}

// interrupt runs an upload through a proxy, and kills it once some bytes have crossed.
func interrupt(t *testing.T, address, path string, after int64) {
	var process atomic.Pointer[os.Process]
	proxy := newCutter(t, address, cut{after: after, first: func() { _ = process.Load().Kill() }})
	cmd := command(nil, "upload", path, "--no-wait", "--server", proxy.address)
	must(0, cmd.Start())
	process.Store(cmd.Process)
	if err := cmd.Wait(); err == nil {
		t.Fatal("the upload ended before it was killed")
	}
	<-proxy.cuts
}

func TestTheSameCommandGoesOnAndGCTakesWhatIsAbandoned(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	front := serve(t, nil, "--data", data)
	source, edited := bulky(8*mebibyte, 4), bulky(8*mebibyte, 4)
	edited[100]++
	path := writeFile(t, "statue.obj", source)
	written := must(os.Stat(path)).ModTime()
	again := func(content []byte, least int, args ...string) string {
		must(0, os.WriteFile(path, content, 0o600))
		must(0, os.Chtimes(path, written, written))
		proxy := newCutter(t, front.Announced)
		stdout, _ := voxkiln(t, 0, append([]string{"upload", path, "--no-wait", "--json", "--server", proxy.address}, args...)...)
		job := decode(t, stdout, &voxkilnv1.Job{})
		wantSource(t, job, content)
		proxy.wantCrossed(t, least, framing)
		return job.Id
	}
	interrupt(t, front.Announced, path, 5*mebibyte)
	again(edited, len(edited)) // It has the same name, size and time.
	front.Kill()
	front = serve(t, nil, "--data", data)
	first := again(source, 3*mebibyte-32<<10, "--tag", "other-settings", "--idempotency-key", "k")
	if repeated := again(source, 0, "--tag", "other-settings", "--idempotency-key", "k"); repeated != first {
		t.Errorf("one key gives the jobs %s and %s", first, repeated)
	}
	if anew := again(source, len(source)); anew == first {
		t.Error("an upload that has finished is taken for the next")
	}

	interrupt(t, front.Announced, path, 5*mebibyte)
	must(0, front.Stop())
	front = serve(t, nil, "--data", data)
	run := func(args ...string) string {
		stdout, stderr := voxkiln(t, 0, append(args, "--server", front.Announced)...)
		return stdout + stderr
	}
	if text := run("verify", "--quick"); strings.Contains(text, "uploads") {
		t.Errorf("verify names the parts: %s", text)
	}
	contains(t, run("gc"), "0 abandoned uploads and 0 records")
	old := time.Now().Add(-25 * time.Hour)
	must(0, filepath.WalkDir(filepath.Join(data, "uploads"), func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, old, old)
	}))
	contains(t, run("gc", "--dry-run"), "1 abandoned upload and 6 records: 5.")
	contains(t, run("gc"), "1 abandoned upload and 6 records: 5.")
	if left, _ := filepath.Glob(filepath.Join(data, "uploads", "*", "*")); len(left) > 0 {
		t.Errorf("gc has left %q", left)
	}
}

// behindTLS returns a client that reaches a service through an HTTP/2 proxy. stop sees each request but gRPC's, and may answer it.
func behindTLS(t *testing.T, address string, stop func(http.ResponseWriter, *http.Request) bool) *client.Client {
	transport := &http.Transport{Protocols: &http.Protocols{}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	onward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	onward.Transport = transport
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") || !stop(w, r) {
			onward.ServeHTTP(w, r)
		}
	}))
	proxy.EnableHTTP2 = true
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	trusted := x509.NewCertPool()
	trusted.AddCert(proxy.Certificate())
	return dial(t, proxy.Listener.Addr().String(), client.WithTLS(&tls.Config{RootCAs: trusted}))
}

func TestALargeUploadGetsThroughAnyProxy(t *testing.T) {
	t.Parallel()
	source := bulky(5*mebibyte, 5)
	refuse := func(method string, status int) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == method {
				w.WriteHeader(status)
			}
			return r.Method == method
		}
	}
	var patches atomic.Int32
	for name, stop := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"only gRPC":          refuse(http.MethodPost, http.StatusUnsupportedMediaType),
		"only gRPC, by 502":  refuse(http.MethodPost, http.StatusBadGateway),
		"only gRPC, by drop": func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) },
		"no PATCH":           refuse(http.MethodPatch, http.StatusMethodNotAllowed),
		"loses long requests": func(_ http.ResponseWriter, r *http.Request) bool {
			if r.ContentLength > 4*mebibyte {
				panic(http.ErrAbortHandler)
			} else if r.Method == http.MethodPatch {
				patches.Add(1)
			}
			return false
		},
	} {
		t.Run(name, func(t *testing.T) { submitBulk(t, behindTLS(t, shared(t), stop), "proxied/"+name, source) })
	}
	if patches.Load() != 2 {
		t.Errorf("%d short requests got through, want 2", patches.Load())
	}
}

func TestALargeUploadIsRefusedBeforeItsBytes(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--tokens", teamsFile(t), "--limit-source-bytes", "6000000")
	for _, tt := range []struct {
		token string
		size  int
		code  int
		args  []string
		want  string
	}{
		{"ann", 7, 1, nil, "over the limit of 6,000,000"},
		{"nobody", 5, 2, nil, "not one of this service's"},
		{"violet", 5, 2, nil, "outside the token's prefixes"},
		{"ann", 5, 2, []string{"--profile", "nope"}, "nope"},
		{"ann", 5, 1, []string{"--expect-revision", "3"}, "no revision is published"},
	} {
		proxy := newCutter(t, address)
		path := writeFile(t, "a.obj", bulky(tt.size*mebibyte, 6))
		args := []string{"upload", path, "--id", "crimson/a", "--server", proxy.address, "--token", tokenOf(tt.token)}
		_, stderr := voxkiln(t, tt.code, append(args, tt.args...)...)
		contains(t, stderr, tt.want)
		proxy.wantCrossed(t, 0, 4<<10)
	}
}
