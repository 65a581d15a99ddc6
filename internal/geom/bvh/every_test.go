package bvh_test

import (
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestTouchingAndAlongFindAllWithinTheirLimit(t *testing.T) {
	var row []mesh.Box // 1000 cubes along X, with gaps of their own width
	for i := range 1000 {
		row = append(row, mesh.Box{Min: mesh.Vec3{X: float32(2 * i)}, Max: mesh.Vec3{X: float32(2*i + 1), Y: 1, Z: 1}})
	}
	tree := bvh.OfBoxes(row)
	box := mesh.Box{Min: mesh.Vec3{X: 100.5}, Max: mesh.Vec3{X: 140.5, Y: 0.5}}
	line := bvh.Line{Origin: mesh.Vec3{X: 120.5, Y: 0.5, Z: 0.5}, Direction: mesh.Vec3{X: -1}, Behind: 20, Ahead: 20}
	for name, found := range map[string][]uint32{"Touching": tree.Touching(nil, box, 100), "Along": tree.Along(nil, line, 100)} {
		for cube := uint32(50); cube <= 70; cube++ {
			if !slices.Contains(found, cube) || len(found) > 40 {
				t.Fatalf("%s found %v, want cubes 50 to 70 and few more", name, found)
			}
		}
	}
	if found := tree.Touching(nil, row[0].Union(row[999]), 10); len(found) > 60 {
		t.Errorf("10 nodes gave %d faces", len(found))
	}
	if found := bvh.OfBoxes(nil).Touching(nil, box, 10); len(found) > 0 {
		t.Errorf("an empty tree gave %v", found)
	}
}
