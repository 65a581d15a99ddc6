package pipeline_test

import (
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
)

// lampInGlass is two units high. Two nodes share its bulb and its camera.
func lampInGlass() []byte {
	e := &export{ball: shapes.CubeSphere(6)}
	rising := e.scalars(4, 8, 16)
	clip := pointerClip(e, map[string]int{
		"/materials/0/extensions/KHR_materials_volume/attenuationDistance": rising,
		"/materials/0/extensions/KHR_materials_volume/thicknessFactor":     rising,
		"/cameras/0/perspective/zfar":                                      rising,
		"/extensions/KHR_lights_punctual/lights/0/intensity":               rising,
		"/extensions/KHR_lights_punctual/lights/0/range":                   rising,
		"/extensions/KHR_lights_punctual/lights/2/intensity":               rising,
	})
	return e.file(`"nodes":[{"mesh":0,"children":[1,2,3,4]},{"camera":0,%s0}}},{"camera":0,%[1]s0}}},{"camera":1,%[1]s1}}},{%[1]s2}}}],
		"materials":[{"name":"glass","extensions":{"KHR_materials_volume":{"thicknessFactor":3,"attenuationDistance":50}}}],
		"cameras":[{"name":"eye","type":"perspective","perspective":{"yfov":1,"znear":1,"zfar":10}},
			{"type":"orthographic","orthographic":{"xmag":2,"ymag":4,"znear":0,"zfar":8}}],
		"extensions":{"KHR_lights_punctual":{"lights":[{"name":"bulb","type":"point","range":500,"intensity":1000},
			{"type":"spot","spot":{}},{"name":"sun","type":"directional","intensity":3}]}},
		%s`, `"extensions":{"KHR_lights_punctual":{"light":`, clip)
}

func TestAScaledModelIsLitAsItWas(t *testing.T) {
	for _, setting := range []string{"scale=0.5", "height=1", "scale=0.25,0.5,1"} {
		result := bake(t, lampInGlass(), "outputs=mesh", setting)
		for _, want := range []string{
			`{"attenuationDistance":25,"thicknessFactor":3}`,
			`{"yfov":1,"zfar":5,"znear":0.5}`,
			`{"xmag":1,"ymag":2,"zfar":4,"znear":0}`,
			`{"intensity":250,"name":"bulb","range":250,"type":"point"}`,
			`{"intensity":0.25,"spot":{},"type":"spot"}`,
			`{"intensity":3,"name":"sun","type":"directional"}`,
		} {
			if !strings.Contains(string(result.Files["model.glb"]), want) {
				t.Errorf("%s: the file lacks %s", setting, want)
			}
		}
		channels := channelsByTarget(result.scene(t))
		for target, want := range map[string]float32{
			`the attenuationDistance of material "glass"`: 8,
			`the thicknessFactor of material "glass"`:     16,
			`the perspective zfar of camera "eye"`:        8,
			`the intensity of light "bulb"`:               4,
			`the range of light "bulb"`:                   8,
			`the intensity of light "sun"`:                16,
		} {
			if got := channels[target].At(2)[0]; got != want {
				t.Errorf("%s: %s ends at %v, want %v", setting, target, got, want)
			}
		}
	}
}
