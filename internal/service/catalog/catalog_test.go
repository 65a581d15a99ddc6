package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestMain(m *testing.M) {
	defer testservers.Stop()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bothStores(t *testing.T) map[string]store.Store {
	stores := map[string]store.Store{"dir": must(store.OpenDir(t.TempDir())), "s3": must(store.OpenS3(t.Context(), testservers.S3(t)))}
	for _, s := range stores {
		t.Cleanup(func() { s.Close() })
	}
	return stores
}

func onBothStores(t *testing.T, test func(*testing.T, *catalog.Catalog)) {
	for name, s := range bothStores(t) {
		t.Run(name, func(t *testing.T) { test(t, catalog.New(aged{s})) })
	}
}

func revision(asset string, number uint32) catalog.Revision {
	return catalog.Revision{Manifest: &voxkilnv1.Manifest{Asset: asset, Revision: number}, Job: fmt.Sprint("job ", number)}
}

func queued(asset string) catalog.Job {
	return catalog.Job{Job: &voxkilnv1.Job{Id: catalog.NewID(), State: voxkilnv1.StateQueued, Asset: asset}, Lane: catalog.Interactive}
}

func every(*catalog.Revision) bool { return true }

func TestIDsAreKeptExactlyAndListedInOrder(t *testing.T) {
	t.Parallel()
	longest := strings.Repeat("鍵", 66)
	ids := []string{"v2", "V2", "v2.json", "Game: Main Building", "../../up", "a/b", "a", ".", "con", "%2F", "é", "e\u0301", longest}
	onBothStores(t, func(t *testing.T, c *catalog.Catalog) {
		for _, id := range ids {
			if _, err := c.Publish(t.Context(), revision(id, 1)); err != nil {
				t.Fatalf("%q: %v", id, err)
			}
		}
		list := func(prefix string) (found []string) {
			for page := (catalog.Page{Size: 4}); ; {
				revisions, next, err := c.ListAssets(t.Context(), prefix, page, every)
				if err != nil {
					t.Fatal(err)
				}
				for _, r := range revisions {
					found = append(found, r.Manifest.Asset)
				}
				page.Token = next
				if next == "" {
					return found
				}
			}
		}
		if got := list(""); !slices.Equal(got, slices.Sorted(slices.Values(ids))) {
			t.Errorf("the assets are %q", got)
		}
		if got := list("v"); !slices.Equal(got, []string{"v2", "v2.json"}) {
			t.Errorf("those that start with v are %q", got)
		}
		if _, _, err := c.ListAssets(t.Context(), "", catalog.Page{Token: "../x"}, every); !errors.Is(err, catalog.ErrPageToken) {
			t.Errorf("a made-up token gives %v", err)
		}
	})
}

func TestAManifestNeverGoesBack(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, c *catalog.Catalog) {
		for _, step := range []struct {
			number uint32
			late   bool
		}{{1, false}, {3, false}, {2, true}, {3, false}, {1, false}} {
			_, err := c.Publish(t.Context(), revision("a", step.number))
			if _, late := errors.AsType[*catalog.SupersededError](err); late != step.late || err != nil && !late {
				t.Errorf("publishing revision %d gives %v", step.number, err)
			}
		}
		if current := must(c.Current(t.Context(), "a")); current.Manifest.Revision != 3 {
			t.Errorf("revision %d is current", current.Manifest.Revision)
		}
		if got := history(t, c, "a"); !slices.Equal(got, []uint32{1, 3}) {
			t.Errorf("the history is %v", got)
		}
	})
}

func TestRacingUploadsGetDistinctRevisions(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, c *catalog.Catalog) {
		numbers := make([]uint32, 6)
		var uploads sync.WaitGroup
		for i := range numbers {
			uploads.Go(func() {
				numbers[i] = must(c.CreateJob(t.Context(), queued("a"))).Revision
			})
		}
		uploads.Wait()
		slices.Sort(numbers)
		if !slices.Equal(numbers, []uint32{1, 2, 3, 4, 5, 6}) {
			t.Errorf("the revisions are %v", numbers)
		}
		last := must(c.CreateJob(t.Context(), queued("")))
		jobs, _, err := c.ListJobs(t.Context(), catalog.Page{}, func(*catalog.Job) bool { return true })
		open := must(c.OpenJobs(t.Context(), catalog.Interactive))
		if err != nil || len(jobs) != 7 || jobs[0].Id != last.Id || open[6] != last.Id {
			t.Errorf("%d jobs are listed and %v are open: %v", len(jobs), open, err)
		}
	})
}

func TestRecordsOfLaterBuilds(t *testing.T) {
	t.Parallel()
	s := must(store.OpenDir(t.TempDir()))
	defer s.Close()
	c := catalog.New(s)
	id := must(c.CreateJob(t.Context(), queued("a"))).Id
	key := must(s.List(t.Context(), "jobs/", "", 1))[0].Key
	edit := func(from, to string) string {
		data, version, _ := s.Get(t.Context(), key)
		must(s.Swap(t.Context(), key, []byte(strings.Replace(string(data), from, to, 1)), version))
		return string(data)
	}
	edit("{", `{"colour":"red",`)
	must(c.UpdateJob(t.Context(), id, func(job *catalog.Job) error {
		job.Stage = "weld"
		return nil
	}))
	if record := edit(`"formatVersion":1`, `"formatVersion":99`); !strings.Contains(record, `"colour":"red"`) {
		t.Errorf("a rewrite lost an unknown field: %s", record)
	}
	if _, err := c.Job(t.Context(), id); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gives %v", err)
	}
}

type getCounter struct {
	store.Store
	gets int
}

func (s *getCounter) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	s.gets++
	return s.Store.Get(ctx, key)
}

func TestAJobsHolderReadsItAgainOnlyAfterAnothersWrite(t *testing.T) {
	t.Parallel()
	s := &getCounter{Store: must(store.OpenS3(t.Context(), testservers.S3(t)))}
	defer s.Close()
	c := catalog.New(s)
	count := func(job *catalog.Job) error {
		job.Losses++
		return nil
	}
	held := must(c.UpdateJob(t.Context(), must(c.CreateJob(t.Context(), queued("a"))).Id, count))

	s.gets = 0
	must(c.UpdateJobAgain(t.Context(), held, count))
	if job := must(c.UpdateJobAgain(t.Context(), held, count)); job.Losses != 3 || s.gets != 0 {
		t.Errorf("three updates count to %d, and the last two took %d reads", job.Losses, s.gets)
	}
	must(c.UpdateJob(t.Context(), held.Id, func(job *catalog.Job) error {
		job.Stage = "weld"
		return nil
	}))
	must(c.UpdateJobAgain(t.Context(), held, count))
	if job := must(c.Job(t.Context(), held.Id)); job.Losses != 4 || job.Stage != "weld" {
		t.Errorf("after another's write, the record counts %d in the stage %q", job.Losses, job.Stage)
	}
}
