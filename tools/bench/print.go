package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// print writes a table of every command, and then one of the targets.
func (r report) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Medians on %d cores, %s. A ratio is the row's first command over the other.\n\n", r.Cores, r.System)
	if r.Stolen >= 0.005 {
		fmt.Fprintf(table, "The machine's host withheld %.0f%% of the cores' time.\n\n", 100*r.Stolen)
	}
	fmt.Fprintln(table, "Row\tTool\tTime\tRange\tCPU\tMemory\tTime ratio\tMemory ratio\tResult\tWork")
	for _, row := range r.Rows {
		name := row.Name
		for _, s := range row.Commands {
			switch {
			case s.broken:
				fmt.Fprintf(table, "%s\t%s\t%s\t\t\t\t\t\t\t%s\n", name, s.Tool, failed, s.Error)
			case s.Error != "":
				fmt.Fprintf(table, "%s\t%s\t%s\t\t\t\t\t\t\t%s\n", name, s.Tool, notRun, s.Error)
			default:
				fastest, slowest := s.Seconds[0], s.Seconds[len(s.Seconds)-1]
				times := fmt.Sprintf("%.3f s\t%.2f-%.2f\t%.2f s", s.MedianSeconds, fastest, slowest, s.CPUSeconds)
				memory := known("%.0f MiB", s.PeakBytes/mebibyte)
				ratios := known("%.2f", s.TimeRatio) + "\t" + known("%.2f", s.MemoryRatio)
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", name, s.Tool, times, memory, ratios, s.Made, s.Work)
			}
			name = ""
		}
	}
	fmt.Fprintln(table, "\nRow\tAt most\tMeasured\tVerdict")
	for _, row := range r.Rows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Name, row.Target.describe(row.Target), row.Target.describe(row.Figures), row.Verdict)
	}
	return table.Flush()
}

func known(format string, figure float64) string {
	if figure == 0 {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

// describe gives those of the figures that the target bounds.
func (t target) describe(figures target) string {
	var parts []string
	add := func(applies bool, format string, figure float64) {
		if applies && figure > 0 {
			parts = append(parts, fmt.Sprintf(format, figure))
		}
	}
	add(t.Time > 0 || t == target{}, "%.3g x the time", figures.Time)
	add(t.Memory > 0, "%.3g x the memory", figures.Memory)
	add(t.PeakBytes > 0, "%.0f MiB", figures.PeakBytes/mebibyte)
	return strings.Join(parts, ", ")
}
