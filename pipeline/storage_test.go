package pipeline_test

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

var compressions = []string{"compress=none", "compress=meshopt"}

func allValid(t *testing.T, files [][]byte) {
	t.Helper()
	for i, errors := range validatorErrors(t, files) {
		if len(errors) > 0 {
			t.Errorf("file %d: %v", i, errors)
		}
	}
}

func TestMorphsThatMoveLittleTakeLittleRoom(t *testing.T) {
	t.Parallel()
	const targets, moved = 20, 10
	g := shapes.CubeSphere(16)
	plain := len(glb(node(g, nil)))
	for target := range targets {
		offsets := make([]float32, 3*len(g.Positions))
		for v := range moved {
			offsets[3*(moved*target+v)] = 1.0 / 64
		}
		for _, name := range []string{mesh.Position, mesh.Normal} {
			g.Attributes = append(g.Attributes, mesh.Attribute{Name: name, Target: target + 1, Width: 3, Values: offsets})
		}
	}
	face := node(g, nil)
	face.Mesh.Weights = make([]float32, targets)
	var files [][]byte
	for _, compress := range compressions {
		result := bake(t, glb(face), "outputs=mesh", compress)
		files = append(files, result.Files["model.glb"])
		a := result.artifact("model.glb")
		got := result.primitive(t).Geometry
		if int(a.SizeBytes) > plain+2*targets*500 || a.GetGpuBytes() < float64(2*targets*12*len(got.Positions)) {
			t.Errorf("%s: %v bytes, and %v in GPU memory; it has %d with no morphs", compress, a.SizeBytes, a.GetGpuBytes(), plain)
		}
		var total float32
		for _, attribute := range got.Attributes {
			for i := 0; attribute.Target > 0 && i < len(attribute.Values); i++ {
				total += attribute.Values[i]
			}
		}
		if total != 2.0*targets*moved/64 {
			t.Errorf("%s: the offsets add up to %v", compress, total)
		}
	}
	allValid(t, files)
}

// sharingBalls returns eight meshes with their own materials, over one list of vertices. Each lacks skip more faces than the last.
func sharingBalls(skip int) []byte {
	e := &export{ball: shapes.CubeSphere(12)}
	positions := e.numbers("VEC3", e.ball.Positions)
	normals := e.numbers("VEC3", e.ball.Attribute(mesh.Normal).Values)
	var nodes, meshes, materials []string
	for i := range 8 {
		nodes = append(nodes, fmt.Sprintf(`{"mesh":%d,"translation":[%d,0,0]}`, i, 3*i))
		materials = append(materials, fmt.Sprintf(`{"name":"team %d"}`, i))
		meshes = append(meshes, fmt.Sprintf(`{"primitives":[{"attributes":{"POSITION":%d,"NORMAL":%d},"indices":%d,"material":%d}]}`,
			positions, normals, e.numbers("SCALAR", e.ball.Indices[3*skip*i:]), i))
	}
	return e.file(`"scenes":[{"nodes":[0,1,2,3,4,5,6,7]}],
		"nodes":[%s],
		"meshes":[%s],
		"materials":[%s]`, strings.Join(nodes, ","), strings.Join(meshes, ","), strings.Join(materials, ","))
}

func TestSharedDataStaysShared(t *testing.T) {
	t.Parallel()
	ball := shapes.CubeSphere(12)
	vertexBytes, indexBytes := 24*len(ball.Positions), 2*len(ball.Indices)
	var files [][]byte
	for _, compress := range compressions {
		for skip, indexLists := range map[int]int{0: 1, 50: 8} {
			result := bake(t, sharingBalls(skip), "outputs=mesh", "faces=20000", compress)
			files = append(files, result.Files["model.glb"])
			a := result.artifact("model.glb")
			most := vertexBytes + indexLists*indexBytes
			if int(a.GetGpuBytes()) > most || int(a.SizeBytes) > most+4000 || int(a.GetTriangles()) != 8*ball.Triangles()-28*skip {
				t.Errorf("%s with %d index lists: got %v, want at most %d bytes of data", compress, indexLists, a, most)
			}
		}
	}
	allValid(t, files)
}

func TestMeshoptKeepsAWireBesideItsGround(t *testing.T) {
	ground := shapes.Bare(shapes.Sheet(1, func(u, v float64) mesh.Vec3 { return shapes.V(50*u, 0, -50*v) }))
	wire := shapes.Bare(shapes.Sheet(8, func(u, v float64) mesh.Vec3 { return shapes.V(20+u, 1.3+0.008*v, -20.3) }))
	yard := node(ground, nil)
	yard.Name = "Yard"
	yard.Translation = &[3]float64{1, 2, 3}
	yard.Mesh.Primitives = append(yard.Mesh.Primitives, &scene.Primitive{Geometry: wire})
	s := bake(t, glb(yard), "outputs=mesh", "compress=meshopt").scene(t)
	if n := s.Roots[0]; len(s.Nodes()) != 1 || n.Name != "Yard" || n.Local() != yard.Local() {
		t.Fatalf("the node became %+v", n)
	}
	g := s.Roots[0].Mesh.Primitives[1].Geometry
	for face := range slices.Chunk(g.Indices, 3) {
		a := g.Positions[face[0]]
		area := g.Positions[face[1]].Sub(a).Cross(g.Positions[face[2]].Sub(a)).Len()
		if math.Abs(float64(area)/(0.125*0.001)-1) > 0.1 {
			t.Fatalf("a face of the wire has twice the area %v", area)
		}
	}
}

func TestMeshoptKeepsWhatOnlyAGameUnderstands(t *testing.T) {
	g := shapes.CubeSphere(4)
	uvs := g.Attribute("TEXCOORD_0").Values
	data := make([]float32, len(uvs))
	for i := range uvs {
		uvs[i] /= 100
		data[i] = float32(i) / 3e6
	}
	g.Attributes = append(g.Attributes,
		mesh.Attribute{Name: "TEXCOORD_1", Width: 2, Values: data},
		mesh.Attribute{Name: "_WIND", Width: 2, Values: data},
		mesh.Attribute{Name: "COLOR_1", Width: 4, Values: slices.Concat(data, data)})
	m := painted(scene.SlotBaseColor, plain(4, color.NRGBA{A: 255}))
	m.Textures[0].Transform = &scene.UVTransform{Scale: [2]float32{100, 100}}
	packed := must(gltf.Encoding{Meshopt: true}.Write(&scene.Scene{Roots: []*scene.Node{node(g, m)}}))
	got := readGLB(t, packed).Meshes()[0].Primitives[0].Geometry
	for name, tolerance := range map[string]float64{"TEXCOORD_0": 0.01 / (1 << 14), "TEXCOORD_1": 0, "_WIND": 0, "COLOR_1": 1.0 / 65535} {
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }
		if !slices.EqualFunc(got.Attribute(name).Values, g.Attribute(name).Values, near) {
			t.Errorf("%s moved by over %v", name, tolerance)
		}
	}
	if !slices.Equal(got.Positions, g.Positions) {
		t.Error("the encoding itself moved the positions")
	}
}

func TestAttributesThatGLTFCanHoldAreCarried(t *testing.T) {
	e := &export{ball: shapes.CubeSphere(6)}
	vertices := len(e.ball.Positions)
	source := e.file(`"meshes":[{"primitives":[{$ball,"BATCHID":%d,"_FRAME":%d}}]}]`,
		e.scalars(slices.Repeat([]float32{7}, vertices)...), e.numbers("MAT4", slices.Repeat([]float32{2}, 16*vertices)))
	var files [][]byte
	for _, compress := range compressions {
		result := bake(t, source, "outputs=mesh", "faces=300", "textures=keep", compress)
		files = append(files, result.Files["model.glb"])
		g := result.primitive(t).Geometry
		id := g.Attribute("_BATCHID")
		frame := g.Attribute("_FRAME")
		if id == nil || id.Values[0] != 7 || frame == nil || frame.Width != 16 {
			t.Errorf("%s: got %v and %v", compress, id, frame)
		}
	}
	allValid(t, files)
}
