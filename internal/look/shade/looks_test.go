package shade

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

// dressed returns a ball with every map and attribute, but for those named.
func dressed(t testing.TB, sampler scene.Sampler, without ...string) *scene.Primitive {
	random := rand.New(rand.NewPCG(8, 8))
	g := shapes.Bare(shapes.Icosphere(2))
	for name, value := range map[string]func(mesh.Vec3) []float32{
		"TEXCOORD_0": func(at mesh.Vec3) []float32 { return []float32{0.5 + at.X, 0.5 + 0.7*at.Y} },
		mesh.Color:   func(at mesh.Vec3) []float32 { return []float32{at.X * at.X, at.Y * at.Y, at.Z * at.Z, 0.6 + at.X/3} },
		mesh.Normal:  func(at mesh.Vec3) []float32 { return []float32{at.X, at.Y, at.Z} },
		mesh.Tangent: func(at mesh.Vec3) []float32 { return []float32{at.Z + 2, 0, -at.X, -1} },
	} {
		if !slices.Contains(without, name) {
			g = shapes.With(g, name, value)
		}
	}
	m := scene.DefaultMaterial()
	m.BaseColor = [4]float32{0.9, 0.8, 0.7, 0.6}
	m.Emissive = [3]float32{0.1, 0.2, 0.3}
	m.Roughness = 0.5
	m.Metallic = 0.4
	if !slices.Contains(without, "alpha") {
		m.AlphaMode = scene.AlphaBlend
	}
	slots := []scene.Slot{scene.SlotBaseColor, scene.SlotMetallicRoughness, scene.SlotNormal, scene.SlotOcclusion, scene.SlotEmissive}
	for _, slot := range slots {
		level := func() uint8 { return uint8(random.Uint32()) }
		img := asPNG(t, painted(7, 5, func(_, _ int) color.NRGBA { return color.NRGBA{level(), level(), 192 | level(), level()} }))
		turned := &scene.UVTransform{Scale: [2]float32{1, 0.8}, Rotation: 0.3, Offset: [2]float32{0.1, 0}}
		use := scene.TextureUse{Slot: slot, Image: img, Sampler: sampler, Scale: new(float32(0.7)), Transform: turned}
		m.Textures = append(m.Textures, use)
	}
	return &scene.Primitive{Geometry: g, Material: m}
}

func TestLooksAgreeWithLook(t *testing.T) {
	primitives := []*scene.Primitive{
		dressed(t, scene.Sampler{}),
		dressed(t, scene.Sampler{WrapU: scene.WrapClamp, WrapV: scene.WrapMirror}, "alpha", mesh.Color),
		dressed(t, scene.Sampler{MagFilter: scene.FilterNearest}, mesh.Tangent),
		dressed(t, scene.Sampler{}, mesh.Normal),
		dressed(t, scene.Sampler{}, "TEXCOORD_0"),
	}
	mirror := mesh.Identity()
	mirror[0] = -2
	both := &scene.Mesh{Primitives: primitives}
	m, err := NewModel([]scene.Instance{{Mesh: both, World: mesh.Identity()}, {Mesh: both, World: mirror}}, NewImages())
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(9, 9))
	var all Looks
	for trial := range 200 {
		n := MostLooks - trial%2*random.IntN(MostLooks)
		piece := &m.Pieces[0]
		for i := range n {
			if random.IntN(12) == 0 {
				piece = &m.Pieces[random.IntN(len(m.Pieces))]
			}
			all.Faces[i] = uint32(piece.First + random.IntN(piece.Primitive.Geometry.Triangles()))
			all.U[i], all.V[i] = random.Float32()/2, random.Float32()/2
		}
		m.Looks(&all, n)
		for i := range n {
			var want Look
			m.Look(all.Faces[i], all.U[i], all.V[i], &want)
			base := Color{all.Base[0][i], all.Base[1][i], all.Base[2][i], all.Alpha[i]}
			got := Look{base, get(&all.Normal, i), get(&all.Emissive, i), all.Metallic[i], all.Roughness[i], all.Occlusion[i]}
			surface := mesh.Vec3{X: got.Metallic - want.Metallic, Y: got.Roughness - want.Roughness, Z: got.Occlusion - want.Occlusion}
			miss := got.Normal.Sub(want.Normal).Len() + got.Emissive.Sub(want.Emissive).Len() + surface.Len()
			if !nearlyEqual(got.Base, want.Base, 1e-4) || !(miss < 1e-3) {
				t.Fatalf("point %d of %d, on face %d, looks %+v, want %+v", i, n, all.Faces[i], got, want)
			}
		}
	}
}

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 10))
	p := dressed(t, scene.Sampler{WrapV: scene.WrapClamp})
	for trial := range 100 {
		var in Looks
		for i := range MostLooks {
			in.U[i], in.V[i] = random.Float32(), random.Float32()
			for k := range in.corners {
				in.corners[k][i] = uint32(random.IntN(len(p.Geometry.Positions)))
				in.vector[k][i] = float32(random.NormFloat64())
			}
		}
		in.vector[0][20+trial] = []float32{0, 1e30, float32(math.NaN()), float32(math.Inf(-1))}[trial%4]
		r := run{from: trial % 11, to: trial%11 + lanes*(1+random.IntN(14)), corners: &in.corners, u: &in.U, v: &in.V}
		texture, err := NewImages().Texture(&p.Material.Textures[trial%5])
		if err != nil {
			t.Fatal(err)
		}
		texture.grid.tone = tone{[4]float32{1, 2, 3, 4}, [4]float32{5, 6, 7, 8}}
		got, want := in, in
		colours := p.Geometry.Attribute(mesh.Color)
		var left, twinLeft [MostLooks / lanes]uint8
		r.filter(&got.texel, &in.vector, &texture.grid, 1+trial%4, &left)
		r.filterPortable(&want.texel, &in.vector, &texture.grid, 1+trial%4, &twinLeft)
		r.fill(&got.Alpha, 0.3)
		r.fillPortable(&want.Alpha, 0.3)
		r.blend(&[4]*Column{&got.Normal[0], &got.Normal[1], &got.Base[0], &got.Base[1]}, colours, 4, &texture.grid.tone.gain)
		r.blendPortable(&[4]*Column{&want.Normal[0], &want.Normal[1], &want.Base[0], &want.Base[1]}, colours, 4, &texture.grid.tone.gain)
		r.combine(&got.Normal[2], &in.U, &in.V, &in.vector[2])
		r.combinePortable(&want.Normal[2], &in.U, &in.V, &in.vector[2])
		r.normalise(&got.Normal)
		r.normalisePortable(&want.Normal)
		if got.texel != want.texel || left != twinLeft || got.Normal != want.Normal || got.Base != want.Base || got.Alpha != want.Alpha {
			t.Fatalf("trial %d: texels are equal: %t, the points left: %t, vectors: %t",
				trial, got.texel == want.texel, left == twinLeft, got.Normal == want.Normal)
		}
	}
}

// BenchmarkLooks finds MostLooks looks, with all five maps.
func BenchmarkLooks(b *testing.B) {
	instance := scene.Instance{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{dressed(b, scene.Sampler{})}}, World: mesh.Identity()}
	m, err := NewModel([]scene.Instance{instance}, NewImages())
	if err != nil {
		b.Fatal(err)
	}
	var all Looks
	for i := range all.Faces {
		all.Faces[i] = uint32(i)
		all.U[i], all.V[i] = 0.2, 0.3
	}
	for b.Loop() {
		m.Looks(&all, MostLooks)
	}
}

func TestASkinnedMeshIsTurnedOverByItsNodeAndNotItsJoints(t *testing.T) {
	mirror := scene.Transform{Scale: &[3]float64{-1, 1, 1}}
	g := shapes.With(shapes.Icosphere(0), "JOINTS_0", func(mesh.Vec3) []float32 { return []float32{0, 0, 0, 0} })
	g = shapes.With(g, "WEIGHTS_0", func(mesh.Vec3) []float32 { return []float32{1, 0, 0, 0} })
	for turned, transforms := range map[bool][2]scene.Transform{true: {mirror, {}}, false: {{}, mirror}} {
		joint := &scene.Node{Transform: transforms[1]}
		skin := &scene.Skin{Joints: []*scene.Node{joint}}
		body := &scene.Node{Transform: transforms[0], Skin: skin, Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g}}}}
		m, err := NewModel((&scene.Scene{Roots: []*scene.Node{body, joint}}).Instances(), NewImages())
		if err != nil || slices.Equal(m.Indices, g.Indices) == turned {
			t.Errorf("with the node mirrored: %t, the faces are %v, %v", turned, m.Indices[:3], err)
		}
	}
}
