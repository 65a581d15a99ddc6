package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/project/build"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// withProgress builds under one bar, and prints each asset as it ends. It also returns the highest exit code of those.
func (b *building) withProgress(ctx context.Context, p *project.Project) (_ *build.Result, worst int, _ error) {
	bar := &progress{}
	started := false
	b.builder.Progress = func(finished, all int, share float64) {
		if !started {
			bar, started = b.startProgress("build"), true
		}
		bar.update(fmt.Sprintf("%d of %d", finished, all), share)
	}
	b.builder.Finished = func(a *build.Asset) {
		bar.wipe()
		if a.Err != nil && !b.said.repeatsFailure(a) {
			worst = max(worst, b.failedAsset(p, a))
		} else if a.Err == nil && !b.json {
			b.builtAsset(p, a)
		}
	}
	result, err := b.builder.Build(ctx, p)
	bar.finish()
	return result, worst, err
}

// words is for reporting an asset that fails. As JSON, that has its line among the others.
func (o *output) words() *output { return &output{stdout: o.stdout, stderr: o.stderr} }

func (o *output) failedModel(p *project.Project, model string, err error) int {
	code := o.words().fail(filepath.Join(p.Sources, model), err)
	if hint := sidecarHint(p, model, err.Error()); hint != "" {
		o.notef("  %s", plain(hint))
	}
	return code
}

func (o *output) failedAsset(p *project.Project, a *build.Asset) int {
	code := o.failedModel(p, a.Path, a.Err)
	if a.After != nil {
		o.notef("  %s keeps its last good result", plain(a.ID))
	}
	return code
}

func (o *output) builtAsset(p *project.Project, a *build.Asset) {
	if a.State == build.Baked {
		o.bakedAsset(p, a.Path, plain(a.ID)+": baked", a.After)
	} else {
		o.printf("%s: %s\n", plain(a.ID), a.State)
	}
}

// bakedAsset completes a line with a manifest's cost, and prints its warnings below that.
func (o *output) bakedAsset(p *project.Project, model, line string, m *voxkilnv1.Manifest) {
	if len(m.Artifacts) > 0 {
		first := m.Artifacts[0]
		line += ", " + figures.Size(first.GetSizeBytes())
		if first.GetTriangles() > 0 {
			line += ", " + figures.Several(first.GetTriangles(), "triangle")
		}
	}
	o.printf("%s\n", line)
	hint := ""
	for _, f := range m.Findings {
		if f.Severity != voxkilnv1.SeverityInfo {
			o.findings([]*voxkilnv1.Finding{f})
			hint = cmp.Or(hint, sidecarHint(p, model, f.Message))
		}
	}
	if hint != "" {
		o.printf("  %s\n", plain(hint))
	}
}

func (o *output) planNotes(p *project.Project, notes []string, assets int) {
	for _, note := range notes {
		o.notef("%s", plain(note))
	}
	if assets == 0 {
		o.notef("The project has no asset: put models in %s, and match them under assets.", plain(p.Sources))
	}
}

func (o *output) buildResult(p *project.Project, r *build.Result, took time.Duration) error {
	o.planNotes(p, r.Notes, len(r.Assets))
	if len(r.Gone) > 0 && !r.Pruned {
		o.notef("%s has %s that the project no longer has, such as %s; give --prune to tidy up.",
			plain(p.Output), figures.Several(len(r.Gone), "asset"), plain(r.Gone[0]))
	}
	if o.json {
		return o.buildJSON(r)
	}
	if r.Pruned {
		for _, id := range r.Gone {
			o.printf("%s: pruned\n", plain(id))
		}
	}
	for _, l := range r.Loadouts {
		o.builtLoadout(l)
	}
	var counts []string
	for _, state := range []build.State{build.Baked, build.Retagged, build.Unchanged, build.Failed} {
		if count := r.Count(state); count > 0 || state == build.Baked {
			counts = append(counts, figures.Count(count)+" "+string(state))
		}
	}
	o.printf("Built %s in %.1f s: %s.\n", plain(p.Output), took.Seconds(), strings.Join(counts, ", "))
	return nil
}

func (o *output) builtLoadout(l build.Loadout) {
	if !l.Plan.Fits {
		o.printf("loadout %s: does not fit\n", plain(l.Name))
		_ = o.loadout(l.Plan) // Only JSON can fail.
		return
	}
	coarser := 0
	for _, slot := range l.Plan.Items {
		if slot.GetLod() > 0 {
			coarser++
		}
	}
	totals := l.Plan.Totals
	line := fmt.Sprintf("loadout %s: fits in %s, %s and %s", plain(l.Name), figures.Size(totals.GetBytes()),
		figures.Several(totals.GetTriangles(), "triangle"), figures.Several(totals.GetDrawCalls(), "draw call"))
	if coarser > 0 {
		line += ", with " + figures.Several(coarser, "asset") + " at a coarser level"
	}
	o.printf("%s\n", line)
}

// A buildLine is an asset or a loadout, as build --json prints it.
type buildLine struct {
	Asset    string       `json:"asset,omitempty"`
	Source   string       `json:"source,omitempty"`
	State    string       `json:"state,omitempty"`
	Manifest *messageJSON `json:"manifest,omitempty"`
	Failure  *messageJSON `json:"failure,omitempty"`
	Loadout  string       `json:"loadout,omitempty"`
	Plan     *messageJSON `json:"plan,omitempty"`
}

type messageJSON struct{ message proto.Message }

func (m messageJSON) MarshalJSON() ([]byte, error) { return voxkilnv1.EncodeJSON(m.message) }

// assetLine takes a manifest and an error that may each be nil.
func assetLine(id, path, state string, manifest *voxkilnv1.Manifest, err error) buildLine {
	line := buildLine{Asset: id, Source: path, State: state}
	if manifest != nil {
		line.Manifest = &messageJSON{manifest}
	}
	if err != nil {
		line.Failure = &messageJSON{failureOf(err)}
	}
	return line
}

func (o *output) buildJSON(r *build.Result) error {
	var lines []buildLine
	for _, a := range r.Assets {
		lines = append(lines, assetLine(a.ID, a.Path, string(a.State), a.After, a.Err))
	}
	state := "gone"
	if r.Pruned {
		state = "pruned"
	}
	for _, id := range r.Gone {
		lines = append(lines, buildLine{Asset: id, State: state})
	}
	for _, l := range r.Loadouts {
		lines = append(lines, buildLine{Loadout: l.Name, Plan: &messageJSON{l.Plan}})
	}
	for _, line := range lines {
		if err := o.printJSON(line); err != nil {
			return err
		}
	}
	return nil
}
