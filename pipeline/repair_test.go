package pipeline_test

import (
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestOnlyTheFirstColoursStopAtOne(t *testing.T) {
	t.Parallel()
	e := &export{ball: shapes.CubeSphere(2)}
	values := everywhere[float32](e, 2.5, -1, 0)
	g := bake(t, e.file(`"meshes":[{"primitives":[{$ball,"COLOR_0":%d,"COLOR_1":%[1]d}}]}]`, values), "outputs=mesh").primitive(t).Geometry
	if first, second := g.Attribute(mesh.Color).At(0), g.Attribute("COLOR_1").At(0); !slices.Equal(first, []float32{1, 0, 0}) ||
		!slices.Equal(second, []float32{2.5, -1, 0}) {
		t.Errorf("got %v and %v", first, second)
	}
}

func TestWeightsOverOneKeepTheirProportions(t *testing.T) {
	t.Parallel()
	e := &export{ball: shapes.CubeSphere(2)}
	source := e.file(`"nodes":[{"mesh":0,"skin":0,"children":[1]},{"children":[2]},{}], "skins":[{"joints":[1,2]}],
		"meshes":[{"primitives":[{$ball,"JOINTS_0":%d,
			"WEIGHTS_0":%d}}]}]`, everywhere[uint8](e, 0, 1, 0, 0), everywhere[float32](e, 75, 25, 0, 0))
	weights := bake(t, source, "outputs=mesh").primitive(t).Geometry.Attribute("WEIGHTS_0")
	if got := weights.At(0); !slices.Equal(got, []float32{0.75, 0.25, 0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestASkeletonInAnotherSceneIsScaledWithItsMesh(t *testing.T) {
	t.Parallel()
	e := &export{ball: shapes.CubeSphere(2)}
	source := e.file(`"scenes":[{"nodes":[0]},{"nodes":[1]}],
		"nodes":[{"mesh":0,"skin":0},{"mesh":0,"translation":[0,5,0]}], "skins":[{"joints":[1]}],
		"meshes":[{"primitives":[{$ball,"JOINTS_0":%d,
			"WEIGHTS_0":%d}}]}]`, everywhere[uint8](e, 0, 0, 0, 0), everywhere[float32](e, 1, 0, 0, 0))
	s := bake(t, source, "outputs=mesh", "scale=2").scene(t)
	if centre := mesh.Bounds(modelOf(s).Positions).Center(); len(s.Instances()) != 1 || centre.Sub(shapes.V(0, 10, 0)).Len() > 1e-5 {
		t.Errorf("%d meshes are drawn around %v", len(s.Instances()), centre)
	}
}
