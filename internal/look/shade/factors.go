package shade

import (
	"encoding/json"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// scaledFactors says which channel of an extension's map scales its factor.
var scaledFactors = map[string]int{
	"transmission": 0, "clearcoat": 0, "iridescence": 0, "clearcoatRoughness": 1, "thickness": 1,
	"sheenRoughness": 3, "diffuseTransmission": 3, "specular": 3,
}

// FoldIn scales the factors that a slot's texture scaled, by one value.
func FoldIn(m *scene.Material, slot scene.Slot, c Color) {
	path := strings.Split(strings.TrimSuffix(string(slot), "Texture"), "/")
	name := path[len(path)-1]
	switch channel, scales := scaledFactors[name]; {
	case slot == scene.SlotMetallicRoughness:
		m.Roughness, m.Metallic = m.Roughness*c.G, m.Metallic*c.B
	case slot == scene.SlotEmissive:
		Tint(m.Emissive[:], c)
	case scales || strings.HasSuffix(name, "Color") && len(path) == 3:
		var object map[string]any
		if json.Unmarshal(m.Extensions[path[1]], &object) != nil {
			return
		}
		channels := []float32{c.R, c.G, c.B, c.A}
		switch factor := object[name+"Factor"].(type) {
		case float64:
			object[name+"Factor"] = float32(factor) * channels[channel]
		case []any:
			for i := range min(len(factor), 3) {
				x, _ := factor[i].(float64)
				factor[i] = float32(x) * min(channels[i], 1)
			}
		case nil:
			switch name { // These alone default to 1.
			case "specular":
				object[name+"Factor"] = c.A
			case "specularColor", "diffuseTransmissionColor":
				object[name+"Factor"] = []float32{min(c.R, 1), min(c.G, 1), min(c.B, 1)}
			}
		}
		m.Extensions[path[1]], _ = json.Marshal(object) // It has just been parsed.
	}
}

// Tint multiplies a factor of three or four numbers.
func Tint(factor []float32, c Color) {
	for i, x := range []float32{c.R, c.G, c.B, c.A}[:len(factor)] {
		factor[i] *= min(x, 1)
	}
}
