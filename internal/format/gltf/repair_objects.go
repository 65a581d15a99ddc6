package gltf

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// An object is JSON that is carried over once its numbers are in range.
type object struct {
	members  map[string]json.RawMessage
	repaired bool
}

// parseObject leaves out the object's own extensions, which checkExtensions has reported.
func parseObject(raw json.RawMessage, what string) (*object, error) {
	o := &object{}
	if json.Unmarshal(raw, &o.members) != nil || o.members == nil {
		return nil, malformed("%s is not a JSON object", what)
	}
	delete(o.members, "extensions")
	maps.DeleteFunc(o.members, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return o, nil
}

func (o *object) json() json.RawMessage {
	text, _ := encode(o.members) // They have been parsed.
	return text
}

func (o *object) set(key string, value any) {
	o.members[key], _ = encode(value) // Only text and finite numbers are set.
	o.repaired = true
}

func (o *object) remove(key string) {
	o.repaired = o.repaired || o.members[key] != nil
	delete(o.members, key)
}

// inner repairs a member that must be an object.
func (o *object) inner(key string, repair func(*object)) {
	child, err := parseObject(o.members[key], key)
	if err != nil {
		child = &object{members: map[string]json.RawMessage{}, repaired: true}
	}
	repair(child)
	o.members[key], o.repaired = child.json(), o.repaired || child.repaired
}

// optional removes a member that is not a valid number, and returns it otherwise.
func (o *object) optional(key string, valid func(float64) bool) (x float64, found bool) {
	if found = json.Unmarshal(o.members[key], &x) == nil && valid(x); !found {
		o.remove(key)
	}
	return x, found
}

// needed replaces a member that is not a valid number.
func (o *object) needed(key string, instead float64, valid func(float64) bool) float64 {
	x, found := o.optional(key, valid)
	if !found {
		x = instead
		o.set(key, x)
	}
	return x
}

// A span bounds a number, or each of a list of width numbers.
type span struct {
	width     int
	low, high float64
}

// clamp holds a member within a span, and removes one of the wrong shape.
func (o *object) clamp(key string, s span) {
	raw := o.members[key]
	if s.width == 1 {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var numbers []float64
	if json.Unmarshal(raw, &numbers) != nil || len(numbers) < s.width {
		o.remove(key)
		return
	}
	held := make([]float64, s.width)
	for i := range held {
		held[i] = min(max(numbers[i], s.low), s.high)
	}
	switch {
	case slices.Equal(held, numbers):
	case s.width == 1:
		o.set(key, held[0])
	default:
		o.set(key, held)
	}
}

func above(low float64) func(float64) bool { return func(x float64) bool { return x > low } }

var (
	share, colour, amount = span{1, 0, 1}, span{3, 0, 1}, span{1, 0, math.MaxFloat32}
	materialSpans         = map[string]span{
		"anisotropyStrength": share, "anisotropyRotation": {1, -math.MaxFloat32, math.MaxFloat32},
		"clearcoatFactor": share, "clearcoatRoughnessFactor": share, "transmissionFactor": share,
		"diffuseTransmissionFactor": share, "diffuseTransmissionColorFactor": colour, "dispersion": amount,
		"emissiveStrength": amount, "iridescenceFactor": share, "iridescenceIor": {1, 1, math.MaxFloat32},
		"iridescenceThicknessMinimum": amount, "iridescenceThicknessMaximum": amount,
		"sheenColorFactor": colour, "sheenRoughnessFactor": share,
		"specularFactor": share, "specularColorFactor": {3, 0, math.MaxFloat32},
		"thicknessFactor": amount, "attenuationColor": colour,
	}
	specGlossSpans = map[string]span{"diffuseFactor": {4, 0, 1}, "specularFactor": colour, "glossinessFactor": share}
)

func (o *object) repairMaterialExtension(name string) {
	spans := materialSpans
	if name == extSpecGloss {
		spans = specGlossSpans
	}
	for key := range o.members {
		if s, bounded := spans[key]; bounded {
			o.clamp(key, s)
		}
	}
	o.optional("ior", func(x float64) bool { return x == 0 || x >= 1 })
	o.optional("attenuationDistance", above(0))
}

// word returns a member that is a string.
func (o *object) word(key string) (text string) {
	if json.Unmarshal(o.members[key], &text) != nil {
		o.remove(key)
	}
	return text
}

func (r *reader) camera(raw *json.RawMessage) (*scene.Camera, error) {
	o, err := parseObject(*raw, "it")
	if err != nil {
		return nil, err
	}
	kind, other := "perspective", "orthographic"
	if o.members[other] != nil && (o.word("type") == other || o.members[kind] == nil) {
		kind, other = other, kind
	}
	if o.remove(other); o.word("type") != kind {
		o.set("type", kind)
	}
	o.inner(kind, func(lens *object) {
		if kind == "perspective" {
			lens.needed("yfov", 0.8, func(x float64) bool { return x > 0 && x < math.Pi })
			lens.optional("aspectRatio", above(0))
			lens.optional("zfar", above(lens.needed("znear", 0.01, above(0))))
			return
		}
		lens.needed("xmag", 1, func(x float64) bool { return x != 0 })
		lens.needed("ymag", 1, func(x float64) bool { return x != 0 })
		near := lens.needed("znear", 0, func(x float64) bool { return x >= 0 && x < math.MaxFloat32 })
		lens.needed("zfar", 2*near+1000, above(near))
	})
	if name := o.word("name"); o.repaired {
		r.findings.Warn("VALUES_REPAIRED", "camera %q has settings that glTF does not allow; usual ones replace them", name)
	}
	return &scene.Camera{JSON: o.json()}, nil
}

func (r *reader) light(raw *json.RawMessage) (*scene.Light, error) {
	o, err := parseObject(*raw, "it")
	if err != nil {
		return nil, err
	}
	o.clamp("color", colour)
	o.clamp("intensity", amount)
	o.optional("range", above(0))
	switch o.word("type") {
	case "spot":
		o.inner("spot", func(cone *object) {
			cone.clamp("outerConeAngle", span{1, 1e-3, math.Pi / 2})
			outer, given := cone.optional("outerConeAngle", above(0))
			if !given {
				outer = math.Pi / 4
			}
			// Exporters write equal angles for a hard edge, which the format forbids.
			if inner, given := cone.optional("innerConeAngle", func(x float64) bool { return x >= 0 }); given && inner >= outer {
				cone.set("innerConeAngle", 0.999*outer)
			}
		})
	case "point", "directional":
		o.remove("spot")
	default:
		o.remove("spot")
		o.set("type", "point")
	}
	if name := o.word("name"); o.repaired {
		r.findings.Warn("VALUES_REPAIRED", "light %q has settings that glTF does not allow; they were corrected", name)
	}
	return &scene.Light{JSON: o.json()}, nil
}
