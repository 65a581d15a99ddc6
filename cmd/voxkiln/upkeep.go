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
	cmd := &cobra.Command{Use: "gc", Short: "Remove the files that nothing needs, abandoned uploads and old records", Args: cobra.NoArgs}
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
		}
		if out.json {
			err = out.printJSON(tally)
		} else {
			out.collected(tally, *dryRun)
		}
		if err != nil || len(tally.Problems) == 0 {
			return err
		}
		out.notef("Every source and artifact was kept, because a record that cannot be read may name any of them.")
		return exitWith(exitEnvironment)
	})
}

func (o *output) collected(tally *voxkilnv1.CollectGarbageResponse, dryRun bool) {
	verb := "Removed"
	if dryRun {
		verb = "Would remove"
	}
	sources := figures.Several(tally.Sources, "source")
	artifacts := figures.Several(tally.Artifacts, "artifact")
	records := figures.Several(tally.Records, "record")
	uploads := figures.Several(tally.Uploads, "abandoned upload")
	o.printf("%s %s, %s, %s and %s: %s\n", verb, sources, artifacts, uploads, records, figures.Size(tally.Bytes))
	o.problems("", tally.Problems)
}

func verifyCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check every record, artifact and source in the store, and mend what can be",
		Long:  "Verify reads every record, and the files of every kept revision. It exits with 1 if one is left missing or damaged.",
		Args:  cobra.NoArgs,
	}
	request := &voxkilnv1.VerifyRequest{}
	cmd.Flags().StringVar(&request.Prefix, "prefix", "", "only the assets whose ids start with `TEXT`, and no jobs or batches")
	cmd.Flags().BoolVar(&request.Quick, "quick", false, "check the sizes of artifacts and sources, and not their content")
	cmd.Flags().BoolVar(&request.Repair, "repair", false, "rebuild what can be derived, and remove the damaged records that cannot")
	return remote(cmd, func(ctx context.Context, c *client.Client, _ []string) (err error) {
		all := &voxkilnv1.VerifyResponse{}
		for page, err := range c.Verify(ctx, request) {
			if err != nil {
				return err
			}
			all.Assets += page.Assets
			all.Files += page.Files
			all.Problems = append(all.Problems, page.Problems...)
			all.Repaired = append(all.Repaired, page.Repaired...)
			all.Strays = append(all.Strays, page.Strays...)
		}
		if out.json {
			err = out.printJSON(all)
		} else {
			out.problems("Stray: ", all.Strays)
			out.problems("Repaired: ", all.Repaired)
			out.problems("", all.Problems)
			outcome := figures.Several(uint32(len(all.Problems)), "problem")
			if request.Repair {
				outcome = figures.Count(len(all.Repaired)) + " repaired, " + outcome + " left"
			}
			out.printf("Checked %s of %s: %s\n", figures.Several(all.Files, "file"), figures.Several(all.Assets, "asset"), outcome)
		}
		if err != nil || len(all.Problems) == 0 {
			return err
		}
		return exitWith(exitRefused)
	})
}

func (o *output) problems(label string, problems []*voxkilnv1.Problem) {
	for _, p := range problems {
		o.printf("%s", label)
		if p.Revision != 0 {
			o.printf("%s, revision %d: %s: ", plain(p.Asset), p.Revision, plain(p.File))
		}
		o.printf("%s\n", plain(p.Message))
	}
}
