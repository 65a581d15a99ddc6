package workers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/telemetry"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Reexporter bakes published assets again, in batches. Any number of front ends may each have one.
type Reexporter struct {
	*Manager
	// Profiles resolve each asset's recipe when its turn comes. Without them, the built-in ones do.
	Profiles func() recipe.Profiles
	// Window is the most open jobs that one batch has.
	Window int
}

func (r *Reexporter) profiles() recipe.Profiles {
	if r.Profiles == nil {
		return recipe.Profiles{}
	}
	return r.Profiles()
}

// recipeFor returns the recipe to keep with a re-export of a revision, and that recipe resolved.
func (r *Reexporter) recipeFor(
	from *catalog.Revision, changes *voxkilnv1.Recipe,
) (given, resolved *voxkilnv1.Recipe, failure *voxkilnv1.Failure) {
	given = recipe.Revise(from.Input.Recipe, changes)
	if added := changes.GetRules(); len(added) > 0 {
		given.Rules = withAdded(from.Input.Recipe.GetRules(), added)
	}
	if added := changes.GetBlockColours(); len(added) > 0 {
		given.BlockColours = withAdded(from.Input.Recipe.GetBlockColours(), added)
	}
	resolved, err := r.profiles().Resolve(given)
	if err != nil {
		const remedy = "re-export it with other settings, or upload it again"
		failure = fault.New(voxkilnv1.ReasonUnsupported, remedy, "its recipe is refused: %v", err)
	}
	return given, resolved, failure
}

// overCeilings refuses a resolved recipe that only an admin may give.
func (r *Reexporter) overCeilings(resolved *voxkilnv1.Recipe) *voxkilnv1.Failure {
	if err := r.profiles().CheckCeilings(resolved); err != nil {
		const remedy = "give settings within the profile, or name a profile to take its budgets, or ask an admin to re-export it"
		return fault.New(voxkilnv1.ReasonLimitExceeded, remedy, "only an admin's recipe may exceed its profile: %v", err)
	}
	return nil
}

// withAdded adds to an asset's own rules or block colours. One that it has already
// moves to the end, so that a second re-export changes nothing.
func withAdded[T proto.Message](own, added []T) []T {
	repeated := func(rule T) bool {
		return slices.ContainsFunc(added, func(other T) bool { return proto.Equal(rule, other) })
	}
	return append(slices.DeleteFunc(slices.Clone(own), repeated), added...)
}

// limitsOf returns nil for a recipe that could not be resolved.
func limitsOf(resolved *voxkilnv1.Recipe) *voxkilnv1.BakeLimits {
	if resolved == nil {
		return nil
	}
	return &voxkilnv1.BakeLimits{
		Profile:        resolved.GetProfile(),
		TargetFaces:    resolved.GetTargetFaces(),
		MaxFaces:       resolved.GetMaxFaces(),
		MaxBytes:       resolved.GetMaxBytes(),
		MaxGpuBytes:    resolved.GetMaxGpuBytes(),
		MaxTextureSize: resolved.GetMaxTextureSize(),
		MaxVoxels:      resolved.GetMaxVoxels(),
	}
}

// overBudget judges an unbaked asset by its source.
func overBudget(m *voxkilnv1.Manifest, r *voxkilnv1.Recipe) bool {
	f := m.Footprint()
	all := append([]*voxkilnv1.Artifact{{SizeBytes: f.SizeBytes, Triangles: &f.Triangles, GpuBytes: &f.GpuBytes}}, m.Artifacts...)
	if m.Unbaked {
		all[0].Voxels = m.GetSource().Voxels
	}
	return slices.ContainsFunc(all, func(a *voxkilnv1.Artifact) bool {
		tooLarge := a.SizeBytes > r.GetMaxBytes() || a.GetGpuBytes() > r.GetMaxGpuBytes()
		tooDetailed := a.GetTriangles() > r.GetMaxFaces() || a.GetVoxels() > r.GetMaxVoxels()
		return tooLarge || tooDetailed
	})
}

// Plan returns a page of the caller's assets that a re-export selects, and the next page's token.
func (r *Reexporter) Plan(
	ctx context.Context, want *voxkilnv1.Reexport, page catalog.Page,
) (items []*voxkilnv1.BatchItem, next string, err error) {
	prefix := want.Prefix
	named := slices.Sorted(slices.Values(want.Assets))
	if len(named) > 0 { // Only what starts as they all do need be read.
		common := named[0]
		for !strings.HasPrefix(named[len(named)-1], common) {
			common = common[:len(common)-1]
		}
		if strings.HasPrefix(common, prefix) {
			prefix = common
		}
	}
	wanted := func(asset string) bool {
		_, listed := slices.BinarySearch(named, asset)
		return listed || len(named) == 0
	}
	// Nothing shows whether such an asset meets the other conditions, so the report names it.
	page.Unreadable = func(err *catalog.UnreadableError) {
		if asset := err.Problem().Asset; wanted(asset) {
			items = append(items, &voxkilnv1.BatchItem{Asset: asset, State: voxkilnv1.StateWaiting, Failure: internalFailure(err)})
		}
	}
	_, next, err = r.catalog.ListAssets(ctx, prefix, page, func(from *catalog.Revision) bool {
		m := from.Manifest
		if !wanted(m.Asset) || !from.Input.Has(want.Tags) {
			return false
		}
		_, settings, failure := r.recipeFor(from, want.Recipe)
		limits := limitsOf(settings)
		fresh := !m.Unbaked && m.PipelineVersion == recipe.PipelineVersion && proto.Equal(settings, m.Recipe)
		if failure != nil {
			settings = m.Recipe
		}
		if want.Outdated && fresh || want.OverBudget && !overBudget(m, settings) {
			return false
		}
		if failure == nil && catalog.CallerOf(ctx).Capped {
			failure = r.overCeilings(settings)
		}
		items = append(items, &voxkilnv1.BatchItem{
			Asset: m.Asset, State: voxkilnv1.StateWaiting, Before: m.Footprint(), Failure: failure, Limits: limits,
		})
		return true
	})
	return items, next, err
}

// Start selects the assets and stores their batch, which Feed then sees to its end.
// A key, if it is given, makes a repeat of the call return the same batch.
func (r *Reexporter) Start(ctx context.Context, want *voxkilnv1.Reexport, key string) (*voxkilnv1.Batch, error) {
	id, err := r.planOnce(ctx, want, catalog.CallerOf(ctx).Scope.Key(key))
	if err != nil {
		return nil, err
	}
	b, err := r.catalog.StartBatch(ctx, id)
	if err != nil {
		return nil, err
	}
	r.logger.Info("batch accepted", "batch", b.Id, "assets", b.Total, telemetry.By(b.CreatedBy))
	return b.Batch, nil
}

// planOnce binds a key only to a plan that is whole. Calls that race each make their own, and all but one are left as garbage.
func (r *Reexporter) planOnce(ctx context.Context, want *voxkilnv1.Reexport, key string) (id string, err error) {
	if key == "" {
		return r.storePlan(ctx, want)
	}
	request, err := proto.MarshalOptions{Deterministic: true}.Marshal(want)
	if err != nil {
		return "", err
	}
	content := fmt.Sprintf("%x", sha256.Sum256(request))
	id, err = r.catalog.BatchFor(ctx, key, content, "")
	if err != nil || id != "" {
		return id, err
	}
	id, err = r.storePlan(ctx, want)
	if err != nil {
		return "", err
	}
	return r.catalog.BatchFor(ctx, key, content, id)
}

// storePlan selects the assets of a new batch.
func (r *Reexporter) storePlan(ctx context.Context, want *voxkilnv1.Reexport) (id string, err error) {
	caller := catalog.CallerOf(ctx)
	batch := &voxkilnv1.Batch{
		Id:             catalog.NewID(),
		State:          voxkilnv1.StateRunning,
		Reexport:       proto.CloneOf(want),
		CreateTime:     timestamppb.Now(),
		CreatedBy:      caller.Name,
		Prefixes:       caller.Scope,
		WithinCeilings: caller.Capped,
	}
	batch.Reexport.Assets = nil
	var pending []*voxkilnv1.BatchItem
	page := catalog.Page{Size: catalog.ItemsPerSheet}
	for more := true; more; more = page.Token != "" {
		items, next, err := r.Plan(ctx, want, page)
		if err != nil {
			return "", err
		}
		if batch.Total == 0 && len(pending) == 0 && len(items) > 0 {
			batch.Limits = items[0].Limits
		}
		if slices.ContainsFunc(items, func(item *voxkilnv1.BatchItem) bool { return !proto.Equal(item.Limits, batch.Limits) }) {
			batch.Limits = nil
		}
		pending = append(pending, items...)
		page.Token = next
		for len(pending) >= catalog.ItemsPerSheet || next == "" && len(pending) > 0 {
			n := min(len(pending), catalog.ItemsPerSheet)
			if err := r.catalog.PutSheet(ctx, batch.Id, batch.Total/catalog.ItemsPerSheet, pending[:n]); err != nil {
				return "", err
			}
			pending = pending[n:]
			batch.Total += uint32(n)
		}
	}
	return batch.Id, r.catalog.PutPlan(ctx, batch)
}

// Batch returns a batch, and sees that the feeders know of one that is running.
func (r *Reexporter) Batch(ctx context.Context, id string) (*voxkilnv1.Batch, error) {
	b, err := r.catalog.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := r.catalog.KeepBatchOpen(ctx, b); err != nil {
		r.logger.Warn("the batch's marker cannot be checked", "batch", id, "error", err)
	}
	return b.Batch, nil
}

// Stop cancels a batch and its open jobs.
func (r *Reexporter) Stop(ctx context.Context, id string) (*voxkilnv1.Batch, error) {
	b, err := r.catalog.UpdateBatch(ctx, id, func(b *catalog.Batch) bool {
		b.Stopping = b.Stopping || b.State == voxkilnv1.StateRunning
		return b.State == voxkilnv1.StateRunning
	})
	if err == nil && b.State == voxkilnv1.StateRunning {
		b, err = r.newFeeder().step(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	return b.Batch, nil
}

// ErrStopping refuses to resume a batch whose cancellation is not complete.
var ErrStopping = errors.New("the batch is still being cancelled: resume it in a moment")

// Resume continues a cancelled batch. Any other is returned as it is.
func (r *Reexporter) Resume(ctx context.Context, id string) (*voxkilnv1.Batch, error) {
	b, err := r.catalog.Batch(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case b.State == voxkilnv1.StateRunning && b.Stopping:
		return nil, ErrStopping
	case b.State != voxkilnv1.StateCancelled:
		return b.Batch, nil
	}
	round := catalog.Round{Batch: id, Number: b.Round + 1}
	if err := r.catalog.OpenRound(ctx, round); err != nil {
		return nil, err
	}
	b, err = r.catalog.UpdateBatch(ctx, id, func(b *catalog.Batch) bool {
		if b.Round >= round.Number {
			return false
		}
		b.State = voxkilnv1.StateRunning
		b.Round = round.Number
		b.Stopping = false
		b.EndTime = nil
		for _, item := range b.Interrupted {
			b.Window = append(b.Window, catalog.Turn{Item: item, Round: b.Round})
		}
		b.Interrupted = nil
		return true
	})
	if err != nil {
		return nil, err
	}
	return b.Batch, nil
}
