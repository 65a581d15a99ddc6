package catalog

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Collection says what counts as garbage.
type Collection struct {
	// Grace spares what was written or deleted this recently. It must outlast the
	// time from storing a file to recording its use.
	Grace time.Duration
	// History is how long the records of ended jobs and batches are kept.
	History time.Duration
	DryRun  bool
}

type collector struct {
	*Catalog
	Collection
	// now is on the store's clock, as the objects' times are.
	now time.Time
	// needed holds the keys of blobs, and the ids of the jobs and batches that stay.
	needed map[string]bool
	// floors holds, for each asset that was deleted before the grace period, the number of that deletion.
	floors map[string]uint32
	// numbers holds the revision of each manifest record.
	numbers map[string]uint32
	// published holds the assets that a record shows to have been published, and whether their manifests have been seen.
	published map[string]bool
	// made holds the key of the job that published each revision, by the revision's key.
	made  map[string]string
	tally *voxkilnv1.CollectGarbageResponse
}

// Collect removes the files that no revision or open job needs, and old records.
// A live record that it can neither read nor rebuild may name any file, so it then removes only records, and reports that one.
func (c *Catalog) Collect(ctx context.Context, options Collection) (*voxkilnv1.CollectGarbageResponse, error) {
	g := &collector{
		Catalog:    c,
		Collection: options,
		needed:     map[string]bool{},
		floors:     map[string]uint32{},
		numbers:    map[string]uint32{},
		published:  map[string]bool{},
		made:       map[string]string{},
		tally:      &voxkilnv1.CollectGarbageResponse{},
	}
	// A file's use moves from a job to a manifest to the history, and is recorded in the
	// next before it leaves the last. So looking in that order misses none.
	steps := []func(context.Context) error{
		g.readClock, g.markJobs, g.markManifests, g.markCopies, g.sweepHistory, g.markMissing,
		g.sweepBatches, g.sweepRecords, g.sweepEvents, g.sweepIndex, g.sweepUploads, g.sweepBlobs,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if !c.store.Frees() {
		g.tally.Bytes = 0
	}
	return g.tally, nil
}

func (g *collector) readClock(ctx context.Context) error {
	key := doomedPrefix + NewID()
	if err := g.mark(ctx, key); space.IsFull(err) {
		g.now = time.Now() // The grace is far longer than clocks differ by.
		return nil
	} else if err != nil {
		return err
	}
	info, err := g.store.Stat(ctx, key)
	g.now = info.Modified
	return storeError(errors.Join(err, g.store.Delete(ctx, key)))
}

func (g *collector) older(t time.Time, age time.Duration) bool { return g.now.Sub(t) > age }

func (g *collector) need(in Input, m *voxkilnv1.Manifest) {
	g.needed[sourcePrefix+in.Source.SHA256] = true
	for _, a := range m.GetArtifacts() {
		g.needed[artifactPrefix+a.Sha256] = true
	}
}

// doubt notes a live record whose files are not known.
func (g *collector) doubt(broken *UnreadableError) {
	g.tally.Problems = append(g.tally.Problems, broken.Problem())
}

// markJobs reads every job, since one that has lost its marker still needs its source.
func (g *collector) markJobs(ctx context.Context) error {
	open, err := g.allOpenJobs(ctx)
	if err != nil {
		return err
	}
	return eachRecord(ctx, g.store, jobPrefix, func(job *Job, info store.Info) error {
		if job.Manifest != nil {
			g.published[job.Asset] = false
			g.made[revisionKey(job.Asset, job.Revision)] = info.Key
		}
		if job.Ended() {
			return nil
		}
		g.needed[job.Id] = true
		g.need(job.Input, job.Publishing)
		if g.DryRun {
			return nil
		}
		return g.KeepJobOpen(ctx, job)
	}, func(broken *UnreadableError, info store.Info) error {
		if slices.Contains(open, idOf(info.Key)) {
			g.doubt(broken)
		}
		return nil
	})
}

func (g *collector) markManifests(ctx context.Context) error {
	return eachRecord(ctx, g.store, manifestPrefix, func(r *Revision, _ store.Info) error {
		g.markManifest(r)
		return nil
	}, func(_ *UnreadableError, info store.Info) error {
		return g.markLost(ctx, info.Key)
	})
}

func (g *collector) markManifest(r *Revision) {
	g.published[r.Manifest.GetAsset()] = true
	g.numbers[r.Manifest.GetAsset()] = r.Manifest.GetRevision()
	g.need(r.Input, r.Manifest)
	if r.floor > 0 && g.older(r.floorTime, g.Grace) {
		g.floors[r.Manifest.GetAsset()] = r.floor
	}
}

// markCopies spares what a copy names, unless it lags. If it differs from its manifest, it may be the one that is right.
func (g *collector) markCopies(ctx context.Context) error {
	return eachRecord(ctx, g.store, copyPrefix, func(kept *spare, _ store.Info) error {
		asset := kept.Manifest.GetAsset()
		g.expect(asset)
		for _, r := range []*Revision{&kept.Revision, kept.tip()} {
			if r.Manifest.GetRevision() >= g.numbers[asset] {
				g.need(r.Input, r.Manifest)
				g.floors[asset] = min(g.floors[asset], r.floor)
			}
		}
		return nil
	}, func(_ *UnreadableError, info store.Info) error {
		g.expect(assetOf(info.Key))
		return nil
	})
}

// markLost marks what a manifest that the listing could not read, or did not have, names.
func (g *collector) markLost(ctx context.Context, key string) error {
	asset := assetOf(key)
	g.published[asset] = true
	r, _, err := read[Revision](ctx, g.store, key)
	broken, unreadable := errors.AsType[*UnreadableError](err)
	if _, lost := lossOf(err); lost {
		var kept *spare
		kept, err = g.currentCopy(ctx, asset)
		if kept != nil {
			r = kept.tip()
		}
	}
	switch {
	case errors.Is(err, ErrUnavailable):
		return err
	case err == nil:
		g.markManifest(r)
	case unreadable:
		g.doubt(broken)
	default:
		g.doubt(missingRecord(key))
	}
	return nil
}

func (g *collector) sweepHistory(ctx context.Context) error {
	return eachRecord(ctx, g.store, revisionPrefix, func(r *Revision, info store.Info) error {
		if r.Manifest.GetRevision() < g.floors[r.Manifest.GetAsset()] {
			return g.removeRecord(ctx, info)
		}
		g.expect(r.Manifest.GetAsset())
		g.need(r.Input, r.Manifest)
		return nil
	}, func(broken *UnreadableError, info store.Info) error {
		if numberOf(info.Key) < g.floors[assetOf(info.Key)] {
			return g.removeRecord(ctx, info)
		}
		return g.markFormer(ctx, broken)
	})
}

// markFormer marks what an unreadable revision names, and keeps the job from which a repair will rebuild it.
func (g *collector) markFormer(ctx context.Context, broken *UnreadableError) error {
	key, known := g.made[broken.Key]
	if !known || !broken.damaged() {
		g.doubt(broken)
		return nil
	}
	job, _, err := read[Job](ctx, g.store, key)
	switch {
	case errors.Is(err, ErrUnavailable):
		return err
	case err != nil:
		g.doubt(broken)
	default:
		g.needed[job.Id] = true
		g.need(job.Input, job.Manifest)
	}
	return nil
}

// expect notes that an asset should have a manifest.
func (g *collector) expect(asset string) {
	if !g.published[asset] {
		g.published[asset] = false
	}
}

// markMissing looks for the manifests that a job, a revision or a copy shows should be there.
func (g *collector) markMissing(ctx context.Context) error {
	for asset, seen := range g.published {
		if seen {
			continue
		}
		if err := g.markLost(ctx, manifestKey(asset)); err != nil {
			return err
		}
	}
	return nil
}

func (g *collector) sweepBatches(ctx context.Context) error {
	keep := func(id string) {
		g.needed[id] = true
		g.needed[id[:jobTimeDigits]] = true // Its jobs' ids start alike.
	}
	rounds, err := g.OpenRounds(ctx)
	if err != nil {
		return err
	}
	for _, round := range rounds {
		keep(round.Batch)
	}
	return eachRecord(ctx, g.store, batchPrefix, func(b *Batch, info store.Info) error {
		if b.State != voxkilnv1.StateRunning && g.older(info.Modified, g.History) {
			return g.removeRecord(ctx, info)
		}
		keep(b.Id)
		return nil
	}, func(_ *UnreadableError, info store.Info) error {
		keep(idOf(info.Key))
		return nil
	})
}

func (g *collector) sweepRecords(ctx context.Context) error {
	kept := map[string]func(key string) bool{
		jobPrefix: func(key string) bool {
			id := idOf(key)
			// While a record is damaged, the job that made it may be all that is left of it.
			return len(g.tally.Problems) > 0 || g.needed[id] || g.needed[id[:jobTimeDigits]]
		},
		batchItemPrefix: func(key string) bool { return g.needed[path.Base(path.Dir(key))] },
		requestPrefix:   func(string) bool { return false },
		doomedPrefix:    func(string) bool { return false },
	}
	for prefix, stays := range kept {
		if err := g.each(ctx, prefix, g.History, stays, g.removeRecord); err != nil {
			return err
		}
	}
	return eachRecord(ctx, g.store, resultPrefix, func(r *result, info store.Info) error {
		for _, a := range r.manifest.GetArtifacts() {
			if !g.needed[artifactPrefix+a.Sha256] && g.older(info.Modified, g.Grace) {
				return g.removeRecord(ctx, info)
			}
		}
		return nil
	}, func(broken *UnreadableError, info store.Info) error {
		if !broken.damaged() {
			return nil
		}
		return g.removeRecord(ctx, info)
	})
}

func (g *collector) sweepBlobs(ctx context.Context) error {
	if len(g.tally.Problems) > 0 {
		return nil
	}
	for prefix, count := range map[string]*uint32{sourcePrefix: &g.tally.Sources, artifactPrefix: &g.tally.Artifacts} {
		needed := func(key string) bool { return g.needed[key] }
		err := g.each(ctx, prefix, g.Grace, needed, func(ctx context.Context, info store.Info) error {
			removed, err := g.removeBlob(ctx, info.Key)
			if removed {
				*count++
				g.tally.Bytes += float64(info.Size)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// each removes the objects under prefix that are over an age, and have no other reason to stay.
func (g *collector) each(
	ctx context.Context, prefix string, age time.Duration, stays func(key string) bool, remove func(context.Context, store.Info) error,
) error {
	return eachPage(ctx, g.store, prefix, func(infos []store.Info) (err error) {
		for i := 0; i < len(infos) && err == nil; i++ {
			if g.older(infos[i].Modified, age) && !stays(infos[i].Key) {
				err = remove(ctx, infos[i])
			}
		}
		return err
	})
}

func (g *collector) removeRecord(ctx context.Context, info store.Info) error {
	g.tally.Records++
	g.tally.Bytes += float64(info.Size)
	if g.DryRun {
		return nil
	}
	return storeError(g.store.Delete(ctx, info.Key))
}

// doomTime bounds the removal of one blob. Writers wait for twice that.
const doomTime = 20 * time.Second

func doomKey(key string) string { return doomedPrefix + key + "." }

// removeBlob announces a removal before it looks at the blob's age for the last time. A deletion
// cannot depend on that age, so a writer that comes in between learns of it from spared.
func (g *collector) removeBlob(ctx context.Context, key string) (removed bool, err error) {
	if g.DryRun {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, doomTime)
	defer cancel()
	notice := doomKey(key) + NewID()
	// A store that is too full for a notice takes no blob either, so there is no writer to warn.
	if err := g.mark(ctx, notice); err != nil && !space.IsFull(err) {
		return false, err
	}
	info, err := g.store.Stat(ctx, key)
	removed = err == nil && g.older(info.Modified, g.Grace)
	if removed {
		err = g.store.Delete(ctx, key)
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return false, storeError(err) // The notice stays, as the removal may yet land.
	}
	return removed, storeError(g.store.Delete(ctx, notice))
}

// spared waits out any removal of a blob that has just been written, and reports whether it is still there.
func (c *Catalog) spared(ctx context.Context, key string) (bool, error) {
	for start := time.Now(); ; {
		notices, err := listOwn(ctx, c.store, doomKey(key), "", 100)
		if err != nil {
			return false, err
		}
		blob, err := c.store.Stat(ctx, key)
		if errors.Is(err, ErrNotFound) {
			return false, nil
		} else if err != nil {
			return false, storeError(err)
		}
		// Notices sort by time. An old one is that of a collector that died.
		if len(notices) == 0 || blob.Modified.Sub(notices[len(notices)-1].Modified)+time.Since(start) > 2*doomTime {
			return true, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}
