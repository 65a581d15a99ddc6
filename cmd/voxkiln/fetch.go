package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/outdir"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func fetchCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch ID... -o DIR",
		Short: "Download an asset's artifacts and manifest, or a tree of assets for a file host",
		Long: "Fetch checks each file's size and hash against the manifest, and changes DIR only if all are right.\n" +
			"With --tree it adds any number of assets to a folder that the JavaScript loader reads from any file host.",
		Example: "  voxkiln fetch chair -o baked\n  voxkiln fetch --tree --tag level-1 -o public/assets",
	}
	dir, filter := addOutputFlag(cmd), &voxkilnv1.ListAssetsRequest{}
	tree := cmd.Flags().Bool("tree", false, "write a static tree for the loader")
	all := cmd.Flags().Bool("all", false, "with --tree, every published asset")
	cmd.Flags().StringVar(&filter.Prefix, "prefix", "", "with --tree, the ids that start with `TEXT`")
	cmd.Flags().StringArrayVar(&filter.Tags, "tag", nil, "with --tree, the assets with this `TAG`; give it again for more")
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		f := &fetcher{out: out, client: c, dir: string(*dir)}
		switch selects := *all || filter.Prefix != "" || len(filter.Tags) > 0; {
		case selects == (len(args) > 0):
			return usagef("give either ids, or --tree with --all, --prefix or --tag")
		case !*tree && len(args) != 1:
			return usagef("a folder holds one asset: give one id, or add --tree")
		case !*tree:
			return f.one(ctx, args[0])
		case selects:
			return f.selected(ctx, filter)
		}
		return f.named(ctx, args)
	})
}

type fetcher struct {
	out    *output
	client *client.Client
	dir    string
}

func (f *fetcher) opener(ctx context.Context) func(*voxkilnv1.Artifact) (io.ReadCloser, error) {
	return func(a *voxkilnv1.Artifact) (io.ReadCloser, error) { return f.client.Download(ctx, a) }
}

func (f *fetcher) report(m *voxkilnv1.Manifest) error {
	if f.out.json {
		return f.out.printJSON(m)
	}
	f.out.printf("%s: revision %d is in %s\n", plain(m.GetAsset()), m.GetRevision(), plain(f.dir))
	return nil
}

func (f *fetcher) one(ctx context.Context, id string) error {
	m, err := publishedManifest(ctx, f.client, id)
	if err != nil {
		return err
	}
	if err := outdir.Write(f.dir, m, f.opener(ctx)); err != nil {
		return err
	}
	if err := f.report(m); err != nil || f.out.json {
		return err
	}
	f.out.summary(m)
	return nil
}

// named reads every manifest first, so that a mistyped id writes nothing.
func (f *fetcher) named(ctx context.Context, ids []string) error {
	var manifests []*voxkilnv1.Manifest
	for _, id := range ids {
		m, err := publishedManifest(ctx, f.client, id)
		if err != nil {
			return err
		}
		manifests = append(manifests, m)
	}
	for _, m := range manifests {
		if err := f.add(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetcher) selected(ctx context.Context, filter *voxkilnv1.ListAssetsRequest) error {
	outcome := usagef("no such asset is published: check --prefix and --tag with 'voxkiln assets'")
	for m, err := range f.client.Assets(ctx, filter) {
		if err != nil {
			return err
		}
		if outcome = f.add(ctx, m); outcome != nil {
			break
		}
	}
	return outcome
}

func (f *fetcher) add(ctx context.Context, m *voxkilnv1.Manifest) error {
	if err := outdir.AddToTree(f.dir, m, f.opener(ctx)); err != nil {
		return exitWith(f.out.fail(m.GetAsset(), err))
	}
	return f.report(m)
}
