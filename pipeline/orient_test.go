package pipeline_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// wedge spans (1, 1, 1) to (2, 3, 5).
const wedge = "v 1 1 1\nv 2 1 1\nv 1 3 1\nv 1 1 5\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

func TestAModelIsTurnedSizedAndGrounded(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		settings []string
		// tip is where (1, 1, 5) goes.
		low, high, tip mesh.Vec3
	}{
		{[]string{"up=z"}, shapes.V(1, 1, -3), shapes.V(2, 5, -1), shapes.V(1, 5, -1)},
		{[]string{"forward=+X"}, shapes.V(-5, 1, 1), shapes.V(-1, 3, 2), shapes.V(-5, 1, 1)},
		{[]string{"up=Z", "height=2", "ground=yes"}, shapes.V(-0.25, 0, -0.5), shapes.V(0.25, 2, 0.5), shapes.V(-0.25, 2, 0.5)},
		{[]string{"scale=-1,1,1", "ground=yes"}, shapes.V(-0.5, 0, -2), shapes.V(0.5, 2, 2), shapes.V(0.5, 0, 2)},
	} {
		b := bake(t, []byte(wedge), c.settings...)
		toAsset := mesh.Matrix(b.Manifest.SourceToAsset)
		box, tip := mesh.Bounds(modelOf(b.scene(t)).Positions), toAsset.Point(shapes.V(1, 1, 5))
		if box != (mesh.Box{Min: c.low, Max: c.high}) || tip != c.tip {
			t.Errorf("%v gives %v, with the tip at %v", c.settings, box, tip)
		}
		if voxels := b.inAsset("voxels.vox"); voxels.Min.Sub(c.low).Len()+voxels.Max.Sub(c.high).Len() > 0.3 {
			t.Errorf("%v gives voxels in %v", c.settings, voxels)
		}
	}
}

func TestAnOrientationThatCannotBeIsRefused(t *testing.T) {
	t.Parallel()
	refusal(t, voxkilnv1.ReasonEmptyResult, ells()["obj"], "up=z", "height=1")
	for _, r := range []*voxkilnv1.Recipe{{Up: new("w")}, {Forward: new("-y")}, {Height: new(-1.0)}} {
		_, err := pipeline.Bake(t.Context(), sourceOf([]byte(wedge)), pipeline.Options{Recipe: r})
		if _, ok := errors.AsType[*pipeline.RecipeError](err); !ok {
			t.Errorf("%v gives %v", r, err)
		}
	}
}

func TestVoxelsAreTurnedSizedAndGroundedWithoutLoss(t *testing.T) {
	t.Parallel()
	source := boxes([3]int{2, 4, 6})
	for _, c := range []struct {
		settings  []string
		low, high mesh.Vec3
		// tip is where the corner goes that is farthest from the origin.
		tip mesh.Vec3
	}{
		{[]string{"up=z"}, shapes.V(0, 0, 0), shapes.V(2, 4, 6), shapes.V(2, 4, 6)},
		{[]string{"forward=y"}, shapes.V(-2, 0, -6), shapes.V(0, 4, 0), shapes.V(-2, 4, -6)},
		{[]string{"up=-y", "forward=x"}, shapes.V(0, 0, 0), shapes.V(4, 6, 2), shapes.V(4, 6, 2)},
		{[]string{"forward=x", "height=1", "ground=yes"}, shapes.V(-0.75, 0, -0.25), shapes.V(0.75, 1, 0.25), shapes.V(-0.75, 1, 0.25)},
		{[]string{"scale=2,-2,2", "ground=yes"}, shapes.V(-2, 0, -6), shapes.V(2, 8, 6), shapes.V(2, 0, 6)},
	} {
		b := bake(t, source, append(c.settings, "source-vpm=1", "outputs=mesh,voxels")...)
		want, tip := mesh.Box{Min: c.low, Max: c.high}, (*mesh.Matrix)(b.Manifest.SourceToAsset).Point(shapes.V(2, -6, 4))
		if box := mesh.Bounds(modelOf(b.scene(t)).Positions); box != want || b.inAsset("voxels.vox") != want || tip != c.tip ||
			b.voxels().Count() != 48 {
			t.Errorf("%v gives %d voxels in %v, with the tip at %v", c.settings, b.voxels().Count(), box, tip)
		}
	}
	if parts := bake(t, twoBoxes(), "forward=y", "source-vpm=1").Manifest.Parts; !slices.Equal(parts[1].Pivot, []float64{-8, 0, 0}) {
		t.Errorf("the pivot is %v", parts[1].Pivot)
	}
}

func TestOnlyTheSourceIsPlacedForAComparison(t *testing.T) {
	t.Parallel()
	settings := []string{"scale=3", "up=z", "ground=yes", "outputs=mesh"}
	opt := options(settings...)
	opt.Against = new(sourceOf([]byte(wedge)))
	report := must(pipeline.Validate(t.Context(), sourceOf(bake(t, []byte(wedge), settings...).Files["model.glb"]), opt))
	if !report.GetQuality().GetPassed() || report.GetRecipe().GetUp() != "z" {
		t.Errorf("got %v", report)
	}
}
