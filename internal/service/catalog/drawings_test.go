package catalog_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

type parallelGetCounter struct {
	store.Store
	gets atomic.Int64
}

func (s *parallelGetCounter) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, key)
}

func TestListingBakesReadsEachViewsJobOnce(t *testing.T) {
	t.Parallel()
	s := &parallelGetCounter{Store: must(store.OpenDir(t.TempDir()))}
	defer s.Close()
	c := catalog.New(s)
	bake := must(c.CreateJob(t.Context(), queued("a")))
	const drawings = 12
	for range drawings {
		job := queued("")
		job.Kind = voxkilnv1.JobViews
		must(c.CreateJob(t.Context(), job))
	}
	for _, want := range []int64{drawings + 1, 1} {
		s.gets.Store(0)
		jobs, _, err := c.ListJobsButViews(t.Context(), catalog.Page{Size: 2}, func(*catalog.Job) bool { return true })
		if err != nil || len(jobs) != 1 || jobs[0].Id != bake.Id || s.gets.Load() != want {
			t.Errorf("got %d jobs in %d reads, want the bake in %d: %v", len(jobs), s.gets.Load(), want, err)
		}
	}
}
