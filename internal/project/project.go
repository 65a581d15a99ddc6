// Package project reads voxkiln.yaml, and finds the assets that it describes. This file holds what the file may say.
package project

import (
	"path/filepath"

	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// FileName is that of a project.
	FileName = "voxkiln.yaml"
	// LocalFolder is beside that file, and holds what belongs to one machine.
	LocalFolder = ".voxkiln"
	// SidecarEnding replaces a model's extension in the name of the file that holds its own settings.
	SidecarEnding = ".voxkiln.yaml"
)

// The keys of a project, of an entry of its assets, of a sidecar and of a loadout.
// A sidecar may also hold the settings of a recipe at its top, and a loadout the limits of a budget.
var (
	Keys        = []string{"sources", "output", "profiles", "assets", "loadouts"}
	RuleKeys    = []string{"match", "recipe", "tags", "skip"}
	SidecarKeys = []string{"recipe", "tags", "skip"}
	LoadoutKeys = []string{"items", "profile", "engine", "allLevels", "budget"}
)

// A Project says which models a game has, how to bake them, and where the results go.
type Project struct {
	// File is where it was read from.
	File string
	// Sources and Output are folders. The file gives them from its own folder, and these are from the working one.
	Sources, Output string
	Profiles        recipe.Profiles
	// Assets apply in order. A file that has none matches every model.
	Assets   []Rule
	Loadouts []Loadout
}

// Dir returns the folder of the project's file.
func (p *Project) Dir() string { return filepath.Dir(p.File) }

// A Rule makes assets of the models that it matches, and adds to their settings.
type Rule struct {
	// Match holds globs, each for a path under the sources, with or without its extension. The file may give one, or a list.
	Match []string
	Settings
	// Line is where it starts in the file, and RecipeLine where its recipe does.
	Line, RecipeLine int
}

// Settings are what a rule or a sidecar says of an asset.
type Settings struct {
	// Recipe may be nil.
	Recipe *voxkilnv1.Recipe
	Tags   []string
	// Skip, unless it is nil, says whether the model is left out.
	Skip *bool
}

// A Loadout is a set of assets that must fit a budget together.
type Loadout struct {
	Name string
	// Request has every limit filled in. In the file an item is {asset, count}, or an id alone.
	Request *voxkilnv1.CheckLoadoutRequest
}
