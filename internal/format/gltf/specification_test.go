package gltf_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

var square = []mesh.Vec3{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}}

func TestOnlyTheLeastVersionRefusesANewerFile(t *testing.T) {
	for asset, readable := range map[string]bool{
		`"version":"2.1"`: true, `"version":"2.7","minVersion":"2.0"`: true,
		`"version":"2.1","minVersion":"2.1"`: false, `"version":"20.0"`: false, `"version":"3.0"`: false,
	} {
		if _, _, _, err := try(t, quad(`"asset":{`+asset+`}`), nil); (err == nil) != readable {
			t.Errorf("%s gave %v", asset, err)
		}
	}
}

func TestWhiteSpaceAndParametersAreNoPartOfAURI(t *testing.T) {
	text := base64.StdEncoding.EncodeToString(pack(corners))
	files := fstest.MapFS{
		"a.bin":   {Data: pack(corners)},
		"b#1.bin": {Data: pack(corners)},
		"b":       {Data: make([]byte, 48)},
		"data":    {Data: pack(corners)},
	}
	for _, uri := range []string{
		" a.bin\r\n", "a.\tbin", "a.bin?v=2", "a.bin#top", "b#1.bin", " b#1.bin", "data",
		" data:;base64," + text + " ", "data:application/gltf-buffer; base64, " + text[:8] + "\n\t" + text[8:],
	} {
		s, _, _, err := try(t, quad(fmt.Sprintf(`"buffers":[{"byteLength":48,"uri":%q}]`, uri)), files)
		if err != nil || !slices.Equal(geometry(s).Positions, square) {
			t.Errorf("%q is misread: %v", uri, err)
		}
	}
}

func TestSparseValuesArePackedWhateverTheStride(t *testing.T) {
	data := file(pack([]uint8{1, 2, 3, 0}, corners[3:], make([]byte, 16)), `"bufferViews":[{"buffer":0,"byteLength":56,"byteStride":16}]`,
		`"accessors":[{"count":4,"type":"VEC3","componentType":5126,
			"sparse":{"count":3,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0,"byteOffset":4}}}]`)
	if got := geometry(read(t, data)).Positions; !slices.Equal(got, square) {
		t.Errorf("got %v", got)
	}
}

func TestDracoDataThatCannotBeReadGivesWayToItsFallback(t *testing.T) {
	buffer := pack(corners, []byte("DRACO\x03\x00\x01\x00"))
	members := []string{
		`"bufferViews":[{"buffer":0,"byteLength":48},{"buffer":0,"byteOffset":48,"byteLength":9}]`,
		`"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":5,
			"extensions":{"KHR_draco_mesh_compression":{"bufferView":1,"attributes":{"POSITION":0}}}}]}]`,
	}
	if g := geometry(read(t, file(buffer, members...))); !slices.Equal(g.Positions, square) || g.Triangles() != 2 {
		t.Errorf("got %v", g)
	}
	_, _, _, err := try(t, file(buffer, append(members, `"accessors":[{"componentType":5126,"count":4,"type":"VEC3"}]`)...), nil)
	if !strings.Contains(fmt.Sprint(err), "version 3.0") {
		t.Errorf("with no fallback, got %v", err)
	}
}

func TestAScaleIsOfNormalsAndAStrengthOfOcclusion(t *testing.T) {
	m := read(t, quad(`"meshes":[{"primitives":[{"attributes":{"POSITION":0},"material":0}]}]`,
		`"materials":[{"occlusionTexture":{"index":0,"scale":1,"strength":0.25},"normalTexture":{"index":0,"strength":0.5}}]`,
		`"textures":[{"source":0}]`, fmt.Sprintf(`"images":[{"uri":%q}]`, dataURI(blankPNG(1, 1))))).Materials()[0]
	if strength, scale := *m.Texture(scene.SlotOcclusion).Scale, m.Texture(scene.SlotNormal).Scale; strength != 0.25 || scale != nil {
		t.Errorf("the strength is %v, and the normals are scaled: %t", strength, scale != nil)
	}
}

// rigged returns a file whose accessors are the quad's corners (0), joints (1), weights (2), and matrices (3) of which the second is NaN.
func rigged(members ...string) []byte {
	bind := [32]float32{0: 1, 5: 1, 10: 1, 12: 2, 15: 1, 16: float32(math.NaN())}
	return file(pack(corners, slices.Repeat([]float32{1, 0, 0, 0}, 4), bind), append([]string{
		`"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},{"componentType":5121,"count":4,"type":"VEC4"},
			{"bufferView":0,"byteOffset":48,"componentType":5126,"count":4,"type":"VEC4"},
			{"bufferView":0,"byteOffset":112,"componentType":5126,"count":2,"type":"MAT4"},
		{"bufferView":0,"byteOffset":48,"componentType":5126,"count":1,"type":"SCALAR"}]`,
		`"scenes":[{"nodes":[0,1]}]`, `"nodes":[{"mesh":0,"skin":0,"translation":[0,0,5]},{"translation":[0,7,0],"children":[2]},{}]`,
		`"skins":[{"joints":[1],"inverseBindMatrices":3}]`, `"meshes":[{"primitives":[` + boundQuad + `]}]`,
	}, members...)...)
}

const boundQuad = `{"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2},"mode":5}`

// places returns where the second corner of each primitive is drawn.
func places(s *scene.Scene) (all []mesh.Vec3) {
	for _, in := range s.Instances() {
		for _, p := range in.Mesh.Primitives {
			all = append(all, in.Positions(p)[1])
		}
	}
	return all
}

func TestOnlyTheInverseBindsOfJointsMustBeNumbers(t *testing.T) {
	if got := places(read(t, rigged())); !slices.Equal(got, []mesh.Vec3{{X: 3, Y: 7}}) {
		t.Errorf("got %v", got)
	}
	_, _, _, err := try(t, rigged(`"skins":[{"joints":[1,2],"inverseBindMatrices":3}]`), nil)
	if !strings.Contains(fmt.Sprint(err), "element 1 of accessor 3") {
		t.Errorf("got %v", err)
	}
}

func TestAPrimitiveWithoutWeightsFollowsItsNode(t *testing.T) {
	const unbound = `{"attributes":{"POSITION":0},"mode":5,"targets":[{"POSITION":0}]}`
	s := read(t, rigged(`"meshes":[{"primitives":[`+unbound+`,`+boundQuad+`]}]`,
		`"animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"weights"}}],"samplers":[{"input":4,"output":4}]}]`))
	if got := places(s); !slices.Equal(got, []mesh.Vec3{{X: 3, Y: 7}, {X: 1, Z: 5}}) {
		t.Errorf("at rest, got %v", got)
	}
	if got := places(s.Posed(scene.Moment{})); !slices.Equal(got, []mesh.Vec3{{X: 3, Y: 7}, {X: 2, Z: 5}}) {
		t.Errorf("morphed, got %v", got)
	}
	if got := places(read(t, rigged(`"meshes":[{"primitives":[`+unbound+`]}]`))); !slices.Equal(got, []mesh.Vec3{{X: 1, Z: 5}}) {
		t.Errorf("alone, got %v", got)
	}
}

func TestTangentsNeedNormalsAndOffsetsNeedTheirAttribute(t *testing.T) {
	for attributes, want := range map[string]int{`"TANGENT":2`: 0, `"NORMAL":0,"TANGENT":0`: 2, `"NORMAL":0,"TANGENT":2`: 3} {
		g := geometry(read(t, rigged(`"meshes":[{"primitives":[{"attributes":{"POSITION":0,`+attributes+`},"targets":[{"TANGENT":0}]}]}]`)))
		if len(g.Attributes) != want || want == 2 && g.Attribute("_TANGENT") == nil { // One of three numbers is no tangent.
			t.Errorf("%s left %v", attributes, g.Attributes)
		}
	}
}
