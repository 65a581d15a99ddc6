package texbake

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestEachTexelGoesToTheNearestFaceWithinTheMargin(t *testing.T) {
	const side = 40
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		// Every fourth trial has corners on whole texels, and so level, upright and empty faces.
		m := &mesh.Mesh{Positions: make([]mesh.Vec3, 12)}
		uvs := mesh.Attribute{Name: uvName, Width: 2}
		for v := range uint32(len(m.Positions)) {
			x, y := random.Float32(), random.Float32()
			if trial%4 == 0 {
				x, y = float32(random.IntN(3)+1)/4, float32(random.IntN(3)+1)/4
			}
			m.Indices = append(m.Indices, v)
			uvs.Values = append(uvs.Values, x, y)
		}
		normals := mesh.Attribute{Name: mesh.Normal, Width: 3, Values: make([]float32, 36)}
		tangents := mesh.Attribute{Name: mesh.Tangent, Width: 4, Values: make([]float32, 48)}
		m.Attributes = []mesh.Attribute{uvs, normals, tangents}
		facets := make([]facet, m.Triangles())
		fillFacets(facets, m, side)
		flat := func(p point) mesh.Vec3 { return mesh.Vec3{X: p.x, Y: p.y} }
		for i, near := range byBand(facets, side) {
			b := band{side, i * bandRows, min(side, (i+1)*bandRows), make([]cell, bandRows*side)}
			b.assign(facets, near)
			for at, c := range b.cells[:(b.bottom-b.top)*side] {
				p := point{float32(at%side) + 0.5, float32(b.top+at/side) + 0.5}
				want := float32(margin * margin)
				for _, f := range facets {
					_, _, d2 := bvh.Closest(flat(p.sub(f.origin)), flat(f.ab), flat(f.ac))
					want = min(want, d2)
				}
				got := float32(margin * margin)
				if c.owner != unowned {
					f := &facets[c.owner]
					off := p.sub(f.origin).sub(f.ab.scale(c.u)).sub(f.ac.scale(c.v))
					got = off.dot(off)
				}
				if !(math.Abs(float64(got-want)) < 1e-2) {
					t.Fatalf("trial %d: the texel at %v is %+v, %v from its face when squared; want %v", trial, p, c, got, want)
				}
			}
		}
	}
}

func unwrapBumps(b *testing.B) *Unwrapped {
	dense := shapes.Bare(shapes.Bumpy(7, 0.03))
	dense = shapes.With(dense, mesh.Color, func(at mesh.Vec3) []float32 { return []float32{at.X * at.X, at.Y * at.Y, 0.5} })
	dense = shapes.With(dense, mesh.Normal, func(at mesh.Vec3) []float32 { return []float32{at.X, at.Y, at.Z} })
	instance := scene.Instance{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: dense}}}, World: mesh.Identity()}
	source, err := shade.NewModel([]scene.Instance{instance}, shade.NewImages())
	if err != nil {
		b.Fatal(err)
	}
	source.Tree()
	u, err := Unwrap(b.Context(), []Target{{Mesh: shapes.Bare(shapes.Bumpy(4, 0.03)), Source: source, Scale: 1}})
	if err != nil {
		b.Fatal(err)
	}
	return u
}

func BenchmarkBake(b *testing.B) {
	u := unwrapBumps(b)
	for _, samples := range []int{1, 2} {
		b.Run([]string{1: "one sample", 2: "four samples"}[samples], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := u.Bake(b.Context(), 1024, samples); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkFill(b *testing.B) {
	baked, err := unwrapBumps(b).Bake(b.Context(), 1024, 1)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		baked.Image(Base)
	}
}
