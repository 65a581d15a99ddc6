package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func validateCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Measure models against a profile, and estimate their bakes",
		Long:    "Validate measures each model as it is, and changes nothing. It exits 1 if any is over budget or cannot be read.",
		Example: "  voxkiln validate assets/*.glb --profile mobile",
		Args:    cobra.MinimumNArgs(1),
	}
	options := addPipelineFlags(cmd.Flags(), false)
	against := cmd.Flags().String("against", "", "also check for damage, by comparing with the `SOURCE` that the model was made from")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		opt, err := options()
		if err != nil {
			return err
		}
		if _, err := os.Stat(*against); err != nil && cmd.Flags().Changed("against") {
			return usagef("--against: %w", err)
		}
		return out.eachInput(paths, func(i int) error {
			bar := out.startProgress(paths[i])
			opt.Progress = bar.update
			report, err := withSource(paths[i], opt.Limits, func(source pipeline.Source) (*voxkilnv1.Report, error) {
				if !cmd.Flags().Changed("against") {
					return pipeline.Validate(cmd.Context(), source, opt)
				}
				return withSource(*against, opt.Limits, func(original pipeline.Source) (*voxkilnv1.Report, error) {
					opt.Against = &original
					return pipeline.Validate(cmd.Context(), source, opt)
				})
			})
			bar.finish()
			if err != nil {
				return err
			}
			if out.json {
				err = out.printJSON(report)
			} else {
				out.report(paths[i], report)
			}
			if err == nil && !report.GetWithinBudget() {
				return exitWith(exitRefused)
			}
			return err
		})
	}
	return cmd
}

var checkTitles = map[string]string{
	"faces":          "faces",
	"fileBytes":      "file size",
	"gpuBytes":       "GPU memory",
	"textureSize":    "largest texture",
	"drawCalls":      "draw calls",
	"voxels":         "voxels",
	"holePercent":    "holes",
	"strayPercent":   "lost or stray surface",
	"outlinePercent": "outline error",
	"meanGapPercent": "mean gap",
	"colourError":    "colour error",
}

func (o *output) report(title string, r *voxkilnv1.Report) {
	verdict := "within"
	if !r.GetWithinBudget() {
		verdict = "OVER"
	}
	if q := r.GetQuality(); q != nil && !q.GetPassed() {
		o.printf("%s: DAMAGED, compared with its source\n", plain(title))
	} else {
		o.printf("%s: %s the budgets of profile %s\n", plain(title), verdict, plain(r.GetRecipe().GetProfile()))
	}
	rows := [][]string{{"", "measured", "budget"}}
	for _, c := range r.GetChecks() {
		show := figures.Count[float64]
		if strings.HasSuffix(c.GetName(), "Bytes") {
			show = figures.Size[float64]
		} else if strings.HasSuffix(c.GetName(), "Percent") {
			show = func(x float64) string { return fmt.Sprintf("%.2f%%", x) }
		}
		row := []string{checkTitles[c.GetName()], show(c.GetFigure()), show(c.GetLimit())}
		if !c.GetPassed() {
			row = append(row, "OVER")
		}
		rows = append(rows, row)
	}
	o.table("  ", rows)

	var expected []string
	if e := r.GetEstimate(); e.GetTriangles() > 0 {
		expected = append(expected, figures.Count(e.GetTriangles())+" triangles")
		expected = append(expected, figures.Size(e.GetMeshSizeBytes())+" on disk")
		expected = append(expected, figures.Size(e.GetGpuBytes())+" of GPU memory")
	}
	if voxels := r.GetEstimate().GetVoxels(); voxels > 0 {
		expected = append(expected, figures.Count(voxels)+" voxels in "+figures.Size(r.GetEstimate().GetVoxelSizeBytes()))
	}
	o.printf("  a bake would give about %s\n", strings.Join(expected, ", "))
	o.findings(r.GetFindings())
}
