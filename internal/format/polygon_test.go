package format

import (
	"math"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/mesh"
)

func star(corners int) (outline []mesh.Vec3) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		outline = append(outline, mesh.Vec3{Y: float32(cos), Z: float32(sin)}.Scale(float32(1+i%2)))
	}
	return outline
}

func TestConcavePolygonsAreCoveredOnce(t *testing.T) {
	flat := func(numbers ...float32) (outline []mesh.Vec3) {
		for at := range slices.Chunk(numbers, 2) {
			outline = append(outline, mesh.Vec3{Y: at[0], Z: at[1]})
		}
		return outline
	}
	for name, outline := range map[string][]mesh.Vec3{
		"dart":          flat(0, 0, 2, 1, 0, 2, 1, 1),
		"straight runs": flat(0, 0, 1, 0, 2, 0, 2, 1, 2, 2, 1, 2, 0, 2, 0, 1),
		"keyhole":       flat(0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1),
		"star":          star(10),
		"gear":          star(3000),
	} {
		for start := range min(len(outline), 10) {
			turned := slices.Concat(outline[start:], outline[:start])
			count := 0
			way := float32(1)
			if start%2 == 1 {
				slices.Reverse(turned)
				way = -1
			}
			(&Polygons{Findings: &fault.Findings{}}).Triangulate(turned, func(a, b, c int) {
				count++
				if way*turned[b].Sub(turned[a]).Cross(turned[c].Sub(turned[a])).X < -1e-7 {
					t.Fatalf("%s from %d: corners %d, %d and %d face away", name, start, a, b, c)
				}
			})
			if count != len(outline)-2 {
				t.Errorf("%s from %d has %d triangles", name, start, count)
			}
		}
	}
}

func TestAPolygonThatWouldTakeTooLongIsReported(t *testing.T) {
	p := Polygons{Findings: &fault.Findings{}}
	count := 0
	p.Triangulate(star(20_000), func(_, _, _ int) { count++ })
	if count != 19_998 || len(*p.Findings) != 1 {
		t.Errorf("got %d triangles, and %v", count, *p.Findings)
	}
}
