package prepare

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

const volumeExtension = "KHR_materials_volume"

// dimensions hold the properties that glTF gives in the world's units, which no node's scale affects, and the
// power of a length that each is. A volume's thickness is not one of them, as it is in its mesh's units.
type dimensions map[scene.Path]float64

var (
	materialDimensions = dimensions{"extensions/" + volumeExtension + "/attenuationDistance": 1}
	cameraDimensions   = dimensions{
		"perspective/znear": 1, "perspective/zfar": 1,
		"orthographic/znear": 1, "orthographic/zfar": 1, "orthographic/xmag": 1, "orthographic/ymag": 1,
	}
	// A lamp's light falls off with the square of the distance.
	lampDimensions = dimensions{"range": 1, "intensity": 2}
)

// scaleLengths makes the lights, cameras and glass of a scene that has been transformed look as they did.
// No one length is right for an uneven scale, so it takes that of the even scale with the same volume.
func scaleLengths(s *scene.Scene, applied *mesh.Matrix) {
	factor := math.Cbrt(math.Abs(applied.Determinant()))
	if math.Abs(factor-1) < 1e-9 || factor == 0 {
		return
	}
	cameras := map[*scene.Camera]bool{}
	lamps := map[*scene.Light]bool{}
	for _, n := range s.Nodes() {
		if n.Camera != nil && !cameras[n.Camera] {
			cameras[n.Camera] = true
			n.Camera.JSON = cameraDimensions.scale(n.Camera.JSON, "", factor)
		}
		if n.Light != nil && !lamps[n.Light] && isLamp(n.Light) {
			lamps[n.Light] = true
			n.Light.JSON = lampDimensions.scale(withIntensity(n.Light.JSON), "", factor)
		}
	}
	for _, m := range s.Materials() {
		if volume := m.Extensions[volumeExtension]; volume != nil {
			m.Extensions[volumeExtension] = materialDimensions.scale(volume, "extensions/"+volumeExtension+"/", factor)
		}
	}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			var power float64
			switch {
			case c.Material != nil:
				power = materialDimensions[c.Path]
			case c.Camera != nil:
				power = cameraDimensions[c.Path]
			case lamps[c.Light]:
				power = lampDimensions[c.Path]
			}
			if power != 0 {
				c.Sampler = c.Sampler.Scaled(float32(math.Pow(factor, power)))
			}
		}
	}
}

// isLamp tells a point or a spot light from a directional one, which is as bright at any distance.
func isLamp(l *scene.Light) bool {
	var light struct{ Type string }
	_ = json.Unmarshal(l.JSON, &light) // The reader has checked it.
	return light.Type != "directional"
}

// withIntensity returns a light that states its intensity, if only the default.
func withIntensity(light json.RawMessage) json.RawMessage {
	members := map[string]json.RawMessage{"intensity": json.RawMessage("1")}
	_ = json.Unmarshal(light, &members) // The reader has checked it.
	text, _ := json.Marshal(members)    // They have just been parsed.
	return text
}

// scale returns a JSON object with its lengths scaled. Its members' paths start with prefix.
func (d dimensions) scale(object json.RawMessage, prefix string, factor float64) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return object
	}
	for key, value := range members {
		var x float64
		path := prefix + key
		switch power := d[scene.Path(path)]; {
		case power != 0 && json.Unmarshal(value, &x) == nil:
			x = min(max(x*math.Pow(factor, power), -math.MaxFloat32), math.MaxFloat32)
			members[key], _ = json.Marshal(float32(x)) // It is finite.
		case d.inside(path):
			members[key] = d.scale(value, path+"/", factor)
		}
	}
	text, _ := json.Marshal(members) // They have just been parsed.
	return text
}

// inside reports whether the object at a path has any of the properties.
func (d dimensions) inside(path string) bool {
	for property := range d {
		if strings.HasPrefix(string(property), path+"/") {
			return true
		}
	}
	return false
}
