package pipeline_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
)

// pointerClip returns a clip of two seconds. It drives each pointer in steps, by the values of an accessor.
func pointerClip(e *export, outputs map[string]int) string {
	var channels, samplers []string
	times := e.scalars(0, 1, 2)
	for i, pointer := range slices.Sorted(maps.Keys(outputs)) {
		channels = append(channels,
			fmt.Sprintf(`{"sampler":%d,"target":{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":%q}}}}`, i, pointer))
		samplers = append(samplers, fmt.Sprintf(`{"input":%d,"output":%d,"interpolation":"STEP"}`, times, outputs[pointer]))
	}
	return fmt.Sprintf(`"animations":[{"name":"show","channels":[%s],"samplers":[%s]}]`,
		strings.Join(channels, ","), strings.Join(samplers, ","))
}

func channelsByTarget(s *scene.Scene) map[string]*scene.Channel {
	channels := map[string]*scene.Channel{}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			channels[c.Target()] = c
		}
	}
	return channels
}

// neonSign has an unused object at the head of each list, so that every pointer must be renumbered.
func neonSign() []byte {
	e := &export{ball: shapes.CubeSphere(6)}
	rising := e.scalars(0.25, 0.5, 0.75)
	colours := e.numbers("VEC3", []float32{1, 0, 0, 0, 1, 0, 0, 0, 1})
	clip := pointerClip(e, map[string]int{
		"/materials/1/emissiveFactor":                                              colours,
		"/materials/2/pbrMetallicRoughness/metallicFactor":                         rising,
		"/materials/1/extensions/KHR_materials_emissive_strength/emissiveStrength": rising,
		"/materials/1/emissiveTexture/extensions/KHR_texture_transform/rotation":   rising,
		"/cameras/1/perspective/yfov":                                              rising,
		"/extensions/KHR_lights_punctual/lights/1/color":                           colours,
		"/nodes/2/translation":                                                     e.numbers("VEC3", make([]float32, 9)),
		"/nodes/2/extras/charge":                                                   rising,
		"/nodes/3/weights/0":                                                       rising,
		"/nodes/2/extensions/KHR_node_visibility/visible":                          e.numbers("SCALAR", []uint8{1, 0, 255}),
	})
	return e.file(`"scenes":[{"nodes":[1,2,3]}],
		"extensionsRequired":["KHR_animation_pointer"],
		"nodes":[{},{"name":"Spare","mesh":0,"translation":[0,3,0],"extensions":{"KHR_node_visibility":{"visible":false}}},
			{"name":"Sign","mesh":0,"scale":[2,2,2],"camera":1,"extras":{"charge":0},"extensions":{"KHR_lights_punctual":{"light":1}}},
			{"name":"Post","mesh":1,"translation":[4,0,0]}],
		"meshes":[{"primitives":[{$ball},"material":1}]},{"primitives":[{$ball},"material":2,"targets":[{"POSITION":%d}]}]}],
		"materials":[{},{"name":"neon","emissiveTexture":{"index":0}},{"name":"steel"}],
		"cameras":[{},{"name":"eye","type":"perspective","perspective":{"yfov":1,"znear":0.1}}],
		"extensions":{"KHR_lights_punctual":{"lights":[{},{"name":"bulb","type":"point"}]}},
		%s`, everywhere[float32](e, 0, 0.1, 0), clip)
}

func TestPointersFollowTheirObjects(t *testing.T) {
	t.Parallel()
	var files [][]byte
	for _, settings := range [][]string{{"outputs=mesh"}, {"outputs=mesh", "faces=900", "textures=keep", "compress=meshopt"}} {
		result := bake(t, neonSign(), settings...)
		files = append(files, result.Files["model.glb"])
		s := result.scene(t)
		got := channelsByTarget(s)
		for target, last := range map[string]float32{
			`the emissiveFactor of material "neon"`:                     0,
			`the metallicFactor of material "steel"`:                    0.75,
			`the emissiveStrength of material "neon"`:                   0.75,
			`the emissiveTexture transform rotation of material "neon"`: 0.75,
			`the perspective yfov of camera "eye"`:                      0.75,
			`the color of light "bulb"`:                                 0,
			`the extras charge of node "Sign"`:                          0.75,
			`the weights 0 of node "Post"`:                              0.75,
			`the visibility of node "Sign"`:                             1,
		} {
			if c := got[target]; c == nil || len(c.Sampler.Times) != 3 || c.At(2)[0] != last {
				t.Errorf("%v: %s is %+v", settings, target, c)
			}
		}
		if spare := s.Roots[0]; !spare.Hidden || spare.Mesh == nil {
			t.Errorf("%v: the hidden node is %+v", settings, spare)
		}
		if !slices.Contains(s.Required, "KHR_animation_pointer") || slices.Contains(s.Required, "KHR_node_visibility") {
			t.Errorf("%v: it requires %v", settings, s.Required)
		}
		if posed := s.Posed(scene.Moment{Clip: "show", Time: 1.5}); !posed.Roots[1].Hidden || posed.Roots[2].Weights[0] != 0.5 {
			t.Errorf("%v: the clip does not pose the nodes", settings)
		}
	}
	allValid(t, files)
}

func TestBlocksKeepTheirPointers(t *testing.T) {
	blocks := bake(t, neonSign(), "outputs=blocks", "rig=true", "resolution=12").Files["blocks.glb"]
	if c := channelsByTarget(readGLB(t, blocks))[`the color of light "bulb"`]; c == nil || c.At(2)[2] != 1 {
		t.Errorf("got %+v", c)
	}
	allValid(t, [][]byte{blocks})
}

func TestAClipDrivesEachRepairedCopyOfAMaterial(t *testing.T) {
	e := &export{ball: shapes.CubeSphere(6)}
	clip := pointerClip(e, map[string]int{
		"/materials/0/pbrMetallicRoughness/roughnessFactor":                                                    e.scalars(0, 0.5, 1),
		"/materials/0/pbrMetallicRoughness/metallicRoughnessTexture/extensions/KHR_texture_transform/rotation": e.scalars(0, 1, 2),
	})
	s := bake(t, e.file(`"materials":[{"pbrMetallicRoughness":{"metallicRoughnessTexture":{"index":0}}}],
		"meshes":[{"primitives":[{$ball},"material":0},{"attributes":{"POSITION":%d},"material":0}]}],
		%s`, e.numbers("VEC3", []float32{0, 0, 2, 1, 0, 2, 0, 1, 2}), clip), "outputs=mesh").scene(t)
	if len(s.Materials()) != 2 || len(s.AnimatedMaterials()) != 2 || len(s.Clips[0].Channels) != 3 {
		t.Fatalf("%d channels drive %d of %d materials", len(s.Clips[0].Channels), len(s.AnimatedMaterials()), len(s.Materials()))
	}
	// The copy's factor has taken in its texture, and its clip must too.
	for _, c := range s.Clips[0].Channels {
		if c.Path.Slot() == "" && c.At(2)[0] != c.Material.Roughness {
			t.Errorf("the clip ends at %v, and the material has %v", c.At(2), c.Material.Roughness)
		}
	}
}
