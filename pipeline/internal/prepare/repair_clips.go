package prepare

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// standIns lists, for each material, the repaired copies that some primitives have in its place.
type standIns map[*scene.Material][]*scene.Material

func (s standIns) note(original, repaired *scene.Material) {
	if repaired != original && !slices.Contains(s[original], repaired) {
		s[original] = append(s[original], repaired)
	}
}

// driveStandIns makes the clips do to each copy of a material what they did to the material.
func (r *repairer) driveStandIns(copies standIns) {
	for _, clip := range r.scene.Clips {
		for _, c := range clip.Channels {
			for _, m := range copies[c.Material] {
				twin := *c
				twin.Material = m
				twin.Sampler = c.Sampler.Scaled(r.foldedInto(m, c)...)
				clip.Channels = append(clip.Channels, &twin)
			}
		}
	}
	r.scene.DropIdleChannels()
}

// foldedInto returns what the textures that a copy lacks have multiplied a channel's property by.
func (r *repairer) foldedInto(repaired *scene.Material, c *scene.Channel) []float32 {
	key := string(c.Path[strings.LastIndexByte(string(c.Path), '/')+1:])
	extension := c.Path.Extension()
	var factor any = 1
	if strings.HasSuffix(key, "ColorFactor") {
		factor = []float32{1, 1, 1}
	}
	text, _ := json.Marshal(map[string]any{key: factor}) // They are numbers.
	unit := scene.DefaultMaterial()
	unit.Emissive = [3]float32{1, 1, 1}
	unit.Extensions = map[string]json.RawMessage{extension: text}
	for _, t := range c.Material.Textures {
		if repaired.Texture(t.Slot) == nil {
			r.foldIn(unit, t)
		}
	}
	switch c.Path {
	case "pbrMetallicRoughness/baseColorFactor":
		return unit.BaseColor[:]
	case "pbrMetallicRoughness/metallicFactor":
		return []float32{unit.Metallic}
	case "pbrMetallicRoughness/roughnessFactor":
		return []float32{unit.Roughness}
	case "emissiveFactor":
		return unit.Emissive[:]
	}
	var members map[string]json.RawMessage
	var numbers []float32
	_ = json.Unmarshal(unit.Extensions[extension], &members)                               // It has just been made.
	_ = json.Unmarshal([]byte("["+strings.Trim(string(members[key]), "[]")+"]"), &numbers) // The same.
	return numbers
}

// convertGlossChannels points the channels of specular-glossiness materials at what their exact conversion has.
func (r *repairer) convertGlossChannels() {
	const factors = "extensions/" + specGloss + "/"
	for _, clip := range r.scene.Clips {
		for _, c := range clip.Channels {
			switch {
			case c.Material == nil || c.Path.Extension() != specGloss:
			case c.Path == factors+"diffuseFactor":
				c.Path = "pbrMetallicRoughness/baseColorFactor"
			case c.Path.Slot() == slotDiffuse:
				c.Path = scene.Path(scene.SlotBaseColor) + c.Path[len(slotDiffuse):]
			default:
				r.findings.Add(fault.ChannelDropped,
					"clip %q animates %s, which does not convert; export the material as metallic-roughness", clip.Name, c.Target())
			}
		}
	}
}
