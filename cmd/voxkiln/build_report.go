package main

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/project/build"
	"github.com/voxkiln/voxkiln/internal/report"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A reporter writes the file of --report, if that is given.
type reporter struct {
	file, since string
	// earlier is read once, so that each report of a watch compares with the same tree.
	earlier map[string]*voxkilnv1.Manifest
}

func (r *reporter) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.file, "report", "", "write a report to `FILE`: a page if it ends in .html, or else Markdown for a pull request")
	flags.StringVar(&r.since, "since", "", "with --report, compare with the tree in `FOLDER` (default: the output, before this build)")
}

// prepare comes before a build, which changes the output.
func (r *reporter) prepare(p *project.Project) (err error) {
	if r.file == "" && r.since != "" {
		return usagef("--since is for a report: give --report too")
	}
	if r.file == "" || r.earlier != nil {
		return nil
	}
	if held, _ := os.ReadFile(r.file); len(held) > 0 && !bytes.Contains(held, []byte(report.Mark)) {
		return usagef("%s is there already, and is no report: name another file, or remove it", r.file)
	}
	r.earlier, err = outdir.Folder{Path: cmp.Or(r.since, p.Output)}.TreeManifests()
	if err == nil && r.since != "" && len(r.earlier) == 0 {
		return usagef("there are no assets in %s: give --since the output folder of an earlier build", r.since)
	}
	return err
}

func (r *reporter) write(p *project.Project, result *build.Result) error {
	if r.file == "" {
		return nil
	}
	tree := outdir.Folder{Path: p.Output}
	now, err := tree.TreeManifests()
	if err != nil {
		return err
	}
	built := &report.Build{Now: now, Earlier: r.earlier, Failures: map[string]string{}}
	for _, a := range result.Assets {
		if a.Err != nil {
			built.Failures[a.ID] = withRemedy(a.Err).Error()
		}
		if hint := sidecarHint(p, a.Path, built.Failures[a.ID]); hint != "" {
			built.Failures[a.ID] += "; " + hint
		}
	}
	for _, l := range result.Loadouts {
		built.Loadouts = append(built.Loadouts, report.Loadout{Name: l.Name, Result: l.Plan})
	}
	var text []byte
	if endsIn(r.file, []string{".html", ".htm"}) {
		text, err = built.HTML(tree.TreeArtifact)
	} else {
		text = built.Markdown()
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(r.file), 0o777)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(r.file, text, 0o666) // It may be a pipe, or a file that CI has made and watches.
}
