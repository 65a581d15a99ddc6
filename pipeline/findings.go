package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// failing returns the findings that fail a bake: the losses that the recipe does not allow, and those that it fails on.
func failing(findings fault.Findings, settings *voxkilnv1.Recipe) (failed fault.Findings) {
	onWarnings := slices.Contains(settings.FailOn, voxkilnv1.SeverityWarning)
	for _, f := range findings {
		grave := f.Severity == voxkilnv1.SeverityError || f.Severity == voxkilnv1.SeverityWarning && onWarnings
		if grave && !slices.Contains(settings.Allow, f.Code) || slices.Contains(settings.FailOn, f.Code) {
			failed = append(failed, f)
		}
	}
	return failed
}

// refuseFindings fails on the first of them, and names every code that would have to be allowed.
func refuseFindings(findings fault.Findings, settings *voxkilnv1.Recipe) error {
	failed := failing(findings, settings)
	if len(failed) == 0 {
		return nil
	}
	var more string
	if len(failed) > 1 {
		more = fmt.Sprintf(" (and %d more; 'voxkiln validate' lists those of the source)", len(failed)-1)
	}
	at := slices.IndexFunc(failed, func(f *voxkilnv1.Finding) bool { return f.Severity == voxkilnv1.SeverityError })
	if at < 0 {
		f := fault.New(voxkilnv1.ReasonFinding, "correct the source or the recipe, or change --fail-on",
			"the recipe fails on the %s %s: %s%s", failed[0].Severity, failed[0].Code, failed[0].Message, more)
		return fault.WithFixes(f, fault.Clear("failOn"))
	}
	codes := slices.Clone(settings.Allow)
	for _, f := range failed {
		if f.Severity == voxkilnv1.SeverityError && !slices.Contains(codes, f.Code) {
			codes = append(codes, f.Code)
		}
	}
	f := fault.New(voxkilnv1.ReasonLoss, "correct the source, or accept the loss with --allow "+strings.Join(codes, ","),
		"%s%s", failed[at].Message, more)
	return fault.WithFixes(f, fault.Set(&voxkilnv1.Recipe{Allow: codes}))
}

// accepted makes warnings of the losses that the recipe allows.
func accepted(findings fault.Findings, settings *voxkilnv1.Recipe) fault.Findings {
	for _, f := range findings {
		if f.Severity == voxkilnv1.SeverityError && slices.Contains(settings.Allow, f.Code) {
			f.Severity = voxkilnv1.SeverityWarning
		}
	}
	return findings
}
