package gltf

import (
	"encoding/json"
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
)

func (r *reader) camera(raw *json.RawMessage) (*scene.Camera, error) {
	o, err := parseObject(*raw, "it")
	if err != nil {
		return nil, err
	}
	kind, other := "perspective", "orthographic"
	if o.members[other] != nil && (o.word("type") == other || o.members[kind] == nil) {
		kind, other = other, kind
	}
	o.remove(other)
	if o.word("type") != kind {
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
		r.findings.Add(fault.ValuesRepaired, "camera %q has settings that glTF does not allow; usual ones replace them", name)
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
	case "directional":
		o.remove("spot")
		o.remove("range")
	case "point":
		o.remove("spot")
	default:
		o.remove("spot")
		o.set("type", "point")
	}
	if name := o.word("name"); o.repaired {
		r.findings.Add(fault.ValuesRepaired, "light %q has settings that glTF does not allow; they were corrected", name)
	}
	return &scene.Light{JSON: o.json()}, nil
}
