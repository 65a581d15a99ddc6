package main

import (
	"encoding/csv"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// items prints a batch's report as a table, JSON or CSV, and counts its assets.
func (o *output) items(all iter.Seq2[*voxkilnv1.BatchItem, error], asCSV bool) (assets uint32, _ error) {
	rows := [][]string{{"asset", "state", "size", "triangles", "GPU memory", ""}}
	row := tableRow
	if asCSV {
		rows[0] = strings.Fields(`asset state job revision_before profile_before bytes_before triangles_before gpu_bytes_before
			revision_after profile_after bytes_after triangles_after gpu_bytes_after reused reason message`)
		row = csvRow
	}
	for item, err := range all {
		if err == nil && o.json {
			err = o.printJSON(item)
		} else if err == nil {
			rows = append(rows, row(item))
		}
		assets++
		if err != nil {
			return 0, err
		}
	}
	if assets == 0 {
		o.notef("No published asset meets every condition given, so there is nothing to re-export.")
	}
	if asCSV && !o.json {
		o.printf("\uFEFF") // Without it, Excel misreads accents.
		return assets, csv.NewWriter(o.stdout).WriteAll(rows)
	}
	if len(rows) > 1 {
		o.table("", rows)
	}
	return assets, nil
}

func tableRow(item *voxkilnv1.BatchItem) []string {
	figures := func(f *voxkilnv1.Footprint) []string {
		if f == nil {
			return make([]string, 3)
		}
		return []string{figures.Size(f.GetSizeBytes()), figures.Count(f.GetTriangles()), figures.Size(f.GetGpuBytes())}
	}
	cells := figures(item.Before)
	note := ""
	if item.After != nil {
		for i, after := range figures(item.After) {
			cells[i] += " -> " + after
		}
	}
	if item.Failure != nil {
		note = item.Failure.Error()
	} else if item.Reused {
		note = "a stored result served"
	}
	return slices.Concat([]string{item.Asset, item.State}, cells, []string{note})
}

func csvRow(item *voxkilnv1.BatchItem) []string {
	figures := func(f *voxkilnv1.Footprint) []string {
		if f == nil {
			return make([]string, 5)
		}
		gpuBytes := strconv.FormatFloat(f.GpuBytes, 'f', -1, 64)
		return []string{fmt.Sprint(f.Revision), inert(f.Profile), fmt.Sprint(f.SizeBytes), fmt.Sprint(f.Triangles), gpuBytes}
	}
	return slices.Concat([]string{inert(item.Asset), item.State, item.Job}, figures(item.Before), figures(item.After),
		[]string{strconv.FormatBool(item.Reused), item.Failure.GetReason(), inert(item.Failure.GetMessage())})
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	text = plain(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
