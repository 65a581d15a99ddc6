package quantise_test

import (
	"math"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/quantise"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// strip returns a rectangle that lies flat at a height, off every round number.
func strip(length, width, height float32) *scene.Primitive {
	const x, z = 20.0137, 20.3011
	return &scene.Primitive{Geometry: &mesh.Mesh{
		Positions: []mesh.Vec3{
			{X: x, Y: height, Z: z}, {X: x - length, Y: height, Z: z},
			{X: x, Y: height, Z: z - width}, {X: x - length, Y: height, Z: z - width},
		},
		Indices: []uint32{0, 2, 1, 1, 2, 3},
	}}
}

func node(primitives ...*scene.Primitive) *scene.Node {
	return &scene.Node{Mesh: &scene.Mesh{Primitives: primitives}}
}

// rounded returns the geometry of every primitive.
func rounded(nodes ...*scene.Node) (all []*mesh.Mesh) {
	for _, m := range quantise.Positions(&scene.Scene{Roots: nodes}).Meshes() {
		for _, p := range m.Primitives {
			all = append(all, p.Geometry)
		}
	}
	return all
}

func within(got, want, share float32) bool { return math.Abs(float64(got/want-1)) <= float64(share) }

func TestAPlainMeshGetsFourteenBits(t *testing.T) {
	ground := strip(50, 50, 0.1)
	if got := rounded(node(ground))[0].Positions[0].Y; got != 26.0/256 || ground.Geometry.Positions[0].Y != 0.1 {
		t.Errorf("0.1 became %v, and the source has %v", got, ground.Geometry.Positions[0].Y)
	}
}

func TestAThinFaceKeepsItsWidth(t *testing.T) {
	for _, width := range []float32{0.01, 0.001, 0.0001} {
		wire := rounded(node(strip(50, 50, 0.1), strip(1, width, 2)))[1].Positions
		if got := wire[0].Z - wire[2].Z; !within(got, width, 0.08) {
			t.Errorf("a width of %v became %v", width, got)
		}
	}
}

func TestMorphsKeepThinFacesAndSmallMoves(t *testing.T) {
	p := strip(50, 1, 0.1)
	p.Geometry.Attributes = []mesh.Attribute{
		{Name: mesh.Position, Target: 1, Width: 3, Values: []float32{8: 0.999, 11: 0.999}},
		{Name: mesh.Position, Target: 2, Width: 3, Values: []float32{1: 1e-6, 11: 0}},
	}
	g := rounded(node(p))[0]
	if got := g.Positions[0].Z - g.Positions[2].Z - g.Attributes[0].Values[8]; !within(got, 0.001, 0.1) {
		t.Errorf("it narrows to %v", got)
	}
	if got := g.Attributes[1].Values[1]; !within(got, 1e-6, 0.01) {
		t.Errorf("it rises by %v", got)
	}
}

func TestLayersKeepTheirOrder(t *testing.T) {
	for _, gap := range []float32{0.001, 0.00005} {
		for name, nodes := range map[string][]*scene.Node{
			"one mesh":   {node(strip(50, 50, 0.1), strip(1, 1, 0.1+gap))},
			"two meshes": {node(strip(50, 50, 0.1)), node(strip(1, 1, 0.1+gap))},
		} {
			all := rounded(nodes...)
			if got := all[1].Positions[0].Y - all[0].Positions[0].Y; !within(got, gap, 0.25) {
				t.Errorf("in %s a gap of %v became %v", name, gap, got)
			}
		}
	}
}

func TestALockedPartIsExactAndItsNeighbourStillMeetsIt(t *testing.T) {
	locked := strip(50, 50, 0.1)
	locked.Locked = true
	all := rounded(node(locked, strip(-50, 50, 0.1)))
	if !slices.Equal(all[0].Positions, locked.Geometry.Positions) || all[1].Positions[0] != all[0].Positions[0] {
		t.Errorf("got %v beside %v", all[0].Positions, all[1].Positions)
	}
}
