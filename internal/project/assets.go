package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An Asset is a model of a project, with all that is said of it.
type Asset struct {
	ID string
	// Path is the model's under the sources, with forward slashes.
	Path string
	// Recipe is resolved unless Err is set, and may be shared with other assets.
	Recipe *voxkilnv1.Recipe
	// Given is that recipe without its profile's values. It may be nil.
	Given *voxkilnv1.Recipe
	Tags  []string
	// Err is why it cannot be baked, if that is known already.
	Err error
}

// A Plan holds a project's assets, in order of their ids.
type Plan struct {
	Assets []*Asset
	// Notes are sentences about what was passed over, or may be a slip.
	Notes []string
}

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// ID returns that of the model at a path. Accents are composed, as they are when typed, whatever the file system does.
func ID(path string) string { return norm.NFC.String(stem(path)) }

// SidecarPath returns the usual path of the sidecar for the model at a path.
func SidecarPath(model string) string { return stem(model) + SidecarEnding }

// refuse fails one asset for a mistake in how the project's files are named or set.
func (a *Asset) refuse(remedy, format string, args ...any) {
	a.Err = fault.Unsupported(remedy, format, args...)
}

// Plan finds the project's assets. A mistake in the project's file is a *recipe.Error, and one in a sidecar fails only its asset.
func (p *Project) Plan(ctx context.Context) (*Plan, error) {
	listing, err := List(ctx, p.Sources, p.Output)
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", p.Sources, err)
	}
	pl := newPlanner(p, listing)
	for _, name := range listing.Models() {
		if err := pl.add(name); err != nil {
			return nil, err
		}
	}
	pl.dropOtherZips()
	pl.dropSpareFBX()
	if err := pl.dropBorrowed(ctx); err != nil {
		return nil, err
	}
	pl.checkIDs()
	pl.noteUnused(listing)
	return &pl.plan, nil
}

type planner struct {
	*Project
	plan Plan
	// globs holds each rule's, folded, and matched says which rules have been used.
	globs   [][]string
	matched []bool
	// sidecars holds their paths by the folded id that they are for, and claimed those that have a model.
	sidecars map[string][]string
	claimed  map[string]bool
	// stems holds the models' paths less their extensions.
	stems map[string]bool
	// resolved holds the recipe for each set of rules.
	resolved map[string]*voxkilnv1.Recipe
}

func fold(name string) string { return norm.NFC.String(filename.Fold(name)) }

func newPlanner(p *Project, listing *Listing) *planner {
	pl := &planner{
		Project: p, matched: make([]bool, len(p.Assets)), stems: map[string]bool{},
		sidecars: map[string][]string{}, claimed: map[string]bool{}, resolved: map[string]*voxkilnv1.Recipe{},
	}
	for _, rule := range p.Assets {
		globs := make([]string, len(rule.Match))
		for i, glob := range rule.Match {
			globs[i] = fold(glob)
		}
		pl.globs = append(pl.globs, globs)
	}
	for _, name := range listing.Models() {
		pl.stems[stem(name)] = true
	}
	for _, name := range listing.Files {
		if id, is := strings.CutSuffix(fold(name), SidecarEnding); is {
			pl.sidecars[id] = append(pl.sidecars[id], name)
		}
	}
	return pl
}

// rulesFor returns the indices of the rules that match a file. A name always matches itself, whatever brackets it has.
func (pl *planner) rulesFor(name string) (rules []int) {
	whole := fold(name)
	id := stem(whole)
	fits := func(glob string) bool {
		return glob == whole || glob == id || doublestar.MatchUnvalidated(glob, whole) || doublestar.MatchUnvalidated(glob, id)
	}
	for i, globs := range pl.globs {
		if slices.ContainsFunc(globs, fits) {
			rules = append(rules, i)
		}
	}
	return rules
}

func (s *Settings) add(top Settings) {
	if top.Recipe != nil {
		s.Recipe = recipe.Add(s.Recipe, top.Recipe)
	}
	s.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Tags, top.Tags))))
	if top.Skip != nil {
		s.Skip = top.Skip
	}
}

func (s *Settings) skips() bool { return s.Skip != nil && *s.Skip }

func (pl *planner) settingsOf(rules []int) (s Settings) {
	for _, i := range rules {
		s.add(pl.Assets[i].Settings)
	}
	return s
}

// add makes an asset of a model, if the rules and its sidecar say so.
func (pl *planner) add(name string) (err error) {
	rules := pl.rulesFor(name)
	for _, i := range rules {
		pl.matched[i] = true
	}
	sidecar := pl.sidecarOf(name)
	if len(rules) == 0 {
		return nil
	}
	a := &Asset{ID: ID(name), Path: name}
	settings := pl.settingsOf(rules)
	own, unread := readSidecar(sidecar)
	settings.add(own)
	if settings.skips() {
		return nil
	}
	a.Tags = settings.Tags
	a.Given = settings.Recipe
	pl.plan.Assets = append(pl.plan.Assets, a)
	if own.Recipe == nil && unread == nil {
		a.Recipe, err = pl.resolve(rules, name)
		return err
	}
	if err = unread; err == nil {
		a.Recipe, err = pl.Profiles.Resolve(settings.Recipe)
	}
	if err != nil {
		a.Recipe = settings.Recipe // Its clip files are still its own.
		a.Err = fault.Malformed("", "%s: %v", sidecar, err)
	}
	return nil
}

// sidecarOf returns the path of a model's sidecar, or "". Its name may have the model's extension too,
// and another case unless a model has that one.
func (pl *planner) sidecarOf(name string) string {
	for _, id := range []string{name, stem(name)} {
		found := pl.sidecars[fold(id)]
		if len(found) == 0 {
			continue
		}
		at := slices.Index(found, id+SidecarEnding)
		if at < 0 && pl.stems[stem(stem(found[0]))] {
			continue
		}
		sidecar := found[max(at, 0)]
		pl.claimed[sidecar] = true
		return filepath.Join(pl.Sources, sidecar)
	}
	return ""
}

func readSidecar(file string) (Settings, error) {
	if file == "" {
		return Settings{}, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return Settings{}, err
	}
	own, err := parseSidecar(data)
	if err != nil { // A slip elsewhere in the file must not make assets of its clip files.
		own, _ = parseSidecar(clipsSetting.Find(data))
	}
	return own, err
}

var clipsSetting = regexp.MustCompile(`(?m)\bclips:.*(\n *- .*)*`)

// resolve returns the recipe that some rules give. If that is wrong, it blames the rule from which on it has been.
func (pl *planner) resolve(rules []int, name string) (*voxkilnv1.Recipe, error) {
	key := fmt.Sprint(rules)
	if r := pl.resolved[key]; r != nil {
		return r, nil
	}
	r, err := pl.Profiles.Resolve(pl.settingsOf(rules).Recipe)
	if err == nil {
		pl.resolved[key] = r
		return r, nil
	}
	last := len(rules) - 1
	for ; last > 0; last-- {
		if _, earlier := pl.Profiles.Resolve(pl.settingsOf(rules[:last]).Recipe); earlier == nil || earlier.Error() != err.Error() {
			break
		}
	}
	return nil, recipe.Errorf("%s: line %d: for %s: %v", pl.File, pl.Assets[rules[last]].RecipeLine, name, err)
}

// dropSpareFBX leaves out each FBX that has an export of the same name beside it.
func (pl *planner) dropSpareFBX() {
	exports := map[string]string{}
	for _, a := range pl.plan.Assets {
		if ending(a.Path) != ".fbx" {
			exports[a.ID] = a.Path
		}
	}
	spare := func(a *Asset) bool { return ending(a.Path) == ".fbx" && exports[a.ID] != "" }
	if at := slices.IndexFunc(pl.plan.Assets, spare); at >= 0 {
		a := pl.plan.Assets[at]
		pl.plan.notef("FBX files that are there in another format too, such as %s beside %s, are passed over.", a.Path, exports[a.ID])
	}
	pl.plan.Assets = slices.DeleteFunc(pl.plan.Assets, spare)
}

// checkIDs puts the assets in order, and leaves one, which fails, for an id that several models would have.
func (pl *planner) checkIDs() {
	slices.SortStableFunc(pl.plan.Assets, func(a, b *Asset) int { return strings.Compare(a.ID, b.ID) })
	var kept []*Asset
	spellings := map[string]string{}
	for _, a := range pl.plan.Assets {
		if last := len(kept) - 1; last >= 0 && kept[last].ID == a.ID {
			remedy := fmt.Sprintf("rename one, or leave one out with an entry of assets such as {match: %q, skip: true}", a.Path)
			kept[last].refuse(remedy, "%q and %q would both be the asset %q", kept[last].Path, a.Path, a.ID)
			continue
		}
		if err := voxkilnv1.CheckAssetID(a.ID); err != nil {
			a.refuse("", "%v", err)
		}
		if other, taken := spellings[fold(a.ID)]; taken {
			pl.plan.notef("%s and %s differ only in case, which macOS and Windows may not keep apart: rename one.", other, a.ID)
		}
		spellings[fold(a.ID)] = a.ID
		kept = append(kept, a)
	}
	pl.plan.Assets = kept
}

// misnamedSidecar matches other endings that a sidecar may have been given, by its author or by Notepad.
var misnamedSidecar = regexp.MustCompile(`\.voxkiln(|\.yml|\.json|(\.ya?ml)?\.txt)$`)

func (pl *planner) noteUnused(listing *Listing) {
	for i, rule := range pl.Assets {
		if !pl.matched[i] && rule.Line > 0 && !rule.skips() {
			pl.plan.notef("%s: line %d: no model matches %s; a pattern starts within %s, 'props/**' takes all of a folder, "+
				"and '**/*.glb' looks in every folder.",
				pl.File, rule.Line, strings.Join(rule.Match, " or "), pl.Sources)
		}
	}
	foreign := false
	for _, name := range listing.Files {
		switch lower := strings.ToLower(name); {
		case strings.HasSuffix(lower, SidecarEnding) && !pl.claimed[name]:
			pl.plan.notef("%s is the sidecar of no model: name it as chair%s is named for chair.glb.", name, SidecarEnding)
		case misnamedSidecar.MatchString(lower):
			pl.plan.notef("%s is not read: end its name with %s.", name, SidecarEnding)
		case !foreign && formats.IsForeign(name) && !pl.stems[stem(name)] && pl.wants(name):
			foreign = true
			pl.plan.notef("Models in formats that voxkiln does not read, such as %s, are passed over: %s.",
				name, formats.ForeignRemedy(name))
		}
	}
	if at := slices.IndexFunc(listing.Links, pl.wants); at >= 0 {
		pl.plan.notef("Links to folders, such as %s, are not followed: move the folder into %s.", listing.Links[at], pl.Sources)
	}
}

func (pl *planner) wants(name string) bool {
	rules := pl.rulesFor(name)
	settings := pl.settingsOf(rules)
	return len(rules) > 0 && !settings.skips()
}
