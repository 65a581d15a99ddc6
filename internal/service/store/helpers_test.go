package store_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDir(t *testing.T, path string) store.Store {
	t.Helper()
	s, err := store.OpenDir(path)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func openS3(t *testing.T, config store.S3Config) store.Store {
	t.Helper()
	s, err := store.OpenS3(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func put(t *testing.T, s store.Store, key, content string) {
	t.Helper()
	check(t, s.Put(t.Context(), key, strings.NewReader(content), int64(len(content))))
}

func wantContent(t *testing.T, s store.Store, key, want string) store.Version {
	t.Helper()
	data, version, err := s.Get(t.Context(), key)
	if err != nil || string(data) != want {
		t.Fatalf("Get(%q) = %q, %v; want %q", key, data, err, want)
	}
	return version
}

func keysOf(infos []store.Info) []string {
	var keys []string
	for _, info := range infos {
		keys = append(keys, info.Key)
	}
	return keys
}

// reads returns the error of each method that reads key.
func reads(ctx context.Context, s store.Store, key string) map[string]error {
	errs := map[string]error{}
	_, _, errs["Get"] = s.Get(ctx, key)
	_, errs["Stat"] = s.Stat(ctx, key)
	_, _, errs["Open"] = s.Open(ctx, key)
	return errs
}

// calls returns the error of each method that takes key.
func calls(ctx context.Context, s store.Store, key string) map[string]error {
	errs := reads(ctx, s, key)
	_, errs["Swap from Absent"] = s.Swap(ctx, key, []byte("x"), store.Absent)
	_, errs["Swap"] = s.Swap(ctx, key, []byte("x"), "0123")
	errs["Put"] = s.Put(ctx, key, strings.NewReader("x"), 1)
	errs["Delete"] = s.Delete(ctx, key)
	return errs
}

// wantOutage checks that every method fails, and none as if the store had answered.
func wantOutage(t *testing.T, s store.Store) {
	t.Helper()
	errs := calls(t.Context(), s, "key")
	_, errs["List"] = s.List(t.Context(), "", "", 1)
	for name, err := range errs {
		if err == nil || errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrConflict) {
			t.Errorf("%s = %v, want an outage", name, err)
		}
	}
}
