package main

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/figures"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func rollbackCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback ID [REVISION]",
		Short: "Publish an earlier revision of an asset again",
		Long:  "Rollback publishes a revision again, under a new number. The default is the one before, or the last of a deleted asset.",
		Args:  cobra.RangeArgs(1, 2),
	}
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		request := &voxkilnv1.RollbackRequest{Asset: args[0]}
		if len(args) == 2 {
			number, err := strconv.ParseUint(args[1], 10, 32)
			if err != nil {
				return usagef("the revision is %q: give a number from 'voxkiln revisions'", args[1])
			}
			request.Revision = new(uint32(number))
		}
		switch m, err := c.Rollback(ctx, request); {
		case err != nil:
			return err
		case out.json:
			return out.printJSON(m)
		case m.Revision == request.GetRevision():
			out.printf("%s: revision %d is published already\n", plain(m.Asset), m.Revision)
		default:
			out.printf("%s: revision %d is published again, as revision %d\n", plain(m.Asset), m.GetRestoredFrom(), m.Revision)
		}
		return nil
	})
}

func deleteCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete ID...",
		Short: "Unpublish assets",
		Long:  "Delete unpublishes assets. Rollback restores one, until gc removes its files.",
		Args:  cobra.MinimumNArgs(1),
	}
	return remote(cmd, func(ctx context.Context, c *client.Client, ids []string) error {
		return out.eachInput(ids, func(i int) error {
			m, err := c.DeleteAsset(ctx, ids[i])
			if err == nil && out.json {
				return out.printJSON(m)
			} else if err == nil && m.Revision == 0 {
				out.printf("%s: deleted; 'voxkiln revisions' lists any that 'voxkiln rollback' can restore\n", plain(m.Asset))
			} else if err == nil {
				out.printf("%s: deleted; 'voxkiln rollback' restores it until its garbage is collected\n", plain(m.Asset))
			}
			return err
		})
	})
}

func gcCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{Use: "gc", Short: "Remove the files that no revision or open job needs, and old job records", Args: cobra.NoArgs}
	grace, history := timeValue(day), timeValue(30*day)
	dryRun := cmd.Flags().Bool("dry-run", false, "count, and remove nothing")
	cmd.Flags().Var(&grace, "grace", "spare whatever was written or deleted within this `TIME`, of at least 10m")
	cmd.Flags().Var(&history, "history", "keep the records of ended jobs and batches for this `TIME`, of at least 1d")
	return remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		seconds := func(v timeValue) *uint32 { return new(uint32(time.Duration(v) / time.Second)) }
		request := &voxkilnv1.CollectGarbageRequest{DryRun: *dryRun, GraceSeconds: seconds(grace), HistorySeconds: seconds(history)}
		tally, err := c.CollectGarbage(ctx, request)
		if err != nil {
			return err
		} else if out.json {
			return out.printJSON(tally)
		}
		verb := "Removed"
		if *dryRun {
			verb = "Would remove"
		}
		sources := figures.Several(tally.Sources, "source")
		artifacts := figures.Several(tally.Artifacts, "artifact")
		records := figures.Several(tally.Records, "record")
		out.printf("%s %s, %s and %s: %s\n", verb, sources, artifacts, records, figures.Size(tally.Bytes))
		return nil
	})
}

func verifyCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check every manifest against its stored artifacts and source",
		Long:  "Verify reads the files of every kept revision, and exits with 1 if one is missing or damaged.",
		Args:  cobra.NoArgs,
	}
	request := &voxkilnv1.VerifyRequest{}
	cmd.Flags().StringVar(&request.Prefix, "prefix", "", "only ids that start with `TEXT`")
	cmd.Flags().BoolVar(&request.Quick, "quick", false, "check sizes alone, and read no file")
	return remote(cmd, func(ctx context.Context, c *client.Client, _ []string) (err error) {
		all := &voxkilnv1.VerifyResponse{}
		for page, err := range c.Verify(ctx, request) {
			if err != nil {
				return err
			}
			all.Assets += page.Assets
			all.Files += page.Files
			all.Problems = append(all.Problems, page.Problems...)
		}
		if out.json {
			err = out.printJSON(all)
		} else {
			for _, p := range all.Problems {
				if p.Asset != "" {
					out.printf("%s, revision %d: %s: ", plain(p.Asset), p.Revision, plain(p.File))
				}
				out.printf("%s\n", plain(p.Message))
			}
			problems := figures.Several(uint32(len(all.Problems)), "problem")
			out.printf("Checked %s of %s: %s\n", figures.Several(all.Files, "file"), figures.Several(all.Assets, "asset"), problems)
		}
		if err != nil || len(all.Problems) == 0 {
			return err
		}
		out.notef("'voxkiln reexport ID' mends a current revision's artifacts; anything else must be uploaded again with its recipe")
		return exitWith(exitRefused)
	})
}
