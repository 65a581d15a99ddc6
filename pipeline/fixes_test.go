package pipeline_test

import (
	"errors"
	"testing"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func withFix(r *voxkilnv1.Recipe, fix *voxkilnv1.Fix) *voxkilnv1.Recipe {
	fixed := recipe.Add(r, &voxkilnv1.Recipe{})
	if fix.Set != nil {
		fixed = recipe.Add(fixed, fix.Set)
	}
	for _, name := range fix.Clear {
		fixed.ProtoReflect().Clear(fixed.ProtoReflect().Descriptor().Fields().ByJSONName(name))
	}
	return fixed
}

func TestTheFirstFixOfAFailureMendsIt(t *testing.T) {
	t.Parallel()
	legs := node(shapes.Chair(), nil)
	legs.Name = "Legs"
	chair := glb(legs)
	ball := glb(node(shapes.Icosphere(2), nil))
	pair := glb(node(shapes.Cube(1), &scene.Material{Label: scene.Label{Name: "a"}}), node(shapes.Icosphere(1), nil))
	for _, tt := range []struct {
		source []byte
		recipe string
	}{
		{chair, "{outputs: mesh, textures: none, faces: 6}"},
		{ball, "{outputs: mesh, textures: none, lods: 4}"},
		{ball, "{outputs: mesh, textures: none, maxBytes: 700}"},
		{ball, "{outputs: mesh, textures: none, maxGpuBytes: 100}"},
		{ball, "{outputs: voxels, resolution: 16, maxVoxels: 100}"},
		{pair, "{outputs: mesh, textures: none, maxDrawCalls: 1, strict: true}"},
		{pair, "{outputs: mesh, textures: none, maxDrawCalls: 1, failOn: warning}"},
		{chair, "{outputs: mesh, textures: none, rules: [{node: Lid, lock: true}]}"},
		{chair, "{outputs: mesh, textures: none, rules: [{node: Lid, lock: true}, {node: Legs, weight: 2}]}"},
		{chair, "{outputs: mesh, textures: none, faces: 6, rules: [{node: Legs, lock: true}]}"},
	} {
		t.Run(tt.recipe, func(t *testing.T) {
			given := must(pipeline.ParseRecipe([]byte(tt.recipe)))
			_, err := pipeline.Bake(t.Context(), sourceOf(tt.source), pipeline.Options{Recipe: given})
			failure, _ := errors.AsType[*voxkilnv1.Failure](err)
			if len(failure.GetFixes()) == 0 {
				t.Fatalf("got %v, want a failure with a fix", err)
			}
			fixed := withFix(given, failure.Fixes[0])
			if _, err := pipeline.Bake(t.Context(), sourceOf(tt.source), pipeline.Options{Recipe: fixed}); err != nil {
				t.Errorf("after %v, the bake with %v fails: %v", failure, fixed, err)
			}
		})
	}
}
