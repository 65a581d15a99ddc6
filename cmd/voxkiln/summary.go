package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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
		for i, level := range a.GetLevels() {
			if i > 0 {
				triangles, calls := figures.Count(level.GetTriangles()), figures.Count(level.GetDrawCalls())
				rows = append(rows, []string{"", fmt.Sprint("  level ", i), "", triangles, "", "", calls})
			}
		}
		when = ""
	}
	if variants := len(m.GetVariants()); variants > 0 {
		contents := figures.Several(variants, "variant") + " in " + figures.Several(variantFiles, "file")
		rows = append(rows, []string{"", "variants/", figures.Size(variantBytes), contents})
	}
	o.table("  ", rows)
	if q := m.GetQuality(); q != nil && q.PiecesBroken != nil {
		o.voxelQuality(q)
	} else if q != nil {
		looks := map[string]string{"keep": "the source's materials", "bake": "baked maps", "none": "vertex colours"}
		look := looks[m.GetArtifacts()[0].GetTextures()]
		const match = "  with %s, it matches the source to %.1f dB, and its surface to %.3f%% of its size\n"
		o.printf(match, look, q.GetLitDb(), q.GetMeanGapPercent())
	}
	if severalDrawn(m.GetMeshParts()) {
		o.worstPart(m.GetQuality())
	}
	if size := m.GetSizeMetres(); len(size) == 3 {
		o.printf("  it is %s m wide, %s m tall and %s m deep\n", figures.Rough(size[0]), figures.Rough(size[1]), figures.Rough(size[2]))
	}
	o.roles("helpers", m.GetMeshParts(), isHelper)
	o.roles("other parts", m.GetMeshParts(), func(role string) bool { return role != voxkilnv1.RoleVisual && !isHelper(role) })
	o.findings(m.GetFindings())
}

func (o *output) voxelQuality(q *voxkilnv1.Quality) {
	if q.GetPassed() { // Otherwise a finding has the figures.
		const match = "  its cavities and pieces are whole, its outline is %.1f%% off, and its colours are %.1f levels of 255 off\n"
		o.printf(match, q.GetOutlinePercent(), q.GetColourError())
	}
}

func isHelper(role string) bool {
	return role != voxkilnv1.RoleVisual && role != voxkilnv1.RoleLevel && role != voxkilnv1.RoleHidden
}

// severalDrawn reports whether more than one part is for drawing.
func severalDrawn(parts []*voxkilnv1.MeshPart) bool {
	drawn := 0
	for _, p := range parts {
		if !isHelper(p.GetRole()) {
			drawn++
		}
	}
	return drawn > 1
}

func (o *output) worstPart(q *voxkilnv1.Quality) {
	switch {
	case q.GetWorstPart() == "":
	case len(q.GetLosses()) > 0: // It may be gone, and so have no gap.
		o.printf("  the worst part is %s\n", plain(q.GetWorstPart()))
	default:
		o.printf("  the worst part is %s, which matches to %.3f%% of its own size\n", plain(q.GetWorstPart()), q.GetPartGapPercent())
	}
}

// roles writes one line of the nodes that have a chosen role, if any has. Every role is named, however many nodes there are.
func (o *output) roles(title string, parts []*voxkilnv1.MeshPart, chosen func(role string) bool) {
	const mostNamed = 3
	names := map[string][]string{}
	seen := map[[2]string]bool{}
	for _, p := range parts {
		name := cmp.Or(p.GetNode(), p.GetMaterial())
		key := [2]string{p.GetRole(), name}
		gone := p.GetFacesAfter() == 0 && p.GetFacesBefore() > 0
		if chosen(p.GetRole()) && !gone && (name == "" || !seen[key]) {
			seen[key] = true
			names[p.GetRole()] = append(names[p.GetRole()], fmt.Sprintf("%.40s", cmp.Or(name, "an unnamed node")))
		}
	}
	var groups []string
	for _, role := range slices.Sorted(maps.Keys(names)) {
		group := strings.Join(names[role][:min(len(names[role]), mostNamed)], ", ")
		if more := len(names[role]) - mostNamed; more > 0 {
			group += " and " + figures.Count(more) + " more"
		}
		groups = append(groups, group+" ("+role+")")
	}
	if len(groups) > 0 {
		o.printf("  %s: %s\n", title, plain(strings.Join(groups, "; ")))
	}
}

func (o *output) findings(findings []*voxkilnv1.Finding) {
	for _, f := range findings {
		o.printf("  %s\n", plain(f.GetSeverity()+" "+f.GetCode()+": "+f.GetMessage()))
	}
}
