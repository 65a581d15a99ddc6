package gltf

import (
	"encoding/json"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
)

const (
	extLights       = "KHR_lights_punctual"
	extVariants     = "KHR_materials_variants"
	extTransform    = "KHR_texture_transform"
	extInstancing   = "EXT_mesh_gpu_instancing"
	extWebP         = "EXT_texture_webp"
	extKTX2         = "KHR_texture_basisu"
	extMeshopt      = "EXT_meshopt_compression"
	extQuantization = "KHR_mesh_quantization"
)

var (
	understood = []string{extLights, extVariants, extTransform, extInstancing, extWebP, extKTX2, extMeshopt, extQuantization, "KHR_draco_mesh_compression"}
	// compressions are harmless when optional, because the file then holds plain data too.
	compressions = []string{"KHR_meshopt_compression"}
	// materialExtensions refer to nothing but textures, so they can be carried over.
	materialExtensions = []string{
		"KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission",
		"KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior",
		"KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
		"KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_volume",
	}
)

func (r *reader) checkExtensions() error {
	known := slices.Concat(understood, materialExtensions)
	for _, name := range r.doc.ExtensionsRequired {
		if slices.Contains(compressions, name) {
			return fault.Unsupported("export it without mesh compression", "the file is compressed with %s", name)
		}
		if !slices.Contains(known, name) {
			return fault.Unsupported("export it without that extension", "the file requires the extension %q", name)
		}
	}
	for _, name := range r.doc.ExtensionsUsed {
		if !slices.Contains(known, name) && !slices.Contains(compressions, name) {
			r.dropExtension(name)
		}
	}
	return nil
}

func (r *reader) dropExtension(name string) {
	r.findings.Warn("EXTENSION_DROPPED", "the optional extension %q was left out", name)
}

// members parses an object that is carried over as JSON, less its own
// extensions, which may refer to things that are renumbered or gone.
func members(raw json.RawMessage, what string) (map[string]json.RawMessage, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) != nil || object == nil {
		return nil, malformed("%s is not a JSON object", what)
	}
	delete(object, "extensions")
	return object, nil
}
