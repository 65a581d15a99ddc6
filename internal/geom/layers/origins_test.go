package layers

import (
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestAnOriginHasTheFacesOfEveryPlaceThatItIsAskedAbout(t *testing.T) {
	o := &origin{}
	for i := range uint32(100) {
		x := float32(i)
		o.Positions = append(o.Positions, mesh.Vec3{X: x, Y: -1}, mesh.Vec3{X: x + 1, Y: -1}, mesh.Vec3{X: x + 0.5, Y: 1})
		o.Indices = append(o.Indices, 3*i, 3*i+1, 3*i+2)
	}
	// No box holds a corner.
	for _, tt := range []struct {
		x     float32
		faces int
	}{{10.5, 1}, {10.5, 1}, {70.5, 100}, {10.5, 100}} {
		at := mesh.Vec3{X: tt.x}
		near, tree := o.within(mesh.Box{Min: at.Sub(mesh.Vec3{X: 0.1, Z: 0.1}), Max: at.Add(mesh.Vec3{X: 0.1, Z: 0.1})})
		hit, found := tree.Cross(bvh.Line{Origin: at, Direction: mesh.Vec3{Z: 1}, Behind: 1, Ahead: 1}, 0)
		if _, _, apex := near.corners(hit.Face); !found || apex.X != tt.x || near.faces() != tt.faces {
			t.Errorf("at %v it found %v (%v), among %d faces", tt.x, apex, found, near.faces())
		}
	}
}
