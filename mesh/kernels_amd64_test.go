//go:build amd64 && !purego && !amd64.v3

package mesh

import (
	"math/rand/v2"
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
