package pipeline_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestVoxelsLieWhereTheModelIs(t *testing.T) {
	box := node(shapes.Cube(1), nil)
	box.Scale, box.Translation = &[3]float64{-1, 0.5, 0.25}, &[3]float64{10, 20, 30}
	b := bake(t, glb(box), "vpm=8", "outputs=voxels")
	a, grid := b.artifact("voxels.vox"), b.voxels()
	if !slices.Equal(a.Grid, []uint32{16, 8, 4}) || a.GetVoxelsPerMetre() != 8 || int(a.GetVoxels()) != grid.Count() || a.GetBricks() != 2 {
		t.Errorf("the manifest says %v", a)
	}
	lowest := mesh.Vec3{X: float32(grid.Origin[0]), Y: float32(-grid.Origin[2]), Z: float32(grid.Origin[1])}
	if got := (*mesh.Matrix)(a.VoxelToAsset).Point(lowest); got != shapes.V(9, 19.5, 29.75) {
		t.Errorf("the lowest corner is at %v", got)
	}
	if len(b.Files) != 1 || b.Manifest.MeshSizeBytes != nil {
		t.Error("a mesh was written")
	}
}

func TestOnlyAResolutionThatTheUserDidNotSetDrops(t *testing.T) {
	t.Parallel()
	source := glb(node(shapes.Icosphere(3), nil))
	b := bake(t, source, "max-voxels=2000", "outputs=voxels")
	if n := b.artifact("voxels.vox").GetVoxels(); n > 2000 || n < 1500 || !b.found("RESOLUTION_LOWERED") {
		t.Errorf("%d voxels, with %v", n, b.Manifest.Findings)
	}
	for _, limit := range []string{"max-voxels=20000", "max-bytes=50KB", "faces=3000"} {
		for _, asked := range []string{"vpm=32", "vpm=5000"} {
			var highest int
			remedy := refusal(t, voxkilnv1.ReasonOverBudget, source, limit, asked, "outputs=voxels,blocks").remedy
			if _, err := fmt.Sscanf(remedy, "the highest that fits is --vpm %d", &highest); err != nil {
				t.Fatalf("%s at %s: %q", limit, asked, remedy)
			}
			bake(t, source, limit, fmt.Sprint("vpm=", highest), "outputs=voxels,blocks")
			refusal(t, voxkilnv1.ReasonOverBudget, source, limit, fmt.Sprint("vpm=", highest+1), "outputs=voxels,blocks")
		}
	}
}
