package catalog

import (
	"context"
	"path"
	"slices"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// sweepUploads removes each folder of uploads in which nothing has been written for the grace period.
// If its sender comes back just then, it is told to send again whatever has gone.
func (g *collector) sweepUploads(ctx context.Context) error {
	var folder []store.Info
	err := eachPage(ctx, g.store, uploadPrefix, func(infos []store.Info) error {
		for _, info := range infos {
			if len(folder) > 0 && path.Dir(info.Key) != path.Dir(folder[0].Key) {
				if err := g.sweepFolder(ctx, folder); err != nil {
					return err
				}
				folder = nil
			}
			folder = append(folder, info)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return g.sweepFolder(ctx, folder)
}

func (g *collector) sweepFolder(ctx context.Context, folder []store.Info) error {
	if slices.ContainsFunc(folder, func(info store.Info) bool { return !g.older(info.Modified, g.Grace) }) {
		return nil
	}
	if slices.ContainsFunc(folder, isPiece) {
		g.tally.Uploads++
	}
	// The records go first, so that none is left to name a piece that has gone.
	for _, info := range slices.DeleteFunc(slices.Clone(folder), isPiece) {
		if err := g.removeRecord(ctx, info); err != nil {
			return err
		}
	}
	pieces := slices.DeleteFunc(folder, func(info store.Info) bool { return !isPiece(info) })
	for _, info := range pieces {
		g.tally.Bytes += float64(info.Size)
	}
	if g.DryRun {
		return nil
	}
	return g.deletePieces(ctx, pieces)
}
