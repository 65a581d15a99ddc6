package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// summary writes a manifest as a before-and-after table, with its findings.
func (o *output) summary(m *voxkilnv1.Manifest) {
	source := m.GetSource()
	rows := [][]string{
		{"", "", "size", "triangles", "vertices", "GPU memory", "draw calls"},
		{"before", source.GetName(), size(source.GetSizeBytes()), count(source.GetTriangles()),
			count(source.GetVertices()), size(source.GetGpuBytes()), count(source.GetDrawCalls())},
	}
	if source.Voxels != nil {
		rows[1] = append(rows[1][:3], count(source.GetVoxels())+" voxels")
	}
	when := "after"
	var variantFiles, variantBytes float64
	for _, a := range m.GetArtifacts() {
		if strings.HasPrefix(a.GetName(), "variants/") {
			variantFiles, variantBytes = variantFiles+1, variantBytes+float64(a.GetSizeBytes())
			continue
		}
		row := []string{when, a.GetName(), size(a.GetSizeBytes())}
		switch a.GetKind() {
		case voxkilnv1.KindMesh, voxkilnv1.KindBlocks:
			row = append(row, count(a.GetTriangles()), count(a.GetVertices()), size(a.GetGpuBytes()), count(a.GetDrawCalls()))
		case voxkilnv1.KindVoxels:
			grid := strings.ReplaceAll(strings.Trim(fmt.Sprint(a.GetGrid()), "[]"), " ", " x ")
			row = append(row, fmt.Sprintf("%s in %s, at %.4g a metre", several(a.GetVoxels(), "voxel"), grid, a.GetVoxelsPerMetre()))
		}
		rows, when = append(rows, row), ""
	}
	if variants := len(m.GetVariants()); variants > 0 {
		rows = append(rows, []string{"", "variants/", size(variantBytes), fmt.Sprintf("%d variants in %s files", variants, count(variantFiles))})
	}
	o.table("  ", rows)
	if q := m.GetQuality(); q != nil {
		look := map[string]string{"keep": "the source's materials", "bake": "baked maps", "none": "vertex colours"}[m.GetArtifacts()[0].GetTextures()]
		o.printf("  with %s, it matches the source to %.1f dB, and its surface to %.3f%% of its size\n", look, q.GetLitDb(), q.GetMeanGapPercent())
	}
	o.findings(m.GetFindings())
}

func (o *output) findings(findings []*voxkilnv1.Finding) {
	for _, f := range findings {
		o.printf("  %s\n", plain(f.GetSeverity()+" "+f.GetCode()+": "+f.GetMessage()))
	}
}

func count[N uint32 | float64](n N) string { return humanize.Comma(int64(math.Round(float64(n)))) }

// size prints bytes in powers of 1,000, as budgets are given.
func size[N uint32 | float64](n N) string {
	switch bytes := float64(n); {
	case bytes < 1e3:
		return fmt.Sprintf("%.0f B", bytes)
	case bytes < 1e6:
		return fmt.Sprintf("%.1f KB", bytes/1e3)
	default:
		return fmt.Sprintf("%.1f MB", bytes/1e6)
	}
}
