package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/project"
)

// namedFlag matches a flag in a remedy, with its value if that is the code of a finding.
var namedFlag = regexp.MustCompile(`(?:^|\s)--([a-z][a-z-]*)(?: ([A-Z][A-Z_,]*[A-Z])\b)?`)

// asSetting returns the line of a recipe file that does what a flag of bake does, or "" if the flag is no setting. The value may be "".
func asSetting(name, value string) string {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	addRecipeFlags(flags)
	switch flag := flags.Lookup(name); {
	case flag == nil || name == "recipe":
		return ""
	case name == "rule":
		return "rules: [{...}]"
	case name == "block-colour":
		return "block-colours: {...}"
	case flag.Value.Type() == "bool":
		return name + ": true"
	}
	return name + ": " + cmp.Or(value, "...")
}

// sidecarHint says how a project follows a remedy that names a flag of bake. It is "" if the text names none.
func sidecarHint(p *project.Project, model, text string) string {
	for _, match := range namedFlag.FindAllStringSubmatch(text, -1) {
		if line := asSetting(match[1], match[2]); line != "" {
			return fmt.Sprintf("for --%s, write %q in %s", match[1], line, filepath.Join(p.Sources, project.SidecarPath(model)))
		}
	}
	return ""
}

// takesProject marks the commands whose settings are in a project's files.
const takesProject = "takes a project"
