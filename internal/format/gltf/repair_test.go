package gltf_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/meshopt"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// animated returns a quad with one channel.
func animated(target string, times, values []float32, members ...string) []byte {
	return file(pack(corners, times, values), append(members,
		`"animations":[{"channels":[{"sampler":0,"target":`+target+`}],"samplers":[{"input":1,"output":2}]}]`,
		fmt.Sprintf(`"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},
			{"bufferView":0,"byteOffset":48,"componentType":5126,"count":%d,"type":"SCALAR"},
			{"bufferView":0,"byteOffset":%d,"componentType":5126,"count":%[1]d,"type":"VEC%[3]d"}]`,
			len(times), 48+4*len(times), len(values)/len(times)))...)
}

func TestKeyframesAreSortedAndNormalised(t *testing.T) {
	data := animated(`{"node":0,"path":"rotation"}`, []float32{1, -1, 1}, []float32{2, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 4})
	keys := read(t, data).Clips[0].Channels[0].Sampler
	at := keys.Times
	if at[0] != 0 || at[1] != 2 || at[2] <= 2 || at[2] > 2.00001 ||
		!slices.Equal(keys.Values, []float32{0, 0, 0, 1, 1, 0, 0, 0, 0, 0.6, 0, 0.8}) {
		t.Errorf("got %v at %v", keys.Values, at)
	}
}

func pointing(at string, members ...string) []byte {
	return animated(`{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"`+at+`"}}}`, []float32{0}, []float32{1, 2, 3},
		members...)
}

func TestPointersBecomeCoreChannelsWhereTheyCan(t *testing.T) {
	const required, glow = `"extensionsRequired":["KHR_animation_pointer"]`, "/materials/0/emissiveFactor"
	s := read(t, pointing("/nodes/0/scale", required))
	if c := s.Clips[0].Channels[0]; c.Node != s.Roots[0] || c.Path != scene.PathScale {
		t.Errorf("got %+v", c)
	}
	if _, _, findings, err := try(t, pointing(glow), nil); err != nil || !strings.Contains(fmt.Sprint(findings), glow) {
		t.Errorf("got %v and %v", findings, err)
	}
	s = read(t, pointing(glow, required, `"materials":[{}]`, `"meshes":[{"primitives":[{"attributes":{"POSITION":0},"material":0}]}]`))
	if !s.AnimatedMaterials()[s.Materials()[0]] || !strings.Contains(string(write(t, s)), required) {
		t.Errorf("got %s", write(t, s))
	}
}

func TestAMatrixMeansWhatItDid(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		size := func() float64 { return []float64{0, -40, 0.5, 100}[random.IntN(4)] }
		want := (&scene.Transform{
			Translation: &[3]float64{1, 2, 3}, Scale: &[3]float64{size(), size(), size()},
			Rotation: &[4]float64{float64(random.IntN(3)), float64(random.IntN(5) - 2), float64(random.IntN(2)), float64(random.IntN(2))},
		}).Local()
		text, _ := json.Marshal(want)
		s, _, findings, err := try(t, quad(`"nodes":[{"mesh":0,"matrix":`+string(text)+`}]`), nil)
		if err != nil || len(findings) > 0 {
			t.Fatalf("%v gave %v and %v", want, findings, err)
		}
		if got := s.Roots[0].Local(); !slices.EqualFunc(got[:], want[:], func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Fatalf("%v became %v", want, got)
		}
	}
}

func TestHiddenNodesKeepTheirMeshes(t *testing.T) {
	s := read(t, quad(`"extensionsRequired":["KHR_node_visibility"]`,
		`"nodes":[{"mesh":0,"children":[1]},{"mesh":0,"children":[2],"extensions":{"KHR_node_visibility":{"visible":false}}},{"mesh":0}]`))
	s = read(t, write(t, s))
	nodes := s.Nodes()
	if len(s.Instances()) != 3 || nodes[0].Hidden || !nodes[1].Hidden || nodes[2].Hidden {
		t.Errorf("got %d instances in %s", len(s.Instances()), write(t, s))
	}
	if !slices.Equal(s.Required, []string{"KHR_node_visibility"}) {
		t.Errorf("it requires %v", s.Required)
	}
}

func TestAnUnknownExtensionIsKeptOnlyWhereItIsSafe(t *testing.T) {
	for value, want := range map[string]string{
		`{}`: "EXTENSION_KEPT", `{"mass":0.0,"health":100,"tintColor":[0,0,1],"note":"a \"]}"}`: "EXTENSION_KEPT",
		`{"target":0}`: "EXTENSION_DROPPED", `{"parts":[{"of":[0]}]}`: "EXTENSION_DROPPED", `7`: "EXTENSION_DROPPED",
		`{"sound":{"uri":"a.mp3"}}`: "EXTENSION_DROPPED", `{"drives":"/nodes/0/scale"}`: "EXTENSION_DROPPED",
	} {
		s, _, findings, err := try(t, quad(`"nodes":[{"mesh":0,"extras":{"extensions":{"not":{}}},"extensions":{"ACME_x":`+value+`}}]`),
			nil)
		if err != nil || len(findings) != 1 || findings[0].Code != want {
			t.Fatalf("%s gave %v and %v", value, findings, err)
		}
		data := string(write(t, s))
		kept := strings.Contains(data, `"ACME_x":`+value) && strings.Contains(data, `"extensionsUsed":["ACME_x"]`)
		if kept != (want == "EXTENSION_KEPT") {
			t.Errorf("%s was written as %s", value, data)
		}
	}
}

func TestUndeclaredExtensionsAreReportedWhereverTheyAre(t *testing.T) {
	const x = `"extensions":{"ACME_x":{}}`
	for _, member := range []string{
		`"cameras":[{"perspective":{` + x + `}}]`, `"images":[{` + x + `}]`, `"skins":[{` + x + `}]`,
		`"materials":[{"extensions":{"KHR_materials_sheen":{"sheenColorTexture":{` + x + `}}}}]`,
		`"bufferViews":[{"buffer":0,"byteLength":48,` + x + `}]`,
	} {
		_, _, findings, err := try(t, quad(member), nil)
		if err != nil || findings[0].Code != "EXTENSION_DROPPED" || !strings.Contains(findings[0].Message, "ACME_x") {
			t.Errorf("%s gave %v and %v", member, findings, err)
		}
	}
}

func packedQuad(extension string) []byte {
	stream := meshopt.EncodeAttributes(pack(corners), 12)
	return quad(`"extensionsRequired":["`+extension+`"]`,
		`"buffers":[{"uri":"data:;base64,`+base64.StdEncoding.EncodeToString(stream)+`"},{"byteLength":48}]`,
		fmt.Sprintf(`"bufferViews":[{"buffer":1,"byteLength":48,"extensions":{%q:
			{"buffer":0,"byteLength":%d,"byteStride":12,"count":4,"mode":"ATTRIBUTES"}}}]`, extension, len(stream)))
}

func TestMeshoptIsReadUnderBothNames(t *testing.T) {
	for _, extension := range []string{"EXT_meshopt_compression", "KHR_meshopt_compression"} {
		if got := geometry(read(t, packedQuad(extension))).Positions; !slices.Equal(got, []mesh.Vec3{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}}) {
			t.Errorf("%s: got %v", extension, got)
		}
	}
}
