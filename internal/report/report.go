// Package report tells people what a build made, and what has grown since an earlier one: as a web page, or as Markdown for a pull request.
package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Mark is in every report.
const Mark = "voxkiln build report"

// A Build is what there is to report.
type Build struct {
	// Now and Earlier hold the manifests of the two trees, by id.
	Now, Earlier map[string]*voxkilnv1.Manifest
	// Failures holds the cause and the remedy for each asset that failed. It may still have its last good result.
	Failures map[string]string
	Loadouts []Loadout
}

// A Loadout is one that has been checked.
type Loadout struct {
	Name   string
	Result *voxkilnv1.CheckLoadoutResponse
}

// The states of an asset, in the order in which a report lists them.
const (
	failed = iota
	grew
	added
	changed
	removed
	unchanged
)

var stateNames = []string{"failed", "grew", "new", "changed", "removed", "unchanged"}

// A cost is one figure of an asset, or of all of them.
type cost struct {
	Title        string
	now, earlier float64
	word         func(float64) string
}

func (c cost) Now() string { return c.word(c.now) }

func (c cost) Grew() bool { return c.now > c.earlier }

// Change is empty if there is none.
func (c cost) Change() string {
	switch {
	case c.now > c.earlier:
		return "+" + c.word(c.now-c.earlier)
	case c.now < c.earlier:
		return "-" + c.word(c.earlier-c.now)
	}
	return ""
}

// costsOf takes nil for an asset that is not there.
func costsOf(now, earlier *voxkilnv1.Manifest) []cost {
	calls := func(m *voxkilnv1.Manifest) float64 {
		if len(m.GetArtifacts()) == 0 {
			return 0
		}
		return float64(m.Artifacts[0].GetDrawCalls())
	}
	a, b := now.Footprint(), earlier.Footprint()
	return []cost{
		{"Size", float64(a.SizeBytes), float64(b.SizeBytes), figures.Size[float64]},
		{"GPU memory", a.GpuBytes, b.GpuBytes, figures.Size[float64]},
		{"Triangles", float64(a.Triangles), float64(b.Triangles), figures.Count[float64]},
		{"Draw calls", calls(now), calls(earlier), figures.Count[float64]},
	}
}

type asset struct {
	ID, Failure string
	state       int
	Costs       []cost
	// Findings come from the result that is published, the warnings first.
	Findings []*voxkilnv1.Finding
	manifest *voxkilnv1.Manifest
}

func (a asset) State() string { return stateNames[a.state] }

// HasResult is false for an asset that was removed, or has only ever failed.
func (a asset) HasResult() bool { return a.manifest != nil }

func (b *Build) asset(id string) asset {
	now, earlier := b.Now[id], b.Earlier[id]
	a := asset{ID: id, Failure: b.Failures[id], Costs: costsOf(now, earlier), manifest: now, state: unchanged}
	sameFile := func(x, y *voxkilnv1.Artifact) bool { return x.Sha256 == y.Sha256 }
	switch {
	case a.Failure != "":
		a.state = failed
	case now == nil:
		a.state = removed
	case earlier == nil:
		a.state = added
	case slices.ContainsFunc(a.Costs, cost.Grew):
		a.state = grew
	case !slices.EqualFunc(now.Artifacts, earlier.Artifacts, sameFile):
		a.state = changed
	}
	a.Findings = slices.Concat(
		slices.DeleteFunc(slices.Clone(now.GetFindings()), isInformation),
		slices.DeleteFunc(slices.Clone(now.GetFindings()), func(f *voxkilnv1.Finding) bool { return !isInformation(f) }))
	return a
}

func isInformation(f *voxkilnv1.Finding) bool { return f.Severity == voxkilnv1.SeverityInfo }

// A digest is a build in the order in which it is told.
type digest struct {
	Assets []asset
	Totals []cost
	// Counts words how many assets are in each state.
	Counts   []string
	Loadouts []Loadout
}

func (b *Build) digest() digest {
	d := digest{Totals: costsOf(nil, nil), Loadouts: b.Loadouts}
	ids := slices.Concat(slices.Collect(maps.Keys(b.Now)), slices.Collect(maps.Keys(b.Earlier)), slices.Collect(maps.Keys(b.Failures)))
	slices.Sort(ids)
	counts := make([]int, len(stateNames))
	for _, id := range slices.Compact(ids) {
		a := b.asset(id)
		d.Assets = append(d.Assets, a)
		counts[a.state]++
		for i, c := range a.Costs {
			d.Totals[i].now += c.now
			d.Totals[i].earlier += c.earlier
		}
	}
	growth := func(a asset) float64 { return a.Costs[0].now - a.Costs[0].earlier }
	slices.SortStableFunc(d.Assets, func(x, y asset) int { return cmp.Or(x.state-y.state, cmp.Compare(growth(y), growth(x))) })
	for state, count := range counts {
		if count > 0 {
			d.Counts = append(d.Counts, figures.Count(count)+" "+stateNames[state])
		}
	}
	return d
}

// Verdict is "fits" or "fails".
func (l Loadout) Verdict() string {
	if l.Result.GetFits() {
		return "fits"
	}
	return "fails"
}

// Uses words each total against its budget, in the order of an asset's costs.
func (l Loadout) Uses() []string {
	totals, budget := l.Result.GetTotals(), l.Result.GetBudget()
	return []string{
		figures.Size(totals.GetBytes()) + " of " + figures.Size(budget.GetTotalBytes()),
		figures.Size(totals.GetGpuBytes()) + " of " + figures.Size(budget.GetTotalGpuBytes()),
		figures.Count(totals.GetTriangles()) + " of " + figures.Count(budget.GetTotalTriangles()),
		figures.Count(totals.GetDrawCalls()) + " of " + figures.Count(budget.GetTotalDrawCalls()),
	}
}

// Problems says why it does not fit.
func (l Loadout) Problems() (problems []string) {
	for _, slot := range l.Result.GetItems() {
		if !slot.Fits {
			problems = append(problems, slot.Asset+": "+slot.Message)
		}
	}
	return problems
}
