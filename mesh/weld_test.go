package mesh_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func weld(m *mesh.Mesh) *mesh.Mesh {
	welded, _ := mesh.Weld(m)
	return welded[0]
}

func jitter(m *mesh.Mesh, by float64) *mesh.Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	return shapes.Move(m, func(p mesh.Vec3) mesh.Vec3 {
		return p.Add(shapes.V(random.Float64()-0.5, random.Float64()-0.5, random.Float64()-0.5).Scale(float32(2 * by)))
	})
}

func TestWeldJoinsEqualAndNearCorners(t *testing.T) {
	for name, source := range map[string]*mesh.Mesh{"equal": shapes.Icosphere(3), "near": jitter(shapes.Icosphere(3), 3e-6)} {
		before := mesh.Join(source)
		m := weld(source)
		if len(m.Positions) != 642 || m.Triangles() != 1280 || len(shapes.OpenEdges(m)) != 0 {
			t.Errorf("%s: %d vertices, %d faces, %d open edges", name, len(m.Positions), m.Triangles(), len(shapes.OpenEdges(m)))
		}
		if !reflect.DeepEqual(source, before) {
			t.Errorf("%s: the source changed", name)
		}
	}
}

func TestWeldKeepsHardEdgesAndRealGaps(t *testing.T) {
	if m := weld(shapes.Flat(shapes.Cube(1))); len(m.Positions) != 24 {
		t.Errorf("a hard cube has %d vertices, want 24", len(m.Positions))
	}
	tile := shapes.Bare(shapes.Ground(1, func(_, _ float64) float64 { return 0 }))
	if m := weld(mesh.Join(tile, shapes.Place(tile, 1, shapes.V(1.001, 0, 0)))); len(m.Positions) != 8 {
		t.Errorf("tiles a millimetre apart have %d vertices, want 8", len(m.Positions))
	}
}

func TestWeldLeavesTheEndsOfAThinWireOpen(t *testing.T) {
	ground := shapes.Place(shapes.Bare(shapes.Cube(1)), 100, mesh.Vec3{})
	for sides := 3; sides <= 12; sides++ {
		wire := &mesh.Mesh{}
		for i := range sides {
			y, z := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
			wire.Positions = append(wire.Positions, shapes.V(0, y/2000, z/2000), shapes.V(1, y/2000, z/2000))
			here, next := uint32(2*i), uint32(2*((i+1)%sides))
			wire.Indices = append(wire.Indices, here, next, here+1, next, next+1, here+1)
		}
		welded, _ := mesh.Weld(ground, wire)
		if got := welded[1].Triangles(); got != 2*sides {
			t.Errorf("a wire of %d sides keeps %d faces", sides, got)
		}
	}
}

func TestWeldRemovesWhatDrawsNothing(t *testing.T) {
	welded, stats := mesh.Weld(&mesh.Mesh{
		Positions: []mesh.Vec3{{}, {X: 1}, {Y: 1}, {X: 1}, {Z: 9}},
		Indices:   []uint32{0, 1, 2, 3, 2, 0, 0, 1, 3, 2, 1, 0},
	})
	if m := welded[0]; stats != (mesh.WeldStats{Degenerate: 1, Duplicate: 1}) || len(m.Positions) != 3 || m.Triangles() != 2 {
		t.Errorf("got %+v and %v, want a face and its back on three vertices", stats, m)
	}
}

func TestOrderKeepsTheFacesAndSuitsTheCache(t *testing.T) {
	m := weld(shapes.Icosphere(4))
	faces := slices.Collect(slices.Chunk(m.Indices, 3))
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(faces), func(i, j int) { faces[i], faces[j] = faces[j], faces[i] })
	m.Indices = slices.Concat(faces...)
	ordered := mesh.Order(m)

	drawn := func(m *mesh.Mesh) map[[3]mesh.Vec3]int {
		all := map[[3]mesh.Vec3]int{}
		for f := range slices.Chunk(m.Indices, 3) {
			all[[3]mesh.Vec3{m.Positions[f[0]], m.Positions[f[1]], m.Positions[f[2]]}]++
		}
		return all
	}
	if !reflect.DeepEqual(drawn(m), drawn(ordered)) {
		t.Error("the faces changed")
	}
	var loaded []uint32
	for _, v := range ordered.Indices {
		if !slices.Contains(loaded[max(0, len(loaded)-16):], v) {
			loaded = append(loaded, v)
		}
	}
	if perFace := float64(len(loaded)) / float64(m.Triangles()); perFace > 0.75 {
		t.Errorf("%.2f vertices are shaded for each face, want at most 0.75", perFace)
	}
}

func TestWeldFindsRepeatsAtAHubAndBothZeros(t *testing.T) {
	minusZero := float32(math.Copysign(0, -1))
	for _, blades := range []int{3, 200} {
		fan := &mesh.Mesh{}
		for i := range blades + 1 { // The last repeats the first, from another corner.
			at := float64(i % blades)
			fan.Positions = append(fan.Positions, mesh.Vec3{X: []float32{0, minusZero}[i/blades]}, shapes.V(1, at, 0), shapes.V(1, at+1, 0))
			for k := range 3 {
				fan.Indices = append(fan.Indices, uint32(3*i+(k+i/blades)%3))
			}
		}
		if welded, stats := mesh.Weld(fan); stats != (mesh.WeldStats{Duplicate: 1}) || len(welded[0].Positions) != blades+2 {
			t.Errorf("%d blades: %+v, and %d vertices", blades, stats, len(welded[0].Positions))
		}
	}
}
