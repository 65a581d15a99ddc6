package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
)

func TestMain(m *testing.M) {
	defer testservers.Stop()
	m.Run()
}

func TestDirConforms(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) store.Store { return openDir(t, t.TempDir()) })
}

func TestS3Conforms(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) store.Store { return openS3(t, testservers.S3(t)) })
}

func conform(t *testing.T, open func(*testing.T) store.Store) {
	for _, tt := range []struct {
		name string
		run  func(*testing.T, store.Store)
	}{
		{"missing keys", testMissingKeys},
		{"swap", testSwap},
		{"racing swaps have one winner", testSwapRace},
		{"a counter loses no increment", testCounter},
		{"put and open", testPutAndOpen},
		{"a failed put changes nothing", testFailedPut},
		{"readers see whole objects", testWholeObjects},
		{"writers and deleters share folders", testChurn},
		{"list", testList},
		{"awkward keys", testAwkwardKeys},
		{"invalid keys", testInvalidKeys},
		{"an ended context", testEndedContext},
	} {
		t.Run(tt.name, func(t *testing.T) { tt.run(t, open(t)) })
	}
}

func testMissingKeys(t *testing.T, s store.Store) {
	put(t, s, "folder/file", "x")
	for _, key := range []string{"nothing", "no/such/folder", "folder", "folder/file/below"} {
		for name, err := range reads(t.Context(), s, key) {
			if !errors.Is(err, store.ErrNotFound) {
				t.Errorf("%s(%q) = %v, want ErrNotFound", name, key, err)
			}
		}
		if err := s.Delete(t.Context(), key); err != nil {
			t.Errorf("Delete(%q) = %v", key, err)
		}
	}
	wantContent(t, s, "folder/file", "x")
}

func testSwap(t *testing.T, s store.Store) {
	ctx := t.Context()
	key := "jobs/1.json"
	wantConflict := func(why string, old store.Version) {
		t.Helper()
		if _, err := s.Swap(ctx, key, []byte("lost"), old); !errors.Is(err, store.ErrConflict) {
			t.Errorf("Swap %s = %v, want ErrConflict", why, err)
		}
	}
	first, err := s.Swap(ctx, key, nil, store.Absent)
	check(t, err)
	if got := wantContent(t, s, key, ""); got != first || got == store.Absent {
		t.Errorf("Get gave version %q and Swap %q", got, first)
	}
	wantConflict("of an existing key from Absent", store.Absent)
	second, err := s.Swap(ctx, key, []byte("two"), first)
	check(t, err)
	wantConflict("from a stale version", first)
	wantContent(t, s, key, "two")

	put(t, s, key, "three")
	wantConflict("after a Put", second)
	third := wantContent(t, s, key, "three")
	check(t, s.Delete(ctx, key))
	wantConflict("of a deleted key", third)
	_, err = s.Swap(ctx, key, []byte("four"), store.Absent)
	check(t, err)
}

func testSwapRace(t *testing.T, s store.Store) {
	old := store.Absent
	for round := range 4 {
		var winners atomic.Int32
		var won atomic.Value
		together(12, func(racer int) {
			content := fmt.Sprint(round, racer)
			switch _, err := s.Swap(t.Context(), "race/key", []byte(content), old); {
			case err == nil:
				winners.Add(1)
				won.Store(content)
			case !errors.Is(err, store.ErrConflict):
				t.Error(err)
			}
		})
		if n := winners.Load(); n != 1 {
			t.Fatalf("round %d had %d winners", round, n)
		}
		old = wantContent(t, s, "race/key", won.Load().(string))
	}
}

func testCounter(t *testing.T, s store.Store) {
	const writers, each = 4, 5
	put(t, s, "counter", "0")
	together(writers, func(int) {
		for done := 0; done < each; {
			data, version, err := s.Get(t.Context(), "counter")
			if err == nil {
				n, _ := strconv.Atoi(string(data))
				_, err = s.Swap(t.Context(), "counter", []byte(strconv.Itoa(n+1)), version)
			}
			if err == nil {
				done++
			} else if !errors.Is(err, store.ErrConflict) {
				t.Error(err)
				return
			}
		}
	})
	wantContent(t, s, "counter", strconv.Itoa(writers*each))
}

func testPutAndOpen(t *testing.T, s store.Store) {
	// The largest size is past the 16 MiB at which minio-go prefers multipart.
	for _, size := range []int{0, 1, 100, 17<<20 + 3} {
		content := noise(size + 5)
		check(t, s.Put(t.Context(), "blob", bytes.NewReader(content), int64(size)))
		content = content[:size]

		stat, err := s.Stat(t.Context(), "blob")
		check(t, err)
		r, info, err := s.Open(t.Context(), "blob")
		check(t, err)
		for _, got := range []store.Info{stat, info} {
			if got.Key != "blob" || got.Size != int64(size) || got.Modified.IsZero() {
				t.Errorf("info = %+v, want blob with %d bytes and a time", got, size)
			}
		}
		if size <= 100 {
			check(t, iotest.TestReader(r, content))
		}
		for _, from := range []int{0, size / 2, size} {
			_, err := r.Seek(int64(from-size), io.SeekEnd)
			check(t, err)
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, content[from:]) {
				t.Errorf("reading %d bytes from %d gave %d bytes that differ, and %v", size, from, len(got), err)
			}
		}
		check(t, r.Close())
	}
}

// holed fails to read its second half, but for the last byte.
type holed struct{ *bytes.Reader }

func (h holed) ReadAt(p []byte, offset int64) (int, error) {
	if offset > h.Size()/2 && offset < h.Size()-1 {
		return 0, errors.New("bad sector")
	}
	return h.Reader.ReadAt(p, offset)
}

func testFailedPut(t *testing.T, s store.Store) {
	put(t, s, "key", "old")
	body := bytes.NewReader(noise(1 << 20))
	for name, err := range map[string]error{
		"a short body":    s.Put(t.Context(), "key", body, body.Size()+1),
		"a negative size": s.Put(t.Context(), "key", body, -1),
		"a read error":    s.Put(t.Context(), "key", holed{body}, body.Size()),
	} {
		if err == nil {
			t.Errorf("Put with %s succeeded", name)
		}
	}
	wantContent(t, s, "key", "old")
}

func testWholeObjects(t *testing.T, s store.Store) {
	contents := []string{strings.Repeat("a", 300_000), strings.Repeat("b", 200_000)}
	put(t, s, "key", contents[0])
	together(4, func(worker int) {
		for range 10 {
			if worker < len(contents) {
				body := strings.NewReader(contents[worker])
				if err := s.Put(t.Context(), "key", body, body.Size()); err != nil {
					t.Error(err)
				}
			} else if data, _, err := s.Get(t.Context(), "key"); !slices.Contains(contents, string(data)) {
				t.Errorf("read %d bytes that nobody wrote, and %v", len(data), err)
			}
		}
	})
}

func testChurn(t *testing.T, s store.Store) {
	together(4, func(worker int) {
		key := fmt.Sprint("open/lane/", worker)
		for range 10 {
			_, err := s.Swap(t.Context(), key, []byte("x"), store.Absent)
			listed, listErr := s.List(t.Context(), "open/", "", 10)
			if err := errors.Join(err, listErr, s.Delete(t.Context(), key)); err != nil {
				t.Error(err)
			}
			if !slices.Contains(keysOf(listed), key) {
				t.Errorf("the list %q lacks %q, which was just written", keysOf(listed), key)
			}
		}
	})
	if left, err := s.List(t.Context(), "", "", 10); err != nil || len(left) > 0 {
		t.Errorf("left %v, and %v", left, err)
	}
}

func testList(t *testing.T, s store.Store) {
	// "-" and "." sort before "/", and digits after it.
	keys := []string{"a-b", "a.b/c", "a/b-c", "a/b/c", "a/b/d", "a/b0", "a/c", "a0", "ab/c", "b", "c~/d_"}
	for _, key := range keys {
		put(t, s, key, key)
	}
	for _, prefix := range []string{"", "a", "a/", "a/b", "a/b/", "a/b/c", "b/", "z", "../", "A"} {
		for _, after := range append([]string{"", "0", "a", "a/", "a/b", "a/b/cc", "zz"}, keys...) {
			for _, limit := range []int{1, 3, 2000} {
				var want []string
				for _, key := range keys {
					if strings.HasPrefix(key, prefix) && key > after && len(want) < limit {
						want = append(want, key)
					}
				}
				got, err := s.List(t.Context(), prefix, after, limit)
				if err != nil || !slices.Equal(keysOf(got), want) {
					t.Errorf("List(%q, %q, %d) = %q, %v; want %q", prefix, after, limit, keysOf(got), err, want)
				}
				for _, info := range got {
					if info.Size != int64(len(info.Key)) || info.Modified.IsZero() {
						t.Fatalf("listed %+v, want its key's length and a time", info)
					}
				}
			}
		}
	}
	if _, err := s.List(t.Context(), "", "", 0); err == nil {
		t.Error("a limit of 0 was accepted")
	}
}

func testAwkwardKeys(t *testing.T, s store.Store) {
	long := strings.Repeat("x", 239)
	keys := []string{"a", "a.", "a..b/c", "con/nul.json", long + "./" + long + "y", "~"}
	for _, key := range keys {
		put(t, s, key, key)
	}
	for _, key := range keys {
		wantContent(t, s, key, key)
	}
	if got, err := s.List(t.Context(), "", "", 10); err != nil || !slices.Equal(keysOf(got), keys) {
		t.Errorf("List = %q, %v; want %q", keysOf(got), err, keys)
	}
}

func testInvalidKeys(t *testing.T, s store.Store) {
	for _, key := range []string{"", "/a", "a/", "a//b", "../a", "a/.b", "A", "a b", `a\b`, strings.Repeat("x", 241)} {
		for name, err := range calls(t.Context(), s, key) {
			if err == nil || errors.Is(err, store.ErrNotFound) {
				t.Errorf("%s(%q) = %v, want a refusal", name, key, err)
			}
		}
	}
}

func testEndedContext(t *testing.T, s store.Store) {
	put(t, s, "key", "old")
	ctx, cancel := context.WithCancel(t.Context())
	r, _, err := s.Open(ctx, "key")
	check(t, err)
	defer r.Close()
	cancel()

	errs := calls(ctx, s, "key")
	_, errs["List"] = s.List(ctx, "", "", 1)
	_, errs["Read"] = io.ReadAll(r)
	for name, err := range errs {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s = %v, want context.Canceled", name, err)
		}
	}
	wantContent(t, s, "key", "old")
}

func together(n int, work func(i int)) {
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		wg.Go(func() {
			<-start
			work(i)
		})
	}
	close(start)
	wg.Wait()
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}
