package main

import (
	"fmt"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// summary writes a manifest as a before-and-after table, with its findings.
func (o *output) summary(m *voxkilnv1.Manifest) {
	source := m.GetSource()
	rows := [][]string{
		{"", "", "size", "triangles", "vertices", "GPU memory", "draw calls"},
		{"before", source.GetName(), figures.Size(source.GetSizeBytes()), figures.Count(source.GetTriangles()),
			figures.Count(source.GetVertices()), figures.Size(source.GetGpuBytes()), figures.Count(source.GetDrawCalls())},
	}
	if source.Voxels != nil {
		rows[1] = append(rows[1][:3], figures.Count(source.GetVoxels())+" voxels")
	}
	when := "after"
	var variantFiles, variantBytes float64
	for _, a := range m.GetArtifacts() {
		if strings.HasPrefix(a.GetName(), "variants/") {
			variantFiles++
			variantBytes += float64(a.GetSizeBytes())
			continue
		}
		row := []string{when, a.GetName(), figures.Size(a.GetSizeBytes())}
		if at := recipe.OutputIndex(a.GetKind()); at >= 0 {
			row = append(row, recipe.Outputs[at].Summary(a)...)
		}
		rows = append(rows, row)
		when = ""
	}
	if variants := len(m.GetVariants()); variants > 0 {
		contents := fmt.Sprintf("%d variants in %s files", variants, figures.Count(variantFiles))
		rows = append(rows, []string{"", "variants/", figures.Size(variantBytes), contents})
	}
	o.table("  ", rows)
	if q := m.GetQuality(); q != nil {
		looks := map[string]string{"keep": "the source's materials", "bake": "baked maps", "none": "vertex colours"}
		look := looks[m.GetArtifacts()[0].GetTextures()]
		const match = "  with %s, it matches the source to %.1f dB, and its surface to %.3f%% of its size\n"
		o.printf(match, look, q.GetLitDb(), q.GetMeanGapPercent())
	}
	o.findings(m.GetFindings())
}

func (o *output) findings(findings []*voxkilnv1.Finding) {
	for _, f := range findings {
		o.printf("  %s\n", plain(f.GetSeverity()+" "+f.GetCode()+": "+f.GetMessage()))
	}
}
