// Package testservers gives tests a real Redis and a real MinIO. A test that
// cannot have one fails with the remedy, and is never skipped.
//
// A package's tests share one server of each kind, with a database or a bucket each, and
// its TestMain calls [Stop]. A test that kills or wipes a server starts its own with package launch.
package testservers

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
)

// shared holds the servers, each of which starts when a test first asks for it.
var shared struct {
	sync.Mutex
	redis *launch.Server
	// taken says which of its databases belong to running tests.
	taken    [launch.RedisDatabases]bool
	minio    *launch.Server
	minioDir string
}

// Stop ends the servers and removes their files, once no test is running.
func Stop() {
	shared.Lock()
	defer shared.Unlock()
	if shared.redis != nil {
		shared.redis.Kill()
		shared.redis = nil
	}
	if shared.minio != nil {
		shared.minio.Kill()
		shared.minio = nil
		os.RemoveAll(shared.minioDir)
	}
}

// Redis returns the URL, with a password, of an empty database that is t's until it ends.
func Redis(t testing.TB) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.redis == nil {
		server, err := launch.Redis()
		if err != nil {
			t.Fatal(err)
		}
		shared.redis = server
	}
	database := slices.Index(shared.taken[:], false)
	if database < 0 {
		t.Fatalf("all %d Redis databases are in use: lower -parallel", len(shared.taken))
	}
	shared.taken[database] = true
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		shared.taken[database] = false
	})

	url := fmt.Sprintf("%s/%d", strings.TrimSuffix(shared.redis.URL, "/0"), database)
	options, err := redis.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()
	if err := client.FlushDB(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	return url
}

// S3 names a new bucket, which store.OpenS3 creates.
func S3(t testing.TB) store.S3Config {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.minio == nil {
		dir, err := os.MkdirTemp("", "voxkiln-minio-")
		if err != nil {
			t.Fatal(err)
		}
		server, err := launch.MinIO(dir)
		if err != nil {
			os.RemoveAll(dir)
			t.Fatal(err)
		}
		shared.minio = server
		shared.minioDir = dir
	}
	return store.S3Config{
		URL:       shared.minio.URL + "/test-" + strings.ToLower(rand.Text()),
		AccessKey: shared.minio.AccessKey,
		SecretKey: shared.minio.SecretKey,
	}
}
