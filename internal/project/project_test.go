package project

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/recipe"
)

const folders = "sources: art\noutput: public\n"

// lay writes files into a new folder. Each is "path" or "path=text".
func lay(t *testing.T, files ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func planIn(t *testing.T, dir string) (*Project, *Plan, error) {
	p, err := Load(filepath.Join(dir, FileName))
	if err != nil {
		return nil, nil, err
	}
	plan, err := p.Plan(t.Context())
	return p, plan, err
}

func mustPlan(t *testing.T, text string, files ...string) *Plan {
	t.Helper()
	_, plan, err := planIn(t, lay(t, append(files, FileName+"="+text)...))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// paths lists the assets' models, with a ! after each that fails.
func paths(plan *Plan) string {
	var all []string
	for _, a := range plan.Assets {
		all = append(all, a.Path+map[bool]string{true: "!"}[a.Err != nil])
	}
	return strings.Join(all, " ")
}

func TestLaterRulesAddToEarlierAndASidecarHasTheLastWord(t *testing.T) {
	plan := mustPlan(t, folders+`
profiles:
  tiny: {extends: mobile, faces: 300}
assets:
  - match: **
    recipe: {maxTextureSize: 256}
    tags: all
  - {match: props\, recipe: {profile: tiny, height: 2}, tags: [props, all]}
`, "art/hero.glb", "art/Props/barrel.GLB", "art/Props/cafe\u0301.v2.obj",
		"art/Props/cafe\u0301.v2.voxkiln.yaml=height: 3\nrecipe: {faces: 200}\ntags: [own]", "art/hero.voxkiln.yaml=# nothing yet")
	var got []string
	for _, a := range plan.Assets {
		r := a.Recipe
		got = append(got, fmt.Sprintln(a.ID, r.GetProfile(), r.GetMaxFaces(), r.GetMaxTextureSize(), r.GetHeight(), a.Tags, a.Err))
	}
	want := []string{
		"Props/barrel tiny 300 256 2 [all props] <nil>\n",
		"Props/caf\u00e9.v2 tiny 200 256 3 [all own props] <nil>\n",
		"hero game 60000 256 0 [all] <nil>\n",
	}
	if !slices.Equal(got, want) || len(plan.Notes) > 0 {
		t.Errorf("got %q with the notes %q, want %q", got, plan.Notes, want)
	}
}

func TestWhichFilesAreAssets(t *testing.T) {
	const variants = "variants: [{name: v, operations: [" +
		"{action: add, colour: '#c0392b', shape: model, parts: [p], model: shapes/horn.vox}]}]"
	for name, tt := range map[string]struct {
		project, files, want, note string
	}{
		"side files":  {folders, "art/a.gltf art/a.bin art/a.png art/b.obj art/b.mtl art/._a.glb art/.x/c.glb", "a.gltf b.obj", ""},
		"a spare FBX": {folders, "art/a.fbx art/a.glb art/b.FBX", "a.glb b.FBX", "a.fbx beside a.glb"},
		"one stem":    {folders, "art/a.obj art/a.glb art/b.glb", "a.glb! b.glb", ""},
		"one skipped": {folders + "assets: [{match: '**'}, {match: a.glb, skip: true}]", "art/a.fbx art/a.glb", "a.fbx", ""},
		"brackets":    {folders + "assets: [{match: ['a [v2]', '*.{vox,qb}']}]", "art/b.vox art/c.glb art/d/e.vox", "b.vox", ""},
		"no match":    {folders + "assets: [{match: a}, {match: props}]", "art/a.glb art/props/b.glb", "a.glb", "line 3: no model"},
		"case":        {folders, "art/A.glb art/a.glb art/a.voxkiln.yaml=skip:_yes", "A.glb", ""},
		"both cases":  {folders, "art/A.glb art/a.glb", "A.glb a.glb", "differ only in case"},
		"bad sidecar": {folders, "art/a.glb art/b.glb art/a.voxkiln.yaml=fases:_3", "a.glb! b.glb", ""},
		"an orphan":   {folders, "art/a.glb art/b.voxkiln.yaml", "a.glb", "b.voxkiln.yaml is the sidecar of no model"},
		"Notepad's":   {folders, "art/a.glb art/a.voxkiln.yaml.txt", "a.glb", "a.voxkiln.yaml.txt is not read"},
		"as JSON":     {folders, "art/a.glb art/a.voxkiln.json", "a.glb", "a.voxkiln.json is not read"},
		"output within": {
			"sources: .\noutput: public", "a.glb public/old.glb node_modules/three/b.glb", "a.glb", "",
		},
		"clips": {
			folders + "assets: [{match: '**'}, {match: 'hero/**', recipe: {clips: [anims/*.fbx]}}]",
			"art/hero/hero.fbx art/hero/anims/walk.fbx art/hero/anims/run.fbx art/other/anims/door.fbx",
			"hero/hero.fbx other/anims/door.fbx", "",
		},
		"clips above": {folders, "art/a/hero.fbx art/a/hero.voxkiln.yaml=clips:_../m/*.fbx art/m/walk.fbx", "a/hero.fbx", ""},
		"clips of a failure": {
			folders, "art/hero.fbx art/hero.voxkiln.yaml={clips:_walk.fbx,profile:_nope} art/walk.fbx", "hero.fbx!", "",
		},
		"clips of a slip": {folders, "art/hero.fbx art/hero.voxkiln.yaml=[tags,clips:_walk.fbx art/walk.fbx", "hero.fbx!", ""},
		"clips of all": {
			folders + "assets: [{match: '**', recipe: {clips: ['*.fbx']}}]", "art/hero.fbx art/walk.fbx", "hero.fbx! walk.fbx!", "",
		},
		"shapes": {
			folders + "assets: [{match: '**'}, {match: rigs/imp, recipe: {" + variants + "}}]",
			"art/rigs/imp.vox art/rigs/shapes/horn.vox art/shapes/horn.vox", "rigs/imp.vox shapes/horn.vox", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := strings.Fields(tt.files)
			for i := range files {
				files[i] = strings.ReplaceAll(files[i], ":_", ": ")
			}
			plan := mustPlan(t, tt.project, files...)
			notes := strings.Join(plan.Notes, "\n")
			if got := paths(plan); got != tt.want || !strings.Contains(notes, tt.note) || tt.note == "" && notes != "" {
				t.Errorf("got %q with the notes %q, want %q with %q", got, notes, tt.want, tt.note)
			}
		})
	}
}

func TestAZipOfTexturesIsNoAsset(t *testing.T) {
	zipOf := func(names ...string) string {
		var data strings.Builder
		archive := zip.NewWriter(&data)
		for _, name := range names {
			_, _ = archive.Create(name) // A builder takes all.
		}
		_ = archive.Close()
		return data.String()
	}
	plan := mustPlan(t, folders, "art/chair.fbx", "art/chair.zip="+zipOf("maps/", "maps/wood.png", "__MACOSX/._a.glb", "chair.blend"),
		"art/lamp.ZIP="+zipOf("wood.png", `lamp\Lamp.OBJ`), "art/cut.zip=PK")
	if got := paths(plan); got != "chair.fbx cut.zip lamp.ZIP" || len(plan.Notes) != 1 || !strings.Contains(plan.Notes[0], "chair.zip") {
		t.Errorf("got %q with the notes %q", got, plan.Notes)
	}
}

func TestEntriesShareSettingsByYAMLsMergeKey(t *testing.T) {
	plan := mustPlan(t, folders+`assets:
  - {match: a, recipe: &small {profile: mobile, max-texture-size: 256, height: 1}}
  - {match: b, recipe: &tall {height: 3, ground: true}}
  - {match: c, recipe: {<<: *small, maxTextureSize: 128}}
  - {match: d, recipe: {<<: [*tall, *small]}}
`, "art/a.glb", "art/b.glb", "art/c.glb", "art/d.glb")
	for i, want := range []string{"mobile 128 1 false\n", "mobile 256 3 true\n"} {
		r := plan.Assets[2+i].Recipe
		if got := fmt.Sprintln(r.GetProfile(), r.GetMaxTextureSize(), r.GetHeight(), r.GetGround()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMistakeHasItsLineAndARemedy(t *testing.T) {
	const loadout = folders + "loadouts:\n  one:\n    items: [a]\n"
	for text, want := range map[string]string{
		"output: public":             `add the folder of the models`,
		"source: art":                `line 1: .*did you mean "sources"`,
		"output: x\nsources: arts":   `line 2: there is no folder`,
		"sources: art\noutput: art/": `line 2: .*one of its own`,
		folders + "<<<<<<< HEAD\nassets: []\n=======\n>>>>>>> b":              `merge conflict that starts on line 3`,
		folders + "assets: [{match: d\xe9cor}]":                               `line 3 has a letter in another encoding`,
		folders + `assets: [{match: "props\chair"}]`:                          `write / for each . on line 3`,
		folders + "output: b":                                                 `line 3: output is given on line 2 too`,
		folders + "profile: mobile":                                           `line 3: .*recipe of an entry`,
		folders + "assets:\n  match: a":                                       `line 3: assets is a list`,
		folders + "assets:\n- tags: a":                                        `line 4: .*add "match`,
		folders + "assets:\n- match: a\n  faces: 5":                           `line 5: .*recipe: \{faces`,
		folders + "assets:\n- match: '[a'":                                    `line 4: .*close it`,
		folders + "assets:\n- match: !wip/**":                                 `line 4: .*skip: true`,
		folders + "assets:\n- match: a\n  tags: a, b":                         `line 5: .*in brackets`,
		folders + "assets:\n- match: a\n  skip: maybe":                        `line 5: .*true or false`,
		folders + "assets:\n- match: a\n  recipe:\n    fases: 5":              `line 6: .*did you mean "faces"`,
		folders + "assets:\n- {match: a, recipe: {fill: no}}\n- match: a":     `line 4: for a.glb: fill`,
		folders + "assets:\n- match: a\n  recipe: {profile: mobil}":           `line 5: .*did you mean "mobile"`,
		folders + "profiles:\n  own: {extends: nope}":                         `line 4: profile "own"`,
		folders + "loadouts:\n  one: {profile: game}":                         `line 4: .*has no items`,
		loadout + "    profile: mobil":                                        `line 6: .*did you mean "mobile"`,
		loadout + "    engine: thre":                                          `line 6: .*did you mean "three"`,
		loadout + "    totalBytes: 0":                                         `line 6: total-bytes is 0`,
		folders + "loadouts:\n  one:\n    items:\n    - {asset: a, count: 0}": `line 6: count is 0.*leave it out$`,
	} {
		_, _, err := planIn(t, lay(t, "art/a.glb", FileName+"="+text))
		if _, ok := errors.AsType[*recipe.Error](err); !ok || !regexp.MustCompile(FileName+": .*"+want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestALoadoutsLimitsLieOverItsProfiles(t *testing.T) {
	p, _, err := planIn(t, lay(t, "art/a.glb", FileName+"="+folders+`
profiles: {own: {extends: mobile, totalDrawCalls: 7}}
loadouts:
  one: {profile: own, engine: three, all-levels: yes, totalBytes: 2MB, budget: {totalTriangles: 9}, items: [a, {asset: b, count: 3}]}`))
	if err != nil {
		t.Fatal(err)
	}
	r := p.Loadouts[0].Request
	b := r.Budget
	got := fmt.Sprint(b.GetTotalDrawCalls(), b.GetTotalBytes(), b.GetTotalTriangles(), r.AllLevels, r.Items[1].GetCount())
	if got != "7 2e+06 9 true 3" || r.Items[0].Asset != "a" || len(r.Parser.Extensions) == 0 {
		t.Errorf("got %v", r)
	}
}

func TestAStarterBuildsTheModelsThatItFoundWithOrWithoutItsExamples(t *testing.T) {
	for _, tt := range []struct {
		files           []string
		sources, output string
		want            string
	}{
		{[]string{"models/it's [new]: #1/a.glb", "dist/a.glb"}, "models", "public/assets", "it's [new]: #1/a.glb"},
		{[]string{"a.glb", "null/b.obj", "dist/a.glb", "node_modules/c.glb"}, ".", "public/assets", "a.glb null/b.obj"},
		{[]string{"public/assets/a.glb", "dist/assets/a.glb"}, "public", "public/baked", "assets/a.glb"},
	} {
		dir := lay(t, tt.files...)
		s, err := NewStarter(t.Context(), dir, "", "")
		if err != nil || s.Sources != tt.sources || s.Output != tt.output {
			t.Fatalf("%q: got %+v, %v", tt.files, s, err)
		}
		examples := regexp.MustCompile(`(?m)^( *)# ( |- |[a-z]+:)`).ReplaceAll(s.Text(), []byte("$1$2"))
		for i, text := range [][]byte{s.Text(), examples} {
			if err := os.WriteFile(filepath.Join(dir, FileName), text, 0o600); err != nil {
				t.Fatal(err)
			}
			p, plan, err := planIn(t, dir)
			if err != nil || paths(plan) != tt.want || len(plan.Notes) > 0 || len(p.Loadouts) != i {
				t.Fatalf("got %+v, %v, want %s of:\n%s", plan, err, tt.want, text)
			}
			if i == 1 && p.Loadouts[0].Request.Items[0].Asset != plan.Assets[0].ID {
				t.Errorf("the loadout names no asset:\n%s", text)
			}
		}
	}
}
