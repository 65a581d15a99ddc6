package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/outdir"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func fetchCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch ID... -o DIR",
		Short: "Download assets' artifacts and manifests, or a tree of them for a file host",
		Long: "Fetch writes one id into DIR, and several, or a selection, into DIR/<asset>/. " +
			"It changes an asset's folder only if every file has its size and hash.\n" +
			"A file that voxkiln did not write, or that has changed since, needs --force.\n" +
			"With --tree it adds them to a folder that the JavaScript loader reads from any file host.",
		Example: "  voxkiln fetch chair -o baked\n" +
			"  voxkiln fetch --tag props -o library\n" +
			"  voxkiln fetch --tree --tag level-1 -o public/assets",
	}
	target := addOutputFlags(cmd)
	filter := &voxkilnv1.ListAssetsRequest{}
	tree := cmd.Flags().Bool("tree", false, "write a static tree for the loader")
	all := cmd.Flags().Bool("all", false, "every published asset")
	cmd.Flags().StringVar(&filter.Prefix, "prefix", "", "the ids that start with `TEXT`")
	cmd.Flags().StringArrayVar(&filter.Tags, "tag", nil, "the assets with this `TAG`; give it again for more")
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if selects := *all || filter.Prefix != "" || len(filter.Tags) > 0; selects == (len(args) > 0) {
			return usagef("give either ids, or --all, --prefix or --tag")
		}
		manifests, err := chosenManifests(ctx, c, args, filter)
		if err != nil {
			return err
		}
		f := &fetcher{out: out, client: c}
		if len(args) == 1 && !*tree {
			return f.one(ctx, manifests[0], *target)
		}
		return f.all(ctx, manifests, *target, *tree)
	})
}

var errNoSuchAsset = usagef("no such asset is published: check --prefix and --tag with 'voxkiln assets'")

// chosenManifests reads them all first, so that a mistyped id writes nothing. With no ids, it follows the filter.
func chosenManifests(
	ctx context.Context, c *client.Client, ids []string, filter *voxkilnv1.ListAssetsRequest,
) (manifests []*voxkilnv1.Manifest, err error) {
	for i, id := range ids {
		m, err := publishedManifest(ctx, c, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids[:i], id) {
			manifests = append(manifests, m)
		}
	}
	if len(ids) > 0 {
		return manifests, nil
	}
	for m, err := range c.Assets(ctx, filter) {
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
	}
	if len(manifests) == 0 {
		return nil, errNoSuchAsset
	}
	return manifests, nil
}

type fetcher struct {
	out    *output
	client *client.Client
}

func (f *fetcher) opener(ctx context.Context) func(*voxkilnv1.Artifact) (io.ReadCloser, error) {
	return func(a *voxkilnv1.Artifact) (io.ReadCloser, error) { return f.client.Download(ctx, a) }
}

func (f *fetcher) report(m *voxkilnv1.Manifest, dir string) error {
	if f.out.json {
		return f.out.printJSON(m)
	}
	f.out.printf("%s: revision %d is in %s\n", plain(m.GetAsset()), m.GetRevision(), plain(dir))
	return nil
}

func (f *fetcher) one(ctx context.Context, m *voxkilnv1.Manifest, folder outdir.Folder) error {
	if err := f.out.writeResult(folder, m, f.opener(ctx)); err != nil {
		return err
	}
	if err := f.report(m, folder.Path); err != nil || f.out.json {
		return err
	}
	f.out.summary(m)
	return nil
}

// all writes the assets into a tree, or each into a folder of its own. It writes none if a user's file is in the way of any.
func (f *fetcher) all(ctx context.Context, manifests []*voxkilnv1.Manifest, target outdir.Folder, tree bool) error {
	ids := make([]string, len(manifests))
	for i, m := range manifests {
		ids[i] = m.GetAsset()
	}
	names := filename.EscapeAll(ids)
	folder := func(i int) outdir.Folder { return below(target, names[i]) }
	check := outdir.Folder.Check
	write := f.out.writeResult
	if tree {
		folder = func(int) outdir.Folder { return target }
		check = outdir.Folder.CheckTree
		write = outdir.Folder.AddToTree
	}
	if err := f.out.eachInput(ids, func(i int) error { return check(folder(i), manifests[i]) }); err != nil {
		return err
	}
	for i, m := range manifests {
		if err := write(folder(i), m, f.opener(ctx)); err != nil {
			return exitWith(f.out.fail(ids[i], err))
		}
		if err := f.report(m, folder(i).Path); err != nil {
			return err
		}
	}
	return nil
}
