//go:build unix

package e2e_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A hazard is a fault, or some upkeep, that strikes while jobs run.
type hazard struct {
	name   string
	strike func()
}

// A trial uploads different sources to some assets, and strikes with each hazard in turn as they go.
type trial struct {
	*testing.T
	client  *client.Client
	address string
	assets  int
	// random is for the hazards, of which one runs at a time.
	random *rand.Rand
	jobs   []string
	// firstDiscard is when there was first some garbage.
	firstDiscard time.Time

	mu sync.Mutex
	// newest holds the highest revision that each asset is known to have been given.
	newest map[string]version
	// done counts what the hazards have brought about.
	done map[string]int
}

type version struct {
	revision uint32
	source   string
}

func newTrial(t *testing.T, address string) *trial {
	return &trial{
		T: t, client: dial(t, address, client.WithReconnectTime(5*time.Minute)), address: address, assets: max(5, *chaosBakes/20),
		random: rand.New(rand.NewPCG(*chaosSeed, 1)), newest: map[string]version{}, done: map[string]int{},
	}
}

func assetName(number int) string { return fmt.Sprint("asset ", number) }

func (t *trial) count(what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done[what] += n
}

func (t *trial) note(asset string, v version) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if v.revision > t.newest[asset].revision {
		t.newest[asset] = v
	}
}

func (t *trial) submit(asset string, source []byte, recipe *voxkilnv1.Recipe) *voxkilnv1.Job {
	header := &voxkilnv1.SourceHeader{Asset: asset, Recipe: recipe}
	return must(t.client.Submit(t.Context(), header, io.NewSectionReader(bytes.NewReader(source), 0, int64(len(source))), nil))
}

// upload sends a job that takes a while if it is to be struck, and otherwise a quick one.
func (t *trial) upload(asset string, number int, long bool) string {
	source := append(model(200), fmt.Sprint(number)...)
	recipe := &voxkilnv1.Recipe{Outputs: []string{voxkilnv1.KindVoxels}, Resolution: new(uint32(4 + number%29))}
	if long {
		source = append(model(3000), fmt.Sprint(number)...)
		recipe.Outputs = []string{voxkilnv1.KindMesh, voxkilnv1.KindVoxels}
		recipe.Faces, recipe.MaxTextureSize = new(uint32(400+number%1000)), new(uint32(128))
	}
	job := t.submit(asset, source, recipe)
	t.jobs = append(t.jobs, job.Id)
	t.note(asset, version{job.Revision, fmt.Sprintf("%x", sha256.Sum256(source))})
	return job.Id
}

func (t *trial) run(hazards []hazard) {
	// Every hazard strikes at least once, and about a hundred in a long run.
	uploadsPerStrike := max(2, min(*chaosBakes/len(hazards), max(4, *chaosBakes/100)))
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	ctx, stop := context.WithCancel(t.Context())
	var poller, striking sync.WaitGroup
	defer poller.Wait()
	defer stop()
	defer striking.Wait()
	poller.Go(func() { t.Logf("the poller checked %d manifests", poll(ctx, t.T, t.client, t.assets)) })

	var turns []int
	for i := range *chaosBakes {
		struck := i%uploadsPerStrike == 1
		id := t.upload(assetName(random.IntN(t.assets)), i, struck)
		if !struck {
			continue
		}
		// A fault comes a moment after this job starts, while the next ones are being sent.
		striking.Wait()
		for job, err := range t.client.Watch(ctx, id) {
			if err != nil || job.State != voxkilnv1.StateQueued {
				break
			}
		}
		if len(turns) == 0 {
			turns = random.Perm(len(hazards))
		}
		h := hazards[turns[0]]
		delay := time.Duration(random.IntN(200)) * time.Millisecond
		turns = turns[1:]
		t.count(h.name, 1)
		striking.Go(func() {
			time.Sleep(delay)
			h.strike()
		})
	}
	striking.Wait()
	t.checkJobs()
	t.checkAssets()
	t.Logf("seed %d: %v", *chaosSeed, t.done)
}

func (t *trial) checkJobs() {
	states, repeated := map[string]int{}, 0
	for _, id := range t.jobs {
		job := must(t.client.Wait(t.Context(), id))
		states[job.State]++
		if job.State != voxkilnv1.StateSucceeded && job.State != voxkilnv1.StateSuperseded {
			t.Errorf("a job ended as %v", job)
		} else if job.Attempts > 1 {
			repeated++
		}
	}
	recorded := 0
	for job, err := range t.client.Jobs(t.Context(), nil) {
		if !strings.HasPrefix(must(job, err).Asset, discarded) {
			recorded++
		}
	}
	if recorded != len(t.jobs) {
		t.Errorf("%d uploads made %d jobs", len(t.jobs), recorded)
	}
	t.Logf("the jobs ended as %v, %d of them on a later attempt", states, repeated)
}

func (t *trial) checkAssets() {
	for asset, want := range t.newest {
		// A rollback may have landed though its answer was lost.
		m := must(t.client.Manifest(t.Context(), asset))
		if got := (version{m.Revision, m.Source.Sha256}); got != want && (m.Revision <= want.revision || m.RestoredFrom == nil) {
			t.Errorf("%s ended on %v, and was last given %v", asset, got, want)
		}
	}
	// Damage that nothing has needed yet is still there.
	repaired, _ := voxkiln(t, 0, "verify", "--repair", "--server", t.address)
	if strings.Contains(repaired, "search index") {
		t.Errorf("the index has missed a change: %s", repaired)
	}
	voxkiln(t, 0, "gc", "--server", t.address)
	verified, _ := voxkiln(t, 0, "verify", "--server", t.address)
	t.Logf("%s%s", repaired, verified)
}

// poll fails the test on a manifest that goes back, vanishes or names an artifact that cannot be had.
func poll(ctx context.Context, t *testing.T, c *client.Client, assets int) (checked int) {
	seen := map[string]uint32{}
	for i := 0; ctx.Err() == nil; i++ {
		time.Sleep(20 * time.Millisecond)
		asset := assetName(i % assets)
		m, err := c.Manifest(ctx, asset)
		if status.Code(err) == codes.NotFound && seen[asset] > 0 || err == nil && m.Revision < seen[asset] {
			t.Errorf("%s went from revision %d to %d (%v)", asset, seen[asset], m.GetRevision(), err)
		}
		if err != nil {
			continue
		}
		for _, a := range m.Artifacts {
			if m.Revision == seen[asset] {
				break
			}
			body, err := c.Download(ctx, a)
			if err == nil {
				_, err = io.Copy(io.Discard, body)
				body.Close()
			}
			if err != nil && ctx.Err() == nil {
				t.Errorf("%s of %s, revision %d: %v", a.Name, asset, m.Revision, err)
			}
		}
		checked++
		seen[asset] = m.Revision
	}
	return checked
}
