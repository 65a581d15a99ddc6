package bvh_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxkiln/voxkiln/internal/bvh"
	"github.com/voxkiln/voxkiln/internal/shapes"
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
	tree, from, up := bvh.New(m.Positions, m.Indices), shapes.V(0.25, -0.75, 0.5), shapes.V(0, 1, 0)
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
