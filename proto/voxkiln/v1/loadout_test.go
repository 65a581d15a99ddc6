package voxkilnv1_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The answers that can be counted by hand are in client/testdata/loadouts.json.
func TestAPlanStaysWithinItsBudgetAndStatesItsTotals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := make([]*voxkilnv1.Artifact, 6) // They are few, so that assets share them.
		for i := range files {
			files[i] = &voxkilnv1.Artifact{
				Kind: voxkilnv1.KindMesh, Sha256: fmt.Sprintf("%064x", i), GpuBytes: new(0.0),
				SizeBytes: rapid.Uint32Range(1, 20).Draw(t, "bytes"), Triangles: new(rapid.Uint32Range(0, 20).Draw(t, "triangles")),
			}
		}
		limit := func(most int) *float64 { return new(float64(rapid.IntRange(1, most).Draw(t, "limit"))) }
		budget := &voxkilnv1.LoadoutBudget{AssetBytes: limit(25), TotalBytes: limit(60), TotalTriangles: limit(200)}
		var held []*voxkilnv1.LoadoutSlot
		for range 2 { // The second loadout comes on top of the first.
			request, manifests := &voxkilnv1.CheckLoadoutRequest{Budget: budget}, map[string]*voxkilnv1.Manifest{}
			for _, id := range []string{"a", "b", "c", "d"} {
				manifests[id] = &voxkilnv1.Manifest{Artifacts: rapid.SliceOfN(rapid.SampledFrom(files), 1, 3).Draw(t, "levels")}
				request.Items = append(request.Items,
					&voxkilnv1.LoadoutItem{Asset: id, Count: new(rapid.Uint32Range(1, 4).Draw(t, "count"))})
			}
			plan, err := voxkilnv1.PlanLoadout(request, manifests, held)
			if err != nil {
				t.Fatal(err)
			}
			for _, slot := range plan.Items {
				if slot.Fits {
					held = append(held, slot)
				}
				if slot.Fits != (slot.Reason == "") || float64(slot.Artifact.GetSizeBytes()) > *budget.AssetBytes || !slot.Fits &&
					slot.GetFigure() <= slot.GetLimit() {
					t.Fatalf("the slot is %v", slot)
				}
			}
			bytes, triangles, counted := 0.0, 0.0, map[string]bool{}
			for _, slot := range held {
				triangles += float64(slot.Count * *slot.Artifact.Triangles)
				if !counted[slot.Artifact.Sha256] {
					bytes, counted[slot.Artifact.Sha256] = bytes+float64(slot.Artifact.SizeBytes), true
				}
			}
			if bytes != plan.Totals.Bytes || triangles != plan.Totals.Triangles || bytes > *budget.TotalBytes ||
				triangles > *budget.TotalTriangles {
				t.Fatalf("the slots come to %v bytes and %v triangles in %v", bytes, triangles, plan)
			}
		}
	})
}

func TestALevelThatIsHeldIsNotPaidForAgainAtTheCostOfAnotherItem(t *testing.T) {
	mesh := func(lod, size uint32, hash int) *voxkilnv1.Artifact {
		return &voxkilnv1.Artifact{Kind: voxkilnv1.KindMesh, Lod: &lod, SizeBytes: size, GpuBytes: new(0.0), Triangles: new(uint32(1)),
			Sha256: fmt.Sprintf("%064x", hash)}
	}
	manifests := map[string]*voxkilnv1.Manifest{
		"tree":   {Artifacts: []*voxkilnv1.Artifact{mesh(0, 20, 1), mesh(1, 10, 2)}},
		"castle": {Artifacts: []*voxkilnv1.Artifact{mesh(0, 20, 3)}},
	}
	request := &voxkilnv1.CheckLoadoutRequest{Items: []*voxkilnv1.LoadoutItem{{Asset: "tree"}, {Asset: "castle"}},
		Budget: &voxkilnv1.LoadoutBudget{TotalBytes: new(45.0)}}
	plan, err := voxkilnv1.PlanLoadout(request, manifests, []*voxkilnv1.LoadoutSlot{{Artifact: mesh(0, 20, 1), Count: 1}})
	if err != nil || !plan.Fits || plan.Totals.Bytes != 40 {
		t.Errorf("got %v, %v", plan, err)
	}
}
