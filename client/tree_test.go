package client_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/treepath"
)

const treeAsset = "props/Old Chair"

// treeOf returns a tree with one asset, and the path and bytes of its file.
func treeOf(size int) (files fstest.MapFS, path string, data []byte) {
	data = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	hash := fmt.Sprintf("%x", sha256.Sum256(data))
	manifest := fmt.Appendf(nil, `{"formatVersion": 1, "asset": %q, "later": true, "artifacts": [
		{"name": "model.glb", "kind": "mesh", "sizeBytes": %d, "sha256": %q, "triangles": 10, "gpuBytes": 10}]}`, treeAsset, size, hash)
	path = treepath.Artifact(hash)
	return fstest.MapFS{treepath.Manifest(treeAsset): {Data: manifest}, path: {Data: data}}, path, data
}

func TestATreeIsVerifiedFromAFolderAndFromAHost(t *testing.T) {
	files, path, data := treeOf(1000)
	host := httptest.NewServer(http.StripPrefix("/assets", http.FileServerFS(files)))
	defer host.Close()
	local, err := client.NewTreeLoader(files, client.LoaderOptions{})
	web, webErr := client.NewWebLoader(host.URL+"/assets", host.Client(), client.LoaderOptions{})
	if err := errors.Join(err, webErr); err != nil {
		t.Fatal(err)
	}
	for _, loader := range []*client.Loader{local, web} {
		files[path].Data = data
		model, err := loader.Load(t.Context(), treeAsset)
		if err != nil || !bytes.Equal(model.Data, data) || loader.Totals().Bytes != 1000 {
			t.Fatalf("loaded %v, with %v", loader.Totals(), err)
		}
		model.Unload()
		_, err = loader.Load(t.Context(), "absent")
		if refused, ok := errors.AsType[*client.RefusedError](err); !ok || refused.Slot.Reason != "NOT_FOUND" {
			t.Errorf("an absent asset gives %v", err)
		}
		for _, damaged := range [][]byte{{}, data[:999], append(bytes.Clone(data), 0), make([]byte, 1000)} {
			files[path].Data = damaged
			if _, err := loader.Load(t.Context(), treeAsset); status.Code(err) != codes.DataLoss || loader.Totals().Bytes != 0 {
				t.Errorf("%d wrong bytes give %v", len(damaged), err)
			}
		}
	}
	if _, err := client.NewWebLoader("cdn.example.com/assets", nil, client.LoaderOptions{}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("an address with no scheme gives %v", err)
	}
}

// A cutWriter breaks its connection after some bytes.
type cutWriter struct {
	http.ResponseWriter
	left int
	sent *atomic.Int64
}

func (w *cutWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	w.sent.Add(int64(n))
	if w.left -= n; n < len(p) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func TestABrokenDownloadFromAHostGoesOnFromItsLastByte(t *testing.T) {
	for ranges, want := range map[bool]int64{true: 100_000, false: 130_000} {
		files, _, data := treeOf(100_000)
		var sent, manifests atomic.Int64
		host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case strings.Contains(r.URL.Path, "manifests") && manifests.Add(1) == 1:
				w = &cutWriter{w, 20, new(atomic.Int64)}
			case strings.Contains(r.URL.Path, "manifests"):
			case ranges || sent.Load() == 0:
				w = &cutWriter{w, 30_000, &sent}
			default:
				r.Header.Del("Range")
				w = &cutWriter{w, len(data), &sent}
			}
			http.FileServerFS(files).ServeHTTP(w, r)
		}))
		loader, _ := client.NewWebLoader(host.URL, host.Client(), client.LoaderOptions{})
		model, err := loader.Load(t.Context(), treeAsset)
		host.Close()
		if err != nil || !bytes.Equal(model.Data, data) || sent.Load() != want {
			t.Errorf("with ranges %v, the host sent %d bytes, and the loader gave %v", ranges, sent.Load(), err)
		}
	}
}
