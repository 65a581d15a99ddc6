//go:build amd64 && !purego && !amd64.v3

package render

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// From v3 on the compiler fuses products, and the portable code never stands in for the vectors.
func needVectors(t *testing.T) *rand.Rand {
	t.Helper()
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	return rand.New(rand.NewPCG(3, 4))
}

func TestVectorsFillThePixelsThatPortableCodeDoes(t *testing.T) {
	random := needVectors(t)
	drawn := 0
	odd := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 1e30, -1e30}
	for trial := range 400 {
		side := 4 + random.IntN(40) + trial%8/7*40
		size := []float32{1, 3, 10, 100}[trial%4]
		b := batch{first: uint32(trial), side: uint32(side)}
		for range 1 + 3*trial {
			x, y := float32(side+8)*random.Float32()-4, float32(side+8)*random.Float32()-4
			for range 3 {
				v := vertex{X: x + size*(random.Float32()-0.5), Y: y + size*(random.Float32()-0.5), Z: float32(random.IntN(5))}
				if trial%3 == 0 { // Edges then pass through the centres of pixels.
					v.X, v.Y = float32(int(2*v.X))/2, float32(int(2*v.Y))/2
				}
				if random.IntN(100) == 0 {
					*[]*float32{&v.X, &v.Y, &v.Z}[random.IntN(3)] = odd[random.IntN(len(odd))]
				}
				b.indices = append(b.indices, uint32(len(b.screen)))
				b.screen = append(b.screen, v)
			}
		}
		draw := func(fill func(*batch)) (depths []float32, faces []uint32) {
			b.front, b.back = newLayer(side, 1), newLayer(side, -1)
			b.front.clear()
			b.back.clear()
			if trial%5 == 0 {
				b.back = layer{}
			}
			fill(&b)
			return slices.Concat(b.front.depths[:cap(b.front.depths)], b.back.depths), slices.Concat(b.front.faces, b.back.faces)
		}
		depths, faces := draw((*batch).fill)
		wantDepths, wantFaces := draw(func(b *batch) { b.fillPortably(nil) })
		if !slices.Equal(depths, wantDepths) || !slices.Equal(faces, wantFaces) {
			t.Fatalf("trial %d: the pictures differ", trial)
		}
		drawn += len(slices.DeleteFunc(faces, func(f uint32) bool { return f == NoFace }))
	}
	if drawn < 100_000 {
		t.Errorf("only %d pixels were drawn", drawn)
	}
}

func TestVectorsLightAsPortableCodeDoes(t *testing.T) {
	random := needVectors(t)
	signed := func() float32 { return float32(random.IntN(2001)-1000) / 1000 }
	for trial := range 200 {
		vector := lighting{studio: newStudio(new(Sphere{}.From(mesh.Vec3{X: signed(), Y: signed(), Z: 1})))}
		n := 1 + trial%shade.MostLooks
		for i := 1; i < n; i++ { // The first has no normal.
			vector.Normal[0][i], vector.Normal[1][i], vector.Normal[2][i], vector.facing[i] = signed(), signed(), signed(), signed()
			vector.Metallic[i], vector.Roughness[i], vector.Occlusion[i] = random.Float32(), random.Float32(), random.Float32()
		}
		portable := vector
		vector.light(n)
		portable.lightPortably(n)
		if !slices.Equal(vector.gain[:n], portable.gain[:n]) || !slices.Equal(vector.sheen[:n], portable.sheen[:n]) {
			t.Fatalf("trial %d: the gains are %v and %v", trial, vector.gain[:n], portable.gain[:n])
		}
	}
}

// The faces are of all sizes, and pass through one another. Odd sides leave quads over at the end of a row.
func TestVectorsSeeAModelAsPortableCodeDoes(t *testing.T) {
	random := needVectors(t)
	defer func() { cpu.X86.HasAVX2 = true }()
	point := func(size float32) mesh.Vec3 {
		return mesh.Vec3{X: random.Float32(), Y: random.Float32(), Z: random.Float32()}.Scale(size)
	}
	for trial := range 6 {
		g := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: mesh.Color, Width: 3}}}
		for face := range 2001 {
			for at := point(1); len(g.Indices) < 3*face+3; {
				colour := point(1)
				g.Indices = append(g.Indices, uint32(len(g.Positions)))
				g.Positions = append(g.Positions, at.Add(point([]float32{0.02, 0.08, 0.3}[face%3])))
				g.Attributes[0].Values = append(g.Attributes[0].Values, colour.X, colour.Y, colour.Z)
			}
		}
		material := scene.DefaultMaterial()
		material.DoubleSided = trial%2 == 1
		in := scene.Instance{World: mesh.Identity(), Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g, Material: material}}}}
		model, err := shade.NewModel([]scene.Instance{in}, shade.NewImages())
		if err != nil {
			t.Fatal(err)
		}
		side := 61 + trial
		see := func(vectors bool) (quads []Quad, inside []uint8, exposure []float32) {
			cpu.X86.HasAVX2 = vectors
			f := NewInspection(2 * side)
			f.Draw(model, Around(model).From(Front))
			f.textured = trial%3 == 2
			quads, inside = make([]Quad, side*side), make([]uint8, side*side)
			for y := range side {
				f.Shade(y, quads[y*side:][:side])
				f.Inside(y, inside[y*side:][:side])
			}
			exposure, _ = Exposure(context.Background(), model, 3, side)
			return quads, inside, exposure
		}
		quads, inside, exposure := see(true)
		wantQuads, wantInside, wantExposure := see(false)
		if !slices.Equal(quads, wantQuads) || !slices.ContainsFunc(quads, func(q Quad) bool { return q.Covered == 3 && q.Lit.X > 0 }) {
			t.Errorf("trial %d: the colours differ, or are missing", trial)
		}
		if !slices.Equal(inside, wantInside) || !slices.Contains(inside, 4) {
			t.Errorf("trial %d: the insides differ, or are missing", trial)
		}
		if !slices.Equal(exposure, wantExposure) || !slices.Contains(exposure, 0) || slices.Max(exposure) < 0.5 {
			t.Errorf("trial %d: the exposures differ, or are all alike", trial)
		}
	}
}
