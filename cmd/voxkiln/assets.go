package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/outdir"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func assetsCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "assets", Short: "List the published assets", Args: cobra.NoArgs}
	filter := &voxkilnv1.ListAssetsRequest{}
	cmd.Flags().StringVar(&filter.Prefix, "prefix", "", "only ids that start with `TEXT`")
	return remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		rows := [][]string{{"asset", "revision", "profile", "size", "triangles", "GPU memory"}}
		for m, err := range c.Assets(ctx, filter) {
			if err == nil && out.json {
				err = out.printJSON(m)
			}
			if err != nil {
				return err
			}
			row := []string{m.GetAsset(), fmt.Sprint(m.GetRevision()), m.GetRecipe().GetProfile(), "-", "-", "-"}
			if a := m.GetArtifacts(); len(a) > 0 && a[0].GetKind() == voxkilnv1.KindMesh {
				copy(row[3:], []string{size(a[0].GetSizeBytes()), count(a[0].GetTriangles()), size(a[0].GetGpuBytes())})
			}
			rows = append(rows, row)
		}
		out.listing(rows, "No such asset is published.")
		return nil
	})
}

func publishedManifest(ctx context.Context, c *client.Client, id string) (*voxkilnv1.Manifest, error) {
	if err := voxkilnv1.CheckAssetID(id); err != nil {
		return nil, usagef("%w", err)
	}
	return c.Manifest(ctx, id)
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

func fetchCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch ID -o DIR",
		Short: "Download an asset's artifacts and manifest",
		Long:  "Fetch checks each file's size and hash against the manifest, and changes DIR only if all are right.",
		Args:  cobra.ExactArgs(1),
	}
	dir := addOutputFlag(cmd)
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		m, err := publishedManifest(ctx, c, args[0])
		if err != nil {
			return err
		}
		if err := outdir.Write(string(*dir), m, func(a *voxkilnv1.Artifact) (io.ReadCloser, error) { return c.Download(ctx, a) }); err != nil {
			return err
		}
		if out.json {
			return out.printJSON(m)
		}
		out.printf("%s: revision %d is in %s\n", plain(m.GetAsset()), m.GetRevision(), plain(string(*dir)))
		out.summary(m)
		return nil
	})
}
