package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A mortal store is that of a process which is killed after some swaps.
type mortal struct {
	store.Store
	swaps int
}

func (m *mortal) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	m.swaps--
	if m.swaps < 0 {
		return store.Absent, errors.New("killed")
	}
	return m.Store.Swap(ctx, key, data, old)
}

// A scenario readies a change. Its follow reports whether the change landed, and then hides that if it can.
type scenario func(ctx context.Context, r *rig) (change func(*catalog.Catalog), follow func() bool)

func deletion(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	r.publish("a", 1)
	return func(c *catalog.Catalog) { _, _ = c.Delete(ctx, "a") }, func() bool {
		_, number, err := r.catalog.Previous(ctx, "a") // As for any upload, this finishes a change that has reached the copy.
		check(r.t, err)
		r.publish("a", 9)
		return number == 0
	}
}

func publication(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	next := catalog.Revision{Manifest: &voxkilnv1.Manifest{Asset: "a", Revision: 1}, Job: catalog.NewID()}
	return func(c *catalog.Catalog) { _, _ = c.Publish(ctx, next) }, func() bool {
		_, err := r.catalog.Current(ctx, "a")
		return err == nil
	}
}

func failure(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	id := catalog.NewID()
	must(r.catalog.CreateJob(ctx, catalog.Job{Job: &voxkilnv1.Job{Id: id, State: voxkilnv1.StateQueued}, Lane: catalog.Interactive}))
	fail := func(job *catalog.Job) error {
		job.State = voxkilnv1.StateFailed
		return nil
	}
	return func(c *catalog.Catalog) { _, _ = c.UpdateJob(ctx, id, fail) }, func() bool { return must(r.catalog.Job(ctx, id)).Ended() }
}

func refusedJob(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	job := catalog.Job{Job: &voxkilnv1.Job{Id: catalog.NewID(), State: voxkilnv1.StateFailed}}
	return func(c *catalog.Catalog) { _, _ = c.CreateJob(ctx, job) }, func() bool {
		_, err := r.catalog.Job(ctx, job.Id)
		return err == nil
	}
}

func damagedJob(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	id := catalog.NewID()
	must(r.catalog.CreateJob(ctx, catalog.Job{Job: &voxkilnv1.Job{Id: id, State: voxkilnv1.StateQueued}, Lane: catalog.Interactive}))
	key := must(r.store.List(ctx, "jobs/", "", 1))[0].Key
	r.overwrite(key, []byte("{"))
	return func(c *catalog.Catalog) { _, _ = c.Job(ctx, id) }, func() bool { return must(r.store.Stat(ctx, key)).Size > 1 }
}

func batchEnd(ctx context.Context, r *rig) (func(*catalog.Catalog), func() bool) {
	id := catalog.NewID()
	check(r.t, r.catalog.PutPlan(ctx, &voxkilnv1.Batch{Id: id, State: voxkilnv1.StateRunning}))
	must(r.catalog.StartBatch(ctx, id))
	end := func(b *catalog.Batch) bool {
		b.State = voxkilnv1.StateCancelled
		return true
	}
	return func(c *catalog.Catalog) { _, _ = c.UpdateBatch(ctx, id, end) }, func() (ended bool) {
		must(r.catalog.UpdateBatch(ctx, id, func(b *catalog.Batch) bool {
			ended = b.State != voxkilnv1.StateRunning
			b.State = voxkilnv1.StateRunning
			b.Round++
			return true
		}))
		return ended
	}
}

func (r *rig) overwrite(key string, data []byte) {
	check(r.t, r.store.Put(r.t.Context(), key, bytes.NewReader(data), int64(len(data))))
}

func TestAKillAtAnyWriteGivesAnEventIfAndOnlyIfTheChangeLanded(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, kind string
		open       func(*testing.T) store.Store
		ready      scenario
	}{
		{"a publication", "asset.published", bucket, publication},
		{"a deletion that is undone", "asset.deleted", folder, deletion},
		{"a failure", "job.failed", folder, failure},
		{"a job that never ran", "job.failed", folder, refusedJob},
		{"a damaged job", "job.failed", folder, damagedJob},
		{"a batch that is resumed", "batch.ended", folder, batchEnd},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			for swaps := 0; ; swaps++ {
				r := newRig(t, tt.open(t), nil)
				change, follow := tt.ready(t.Context(), r)
				dying := &mortal{r.store, swaps}
				change(catalog.New(dying))
				landed := follow()
				got := count(r.drain(r.sender()), tt.kind)
				if got > 1 || (got == 1) != landed {
					t.Errorf("killed after %d swaps: landed = %t, with %d events", swaps, landed, got)
				}
				if survived := dying.swaps >= 0; survived && !landed {
					t.Fatal("the change never lands")
				} else if survived {
					return
				}
			}
		})
	}
}

func TestADamagedEventIsRebuiltAndStallsNothing(t *testing.T) {
	t.Parallel()
	for _, repair := range []bool{false, true} {
		r := newRig(t, folder(t), nil)
		const asset = "props/Böx.1"
		for revision := range uint32(5) {
			r.publish(asset, revision+1)
		}
		events := must(r.catalog.Events(t.Context()))
		sound, _, err := r.store.Get(t.Context(), events[2].Key)
		check(t, err)
		r.overwrite(events[0].Key, nil)
		r.overwrite(events[1].Key, sound)
		r.overwrite(events[2].Key, bytes.ReplaceAll(sound, []byte("props"), []byte("crops")))
		r.overwrite("open/webhook/"+catalog.NewID()+"-job.json", []byte("of no job"))
		verify := func(options catalog.Verification) (problems, repaired int) {
			for page := (catalog.Page{Size: 1}); ; {
				report := must(r.catalog.Verify(t.Context(), "", page, options))
				if len(report.Strays) > 0 {
					t.Errorf("strays: %v", report.Strays)
				}
				problems += strings.Count(fmt.Sprint(report.Problems), `file:"open/webhook/`)
				repaired += strings.Count(fmt.Sprint(report.Repaired), `file:"open/webhook/`)
				page.Token = report.NextPageToken
				if page.Token == "" {
					return problems, repaired
				}
			}
		}
		if problems, repaired := verify(catalog.Verification{Repair: repair}); problems+repaired != 4 || repair != (problems == 0) {
			t.Errorf("with repair = %t, verify finds %d problems and repairs %d", repair, problems, repaired)
		}
		if problems, _ := verify(catalog.Verification{}); repair && problems > 0 {
			t.Errorf("the repair left %d problems", problems)
		}
		got := r.drain(r.sender())
		for revision := 1; revision <= 5; revision++ {
			if !strings.Contains(fmt.Sprint(got), fmt.Sprintf(`"revision":%d,"tags"`, revision)) {
				t.Errorf("revision %d is not in %v", revision, got)
			}
		}
		if len(got) != 5 || strings.Count(fmt.Sprint(got), asset) != 5 {
			t.Errorf("the receiver got %v", got)
		}
	}
}

func TestAnEventOfALaterReleaseIsKeptAndPassedOver(t *testing.T) {
	t.Parallel()
	r := newRig(t, folder(t), nil)
	r.overwrite("open/webhook/"+catalog.NewID()+"-job.json", []byte(`{"formatVersion":2}`))
	r.publish("a", 1)
	s := r.sender()
	check(t, s.list(t.Context()))
	if result := s.pass(t.Context()); result.halted || len(r.received()) != 1 || s.untilDue() <= 0 {
		t.Errorf("%+v: got %v, and the next pass is in %v", result, r.received(), s.untilDue())
	}
	s.chores.Wait()
	if n := r.undelivered(); n != 1 {
		t.Errorf("%d events are left", n)
	}
}

// An aged store's objects were all written some time earlier, but for the one from which a collection reads the clock.
type aged struct {
	store.Store
	by time.Duration
}

func (s aged) Stat(ctx context.Context, key string) (store.Info, error) {
	info, err := s.Store.Stat(ctx, key)
	if strings.HasPrefix(key, "doomed/") {
		info.Modified = info.Modified.Add(s.by)
	} else {
		info.Modified = info.Modified.Add(-s.by)
	}
	return info, err
}

func (s aged) Open(ctx context.Context, key string) (io.ReadSeekCloser, store.Info, error) {
	body, info, err := s.Store.Open(ctx, key)
	info.Modified = info.Modified.Add(-s.by)
	return body, info, err
}

func TestEventsAreRecordedAndKeptOnlyWhileTheyAreWanted(t *testing.T) {
	t.Parallel()
	r := newRig(t, bucket(t), nil)
	leftAfter := func(age, history time.Duration) int {
		r.catalog = catalog.New(aged{r.store, age})
		r.publish(catalog.NewID(), 1)
		must(r.catalog.Collect(t.Context(), catalog.Collection{Grace: time.Minute, History: history}))
		return r.undelivered()
	}
	if n := leftAfter(catalog.WantedTime-time.Hour, time.Hour); n != 1 {
		t.Errorf("with a webhook, %d events are left", n)
	}
	if n := leftAfter(catalog.WantedTime, 2*catalog.WantedTime); n != 1 {
		t.Errorf("once it has lapsed, %d events are left", n)
	}
	check(t, r.catalog.WantEvents(t.Context(), false))
	if n := leftAfter(2*time.Hour, time.Hour); n != 0 {
		t.Errorf("once it is off and they are old, %d events are left", n)
	}
}

func TestAnIdleSenderMakesNoCallUntilASweepSeesAnEvent(t *testing.T) {
	t.Parallel()
	proxy := testservers.NewProxy(t)
	r := newRig(t, must(store.OpenS3(t.Context(), proxy.Config)), nil)
	proxy.Calls()
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		r.sender().Run(ctx)
	}()
	defer func() {
		cancel()
		<-stopped
	}()
	for calls := 0; calls < 2; time.Sleep(20 * time.Millisecond) { // It lists once, and renews the wish for events.
		for _, n := range proxy.Calls() {
			calls += n
		}
	}
	time.Sleep(time.Second)
	if calls := proxy.Calls(); len(calls) > 0 {
		t.Errorf("an idle sender made %v", calls)
	}
	worker := &rig{t: t, catalog: catalog.New(r.store)}
	worker.publish("a", 1)
	if jobs, batches, err := r.catalog.OpenWork(ctx); len(jobs) > 0 || batches || err != nil {
		t.Errorf("the event is taken for work: %v, %t, %v", jobs, batches, err)
	}
	if got := r.drain(); len(got) != 1 {
		t.Errorf("the receiver got %v", got)
	}
}
