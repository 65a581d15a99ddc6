package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/recipe"
)

// Find returns the path of the project in a folder, or in the nearest above it that has one.
func Find(dir string) (string, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for {
		file := filepath.Join(dir, FileName)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
		for _, misnamed := range []string{"voxkiln.yml", FileName + ".txt"} {
			if _, err := os.Stat(filepath.Join(dir, misnamed)); err == nil {
				return "", recipe.Errorf("%s is not read: rename it to %s", filepath.Join(dir, misnamed), FileName)
			}
		}
		if whole == filepath.Dir(whole) {
			return "", recipe.Errorf("there is no %s in this folder or above it: write one with 'voxkiln init'", FileName)
		}
		dir = filepath.Join(dir, "..")
		whole = filepath.Dir(whole)
	}
}

// Load reads a project's file. A mistake in it is a *recipe.Error that names the file and the line.
func Load(file string) (*Project, error) {
	if slices.Contains(formats.Endings(), ending(filepath.Base(file))) {
		return nil, recipe.Errorf("%s is a model, and no project: leave it out, or give it to 'voxkiln bake' or 'voxkiln upload'", file)
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, recipe.Errorf("there is no file %s: check the path, or write one with 'voxkiln init'", file)
	} else if err != nil {
		return nil, err
	}
	p := &Project{File: file}
	if err := p.parse(data); err != nil {
		return nil, recipe.Errorf("%s: %v", file, err)
	}
	return p, nil
}

func (p *Project) parse(data []byte) error {
	entries, err := recipe.ParseDocument(data, "sources: art")
	if err != nil {
		return err
	}
	given, err := only(entries, Keys, "a project")
	if err != nil {
		return err
	}
	if err := p.parseFolders(given); err != nil {
		return err
	}
	profiles, err := mapIn(given["profiles"], "console: {targetFaces: 20000}")
	if err != nil {
		return err
	}
	if p.Profiles, err = recipe.ProfilesOf(profiles); err != nil {
		return err
	}
	if p.Assets, err = parseRules(given["assets"]); err != nil {
		return err
	}
	p.Loadouts, err = parseLoadouts(given["loadouts"], p.Profiles)
	return err
}

func (p *Project) parseFolders(given map[string]recipe.Entry) (err error) {
	if p.Sources, err = p.folder(given["sources"], `the folder of the models, such as "sources: art"`); err != nil {
		return err
	}
	if p.Output, err = p.folder(given["output"], `the folder to write into, such as "output: public/assets"`); err != nil {
		return err
	}
	sources, err := os.Stat(p.Sources)
	if err != nil || !sources.IsDir() {
		return mistake(given["sources"].Line, "there is no folder %q: give the models' folder, from that of this file", p.Sources)
	}
	switch output, _ := os.Stat(p.Output); { // It is made when it is needed.
	case output == nil:
	case !output.IsDir():
		return mistake(given["output"].Line, "%q is a file: name a folder", p.Output)
	case os.SameFile(sources, output):
		return mistake(given["output"].Line, "output is the folder of the sources: give it one of its own, such as public/assets")
	}
	return nil
}

func (p *Project) folder(e recipe.Entry, what string) (string, error) {
	if e.Value == nil {
		return "", fmt.Errorf("a line is missing: add %s", what)
	}
	text, err := textIn(e)
	if err != nil {
		return "", mistake(e.Line, "give %s", what)
	}
	if dir := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/")); !filepath.IsAbs(dir) {
		return filepath.Join(p.Dir(), dir), nil
	}
	return filepath.Clean(text), nil
}

func parseRules(e recipe.Entry) (rules []Rule, err error) {
	const example = "match: 'props/**'"
	items, err := listIn(e, "- "+example)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return []Rule{{Match: []string{"**"}}}, nil
	}
	for _, item := range items {
		entries, err := recipe.EntriesOf(item, example)
		if err != nil {
			return nil, err
		}
		given, err := only(entries, RuleKeys, "an entry of assets")
		if err != nil {
			return nil, err
		}
		rule := Rule{Line: item.Line, RecipeLine: given["recipe"].Line}
		if rule.Match, err = parseGlobs(given["match"]); err != nil {
			return nil, err
		}
		if len(rule.Match) == 0 {
			return nil, mistake(item.Line, "the entry does not say which models it is for: add %q, or '**' for all", example)
		}
		if rule.Settings, err = parseSettings(given, nil); err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseGlobs(e recipe.Entry) ([]string, error) {
	globs, err := textsIn(e)
	for i, text := range globs {
		glob := strings.ReplaceAll(text, `\`, "/")
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		globs[i] = path.Clean(strings.TrimLeft(glob, "/"))
		switch {
		case strings.HasPrefix(text, "!"):
			return nil, mistake(e.Line, "the pattern %q starts with !: to leave models out, match them and add \"skip: true\"", text)
		case strings.HasPrefix(globs[i], "../"):
			return nil, mistake(e.Line, "the pattern %q leads out of the sources: give a path within them", text)
		case !doublestar.ValidatePattern(globs[i]):
			return nil, mistake(e.Line, "the pattern %q has a bracket with no partner: close it, or write ? in its place", text)
		}
	}
	return globs, err
}

// parseSettings takes the settings of a recipe from under its key, and from those that are loose.
func parseSettings(given map[string]recipe.Entry, loose []recipe.Entry) (s Settings, err error) {
	nested, err := mapIn(given["recipe"], "profile: mobile")
	if err != nil {
		return s, err
	}
	if entries := append(nested, loose...); len(entries) > 0 {
		if s.Recipe, err = recipe.Of(entries); err != nil {
			return s, err
		}
	}
	if s.Tags, err = tagsIn(given["tags"]); err != nil {
		return s, err
	}
	s.Skip, err = switchIn(given["skip"])
	return s, err
}

// parseSidecar reads a model's own settings. A file of nothing but comments has none.
func parseSidecar(data []byte) (Settings, error) {
	if isBlank(data) {
		return Settings{}, nil
	}
	entries, err := recipe.ParseDocument(data, "height: 1.8")
	if err != nil {
		return Settings{}, err
	}
	given, loose, err := pick(entries, SidecarKeys)
	if err != nil {
		return Settings{}, err
	}
	return parseSettings(given, loose)
}
