package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/search"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A hooked store calls before ahead of each write, which an error stops, and counts its reads of manifests.
type hooked struct {
	store.Store
	before func(key string) error
	reads  atomic.Int64
}

func hook(s store.Store, before func(key string) error) *hooked {
	return &hooked{Store: s, before: before}
}

func (s *hooked) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if strings.HasPrefix(key, "manifests/") {
		s.reads.Add(1)
	}
	return s.Store.Get(ctx, key)
}

func (s *hooked) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	if err := s.before(key); err != nil {
		return store.Absent, err
	}
	return s.Store.Swap(ctx, key, data, old)
}

func (s *hooked) Put(ctx context.Context, key string, body io.ReaderAt, size int64) error {
	if err := s.before(key); err != nil {
		return err
	}
	return s.Store.Put(ctx, key, body, size)
}

func (s *hooked) Delete(ctx context.Context, key string) error {
	if err := s.before(key); err != nil {
		return err
	}
	return s.Store.Delete(ctx, key)
}

var errDied = errors.New("the process has died")

// dying returns the catalog of a process that dies after some writes.
func dying(s store.Store, writes int64) *catalog.Catalog {
	var made atomic.Int64
	return catalog.New(hook(s, func(string) error {
		if made.Add(1) > writes {
			return errDied
		}
		return nil
	}))
}

// A library is a store in a folder, and the catalog of a front end.
type library struct {
	*catalog.Catalog
	t     *testing.T
	dir   string
	store store.Store
}

func newLibrary(t *testing.T, assets ...string) *library {
	t.Parallel()
	l := &library{t: t, dir: t.TempDir()}
	l.store = must(store.OpenDir(l.dir))
	t.Cleanup(func() { l.store.Close() })
	l.Catalog = catalog.New(aged{l.store})
	for _, asset := range assets {
		publish(t, l.Catalog, asset, asset)
	}
	l.tidy()
	return l
}

func (l *library) tidy() { must(0, l.TidyIndex(l.t.Context())) }

func (l *library) files(pattern string) []string {
	return must(filepath.Glob(filepath.Join(l.dir, pattern)))
}

// crowd leaves as many notices as that many changes would.
func (l *library) crowd(notices int) {
	must(0, os.MkdirAll(filepath.Join(l.dir, "index/notices"), 0o700))
	for range notices {
		name := fmt.Sprintf("index/notices/id-crowd.%08s%s", "0", catalog.NewID())
		must(0, os.WriteFile(filepath.Join(l.dir, name), nil, 0o600))
	}
}

func addTag(ctx context.Context, c *catalog.Catalog, asset, tag string) error {
	_, err := c.Tag(ctx, &voxkilnv1.TagAssetRequest{Asset: asset, Add: []string{tag}, Clear: true})
	return err
}

// indexed gives the total and the tags of a search. It asks for no entry, so that no record can correct them.
func indexed(t *testing.T, c *catalog.Catalog, filter search.Filter) string {
	found := must(c.Search(t.Context(), "", search.Query{Filter: filter, Offset: 1000, MostTags: 1000}, catalog.Page{}))
	tags := map[string]int{}
	for _, count := range found.Tags {
		tags[count.Tag] = count.Assets
	}
	return fmt.Sprint(found.Total, tags)
}

// agrees checks what some processes find against the records.
func (l *library) agrees(when string, others ...*catalog.Catalog) {
	l.t.Helper()
	revisions, _, err := l.ListAssets(l.t.Context(), "", catalog.Page{Size: 500}, every)
	tags := map[string]int{}
	for _, r := range must(revisions, err) {
		for _, tag := range r.Input.Tags {
			tags[tag]++
		}
	}
	for i, c := range append(others, l.Catalog) {
		if got, want := indexed(l.t, c, search.Filter{}), fmt.Sprint(len(revisions), tags); got != want {
			l.t.Fatalf("%s, process %d finds %s, but the records have %s", when, i, got, want)
		}
	}
}

func TestASearchHasEveryChangeWhereverItsWriterDies(t *testing.T) {
	l := newLibrary(t, "a", "b", "c")
	ctx := t.Context()
	lagging := catalog.New(l.store)
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 200 {
		c := dying(l.store, random.Int64N(8))
		asset := string(rune('a' + random.IntN(6)))
		switch random.IntN(6) {
		case 0:
			next := revision(asset, must(l.CreateJob(ctx, queued(asset))).Revision)
			next.Input.Tags = []string{fmt.Sprint("upload", step)}
			_, _ = c.Publish(ctx, next)
		case 1:
			_, _ = c.Delete(ctx, asset)
		case 2:
			_, _ = c.Rollback(ctx, asset, 0)
		case 3:
			l.crowd(17)
			_ = c.TidyIndex(ctx)
		default:
			_ = addTag(ctx, c, asset, fmt.Sprint("edit", step))
		}
		l.agrees(fmt.Sprint("after step ", step), catalog.New(l.store))
		if step%25 == 0 {
			l.tidy()
			l.agrees(fmt.Sprint("after tidying at step ", step), lagging)
		}
	}
}

func TestAWriterThatStallsAfterItsNoticeIsNotMissed(t *testing.T) {
	for name, age := range map[string]time.Duration{"briefly": 0, "until it is taken for dead": time.Hour} {
		t.Run(name, func(t *testing.T) {
			l := newLibrary(t, "a")
			l.crowd(17)
			l.tidy()
			meanwhile := sync.OnceFunc(func() {
				must(0, os.Chtimes(l.files("index/notices/*")[0], time.Time{}, time.Now().Add(-age)))
				for range 2 {
					l.crowd(17)
					l.tidy()
				}
				if left := len(l.files("index/notices/*")); (left == 0) != (age > 0) {
					t.Errorf("%d notices are left", left)
				}
			})
			slow := catalog.New(hook(l.store, func(key string) error {
				if strings.HasPrefix(key, "manifests/") {
					meanwhile()
				}
				return nil
			}))
			must(0, addTag(t.Context(), slow, "a", "late"))
			l.agrees("afterwards", catalog.New(l.store))
		})
	}
}

func TestEachProcessFindsItsPeersEditsWhileAllTidy(t *testing.T) {
	t.Parallel()
	for name, s := range bothStores(t) {
		fronts := []*catalog.Catalog{catalog.New(s), catalog.New(s), catalog.New(s)}
		var group sync.WaitGroup
		for i, c := range fronts {
			asset := fmt.Sprint("asset", i)
			must(c.Publish(t.Context(), revision(asset, 1)))
			group.Go(func() {
				for edit := range 20 {
					tag := fmt.Sprint(asset, "-", edit)
					must(0, errors.Join(addTag(t.Context(), c, asset, tag), c.TidyIndex(t.Context())))
					if got := indexed(t, fronts[(i+1)%len(fronts)], search.Filter{Tags: []string{tag}}); got != "1 map["+tag+":1]" {
						t.Errorf("on %s, a search for %s finds %s", name, tag, got)
					}
				}
			})
		}
		group.Wait()
	}
}

func TestARestartReadsNoManifestAndTheIndexStaysSmall(t *testing.T) {
	l := newLibrary(t, "a", "b")
	lagging := catalog.New(l.store)
	l.agrees("at first", lagging)
	first := l.files("index/tables/*")
	must(0, addTag(t.Context(), l.Catalog, "a", "new"))
	l.crowd(1000)
	l.tidy()
	if tables := l.files("index/tables/*"); len(tables) != 1 || tables[0] == first[0] || len(l.files("index/notices/*")) > 0 {
		t.Errorf("the index has %q and %q, after %q", tables, l.files("index/notices/*"), first)
	}
	counting := hook(l.store, func(string) error { return errDied })
	l.agrees("with a new table", lagging, catalog.New(counting))
	if reads := counting.reads.Load(); reads > 0 {
		t.Errorf("a new process read %d manifests", reads)
	}

	l.crowd(1000)
	_ = dying(l.store, 1).TidyIndex(t.Context())
	collect(t, l.Catalog, catalog.Collection{Grace: time.Second, History: time.Hour})
	if tables := l.files("index/tables/*"); len(tables) != 1 || len(l.problems(false)) > 0 {
		t.Errorf("a collection leaves %q, with the problems %q", tables, l.problems(false))
	}
}

func (l *library) problems(repair bool) (messages []string) {
	for _, problem := range must(l.Verify(l.t.Context(), "", catalog.Page{}, catalog.Verification{Repair: repair})).Problems {
		messages = append(messages, problem.Message)
	}
	return messages
}

func TestAnIndexThatIsLostOrWrongIsRebuilt(t *testing.T) {
	for name, tt := range map[string]struct {
		spoil func(l *library) error
		// problem is what verify says. Only one that calls the index wrong misleads a search.
		problem string
	}{
		"none":          {func(l *library) error { return os.RemoveAll(filepath.Join(l.dir, "index")) }, ""},
		"no table":      {func(l *library) error { return os.Remove(l.files("index/tables/*")[0]) }, "it is missing"},
		"a cut table":   {func(l *library) error { return os.Truncate(l.files("index/tables/*")[0], 40) }, "its hash"},
		"an empty root": {func(l *library) error { return os.Truncate(l.files("index/root.json")[0], 0) }, "index/root.json"},
		"no notices": {
			func(l *library) error { return os.RemoveAll(filepath.Join(l.dir, "index/notices")) },
			`wrong about 3 assets, such as ["a" "b" "new"]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLibrary(t, "a", "b", "c")
			publish(t, l.Catalog, "new", "new")
			must(l.Delete(t.Context(), "b"))
			must(0, errors.Join(addTag(t.Context(), l.Catalog, "a", "x"), tt.spoil(l)))
			if !strings.Contains(tt.problem, "wrong") {
				l.agrees("before a repair", catalog.New(l.store))
			}
			if got := strings.Join(l.problems(false), "\n"); !strings.Contains(got, tt.problem) || (got == "") != (tt.problem == "") {
				t.Errorf("verify says %q, want %q", got, tt.problem)
			}
			if left := append(l.problems(true), l.problems(false)...); len(left) > 0 {
				t.Errorf("a repair leaves %q", left)
			}
			l.agrees("after a repair", catalog.New(l.store))
		})
	}
}

func TestADeletedAssetIsListedUntilItCannotBeRestored(t *testing.T) {
	l := newLibrary(t, "a", "b")
	must(0, addTag(t.Context(), l.Catalog, "a", "x"))
	must(l.Delete(catalog.WithCaller(t.Context(), catalog.Caller{Name: "ann"}), "a"))
	deleted := search.Filter{Deleted: true}
	found := must(l.Search(t.Context(), "", search.Query{Filter: deleted}, catalog.Page{}))
	if len(found.Assets) != 1 || found.Assets[0].Manifest.Revision != 1 || found.Assets[0].Change.By != "ann" {
		t.Fatalf("the deleted assets are %+v", found)
	}
	collector := catalog.New(aged{hook(l.store, func(key string) error {
		if strings.HasPrefix(key, "revisions/") {
			if got := indexed(t, l.Catalog, deleted); got != "1 map[x:1]" {
				t.Errorf("just before its revision goes, a search finds %s", got)
			}
		}
		return nil
	})})
	collect(t, collector, catalog.Collection{Grace: time.Second, History: time.Hour})
	if got := indexed(t, l.Catalog, deleted); got != "0 map[]" {
		t.Errorf("after a collection, a search finds %s", got)
	}
}

func TestAPageFindsNothingToCorrectInASoundIndex(t *testing.T) {
	l := newLibrary(t)
	for asset, artifacts := range map[string][]*voxkilnv1.Artifact{
		"baked":    {{SizeBytes: 7, GpuBytes: new(5e9)}, {SizeBytes: 99}},
		"imported": nil,
	} {
		next := revision(asset, 1)
		next.Manifest.Source = &voxkilnv1.Source{SizeBytes: 50, GpuBytes: 60}
		next.Manifest.Artifacts = artifacts
		must(l.Publish(t.Context(), next))
	}
	reader := catalog.New(hook(l.store, func(key string) error {
		t.Errorf("a search writes %s", key)
		return nil
	}))
	for order, first := range map[search.Order]string{search.BySize: "imported", search.ByGPU: "baked"} {
		found := must(reader.Search(t.Context(), "", search.Query{Order: order}, catalog.Page{}))
		if len(found.Assets) != 2 || found.Assets[0].Manifest.Asset != first {
			t.Errorf("by %s, a search finds %v", order, found.Assets)
		}
	}
}
