package workers

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// library publishes some assets, whose next bakes behave as their names say.
func (r rig) library(names ...string) *Reexporter {
	for i, name := range names {
		s := submission(fmt.Sprint("asset ", i), name)
		job := must(r.Accept(r.t.Context(), s))
		must(r.Cancel(r.t.Context(), job.Id))
		manifest := &voxkilnv1.Manifest{Asset: s.Asset, Revision: job.Revision, Source: &voxkilnv1.Source{SizeBytes: 1000}}
		must(r.catalog.Publish(r.t.Context(), catalog.Revision{Manifest: manifest, Job: job.Id, Input: s.Input}))
	}
	return &Reexporter{Manager: r.Manager, Window: 2}
}

func (r rig) feed(x *Reexporter) {
	background(r.t, func(ctx context.Context) error {
		x.Feed(ctx)
		return nil
	})
}

func (r rig) batch(id string, reached func(*catalog.Batch) bool) *catalog.Batch {
	for {
		if b := must(r.catalog.Batch(r.t.Context(), id)); reached(b) {
			return b
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func stopped(b *catalog.Batch) bool { return b.State != voxkilnv1.StateRunning }

func (r rig) states(x *Reexporter, id string) (states []string) {
	for page := (catalog.Page{Size: 2}); ; {
		items, next, err := x.Items(r.t.Context(), id, page)
		check(r.t, err)
		for _, item := range items {
			states = append(states, item.State)
		}
		page.Token = next
		if next == "" {
			return states
		}
	}
}

func TestRacingFeedersDoEachAssetOnceAndPassTheBadOnes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	x := r.library("good", "crash", "good", "fine", "good", "good")
	id := must(x.Start(t.Context(), &voxkilnv1.Reexport{All: true, Recipe: &voxkilnv1.Recipe{Resolution: new(uint32(4))}}, "")).Id
	must(r.catalog.Delete(t.Context(), "asset 2"))
	r.work()
	r.end(r.submit("asset 3", "crash")) // A failed upload is no source.
	r.feed(x)
	r.feed(x)
	b := r.batch(id, stopped)
	want := []string{"succeeded", "failed", "superseded", "succeeded", "succeeded", "succeeded"}
	got := r.states(x, id)
	counted := b.Succeeded == 4 && b.Failed == 1 && b.Skipped == 1 && b.BytesBefore == 4000
	if !slices.Equal(got, want) || b.State != voxkilnv1.StateFinished || !counted {
		t.Errorf("the batch is %v, with the items %v", b.Batch, got)
	}
	for _, asset := range []string{"asset 0", "asset 3"} {
		history, _, _ := r.catalog.ListRevisions(t.Context(), asset, catalog.Page{})
		if len(history) != 2 || history[1].Input.Source != history[0].Input.Source || history[1].Manifest.Recipe.GetResolution() != 4 {
			t.Errorf("%s has %d revisions, the last of them %v", asset, len(history), history[len(history)-1].Manifest)
		}
	}
}

func TestABatchRecordsTheLimitsThatItApplied(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	x := r.library("good", "good")
	limitTo := func(faces int) {
		profiles := must(recipe.ParseProfiles(fmt.Appendf(nil, "prop: {extends: mobile, faces: %d}", faces)))
		x.Profiles = func() recipe.Profiles { return profiles }
	}
	limitTo(300)
	batch := must(x.Start(t.Context(), &voxkilnv1.Reexport{Prefix: "asset 0", Recipe: &voxkilnv1.Recipe{Profile: new("prop")}}, ""))
	if got := batch.Limits; got.GetProfile() != "prop" || got.GetMaxFaces() != 300 || got.GetMaxBytes() != 2e6 {
		t.Errorf("the batch starts with the limits %v, want 300 faces and 2 MB", got)
	}
	limitTo(200) // Before the asset's turn.
	r.work()
	r.feed(x)
	r.batch(batch.Id, stopped)

	later := &Reexporter{Manager: r.Manager, Profiles: func() recipe.Profiles {
		return must(recipe.ParseProfiles([]byte("prop: {faces: 100}")))
	}}
	items, _, err := later.Items(t.Context(), batch.Id, catalog.Page{})
	check(t, err)
	if got := items[0].Limits.GetMaxFaces(); got != 200 {
		t.Errorf("the report says %d faces, and the bake was held to 200", got)
	}
	if mixed := must(later.Start(t.Context(), &voxkilnv1.Reexport{All: true}, "")); mixed.Limits != nil {
		t.Errorf("a batch of two profiles has the limits %v", mixed.Limits)
	}
}

func TestABatchIsCancelledAndResumedAndNeverKeepsAnUploadWaiting(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	x := r.library("good", "hang", "hang", "good")
	id := must(x.Start(t.Context(), &voxkilnv1.Reexport{Prefix: "asset"}, "")).Id
	r.feed(x)
	r.work()
	b := r.batch(id, func(b *catalog.Batch) bool { return b.Next == 3 })
	if job := r.end(r.submit("other", "good")); job.State != voxkilnv1.StateSucceeded {
		t.Errorf("an upload beside it gives %v", job.Job)
	}
	must(x.Stop(t.Context(), id))
	r.batch(id, stopped)
	if got := r.states(x, id); !slices.Equal(got, []string{"succeeded", "cancelled", "cancelled", "waiting"}) {
		t.Errorf("once cancelled, the items are %v", got)
	}
	for _, turn := range b.Window {
		r.end(r.submit(fmt.Sprint("asset ", turn.Item), "fine")) // The batch must leave these as they are.
	}
	must(x.Resume(t.Context(), id))
	b = r.batch(id, stopped)
	want := []string{"succeeded", "superseded", "superseded", "succeeded"}
	if b.Succeeded != 2 || b.Skipped != 2 || b.State != voxkilnv1.StateFinished || !slices.Equal(r.states(x, id), want) {
		t.Errorf("once resumed, the batch is %v", b.Batch)
	}
	if first := must(r.catalog.Current(t.Context(), "asset 0")); first.Manifest.Revision != 2 {
		t.Errorf("the first asset is at revision %d", first.Manifest.Revision)
	}
}
