package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// settingFlags are the recipe's settings that have a flag. A word in backquotes
// names the value in the help; a flag without one is a switch.
var settingFlags = []struct{ name, help string }{
	{"profile", "the `NAME` of the budgets: game (the default), hero, mobile or your own; 'voxkiln bake --help' lists them"},
	{"faces", "at most `N` triangles over the whole asset"},
	{"max-bytes", "the largest `SIZE` of each file, such as 150KB or 2MB"},
	{"max-gpu-bytes", "the largest `SIZE` of the mesh and its textures once decoded"},
	{"max-texture-size", "shrink textures to at most `N` pixels a side"},
	{"outputs", outputsHelp("")},
	{"textures", "`MODE`: auto (the default), keep for the source's UVs, bake for new maps, or none for vertex colours"},
	{"effort", "the `LEVEL` of work on a reduced mesh's look: fast, normal (the default) or high"},
	{"engine", "the `NAME` of what must load the result, which picks its encodings: " + strings.Join(recipe.Choices("engine"), ", ")},
	{"compress", "`MODE`: none, or meshopt for quantised, compressed geometry and clips (default none, or the engine's)"},
	{"image-format", "`FORMAT`: core for PNG and JPEG, or ktx2 for GPU textures (default the source's, or the engine's)"},
	{"lods", "a `LIST` of face counts for further levels of detail, such as 3000,1000, or auto"},
	{"lod-layout", "`LAYOUT`: files (the default) for a file for each level, or chain for all in model.glb, with one set of textures"},
	{"join", "merge the meshes that never move apart, and their materials, into few draw calls"},
	{"lock-borders", "keep open edges exactly, so that tiles baked apart still meet"},
	{"keep-hidden", "give hidden surfaces as many faces and texels as visible ones, and not a smaller share"},
	{"remove-hidden", "remove surfaces that cannot be seen from outside"},
	{"allow", "a `LIST` of the finding codes of losses to accept, such as TEXTURE_WITHOUT_IMAGE"},
	{"fail-on", "a `LIST` of finding codes that fail the bake, or warning for every warning"},
	{"clips", "add the clips of a `FILE` beside the model, or of those that fit a pattern such as 'anims/*.fbx'; give it again for more"},
	{"keyframe-tolerance", "drop the keyframes that move no point by over `METRES` (default 0.02% of the model's size)"},
	{"collision", "write collision.glb in a `MODE`: hulls (the default) to follow the shape, or one hull, box or mesh a moving part"},
	{"max-hulls", "at most `N` collision shapes over the whole asset (default 32)"},
	{"concavity", "use as few hulls as stay within this `SHARE` of the diagonal from the surface (default 0.01)"},
	{"resolution", "`N` voxels along the longest side (default 64)"},
	{"vpm", "`N` voxels a metre, in place of --resolution"},
	{"fill", "`MODE`: solid (the default), or surface for hollow voxels"},
	{"source-vpm", "a voxel source has `N` voxels a metre (default 32)"},
	{"frame-rate", "play a .vox source's animation at `N` frames a second (default 10)"},
	{"unit", "the `UNIT` of a mesh source's numbers: mm, cm, m or in (default: the one that it states, or m)"},
	{"scale", "scale the source by `S`, or by X,Y,Z; a negative number mirrors"},
	{"up", "the source's `AXIS` that points up, such as z (default y)"},
	{"forward", "the `AXIS` that the source faces (default z, or -y if z is up)"},
	{"height", "scale the source to be this many `METRES` tall"},
	{"ground", "put the origin in the middle of the model's base"},
	{"rig", "write each part as voxels of its own, as a voxel source's named objects always are, and blocks.glb"},
}

// outputsHelp describes --outputs for a command that leaves one kind out, or none.
func outputsHelp(without string) string {
	byDefault := map[bool][]string{}
	for _, o := range recipe.Outputs {
		if o.Kind != without {
			byDefault[o.Default] = append(byDefault[o.Default], o.Kind)
		}
	}
	usual, others := strings.Join(byDefault[true], ","), strings.Join(byDefault[false], ", ")
	return fmt.Sprintf("the `LIST` of what to write (default %s; also %s)", usual, others)
}

// recipeFlags are the options that every command with a recipe shares.
type recipeFlags struct {
	flags        *pflag.FlagSet
	file         string
	rules        []string
	blockColours []string
}

func addRecipeFlags(flags *pflag.FlagSet) *recipeFlags {
	r := &recipeFlags{flags: flags}
	flags.StringVar(&r.file, "recipe", "", "a YAML or JSON `FILE` of settings, which flags override")
	for _, s := range settingFlags {
		switch {
		case !strings.Contains(s.help, "`"):
			flags.Bool(s.name, false, s.help)
		case s.name == "allow" || s.name == "fail-on" || s.name == "clips":
			flags.Var(new(listValue), s.name, s.help)
		default:
			flags.String(s.name, "", s.help)
		}
	}
	flags.StringArrayVar(&r.rules, "rule", nil, "add a `RULE` for some parts, such as 'node: Gem*, lock: true'; give it again for more")
	flags.StringArrayVar(&r.blockColours, "block-colour", nil,
		"add a `BLOCK=LOOK` for a .schem source, such as 'create:*=#b08d57 metal' or '*_button=empty'; give it again for more")
	return r
}

// recipe returns the user's settings, not yet resolved against a profile.
func (r *recipeFlags) recipe() (*voxkilnv1.Recipe, error) {
	var base *voxkilnv1.Recipe
	if r.flags.Changed("recipe") {
		var err error
		base, err = parseFile("recipe", r.file, pipeline.ParseRecipe)
		if err != nil {
			return nil, err
		}
	}
	settings := map[string]string{}
	for _, s := range settingFlags {
		if flag := r.flags.Lookup(s.name); flag.Changed {
			settings[s.name] = flag.Value.String()
		}
	}
	given, err := pipeline.Override(base, settings)
	if err != nil {
		return nil, err
	}
	for _, text := range r.rules {
		rule, err := recipe.ParseRule(text)
		if err != nil {
			return nil, usagef("--rule %q: %w", text, err)
		}
		given.Rules = append(given.Rules, rule)
	}
	for _, text := range r.blockColours {
		block, err := recipe.ParseBlockColour(text)
		if err != nil {
			return nil, usagef("--block-colour %q: %w", text, err)
		}
		given.BlockColours = append(given.BlockColours, block)
	}
	return given, nil
}

// addProfilesFlag adds --profiles, and returns the function that loads them.
func addProfilesFlag(flags *pflag.FlagSet) func() (pipeline.Profiles, error) {
	path := flags.String("profiles", "", "a YAML or JSON `FILE` of your own profiles")
	fromEnvironment(flags, "profiles")
	return func() (pipeline.Profiles, error) {
		if *path == "" {
			return pipeline.Profiles{}, nil
		}
		return parseFile("profiles", *path, pipeline.ParseProfiles)
	}
}

func parseFile[T any](flag, path string, parse func([]byte) (T, error)) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, usagef("--%s: %w", flag, err)
	}
	value, err = parse(data)
	if err != nil {
		return value, usagef("%s: %w", path, err)
	}
	return value, nil
}

// describeProfiles returns a table of the built-in profiles, for the help.
func describeProfiles() string {
	rows := [][]string{{"profile", "aims at", "at most", "a file", "GPU memory", "voxels"}}
	for _, name := range choices("profile") {
		if r, err := (pipeline.Profiles{}).Resolve(&voxkilnv1.Recipe{Profile: &name}); err == nil {
			target := figures.Several(r.GetTargetFaces(), "face")
			size, gpu := figures.Size(r.GetMaxBytes()), figures.Size(r.GetMaxGpuBytes())
			rows = append(rows, []string{name, target, figures.Count(r.GetMaxFaces()), size, gpu, figures.Count(r.GetMaxVoxels())})
		}
	}
	var text strings.Builder
	(&output{stdout: &text}).table("  ", rows)
	return text.String()
}
