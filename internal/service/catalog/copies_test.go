package catalog_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	manifestOfA = "manifests/id-a.json"
	copyOfA     = "copies/id-a.json"
)

// A memory is a store that costs little to clone. As on S3, equal bytes have equal versions.
type memory struct {
	store.Store
	mu      sync.Mutex
	objects map[string]string
}

func (m *memory) clone() *memory { return &memory{objects: maps.Clone(m.objects)} }

func (m *memory) version(key string) store.Version {
	if data, found := m.objects[key]; found {
		return store.Version(blob(data).SHA256)
	}
	return store.Absent
}

func (m *memory) Get(_ context.Context, key string) ([]byte, store.Version, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, found := m.objects[key]; !found {
		return nil, store.Absent, store.ErrNotFound
	}
	return []byte(m.objects[key]), m.version(key), nil
}

func (m *memory) Swap(_ context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.version(key) != old {
		return store.Absent, store.ErrConflict
	}
	m.objects[key] = string(data)
	return m.version(key), nil
}

func (m *memory) Put(_ context.Context, key string, body io.ReaderAt, size int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.objects[key] = string(must(io.ReadAll(io.NewSectionReader(body, 0, size))))
	return nil
}

type openObject struct {
	io.ReadSeeker
	io.Closer
}

func (m *memory) Open(ctx context.Context, key string) (io.ReadSeekCloser, store.Info, error) {
	data, _, err := m.Get(ctx, key)
	return openObject{bytes.NewReader(data), io.NopCloser(nil)}, store.Info{Key: key, Size: int64(len(data))}, err
}

func (m *memory) Stat(ctx context.Context, key string) (store.Info, error) {
	_, info, err := m.Open(ctx, key)
	return info, err
}

// List gives every object the zero time, so each notice counts as abandoned.
func (m *memory) List(_ context.Context, prefix, after string, limit int) (infos []store.Info, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		if strings.HasPrefix(key, prefix) && key > after && len(infos) < limit {
			infos = append(infos, store.Info{Key: key, Size: int64(len(m.objects[key]))})
		}
	}
	return infos, nil
}

func (m *memory) Delete(_ context.Context, key string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.objects, key)
	return nil
}

func (*memory) Frees() bool                     { return true }
func (*memory) CheckRoom(context.Context) error { return nil }

// A stepped store asks before each of its calls that reads a record or writes one.
type stepped struct {
	store.Store
	before func(writes bool) error
}

func (s stepped) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if err := s.before(false); err != nil {
		return nil, store.Absent, err
	}
	return s.Store.Get(ctx, key)
}

func (s stepped) List(ctx context.Context, prefix, after string, limit int) ([]store.Info, error) {
	if err := s.before(false); err != nil {
		return nil, err
	}
	return s.Store.List(ctx, prefix, after, limit)
}

func (s stepped) Swap(ctx context.Context, key string, data []byte, old store.Version) (store.Version, error) {
	if err := s.before(true); err != nil {
		return store.Absent, err
	}
	return s.Store.Swap(ctx, key, data, old)
}

func (s stepped) Put(ctx context.Context, key string, body io.ReaderAt, size int64) error {
	if err := s.before(true); err != nil {
		return err
	}
	return s.Store.Put(ctx, key, body, size)
}

// cutAt returns a catalog that calls strike before one of its writes, counted from 0. If that returns true, the process has died.
func cutAt(s store.Store, write int, strike func() (dies bool)) *catalog.Catalog {
	dead := false
	return catalog.New(stepped{s, func(writes bool) error {
		if writes {
			dead = dead || write == 0 && strike()
			write--
		}
		if dead {
			return errors.New("the process has died")
		}
		return nil
	}})
}

// stateOf describes the asset "a" as a reader finds it.
func stateOf(t *testing.T, s store.Store) string {
	r, err := catalog.New(s).Current(t.Context(), "a")
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint("revision ", r.Manifest.Revision, r.Manifest.Tags)
}

// An assetChange is made to the asset "a", after some uploads.
type assetChange struct {
	uploads int
	deleted bool
	// make may publish next.
	make func(ctx context.Context, c *catalog.Catalog, next catalog.Revision) (*voxkilnv1.Manifest, error)
}

func publishNext(ctx context.Context, c *catalog.Catalog, next catalog.Revision) (*voxkilnv1.Manifest, error) {
	return c.Publish(ctx, next)
}

func tagA(ctx context.Context, c *catalog.Catalog, tag string) (*voxkilnv1.Manifest, error) {
	return c.Tag(ctx, &voxkilnv1.TagAssetRequest{Asset: "a", Add: []string{tag}})
}

var assetChanges = map[string]assetChange{
	"a first upload":             {make: publishNext},
	"an upload":                  {uploads: 2, make: publishNext},
	"an upload after a deletion": {uploads: 2, deleted: true, make: publishNext},
	"a rollback": {uploads: 2, make: func(ctx context.Context, c *catalog.Catalog, _ catalog.Revision) (*voxkilnv1.Manifest, error) {
		return c.Rollback(ctx, "a", 1)
	}},
	"a deletion": {uploads: 2, make: func(ctx context.Context, c *catalog.Catalog, _ catalog.Revision) (*voxkilnv1.Manifest, error) {
		return c.Delete(ctx, "a")
	}},
	"an edit of tags": {uploads: 2, make: func(ctx context.Context, c *catalog.Catalog, _ catalog.Revision) (*voxkilnv1.Manifest, error) {
		return tagA(ctx, c, "new")
	}},
}

// A trial is a change that is ready to be made, with the asset's states before and after it, and the number of its writes.
type trial struct {
	assetChange
	start         *memory
	next          catalog.Revision
	before, after string
	writes        int
}

func newTrial(t *testing.T, change assetChange) trial {
	tr := trial{assetChange: change, start: &memory{objects: map[string]string{}}}
	c := catalog.New(tr.start)
	for i := range change.uploads {
		publish(t, c, "a", fmt.Sprint("version ", i))
	}
	if change.deleted {
		must(c.Delete(t.Context(), "a"))
	}
	tr.next = prepare(t, c, "a", "next")
	end := tr.start.clone()
	must(change.make(t.Context(), catalog.New(stepped{end, func(writes bool) error {
		if writes {
			tr.writes++
		}
		return nil
	}}), tr.next))
	tr.before = stateOf(t, tr.start)
	tr.after = stateOf(t, end)
	return tr
}

// eachCut runs a test for each change, and each place before, between and after its writes.
func eachCut(t *testing.T, test func(t *testing.T, tr trial, write int)) {
	t.Parallel()
	for name, change := range assetChanges {
		tr := newTrial(t, change)
		for write := range tr.writes + 1 {
			t.Run(fmt.Sprintf("%s after %d writes", name, write), func(t *testing.T) { test(t, tr, write) })
		}
	}
}

// checkWhole sees that the asset takes an upload, has kept each revision that was published, and needs no repair.
func (tr trial) checkWhole(t *testing.T, s store.Store) {
	t.Helper()
	c := catalog.New(s)
	if _, _, err := c.Previous(t.Context(), "a"); err != nil {
		t.Fatalf("an upload is refused: %v", err)
	}
	var wanted []uint32
	for i := range tr.uploads {
		wanted = append(wanted, uint32(i+1))
	}
	if r, err := c.Current(t.Context(), "a"); err == nil {
		wanted = append(wanted, r.Manifest.Revision)
	}
	publish(t, c, "a", "last")
	kept := history(t, c, "a")
	if slices.ContainsFunc(wanted, func(number uint32) bool { return !slices.Contains(kept, number) }) {
		t.Errorf("the history is %v, and should have %v", kept, wanted)
	}
	checkVerifies(t, s)
}

func checkVerifies(t *testing.T, s store.Store) {
	t.Helper()
	if found := must(catalog.New(s).Verify(t.Context(), "a", catalog.Page{}, catalog.Verification{})); len(found.Problems) > 0 {
		t.Errorf("verifying finds %v", found.Problems)
	}
}

var recordDamages = map[string]func(objects map[string]string){
	"a garbled manifest": func(objects map[string]string) { garble(objects, manifestOfA) },
	"a lost manifest":    func(objects map[string]string) { delete(objects, manifestOfA) },
	"a garbled copy":     func(objects map[string]string) { garble(objects, copyOfA) },
}

func garble(objects map[string]string, key string) {
	if _, found := objects[key]; found {
		objects[key] = "\x00\xff{"
	}
}

func TestAnAssetHealsWhereverAChangeMeetsDamageOrACrash(t *testing.T) {
	eachCut(t, func(t *testing.T, tr trial, write int) {
		for name, damage := range recordDamages {
			for _, dies := range []bool{false, true} {
				s := tr.start.clone()
				landed := false
				strike := sync.OnceValue(func() bool {
					landed = s.objects[manifestOfA] != tr.start.objects[manifestOfA]
					damage(s.objects)
					return dies
				})
				_, err := tr.make(t.Context(), cutAt(s, write, strike), tr.next)
				strike()
				mayBeUndone := dies && err != nil && !landed
				got := stateOf(t, s)
				if err != nil && !dies || got != tr.after && (got != tr.before || !mayBeUndone) {
					t.Fatalf("with %s (crash: %v) the change gives %v, and the asset is: %s", name, dies, err, got)
				}
				tr.checkWhole(t, s)
			}
		}
	})
}

func TestAChangeThatIsCutShortIsNoProblemAndSoonSettled(t *testing.T) {
	eachCut(t, func(t *testing.T, tr trial, write int) {
		s := tr.start.clone()
		_, _ = tr.make(t.Context(), cutAt(s, write, func() bool { return true }), tr.next)
		checkVerifies(t, s)
		if err := catalog.New(s).TidyIndex(t.Context()); err != nil {
			t.Fatal(err)
		}
		settled := stateOf(t, s)
		garble(s.objects, manifestOfA)
		if got := stateOf(t, s); got != settled || got != tr.before && got != tr.after {
			t.Errorf("it settles as %s, and is restored as: %s", settled, got)
		}
		tr.checkWhole(t, s)
	})
}

func TestAChangeThatAnotherOvertakesKeepsBoth(t *testing.T) {
	eachCut(t, func(t *testing.T, tr trial, write int) {
		s := tr.start.clone()
		var rivalErr error
		rival := sync.OnceValue(func() bool {
			_, rivalErr = tagA(t.Context(), catalog.New(s), "rival")
			garble(s.objects, manifestOfA)
			return false
		})
		must(tr.make(t.Context(), cutAt(s, write, rival), tr.next))
		rival()
		got := stateOf(t, s)
		untagged := strings.NewReplacer(" rival", "", "rival ", "", "rival", "").Replace(got)
		if untagged != tr.after || rivalErr == nil && strings.HasPrefix(got, "revision") && got == untagged {
			t.Errorf("the edit gives %v, and the asset is: %s", rivalErr, got)
		}
		tr.checkWhole(t, s)
	})
}

func TestAReaderMendsAManifestWhileItIsChanged(t *testing.T) {
	eachCut(t, func(t *testing.T, tr trial, write int) {
		if tr.uploads == 0 {
			return
		}
		for read := range 3 { // The manifest, the copy and the history.
			s := tr.start.clone()
			garble(s.objects, manifestOfA)
			got := stateOf(t, stepped{s, func(bool) error {
				if read == 0 {
					_, _ = tr.make(t.Context(), cutAt(s, write+2, func() bool { return true }), tr.next) // Mending takes two writes.
					garble(s.objects, manifestOfA)
				}
				read--
				return nil
			}})
			if got != tr.before && got != tr.after {
				t.Errorf("the reader gets: %s", got)
			}
		}
	})
}

func TestACollectionSparesWhatAChangeThatWasCutShortNames(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, assetChanges["an upload"])
	for write := range tr.writes {
		s := tr.start.clone()
		_, _ = tr.make(t.Context(), cutAt(s, write, func() bool { return true }), tr.next)
		must(catalog.New(s).Collect(t.Context(), catalog.Collection{Grace: -time.Hour, History: time.Hour}))
		tr.checkWhole(t, s)
	}
}

// An earlier release wrote the copy last, and so could leave one that is behind its manifest.
func TestACopyThatIsBehindIsNotRestoredAndEachRemedyWorks(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, assetChanges["an upload"])
	lost := tr.start.clone()
	must(catalog.New(lost).Publish(t.Context(), tr.next))
	lost.objects[copyOfA] = tr.start.objects[copyOfA]
	garble(lost.objects, manifestOfA)
	const remedy = "delete the asset, and after that upload it again or roll it back"
	if got := stateOf(t, lost); !strings.Contains(got, remedy) {
		t.Fatalf("a reader gets: %s", got)
	}
	for _, rollsBack := range []bool{false, true} {
		s := lost.clone()
		must(catalog.New(s).Delete(t.Context(), "a"))
		if rollsBack {
			must(catalog.New(s).Rollback(t.Context(), "a", 2))
		}
		tr.checkWhole(t, s)
	}
}
