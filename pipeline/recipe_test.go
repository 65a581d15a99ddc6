package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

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
		`{"profile": "mobile", "targetFaces": 1500, "max_faces": 1500, "maxBytes": 1500000}`,
	} {
		r, err := resolve(text)
		if err != nil || r.GetTargetFaces() != 1500 || r.GetMaxFaces() != 1500 || r.GetMaxBytes() != 1_500_000 || r.GetMaxTextureSize() != 1024 {
			t.Errorf("%q gives %v, %v", text, r, err)
		}
	}
}

func TestWrongSettingsAreExplained(t *testing.T) {
	for text, says := range map[string]string{
		"faces: 0": "unlimited", "maxBytes: -1": "above 0", "faces:": "no value", "faces: 6.000": "whole number",
		"maxBytes: 1,5MB": "a size", "facse: 1": `did you mean "faces"`, "profile: mobil": `did you mean "mobile"`,
		"vpm: 8\nresolution: 8": "give one", "outputs: [mesh, gif]": "no output", "targetFaces: 70000": "over max-faces", "": "empty",
	} {
		_, err := resolve(text)
		if wrong, ok := errors.AsType[*pipeline.RecipeError](err); !ok || !strings.Contains(wrong.Message, says) {
			t.Errorf("%q gives %v, want %q", text, err, says)
		}
	}
	if _, err := pipeline.Bake(t.Context(), sourceOf(nil), pipeline.Options{Recipe: &voxkilnv1.Recipe{Faces: new(uint32)}}); !strings.Contains(err.Error(), "faces is 0") {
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
