package bvh_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestQueriesAgreeWithTryingEveryFace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	point := func() mesh.Vec3 { return shapes.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()) }
	m := mesh.Join(shapes.Icosphere(2), shapes.Place(shapes.Icosphere(1), 0.7, shapes.V(0.5, 0, 0)), shapes.Bare(shapes.Cube(3)))
	tree := bvh.New(m.Positions, m.Indices)
	share := func(h bvh.Hit) float32 { return max(h.Distance/2, -h.Distance/0.5) }
	for range 500 {
		line := bvh.Line{Origin: point(), Direction: point().Unit(), Behind: 0.5, Ahead: 2}
		crossing, nearest := float32(math.MaxFloat32), float32(math.MaxFloat32)
		for f := range uint32(m.Triangles()) {
			if hit, ok := tree.CrossFace(line, f); ok {
				crossing = min(crossing, share(hit))
			}
			a := m.Positions[m.Indices[3*f]]
			_, _, d2 := bvh.Closest(line.Origin.Sub(a), m.Positions[m.Indices[3*f+1]].Sub(a), m.Positions[m.Indices[3*f+2]].Sub(a))
			nearest = min(nearest, d2)
		}
		if hit, ok := tree.Cross(line, uint32(random.IntN(m.Triangles()))); ok != (crossing <= 1) || ok && share(hit)-crossing > 1e-4 {
			t.Fatalf("%+v hits %+v (%t), want a share of %v", line, hit, ok, crossing)
		}
		if hit, _ := tree.Nearest(line.Origin, mesh.Vec3{}, 100); math.Abs(float64(hit.Distance*hit.Distance-nearest)) > 1e-4 {
			t.Fatalf("the nearest to %v is %+v, want %v squared", line.Origin, hit, nearest)
		}
	}
}

func TestQueriesFindKnownPointsOnFacesThatLookTheRightWay(t *testing.T) {
	m := shapes.Cube(1)
	tree := bvh.New(m.Positions, m.Indices)
	from := shapes.V(0.25, -0.75, 0.5)
	up := shapes.V(0, 1, 0)
	hit, _ := tree.Cross(bvh.Line{Origin: from, Direction: up, Behind: 9, Ahead: 9}, 0)
	f := m.Indices[3*hit.Face:]
	at := m.Positions[f[0]].Scale(1 - hit.U - hit.V).Add(m.Positions[f[1]].Scale(hit.U)).Add(m.Positions[f[2]].Scale(hit.V))
	if hit.Distance != 1.75 || at != shapes.V(0.25, 1, 0.5) {
		t.Errorf("the line meets %v after %v", at, hit.Distance)
	}
	if hit, _ := tree.Nearest(from, up, 9); hit.Distance != 1.75 {
		t.Errorf("the nearest face that looks up is %v away", hit.Distance)
	}
	if hit, _ := tree.Nearest(shapes.V(4, 5, 0), mesh.Vec3{}, 9); hit.Distance != 5 {
		t.Errorf("the nearest edge is %v away", hit.Distance)
	}
}

// crowd returns meshes that are deep, lopsided or degenerate.
func crowd() map[string]*mesh.Mesh {
	ball := shapes.Bare(shapes.Bumpy(5, 0.05))
	return map[string]*mesh.Mesh{
		"many branches": ball,
		"a far outlier": mesh.Join(ball, shapes.Place(shapes.Bare(shapes.Cube(1)), 1, shapes.V(1e6, 0, 0))),
		"equal faces":   mesh.Join(slices.Repeat([]*mesh.Mesh{shapes.Bare(shapes.Icosphere(0))}, 700)...),
		"one face":      {Positions: []mesh.Vec3{{X: 1}, {Y: 1}, {Z: 1}}, Indices: []uint32{0, 1, 2}},
	}
}

func TestBundlesAndGuessesAgreeWithTryingEveryFace(t *testing.T) {
	for name, m := range crowd() {
		random := rand.New(rand.NewPCG(2, 2))
		point := func() mesh.Vec3 { return shapes.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()) }
		tree := bvh.New(m.Positions, m.Indices)
		hits := 0
		var bundle bvh.Bundle
		for round := range 40 {
			// The widest bundles pass too many faces to be followed together.
			centre := point().Unit()
			spread := []float32{0.01, 0.05, 0.7}[round%3]
			lines := make([]bvh.Line, 1+random.IntN(20))
			bundle.Reset()
			for i := range lines {
				origin := centre.Add(point().Scale(spread))
				direction := centre.Add(point().Scale(spread)).Unit()
				lines[i] = bvh.Line{Origin: origin, Direction: direction, Behind: 0.5, Ahead: 1}
				bundle.Add(lines[i].Origin, lines[i].Direction)
			}
			tree.CrossAll(&bundle, 0.5, 1)
			share := func(h bvh.Hit) float32 { return max(h.Distance, -2*h.Distance) }
			for i, line := range lines {
				want := float32(2)
				for f := range uint32(m.Triangles()) {
					if hit, ok := tree.CrossFace(line, f); ok {
						want = min(want, share(hit))
					}
				}
				face, u, v, found := bundle.Hit(i)
				if found != (want <= 1) {
					t.Fatalf("%s: %+v has a hit: %t, want a share of %v", name, line, found, want)
				}
				if !found {
					continue
				}
				hits++
				if hit, ok := tree.CrossFace(line, face); !ok || hit.U != u || hit.V != v || share(hit)-want > 1e-4 {
					t.Fatalf("%s: %+v hits face %d at %v, %v, which is %+v; want a share of %v", name, line, face, u, v, hit, want)
				}
			}
			nearest := float32(math.MaxFloat32)
			for f := range slices.Chunk(m.Indices, 3) {
				a := m.Positions[f[0]]
				_, _, d2 := bvh.Closest(lines[0].Origin.Sub(a), m.Positions[f[1]].Sub(a), m.Positions[f[2]].Sub(a))
				nearest = min(nearest, d2)
			}
			hit, _ := tree.NearestFrom(lines[0].Origin, mesh.Vec3{}, 100, uint32(random.IntN(m.Triangles())))
			if math.Abs(float64(hit.Distance*hit.Distance-nearest)) > 1e-5 {
				t.Fatalf("%s: the nearest to %v is %+v, want %v squared", name, lines[0].Origin, hit, nearest)
			}
		}
		if hits == 0 {
			t.Errorf("%s: no line hit anything", name)
		}
	}
}

func TestAnEmptyTreeFindsNothing(t *testing.T) {
	tree := bvh.New(nil, nil)
	up := shapes.V(0, 1, 0)
	var bundle bvh.Bundle
	bundle.Add(up, up)
	tree.CrossAll(&bundle, 1, 1)
	_, _, _, bundled := bundle.Hit(0)
	_, crossed := tree.Cross(bvh.Line{Direction: up, Behind: 1, Ahead: 1}, 0)
	if _, near := tree.NearestFrom(up, up, 9, 0); near || crossed || bundled {
		t.Errorf("near %t, crossed %t, bundled %t", near, crossed, bundled)
	}
}

func BenchmarkNew(b *testing.B) {
	m := shapes.Bumpy(7, 0.05)
	b.ReportAllocs()
	for b.Loop() {
		bvh.New(m.Positions, m.Indices)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*m.Triangles()), "ns/face")
}

func BenchmarkNearest(b *testing.B) {
	m := shapes.Bumpy(6, 0.05)
	tree := bvh.New(m.Positions, m.Indices)
	for i := 0; b.Loop(); i++ {
		tree.Nearest(m.Positions[i%len(m.Positions)].Scale(1.002), mesh.Vec3{}, 9)
	}
}

// BenchmarkCrossAll follows 16 lines.
func BenchmarkCrossAll(b *testing.B) {
	m := shapes.Bumpy(6, 0.05)
	tree := bvh.New(m.Positions, m.Indices)
	var bundle bvh.Bundle
	for i := 0; b.Loop(); i++ {
		at := m.Positions[i%len(m.Positions)]
		bundle.Reset()
		for k := range 16 {
			bundle.Add(at.Add(shapes.V(float64(k%4), float64(k/4), 0).Scale(0.005)), at.Unit())
		}
		tree.CrossAll(&bundle, 0.025, 0.05)
	}
}
