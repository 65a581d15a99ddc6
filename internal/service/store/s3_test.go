package store_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
)

func TestOpenS3RefusesBadSettings(t *testing.T) {
	t.Parallel()
	good := testservers.S3(t)
	server := good.URL[:strings.LastIndex(good.URL, "/")]
	host := strings.TrimPrefix(server, "http://")
	for _, tt := range []struct{ name, url, secret, want string }{
		{"no scheme", host + "/bucket", good.SecretKey, "HOST:PORT/BUCKET"},
		{"no bucket", server, good.SecretKey, "HOST:PORT/BUCKET"},
		{"a path in the bucket", server + "/bucket/path", good.SecretKey, "HOST:PORT/BUCKET"},
		{"keys in the URL", "http://user:hunter2@" + host + "/bucket", good.SecretKey, "holds credentials"},
		{"no secret", good.URL, "", "AWS_SECRET_ACCESS_KEY"},
		{"a wrong secret", good.URL, "hunter2", "check the URL, the keys"},
	} {
		_, err := store.OpenS3(t.Context(), store.S3Config{URL: tt.url, AccessKey: good.AccessKey, SecretKey: tt.secret})
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no secret", tt.name, err, tt.want)
		}
	}
}

func TestOpenS3RacesToCreateTheBucket(t *testing.T) {
	t.Parallel()
	config := testservers.S3(t)
	together(6, func(int) {
		s, err := store.OpenS3(t.Context(), config)
		if err != nil {
			t.Error(err)
			return
		}
		defer s.Close()
		if _, err := s.Stat(t.Context(), "key"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Stat = %v, want ErrNotFound", err)
		}
	})
}

func TestS3MissingBucketIsAnOutage(t *testing.T) {
	t.Parallel()
	s := openS3(t, testservers.S3(t))
	check(t, store.RemoveBucket(t.Context(), s))
	wantOutage(t, s)
}

func TestS3DeadServerIsAnOutage(t *testing.T) {
	t.Parallel()
	server, err := launch.MinIO(t.TempDir())
	check(t, err)
	defer server.Kill()
	s := openS3(t, store.S3Config{URL: server.URL + "/bucket", AccessKey: server.AccessKey, SecretKey: server.SecretKey})
	server.Kill()
	store.SetTimeout(s, 200*time.Millisecond)
	wantOutage(t, s)
}

func TestS3SilentServerMeetsADeadline(t *testing.T) {
	t.Parallel()
	config, silent := behindRelay(t, testservers.S3(t))
	s := openS3(t, config)
	const size = 32 << 20 // More than the sockets buffer.
	check(t, s.Put(t.Context(), "key", bytes.NewReader(make([]byte, size)), size))
	r, _, err := s.Open(t.Context(), "key")
	check(t, err)
	defer r.Close()

	silent.Store(true)
	store.SetTimeout(s, 50*time.Millisecond)
	if _, err := io.Copy(io.Discard, r); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("reading = %v, want a deadline", err)
	}
	wantOutage(t, s)
}

func TestS3ReaderNeverMixesVersions(t *testing.T) {
	t.Parallel()
	s := openS3(t, testservers.S3(t))
	put(t, s, "key", "old old")
	r, _, err := s.Open(t.Context(), "key")
	check(t, err)
	defer r.Close()
	put(t, s, "key", "new new")
	_, err = r.Seek(4, io.SeekStart)
	check(t, err)
	if got, err := io.ReadAll(r); err == nil {
		t.Errorf("read %q from a replaced object", got)
	}
}

func TestS3RefusesABodyWithAnotherHash(t *testing.T) {
	t.Parallel()
	s := openS3(t, testservers.S3(t))
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte("right")))
	check(t, s.Put(t.Context(), "key", store.Hashed{ReaderAt: strings.NewReader("right"), SHA256: sum}, 5))
	err := s.Put(t.Context(), "key", store.Hashed{ReaderAt: strings.NewReader("wrong"), SHA256: sum}, 5)
	if data, _, _ := s.Get(t.Context(), "key"); err == nil || string(data) != "right" {
		t.Errorf("Put = %v, and left %q", err, data)
	}
}

func TestS3TakesTemporaryKeys(t *testing.T) {
	t.Parallel()
	config := testservers.S3(t)
	role, err := credentials.NewSTSAssumeRole(config.URL[:strings.LastIndex(config.URL, "/")],
		credentials.STSAssumeRoleOptions{AccessKey: config.AccessKey, SecretKey: config.SecretKey})
	check(t, err)
	keys, err := role.GetWithContext(&credentials.CredContext{Client: http.DefaultClient})
	check(t, err)
	config.AccessKey = keys.AccessKeyID
	config.SecretKey = keys.SecretAccessKey
	config.SessionToken = keys.SessionToken
	check(t, store.Probe(t.Context(), openS3(t, config)))
}

func TestS3SendsAWholeBodyAgainAfterARefusal(t *testing.T) {
	t.Parallel()
	config := testservers.S3(t)
	target, err := url.Parse(config.URL)
	check(t, err)
	var writes atomic.Int32
	minio := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/key") && writes.Add(1) == 1 {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		minio.ServeHTTP(w, r)
	}))
	defer relay.Close()
	config.URL = relay.URL + target.Path
	s := openS3(t, config)
	put(t, s, "key", "whole")
	if data, _, err := s.Get(t.Context(), "key"); string(data) != "whole" || writes.Load() != 2 {
		t.Errorf("%d writes left %q (%v)", writes.Load(), data, err)
	}
}

// behindRelay reaches the server through a relay that drops its answers once silent is set.
func behindRelay(t *testing.T, config store.S3Config) (_ store.S3Config, silent *atomic.Bool) {
	target, err := url.Parse(config.URL)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	silent = new(atomic.Bool)
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", target.Host)
		if err != nil {
			return
		}
		defer server.Close()
		go func() {
			buffer := make([]byte, 32<<10)
			for {
				n, err := server.Read(buffer)
				if err != nil || silent.Load() {
					return
				}
				_, _ = client.Write(buffer[:n])
			}
		}()
		_, _ = io.Copy(server, client)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client)
		}
	}()
	config.URL = "http://" + listener.Addr().String() + target.Path
	return config, silent
}
