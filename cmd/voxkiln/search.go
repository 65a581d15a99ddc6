package main

import (
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/service/search"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func assetsCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "assets", Short: "List and search the published assets", Args: cobra.NoArgs}
	filter := &voxkilnv1.ListAssetsRequest{}
	flags := cmd.Flags()
	flags.StringVar(&filter.Prefix, "prefix", "", "only ids that start with `TEXT`")
	flags.StringVar(&filter.Query, "search", "", "only ids with the words of `TEXT`, whatever their order, case, accents and separators")
	flags.StringArrayVar(&filter.Tags, "tag", nil, "only assets with this `TAG`; give it again for more")
	flags.StringVar(&filter.Sort, "sort", "", "sort by `ORDER`: name (the default), date (newest first), or size or gpu (largest first)")
	flags.BoolVar(&filter.Reverse, "reverse", false, "turn the order round")
	flags.BoolVar(&filter.Deleted, "deleted", false, "list the deleted assets that 'rollback' can still restore instead")
	limit := flags.Uint32("limit", 0, "list only the first `N`")
	count := flags.Bool("count", false, "print only how many assets match, and how many of them have each tag")
	return remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		switch {
		case flags.Changed("limit") && *limit == 0:
			return usagef("--limit is 0: give at least 1, or --count for the total alone")
		case *count:
			return out.assetCounts(ctx, c, filter)
		}
		filter.PageSize = *limit
		return out.assets(ctx, c, filter, int(*limit))
	})
}

// assets lists up to limit assets, or with 0 all, and then notes the total.
func (o *output) assets(ctx context.Context, c *client.Client, filter *voxkilnv1.ListAssetsRequest, limit int) error {
	dated := filter.Deleted || filter.Sort == string(search.ByDate)
	state := "published"
	if filter.Deleted {
		state = "deleted"
	}
	rows := [][]string{slices.Clone(manifestColumns)}
	if dated {
		rows[0] = append(rows[0], state)
	}
	rows[0] = append(rows[0], "")
	listed := 0
	for asset, err := range c.Library(ctx, filter) {
		if err == nil && o.json {
			err = o.printJSON(asset.Manifest)
		}
		if err != nil {
			return o.cutShort(rows, err)
		}
		if dated {
			rows = append(rows, datedRow(asset))
		} else {
			rows = append(rows, manifestRow(asset.Manifest))
		}
		listed++
		if listed == limit {
			break
		}
	}
	o.listing(rows, "No such asset is "+state+".")
	switch {
	case o.json || listed == 0:
	case listed == limit:
		filter.PageSize = 1
		found, err := c.Search(ctx, filter)
		if err != nil {
			return err
		}
		o.notef("%s of %s.", figures.Count(listed), figures.Several(found.Total, "asset"))
	default:
		o.notef("%s.", figures.Several(listed, "asset"))
	}
	return nil
}

func (o *output) assetCounts(ctx context.Context, c *client.Client, filter *voxkilnv1.ListAssetsRequest) error {
	filter.PageSize = 1
	filter.CountTags = math.MaxUint32
	found, err := c.Search(ctx, filter)
	if err != nil {
		return err
	}
	if o.json {
		return o.printJSON(struct {
			Total uint32                `json:"total"`
			Tags  []*voxkilnv1.TagCount `json:"tags"`
		}{found.Total, append([]*voxkilnv1.TagCount{}, found.Tags...)})
	}
	o.printf("%s\n", figures.Several(found.Total, "asset"))
	var rows [][]string
	for _, count := range found.Tags {
		rows = append(rows, []string{count.Tag, figures.Count(count.Assets)})
	}
	o.table("  ", rows)
	return nil
}
