// Package testservers gives tests a real Redis and a real MinIO. A test that
// cannot have one fails with the remedy, and is never skipped.
package testservers

import (
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

// Redis returns the URL, with a password, of an empty server that stops when t ends.
func Redis(t testing.TB) string {
	t.Helper()
	server, err := launch.Redis()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	return server.URL
}

// shared is the MinIO of the tests that are running now.
var shared struct {
	sync.Mutex
	users  int
	dir    string
	server *launch.Server
}

// S3 names a new bucket, which store.OpenS3 creates. Tests that overlap, such
// as a test and its subtests, share a server that stops when the last ends.
func S3(t testing.TB) store.S3Config {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		dir, err := os.MkdirTemp("", "voxkiln-minio-")
		if err != nil {
			t.Fatal(err)
		}
		server, err := launch.MinIO(dir)
		if err != nil {
			os.RemoveAll(dir)
			t.Fatal(err)
		}
		shared.dir, shared.server = dir, server
	}
	shared.users++
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		if shared.users--; shared.users == 0 {
			shared.server.Kill()
			os.RemoveAll(shared.dir)
		}
	})
	return store.S3Config{
		URL:       shared.server.URL + "/test-" + strings.ToLower(rand.Text()),
		AccessKey: shared.server.AccessKey,
		SecretKey: shared.server.SecretKey,
	}
}
