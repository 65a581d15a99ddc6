package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/outdir"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func revisionsCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "revisions ID", Short: "List the revisions that an asset has had", Args: cobra.ExactArgs(1)}
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		rows := [][]string{append(slices.Clone(manifestColumns), "published", "")}
		for r, err := range c.History(ctx, args[0]) {
			if err == nil && out.json {
				err = out.printJSON(r.Manifest)
			}
			if err != nil {
				return out.cutShort(rows, err)
			}
			rows = append(rows, datedRow(r))
		}
		out.listing(rows, "No such asset is published.")
		return nil
	})
}

var manifestColumns = []string{"asset", "revision", "profile", "size", "triangles", "GPU memory"}

// manifestRow has a note after manifestColumns.
func manifestRow(m *voxkilnv1.Manifest) []string {
	f := m.Footprint()
	note := ""
	if m.Unbaked {
		note = "unbaked"
	} else if m.RestoredFrom != nil {
		note = fmt.Sprint("restores revision ", *m.RestoredFrom)
	}
	size, gpu := figures.Size(f.SizeBytes), figures.Size(f.GpuBytes)
	return []string{m.Asset, fmt.Sprint(m.Revision), f.Profile, size, figures.Count(f.Triangles), gpu, note}
}

// datedRow is manifestRow with when and by whom, before the note.
func datedRow(r *client.Revision) []string {
	published := whenAndWho(r.Publication.GetPublishTime(), r.Publication.GetCreatedBy())
	return slices.Insert(manifestRow(r.Manifest), len(manifestColumns), published)
}

func publishedManifest(ctx context.Context, c *client.Client, id string) (*voxkilnv1.Manifest, error) {
	if err := voxkilnv1.CheckAssetID(id); err != nil {
		return nil, usagef("%w", err)
	}
	m, err := c.Manifest(ctx, id)
	if status.Code(err) == codes.NotFound {
		err = fmt.Errorf("%w; 'voxkiln assets' lists the ids", err)
	}
	return m, err
}

func manifestCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "manifest ID", Short: "Print an asset's manifest", Args: cobra.ExactArgs(1)}
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		m, err := publishedManifest(ctx, c, args[0])
		switch {
		case err != nil:
			return err
		case out.json:
			return out.printJSON(m)
		}
		return outdir.EncodeManifest(out.stdout, m)
	})
}
