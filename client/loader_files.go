package client

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A fileKey has the figures too, so that a manifest cannot borrow another's file at a lower price.
type fileKey struct {
	sha256                     string
	size, triangles, drawCalls uint32
	gpuBytes                   float64
}

// A file is one download of a Loader, which lasts as long as any item holds it.
type file struct {
	key      fileKey
	artifact *voxkilnv1.Artifact
	holds    []*hold // guarded by Loader.mu
	received atomic.Int64

	ctx  context.Context
	stop context.CancelFunc
	// done is closed once data or err is set.
	done chan struct{}
	data []byte
	err  error
}

// A hold is one item's share of a file.
type hold struct {
	loader *Loader
	file   *file
	slot   *voxkilnv1.LoadoutSlot
	meter  *meter
	// first is set on the hold of the slot's own artifact.
	first bool
}

// A claim is an item's hold on each of its files.
type claim []*hold

// held needs l.mu.
func (l *Loader) held() (slots []*voxkilnv1.LoadoutSlot) {
	for _, f := range l.files {
		for _, h := range f.holds {
			if h.first {
				slots = append(slots, h.slot)
			}
		}
	}
	return slots
}

// reserve plans and claims in one step, so that calls that overlap cannot spend the same budget.
// A slot that does not fit has an empty claim.
func (l *Loader) reserve(
	request *voxkilnv1.CheckLoadoutRequest, manifests map[string]*voxkilnv1.Manifest, m *meter,
) ([]*voxkilnv1.LoadoutSlot, []claim, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	plan, err := voxkilnv1.PlanLoadout(request, manifests, l.held())
	if err != nil {
		return nil, nil, err
	}
	claims := make([]claim, len(plan.Items))
	for i, slot := range plan.Items {
		if !slot.Fits {
			continue
		}
		for k, a := range slot.Files() {
			f := l.fileOf(a)
			h := &hold{l, f, slot, m, k == 0}
			claims[i] = append(claims[i], h)
			f.holds = append(f.holds, h)
			if !slices.Contains(m.files, f) {
				m.files = append(m.files, f)
			}
		}
	}
	slices.SortStableFunc(l.waiting, func(a, b *file) int { return cmp.Compare(a.key.size, b.key.size) })
	l.startWaiting()
	return plan.Items, claims, nil
}

// fileOf queues an artifact unless the loader has it. It needs l.mu.
func (l *Loader) fileOf(a *voxkilnv1.Artifact) *file {
	key := fileKey{a.Sha256, a.SizeBytes, a.GetTriangles(), a.GetDrawCalls(), a.GetGpuBytes()}
	f := l.files[key]
	if f == nil {
		f = &file{key: key, artifact: a, done: make(chan struct{})}
		f.ctx, f.stop = context.WithCancel(context.Background())
		l.files[key] = f
		l.waiting = append(l.waiting, f)
	}
	return f
}

// startWaiting needs l.mu.
func (l *Loader) startWaiting() {
	for ; l.free > 0 && len(l.waiting) > 0; l.free-- {
		f := l.waiting[0]
		l.waiting = slices.Delete(l.waiting, 0, 1)
		go func() {
			f.data, f.err = l.download(f)
			close(f.done)
			l.mu.Lock()
			defer l.mu.Unlock()
			l.free++
			l.startWaiting()
		}()
	}
}

func (l *Loader) download(f *file) ([]byte, error) {
	return l.host.artifact(f.ctx, f.artifact, func(body io.Reader) io.Reader { return reportingReader{body, l, f} })
}

type reportingReader struct {
	body   io.Reader
	loader *Loader
	file   *file
}

func (r reportingReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	r.file.received.Add(int64(n))
	r.loader.mu.Lock()
	holds := slices.Clone(r.file.holds)
	r.loader.mu.Unlock()
	for _, h := range holds {
		h.meter.report(h.slot.Asset)
	}
	return n, err
}

// wait returns the bytes of each file, or else lets go of them all.
func (c claim) wait(ctx context.Context) (data [][]byte, err error) {
	for _, h := range c {
		select {
		case <-h.file.done:
			data, err = append(data, h.file.data), h.file.err
		case <-ctx.Done():
			err = contextError(ctx)
		}
		if err != nil {
			c.release()
			return nil, err
		}
	}
	return data, nil
}

// release lets go of the first hold last, since the totals count the slot by that.
func (c claim) release() {
	for _, h := range slices.Backward(c) {
		h.release()
	}
}

// release stops the download if no other item holds it. It does nothing a second time.
func (h *hold) release() {
	l := h.loader
	f := h.file
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.Index(f.holds, h)
	if at < 0 {
		return
	}
	f.holds = slices.Delete(f.holds, at, at+1)
	if len(f.holds) == 0 {
		f.stop()
		delete(l.files, f.key)
		l.waiting = slices.DeleteFunc(l.waiting, func(other *file) bool { return other == f })
	}
}

// A meter reports the progress of one call.
type meter struct {
	mu       sync.Mutex
	progress func(LoadProgress)
	files    []*file
}

func (m *meter) report(asset string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.progress == nil {
		return
	}
	p := LoadProgress{Asset: asset}
	for _, f := range m.files {
		p.LoadedBytes += f.received.Load()
		p.TotalBytes += int64(f.key.size)
	}
	m.progress(p)
}

// stop also forgets the files, so that one model does not keep the whole loadout in memory.
func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.progress, m.files = nil, nil
}
