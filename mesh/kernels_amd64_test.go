//go:build amd64 && !purego && !amd64.v3

package mesh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

// From v3 on the compiler fuses products, and the portable code is never used.
func TestVectorPricesEqualPortableOnes(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 20_000 {
		scale := []float32{1, 1e-3, 1e4, 1e-20, 1e18}[trial%5]
		number := func() float32 { return scale * float32(random.IntN(1<<(1+trial%16))) / float32(int(1)<<(trial%16)) }
		nodes := make([]node, 12)
		for i := range nodes {
			nodes[i].position = Vec3{number(), number(), number()}
			nodes[i].importance = random.Float32()
			nodes[i].values = [3]float32{number(), number(), number()}
		}
		r := ring{count: uint8(3 + random.IntN(lanes-2))}
		for i := range r.ids {
			r.ids[i] = uint32(1 + random.IntN(len(nodes)-1))
		}
		r.pad()
		var vector, portable [lanes]uint32
		priceVectors(&nodes[0], &nodes[0], &r, &vector)
		pricePortably(nodes, &nodes[0], &r, &portable)
		if vector != portable {
			t.Fatalf("trial %d: the vectors give %x, and the portable code %x", trial, vector, portable)
		}
	}
}

func needVectors(t *testing.T) *rand.Rand {
	t.Helper()
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	return rand.New(rand.NewPCG(3, 4))
}

// bumpyGrid returns a sheet of side x side points, whose quads are cut either way, so that a point has four to eight faces.
func bumpyGrid(random *rand.Rand, side int) *surface {
	s := &surface{points: make([]point, side*side)}
	for i := range s.points {
		s.positions = append(s.positions, Vec3{float32(i%side) + random.Float32(), float32(i/side) + random.Float32(), random.Float32()})
		if a, b, c, d := uint32(i-side-1), uint32(i-side), uint32(i), uint32(i-1); i > side && i%side > 0 {
			if random.IntN(2) == 0 {
				a, b, c, d = b, c, d, a
			}
			s.faces = append(s.faces, face{point: [3]uint32{a, b, c}}, face{point: [3]uint32{c, d, a}})
		}
	}
	s.link()
	return s
}

func direction(random *rand.Rand) Vec3 {
	return Vec3{float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64())}.Unit()
}

func TestVectorsMergeNodesAsPortableCodeDoes(t *testing.T) {
	random := needVectors(t)
	s := bumpyGrid(random, 40)
	nodes, rings := make([]node, len(s.points)), make([]ring, len(s.points))
	for i := range nodes {
		nodes[i].position, rings[i].copies = s.positions[i], 1
	}
	var faces [][3]uint32
	for _, f := range s.faces {
		faces = append(faces, f.point)
	}
	th := newThinner(nodes, rings, faces)
	var merged, pinched, sure, harmful int
	for range 20_000 {
		u := uint32(random.IntN(len(rings)))
		own := &rings[u]
		if th.costs[u] == fixed || own.count > lanes {
			continue
		}
		own.pad()
		at := random.IntN(int(own.count))
		around := slices.Concat(own.ids[at:own.count], own.ids[:at])
		surely, keeps := th.surelyKeepsFaces(u, uint8(at)), th.keepsFaces(u, around[0], around[1:])
		if surely && !keeps {
			t.Fatalf("the vectors let %d harm a face", u)
		}
		if surely {
			sure++
		} else if !keeps {
			harmful++
		}
		valence := int(rings[around[0]].count) + len(around) - 4
		if valence < len(around)-1 || valence > maxValence || rings[around[1]].count == 3 || rings[around[len(around)-1]].count == 3 {
			continue
		}
		want := slices.Clone(rings)
		done := rewireVectors(&rings[0], u, around)
		if done != rewirePortably(want, u, around) {
			t.Fatalf("the vectors say %v of merging %d", done, u)
		}
		for i, r := range rings {
			if r.copies != 1 || !slices.Equal(r.ids[:r.count], want[i].ids[:want[i].count]) {
				t.Fatalf("merging %d makes ring %d %v, not %v", u, i, r, want[i])
			}
		}
		if done {
			th.costs[u] = fixed
			merged++
		} else {
			pinched++
		}
	}
	if min(merged, pinched, sure, harmful) < 5 {
		t.Errorf("%d merges were made, %d would pinch, %d were sure and %d harmful", merged, pinched, sure, harmful)
	}
}

func TestVectorsSearchAFanAsPortableCodeDoes(t *testing.T) {
	random := needVectors(t)
	s := bumpyGrid(random, 30)
	var all fans
	all.lay(s, s.frames())
	cuts := 0
	for trial := range 20_000 {
		p := uint32(trial % len(s.points))
		offset, normal := direction(random).Scale(random.Float32()), direction(random)
		f := &all.all[all.first[p]]
		if got, want := nearestVectors(f, &offset, &normal), f.nearestPortably(&offset, &normal); got != want {
			t.Fatalf("trial %d: the nearest face is %x, not %x", trial, got, want)
		}
		x := &contour{position: s.positions[p].Add(offset), across: normal, out: direction(random)}
		side, height := -offset.Dot(x.across), -offset.Dot(x.out)
		got, want := s.cut(s.ring(p), x, side, height), s.cutPortably(s.ring(p), x, side, height)
		if math.IsInf(float64(want.height), -1) {
			got.edge, got.along = 0, 0
		} else {
			cuts++
		}
		if got != want {
			t.Fatalf("trial %d: the cut is %v, not %v", trial, got, want)
		}
	}
	if cuts < 10_000 || cuts == 20_000 {
		t.Errorf("%d planes cut a fan", cuts)
	}
}
