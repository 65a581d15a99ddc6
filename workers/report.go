package workers

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Items returns a page of a batch's assets, each as its latest job left it, and the next page's token.
func (r *Reexporter) Items(ctx context.Context, id string, page catalog.Page) (items []*voxkilnv1.BatchItem, next string, err error) {
	b, err := r.catalog.Batch(ctx, id)
	if err != nil {
		return nil, "", err
	}
	number, err := strconv.ParseUint(cmp.Or(page.Token, "0"), 10, 32)
	first := uint32(number)
	if err != nil || first > 0 && first >= b.Total {
		return nil, "", catalog.ErrPageToken
	} else if b.Total == 0 {
		return nil, "", nil
	}
	items, err = r.catalog.Sheet(ctx, b, first/catalog.ItemsPerSheet)
	if err != nil {
		return nil, "", err
	}
	items = items[first%catalog.ItemsPerSheet:]
	items = items[:min(len(items), cmp.Or(page.Size, len(items)))]
	if first+uint32(len(items)) < b.Total {
		next = strconv.Itoa(int(first) + len(items))
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(8)
	for i, item := range items {
		if at := first + uint32(i); at < b.Next {
			reads.Go(func() error { return r.complete(ctx, b, at, item) })
		}
	}
	return items, next, reads.Wait()
}

func (r *Reexporter) complete(ctx context.Context, b *catalog.Batch, at uint32, item *voxkilnv1.BatchItem) error {
	for round := int(b.Round); round >= 0; round-- {
		job, err := r.itemJob(ctx, b.JobID(catalog.Turn{Item: at, Round: uint32(round)}), item)
		if errors.Is(err, catalog.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		item.Asset = cmp.Or(item.Asset, job.Asset)
		item.Before = cmp.Or(job.Before, item.Before)
		item.Limits = cmp.Or(limitsOf(job.Resolved), item.Limits)
		item.Job = job.Id
		item.State = job.State
		item.Failure = job.Failure
		item.Reused = job.Reused
		if job.Manifest != nil {
			item.After = job.Manifest.Footprint()
		}
		if job.State == voxkilnv1.StateCancelled {
			item.Failure.Remedy = "resume the batch, or re-export the asset"
		}
		break
	}
	return nil
}

// itemJob returns a job of a batch. If its record was lost to damage, the asset still shows whether it succeeded.
func (r *Reexporter) itemJob(ctx context.Context, id string, item *voxkilnv1.BatchItem) (*catalog.Job, error) {
	job, err := r.catalog.Job(ctx, id)
	if err != nil || !job.Lost() {
		return job, err
	}
	current, err := r.catalog.Current(ctx, item.Asset)
	if errors.Is(err, catalog.ErrUnavailable) {
		return nil, err
	}
	if err == nil && current.Job == id {
		outcome{manifest: current.Manifest}.end(job)
	}
	return job, nil
}
