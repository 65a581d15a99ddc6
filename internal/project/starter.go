package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
)

// The folders of a new project, unless others are given or its models are elsewhere.
const (
	defaultSources = "art"
	defaultOutput  = "public/assets"
	// spareOutput is for a game that has models in the default one.
	spareOutput = "public/baked"
)

// generated names the folders at the top of a game that hold copies of models, or results.
var generated = []string{"public", "static", "dist", "build", "out", "baked", "target", "vendor", "library", "temp", "voxkiln-data"}

// A Starter is a new project.
type Starter struct {
	// Sources and Output are from the project's folder, with forward slashes.
	Sources, Output string
	// Models are paths under the sources.
	Models []string
	// Outside holds the folders at the top whose models were taken for copies.
	Outside []string
}

// NewStarter looks for the models of a project in dir. If sources is empty, it is the folder at the top that holds them all, or else dir.
// An empty output takes a default.
func NewStarter(ctx context.Context, dir, sources, output string) (*Starter, error) {
	s := &Starter{Sources: filepath.ToSlash(sources), Output: filepath.ToSlash(output)}
	within := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	if output == "" {
		s.Output = defaultOutput
		if held, err := List(ctx, within(s.Output), ""); err == nil && len(held.Models()) > 0 {
			s.Output = spareOutput
		}
	}
	if _, err := os.Stat(within(sources)); errors.Is(err, fs.ErrNotExist) && sources != "" {
		return s, nil
	}
	listing, err := List(ctx, within(sources), within(s.Output))
	if err != nil {
		return nil, err
	}
	s.Models = slices.DeleteFunc(listing.Models(), func(name string) bool { return holdsNoModel(filepath.Join(within(sources), name)) })
	if sources == "" {
		s.chooseSources()
	}
	return s, nil
}

// topOf returns the first folder of a path, or "." if it has none.
func topOf(name string) string {
	if top, _, nested := strings.Cut(name, "/"); nested {
		return top
	}
	return "."
}

func (s *Starter) chooseSources() {
	tops := map[string]bool{}
	for _, name := range s.Models {
		tops[topOf(name)] = true
	}
	var own []string
	for _, top := range slices.Sorted(maps.Keys(tops)) {
		if slices.Contains(generated, strings.ToLower(top)) {
			s.Outside = append(s.Outside, top)
		} else {
			own = append(own, top)
		}
	}
	if len(own) == 0 && len(s.Outside) > 0 { // A game that has no other copy serves its sources as they are.
		at := max(0, slices.Index(s.Outside, "public"))
		own = []string{s.Outside[at]}
		s.Outside = slices.Delete(s.Outside, at, at+1)
	}
	s.Models = slices.DeleteFunc(s.Models, func(name string) bool { return slices.Contains(s.Outside, topOf(name)) })
	switch len(own) {
	case 0:
		s.Sources = defaultSources
	case 1:
		s.Sources = own[0]
	default:
		s.Sources = "."
	}
	for i, name := range s.Models {
		s.Models[i] = strings.TrimPrefix(name, s.Sources+"/")
	}
}

var (
	plainText   = regexp.MustCompile(`^[A-Za-z.][\w./-]*$`)
	globLetters = regexp.MustCompile(`[*?\[\]{}!\\]`)
)

// quote writes text as YAML reads it back.
func quote(text string) string {
	switch escaped := strconv.Quote(text); {
	case plainText.MatchString(text) && !strings.EqualFold(text, "null"):
		return text
	case escaped != `"`+text+`"` || strings.Contains(text, "'"):
		return escaped
	}
	return "'" + text + "'"
}

func folderGlob(name string) string { return quote(globLetters.ReplaceAllString(name, "?") + "/**") }

// Text returns the project's file. Each example in its comments works once its # signs are removed.
func (s *Starter) Text() []byte {
	text := fmt.Appendf(nil, `# 'voxkiln build' bakes the models that have changed, and 'voxkiln build --watch' does so on every save.
# An asset's id is its path under sources, without the extension.
sources: %s
output: %s   # a static tree, for the loader

# Entries apply in order, and a later one adds to the earlier.
# A file such as chair%s beside chair.glb has the last word.
assets:
  - match: '**'   # %s
    recipe:
      profile: game   # or mobile, or hero
      # engine: three   # compress for what this engine loads
      # lods: auto   # add coarser levels of detail
`, quote(s.Sources), quote(s.Output), SidecarEnding, figures.Several(len(s.Models), "model"))
	text = s.appendFolders(text)
	example := "chair"
	if len(s.Models) > 0 {
		example = ID(s.Models[0])
	}
	return fmt.Appendf(text, `
# Budgets of your own, for a recipe or a loadout to name.
# profiles:
#   small: {extends: mobile, maxTextureSize: 512}

# What must fit in memory together. A build fails if it does not.
# loadouts:
#   level1:
#     profile: game
#     items:
#       - {asset: %s, count: 10}
`, quote(example))
}

func (s *Starter) appendFolders(text []byte) []byte {
	const most = 10
	counts := map[string]int{}
	for _, name := range s.Models {
		if path.Dir(name) != "." {
			counts[topOf(name)]++
		}
	}
	folders := slices.Sorted(maps.Keys(counts))
	for _, folder := range folders[:min(len(folders), most)] {
		text = fmt.Appendf(text, "  # - match: %s   # %s\n", folderGlob(folder), figures.Several(counts[folder], "model"))
		text = fmt.Appendf(text, "  #   recipe: {profile: mobile}\n  #   tags: [%s]\n", quote(folder))
	}
	if s.Sources == "." {
		for _, folder := range s.Outside {
			text = fmt.Appendf(text, "  - match: %s   # taken for copies\n    skip: true\n", folderGlob(folder))
		}
	}
	return text
}
