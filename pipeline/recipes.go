package pipeline

import (
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Limits refuse an input before memory is spent on it. A zero field takes its default. Each is an int64 that
// a --limit flag sets: SourceBytes, Triangles, Instances, Voxels, ArchiveEntries, ImageSide, Pixels,
// DecodedBytes, Expansion, JSONValues, JSONDepth and NodeDepth.
type Limits = recipe.Limits

// DefaultLimits returns the limits that apply unless others are given.
func DefaultLimits() Limits { return recipe.DefaultLimits() }

// Profiles supply the settings that a recipe leaves out. The zero value holds the built-in ones:
// game, hero and mobile. Its method Resolve returns a recipe with every setting filled in and checked.
type Profiles = recipe.Profiles

// A RecipeError reports a wrong setting: the caller's mistake, not the asset's.
type RecipeError = recipe.Error

// ParseRecipe reads a recipe in YAML or JSON. A manifest's "recipe" is one.
func ParseRecipe(data []byte) (*voxkilnv1.Recipe, error) { return recipe.Parse(data) }

// ParseProfiles reads a studio's profiles in YAML or JSON: recipes by name. Each starts from the
// profile that its "extends" names, which is built in or earlier in the file; the default is "game".
func ParseProfiles(data []byte) (Profiles, error) { return recipe.ParseProfiles(data) }

// Override returns base, which may be nil, with settings applied. Names and
// values are written as on the command line: "max-bytes" and "2MB".
func Override(base *voxkilnv1.Recipe, settings map[string]string) (*voxkilnv1.Recipe, error) {
	return recipe.Override(base, settings)
}

// Revise returns an asset's own recipe with changes laid over it. Either may be nil.
// A change of profile also displaces the budgets that the asset set for itself.
func Revise(own, changes *voxkilnv1.Recipe) *voxkilnv1.Recipe { return recipe.Revise(own, changes) }

// VariantModels returns the paths, from the source's folder, that a recipe's variants may take their shapes from.
func VariantModels(r *voxkilnv1.Recipe) []string { return recipe.VariantModels(r) }
