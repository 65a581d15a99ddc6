package bvh

import (
	"math/rand/v2"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	point := func() mesh.Vec3 { return shapes.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()) }
	m := shapes.Bumpy(2, 0.2)
	m.Indices = append(m.Indices, 0, 0, 1, 2, 2, 2)
	tree := New(m.Positions, m.Indices)
	for range 300 {
		faces := tree.faces[random.IntN(len(tree.faces)):]
		if got, want := tree.bound(faces), tree.boundPortable(faces); got != want {
			t.Fatalf("the faces' box is %v, want %v", got, want)
		}
		node := &tree.boxes[random.IntN(len(tree.boxes))]
		p := point()
		var distances, portable lanes
		got, want := boxDistances(node, &p, 2, &distances), boxDistancesPortable(node, &p, 2, &portable)
		if got != want || distances != portable {
			t.Fatalf("the boxes %08b are %v away, want %08b and %v", got, distances, want, portable)
		}

		var bundle Bundle
		used := 1 + random.IntN(packets)
		for i := range used * width {
			bundle.Add(p.Add(point().Scale(0.2)), p.Add(point().Scale(0.2)).Unit())
			bundle.hits[i/width].share[i%width] = missed
		}
		origins := extent(bundle.origins[:used])
		if want := extentPortable(bundle.origins[:used]); origins != want {
			t.Fatalf("the origins' box is %v, want %v", origins, want)
		}
		around := newBeam(origins, extent(bundle.directions[:used]), 0.5, 1)
		if got, want := around.enters(node), around.entersPortable(node); got != want {
			t.Fatalf("the beam enters %08b, want %08b", got, want)
		}
		twin := bundle
		tree.intersectAll(&bundle, used, faces, 2, -1)
		tree.intersectAllPortable(&twin, used, faces, 2, -1)
		if bundle.hits != twin.hits {
			t.Fatalf("the hits are %v, want %v", bundle.hits, twin.hits)
		}
	}
}
