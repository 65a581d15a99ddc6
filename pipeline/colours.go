package pipeline

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// colouring moves base colour to the vertices, replaces the other textures with
// their means, and then reduces the model.
func (j *job) colouring(ctx context.Context, faces int) (*draft, error) {
	d := j.start(faces, texturesNone)
	if images := len(d.Images()); images > 0 {
		d.findings.Add(fault.TexturesRemoved, "%s images were replaced by vertex colours and material factors", comma(images))
		if len(d.Variants) > 0 {
			d.Variants = nil
			d.findings.Add(fault.VariantsDropped, "vertex colours cannot show material variants; only the default look was kept")
		}
		users := map[*scene.Material][]*scene.Primitive{}
		for _, m := range d.Meshes() {
			for _, p := range m.Primitives {
				p.Variants, users[p.Material] = nil, append(users[p.Material], p)
			}
		}
		for _, m := range d.Materials() {
			if err := j.flatten(m, users[m]); err != nil {
				return nil, err
			}
		}
		weldAll(d.Scene) // UV seams no longer part vertices.
	}
	return d, d.decimate(ctx, j.decimation(faces))
}

func isMapping(attribute string) bool {
	return strings.HasPrefix(attribute, "TEXCOORD_") || attribute == mesh.Tangent
}

func (j *job) flatten(m *scene.Material, users []*scene.Primitive) error {
	for i := range m.Textures {
		t := &m.Textures[i]
		if t.Slot == scene.SlotBaseColor || t.Slot == scene.SlotNormal || t.Slot == scene.SlotOcclusion {
			continue
		}
		mean, err := j.images.Mean(t, users)
		if err != nil {
			return err
		}
		foldIn(m, t.Slot, mean)
	}
	for _, p := range users {
		surface, err := shade.NewSurface(p, j.images)
		if err != nil {
			return err
		}
		var colors *mesh.Attribute
		if surface.Textured() {
			if colors, err = shade.VertexColors(p, j.images); err != nil {
				return err
			}
		}
		dropAttributes(p.Geometry, func(name string) bool { return isMapping(name) || name == mesh.Color && colors != nil })
		if colors != nil {
			p.Geometry.Attributes = append(p.Geometry.Attributes, *colors)
		}
	}
	m.Textures = nil
	return nil
}

// scaledFactors says which channel of an extension's map scales its factor.
var scaledFactors = map[string]int{
	"transmission": 0, "clearcoat": 0, "iridescence": 0, "clearcoatRoughness": 1, "thickness": 1,
	"sheenRoughness": 3, "diffuseTransmission": 3, "specular": 3,
}

// foldIn scales the factors that a slot's texture scaled, by one value.
func foldIn(m *scene.Material, slot scene.Slot, c shade.Color) {
	path := strings.Split(strings.TrimSuffix(string(slot), "Texture"), "/")
	name := path[len(path)-1]
	switch channel, scales := scaledFactors[name]; {
	case slot == scene.SlotMetallicRoughness:
		m.Roughness, m.Metallic = m.Roughness*c.G, m.Metallic*c.B
	case slot == scene.SlotEmissive:
		multiply(m.Emissive[:], c)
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

// multiply tints a factor of three or four numbers.
func multiply(factor []float32, c shade.Color) {
	for i, x := range []float32{c.R, c.G, c.B, c.A}[:len(factor)] {
		factor[i] *= min(x, 1)
	}
}
