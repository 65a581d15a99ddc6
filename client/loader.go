package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const manifestsAtOnce = 6

// ErrTooDetailed matches the [RefusedError] of an asset that is over a budget at every level of detail.
var ErrTooDetailed = errors.New("too detailed")

// ErrNeedsExtension matches the [RefusedError] of an asset that requires an extension which [LoaderOptions] does not list.
var ErrNeedsExtension = errors.New("needs an extension")

// A RefusedError says why an asset's body was never requested. Retrying cannot help.
type RefusedError struct{ Slot *voxkilnv1.LoadoutSlot }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%q: %s", e.Slot.GetAsset(), e.Slot.GetMessage())
}

// Is reports whether target is [ErrTooDetailed] or [ErrNeedsExtension], and that is the cause.
func (e *RefusedError) Is(target error) bool {
	return target == ErrTooDetailed && e.Slot.GetExceeded() != "" ||
		target == ErrNeedsExtension && e.Slot.GetReason() == voxkilnv1.ReasonNeedsExtension
}

// LoaderOptions are the settings of [Client.NewLoader], [NewTreeLoader] and [NewWebLoader].
type LoaderOptions struct {
	// Budget may be nil. An absent limit is the game profile's.
	Budget *voxkilnv1.LoadoutBudget
	// Concurrency is the most downloads at once. Zero takes the default of one.
	Concurrency int
	// Extensions are those of glTF that the game's parser supports. A file that requires another is never requested.
	// An empty list allows only core glTF, and nil allows any file.
	Extensions []string
	// AllLevels is for a game that switches levels of detail by distance. A model then has its coarser levels too, and they all count.
	AllLevels bool
}

// A Loader loads assets into memory within a budget, the smallest first. It reads their manifests
// first, and never requests a body that does not fit. Downloads are verified and resumed as those
// of [Client.Download] are. It is safe for concurrent use.
type Loader struct {
	host      host
	budget    *voxkilnv1.LoadoutBudget
	parser    *voxkilnv1.Parser
	allLevels bool

	mu sync.Mutex
	// files are loaded or on their way, and waiting are those that have not started.
	files   map[fileKey]*file
	waiting []*file
	// free is how many more downloads may start.
	free int
}

// A Model is a loaded asset, which counts against the budget until it is unloaded.
type Model struct {
	// Slot has the level of detail, and the artifact.
	Slot     *voxkilnv1.LoadoutSlot
	Manifest *voxkilnv1.Manifest
	// Data is the verified GLB. Models of one file share it, so copy it before changing it.
	Data []byte
	// Coarser holds the verified GLB of each of the slot's coarser levels.
	Coarser [][]byte

	claim claim
}

// Unload frees the model's share of the budget. Calling it again does nothing.
func (m *Model) Unload() { m.claim.release() }

// A LoadOutcome has an item's model, or why there is none.
type LoadOutcome struct {
	Model *Model
	Err   error
}

// LoadProgress counts the bytes of all the files of one call.
type LoadProgress struct {
	// Asset is the one that is downloading.
	Asset                   string
	LoadedBytes, TotalBytes int64
}

// NewLoader returns a loader that holds nothing. An error is always about the options.
func (c *Client) NewLoader(options LoaderOptions) (*Loader, error) {
	return newLoader(serviceHost{c}, options)
}

func newLoader(from host, options LoaderOptions) (*Loader, error) {
	if options.Concurrency < 0 {
		return nil, errorf(codes.InvalidArgument, "the concurrency is %d: give at least 1, or leave it out", options.Concurrency)
	}
	l := &Loader{host: from, budget: proto.CloneOf(options.Budget), files: map[fileKey]*file{}, free: cmp.Or(options.Concurrency, 1)}
	l.allLevels = options.AllLevels
	if options.Extensions != nil {
		l.parser = &voxkilnv1.Parser{Extensions: slices.Clone(options.Extensions)}
	}
	if _, err := l.request(nil); err != nil {
		return nil, err
	}
	return l, nil
}

// Totals returns the cost of what is loaded or on its way.
func (l *Loader) Totals() *voxkilnv1.LoadoutTotals {
	l.mu.Lock()
	defer l.mu.Unlock()
	plan, _ := voxkilnv1.PlanLoadout(nil, nil, l.held()) // An empty request is valid.
	return plan.Totals
}

// Check says what [Loader.LoadAll] would do now, and downloads only manifests.
func (l *Loader) Check(ctx context.Context, items []*voxkilnv1.LoadoutItem) (*voxkilnv1.CheckLoadoutResponse, error) {
	request, err := l.request(items)
	if err != nil {
		return nil, err
	}
	manifests, failures := l.readManifests(ctx, items)
	for _, item := range items {
		if err := failures[item.Asset]; err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return voxkilnv1.PlanLoadout(request, manifests, l.held())
}

// Load loads one copy of an asset, at the finest level that fits.
func (l *Loader) Load(ctx context.Context, asset string) (*Model, error) {
	outcomes, err := l.LoadAll(ctx, []*voxkilnv1.LoadoutItem{{Asset: asset}}, nil)
	if err != nil {
		return nil, err
	}
	return outcomes[0].Model, outcomes[0].Err
}

// LoadAll loads a loadout, given with the most wanted item first, and returns an outcome for each
// item. One that fails does not stop the others. If ctx ends, it unloads all that it has loaded.
//
// progress may be nil. Its calls come one at a time from other goroutines, and end before LoadAll does.
func (l *Loader) LoadAll(ctx context.Context, items []*voxkilnv1.LoadoutItem, progress func(LoadProgress)) ([]LoadOutcome, error) {
	request, err := l.request(items)
	if err != nil {
		return nil, err
	}
	manifests, failures := l.readManifests(ctx, items)
	if ctx.Err() != nil {
		return nil, contextError(ctx)
	}
	m := &meter{progress: progress}
	defer m.stop()
	slots, claims, err := l.reserve(request, manifests, m)
	if err != nil {
		return nil, err
	}

	outcomes := make([]LoadOutcome, len(items))
	var waits sync.WaitGroup
	for i, slot := range slots {
		if !slot.Fits {
			outcomes[i].Err = cmp.Or[error](failures[slot.Asset], &RefusedError{slot})
			continue
		}
		waits.Go(func() {
			if data, err := claims[i].wait(ctx); err != nil {
				outcomes[i].Err = err
			} else {
				outcomes[i].Model = &Model{
					Slot: proto.CloneOf(slot), Manifest: proto.CloneOf(manifests[slot.Asset]),
					Data: data[0], Coarser: data[1:], claim: claims[i],
				}
			}
		})
	}
	waits.Wait()
	if ctx.Err() != nil {
		for _, c := range claims {
			c.release()
		}
		return nil, contextError(ctx)
	}
	return outcomes, nil
}

func (l *Loader) request(items []*voxkilnv1.LoadoutItem) (*voxkilnv1.CheckLoadoutRequest, error) {
	request := &voxkilnv1.CheckLoadoutRequest{Items: items, Budget: l.budget, Parser: l.parser, AllLevels: l.allLevels}
	if err := request.Check(); err != nil {
		return nil, errorf(codes.InvalidArgument, "%v", err)
	}
	return request, nil
}

// readManifests gives an asset that is not published neither a manifest nor a failure.
func (l *Loader) readManifests(ctx context.Context, items []*voxkilnv1.LoadoutItem) (map[string]*voxkilnv1.Manifest, map[string]error) {
	manifests := map[string]*voxkilnv1.Manifest{}
	failures := map[string]error{}
	asked := map[string]bool{}
	var mu sync.Mutex
	var reads errgroup.Group
	reads.SetLimit(manifestsAtOnce)
	for _, item := range items {
		if asked[item.Asset] {
			continue
		}
		asked[item.Asset] = true
		reads.Go(func() error {
			m, err := l.host.manifest(ctx, item.Asset)
			mu.Lock()
			defer mu.Unlock()
			if status.Code(err) != codes.NotFound {
				manifests[item.Asset] = m
				failures[item.Asset] = err
			}
			return nil
		})
	}
	_ = reads.Wait() // Each failure is its own asset's.
	return manifests, failures
}
