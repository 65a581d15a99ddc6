package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func resolve(text string) (*voxkilnv1.Recipe, error) {
	recipe, err := pipeline.ParseRecipe([]byte(text))
	if err != nil {
		return nil, err
	}
	return pipeline.Profiles{}.Resolve(recipe)
}

func TestRecipesReadAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{
		"profile: mobile\nfaces: 1500\nmaxBytes: 1.5MB",
		"\ufeffprofile: mobile\r\nFaces: 1,500\r\nmax-bytes: 1500 kb\r\n",
		formattest.UTF16("profile: Mobile\nfaces: 1500\nmaxBytes: 1.5MB"),
		`{"profile": "mobile", "targetFaces": 1500, "max_faces": 1500, "maxBytes": 1500000}`,
	} {
		r, err := resolve(text)
		if err != nil || r.GetTargetFaces() != 1500 || r.GetMaxFaces() != 1500 || r.GetMaxBytes() != 1_500_000 ||
			r.GetMaxTextureSize() != 1024 {
			t.Errorf("%q gives %v, %v", text, r, err)
		}
	}
}

func TestWrongSettingsAreExplained(t *testing.T) {
	for text, says := range map[string]string{
		"faces: 0": "unlimited", "maxBytes: -1": "above 0", "faces:": "no value", "faces: 6.000": "whole number",
		"maxBytes: 1,5MB": "a size", "facse: 1": `did you mean "faces"`, "profile: mobil": `did you mean "mobile"`,
		"vpm: 8\nresolution: 8": "give one", "outputs: [mesh, gif]": "no output", "targetFaces: 70000": "over max-faces", "": "empty",
		"faces: 9\nlods:\n\t- 5": "indent line 3", "faces: 9\nvpm:\u00a08\nrig: no": "no-break space on line 2",
		"```yaml\nfaces: 9":        "``` on line 1",
		"{\n// few\n\"faces\": 9}": "comment on line 2", "lods: &a [*a, *a]": "aliases",
		"rules: [{lock: true}]": "selects nothing", "rules: [{node: a}]": "sets nothing", "rules: [{node: a, role: colider}]": `"collider"`,
		"rules: [{node: a, weight: 0}]": "above 0", "rules: [{node: a, lock: yes, faces: 9}]": "give one",
		"allow: [REMESHED]": "not the code of a loss", "failOn: warnings": `did you mean "warning"`,
		"keepHidden: yes\nremoveHidden: yes": "exclude", "allow: PART_REMOVED\nfailOn: PART_REMOVED": "in both",
	} {
		_, err := resolve(text)
		if wrong, ok := errors.AsType[*pipeline.RecipeError](err); !ok || !strings.Contains(wrong.Message, says) {
			t.Errorf("%q gives %v, want %q", text, err, says)
		}
	}
	if _, err := pipeline.Bake(t.Context(), sourceOf(nil),
		pipeline.Options{Recipe: &voxkilnv1.Recipe{Faces: new(uint32)}}); !strings.Contains(err.Error(), "faces is 0") {
		t.Errorf("zero faces in a message gives %v", err)
	}
}

func TestAManifestsRecipeStandsAlone(t *testing.T) {
	profiles := must(pipeline.ParseProfiles([]byte("watch:\n  extends: mobile\n  faces: 800")))
	resolved := must(profiles.Resolve(&voxkilnv1.Recipe{Profile: new("watch")}))
	if resolved.GetMaxFaces() != 800 || resolved.GetMaxBytes() != 2_000_000 {
		t.Errorf("the profile resolves to %v", resolved)
	}
	if again, err := resolve(string(must(voxkilnv1.EncodeJSON(resolved)))); err != nil || !proto.Equal(again, resolved) {
		t.Errorf("without the profiles it gives %v, %v", again, err)
	}
}

// FuzzRecipe reads each text as a recipe, and as profiles.
func FuzzRecipe(f *testing.F) {
	f.Add("profile: mobile\nfaces: 1,500\nmax-bytes: 1.5 MB\nlods: [900, 300]\nscale: [1, -1, 2]\nup: z\nground: yes\n")
	f.Add(`{"targetFaces": 9, "vpm": 8.5, "outputs": ["mesh"], "parts": [{"name": "arm", "pivot": [0, 1, 0]}]}`)
	f.Add("variants:\n  hat:\n    operations:\n    - &a {part: head, action: add, shape: sphere, at: [[0, 1, 0]], size: 2, color: " +
		"'#c0392b'}\n    - *a\n")
	f.Add("watch: &w\n  extends: mobile\n  faces: 800\ngame: *w\nring: {extends: watch, strict: on}\n")
	f.Fuzz(func(t *testing.T, text string) {
		var errs [2]error
		formattest.Survives(t, len(text), func() error {
			var resolved *voxkilnv1.Recipe
			resolved, errs[0] = resolve(text)
			if errs[0] == nil {
				if again, err := (pipeline.Profiles{}).Resolve(resolved); err != nil || !proto.Equal(again, resolved) {
					t.Errorf("%v resolves again to %v, %v", resolved, again, err)
				}
			}
			_, errs[1] = pipeline.ParseProfiles([]byte(text))
			return nil
		})
		for _, err := range errs {
			if _, ok := errors.AsType[*pipeline.RecipeError](err); err != nil && !ok {
				t.Error(err)
			}
		}
	})
}
