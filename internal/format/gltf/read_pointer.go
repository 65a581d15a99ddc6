package gltf

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// This file resolves the targets of KHR_animation_pointer, by the glTF 2.0 Asset Object Model.

const (
	lightsPointer = "extensions/" + extLights + "/lights"
	transformPath = "/extensions/" + extTransform + "/"
	// anyWidth is that of a property whose type only a game, or an unknown extension, knows.
	anyWidth = -1
)

var objectPointer = regexp.MustCompile(`^/(nodes|meshes|materials|cameras|` + lightsPointer + `)/(0|[1-9]\d{0,8})/(.+)$`)

// These hold how many numbers each mutable property has.
var (
	materialWidths = map[scene.Path]int{
		"alphaCutoff": 1, "emissiveFactor": 3, "pbrMetallicRoughness/baseColorFactor": 4,
		"pbrMetallicRoughness/metallicFactor": 1, "pbrMetallicRoughness/roughnessFactor": 1,
	}
	transformWidths = map[string]int{"offset": 2, "rotation": 1, "scale": 2}
	cameraWidths    = map[scene.Path]int{
		"orthographic/xmag": 1, "orthographic/ymag": 1, "orthographic/zfar": 1, "orthographic/znear": 1,
		"perspective/aspectRatio": 1, "perspective/yfov": 1, "perspective/zfar": 1, "perspective/znear": 1,
	}
	lightWidths = map[scene.Path]int{"color": 3, "intensity": 1, "range": 1, "spot/innerConeAngle": 1, "spot/outerConeAngle": 1}
)

// A target is what a channel of the file drives.
type target struct {
	// channels lack only their keyframes. There is none for a target that is not in the scene.
	channels []scene.Channel
	// width counts the numbers of one value.
	width int
	// lost is set if there is no channel although the file does have the property.
	lost bool
}

// only returns the target of one channel. A width of 0 is that of a property that cannot change.
func only(c scene.Channel, width int) target {
	if width == 0 {
		return target{}
	}
	return target{channels: []scene.Channel{c}, width: width}
}

func (r *reader) resolve(pointer string) target {
	parts := objectPointer.FindStringSubmatch(pointer)
	if parts == nil {
		return r.fileTarget(scene.Path(strings.TrimPrefix(pointer, "/")))
	}
	number, _ := strconv.Atoi(parts[2]) // They are digits.
	index := whole(number)
	path := scene.Path(parts[3])
	switch kind := parts[1]; {
	case kind == "nodes" && r.nodes[index] != nil:
		return nodeTarget(r.nodes[index], path)
	case kind == "meshes" && r.meshes[index] != nil:
		return r.meshTarget(r.meshes[index], path)
	case kind == "materials" && r.materials[index] != nil:
		return materialTarget(r.materials[index], path)
	case kind == "cameras" && r.cameras[index] != nil:
		return jsonTarget(scene.Channel{Camera: r.cameras[index], Path: path}, r.cameras[index].JSON, cameraWidths[path])
	case kind == lightsPointer && r.lights[index] != nil:
		return jsonTarget(scene.Channel{Light: r.lights[index], Path: path}, r.lights[index].JSON, lightWidths[path])
	}
	return target{}
}

func inExtras(path scene.Path) bool {
	return slices.Contains(strings.Split(string(path), "/"), "extras")
}

// custom reports whether a property is a game's own or an extension's, and so may be mutable for all that glTF says.
func custom(path scene.Path) bool {
	return inExtras(path) || strings.Contains(string(path), "extensions/")
}

// unread returns the target of a property in extras, or in one of the extensions that were kept.
func unread(c scene.Channel, kept map[string]json.RawMessage) target {
	if strings.HasPrefix(string(c.Path), "extras/") || kept[c.Path.Extension()] != nil {
		return only(c, anyWidth)
	}
	return target{lost: custom(c.Path)}
}

func (r *reader) fileTarget(path scene.Path) target {
	if strings.HasPrefix(string(path), "asset/extras/") {
		return only(scene.Channel{Path: path}, anyWidth)
	}
	return unread(scene.Channel{Path: path}, r.doc.Extensions.foreign)
}

func nodeTarget(n *scene.Node, path scene.Path) target {
	c := scene.Channel{Node: n, Path: path}
	weights := 0
	if n.Mesh != nil {
		weights = len(n.Mesh.Weights)
	}
	switch morph, oneWeight := path.Weight(); {
	case path == scene.PathTranslation, path == scene.PathScale:
		return only(c, 3)
	case path == scene.PathRotation:
		return only(c, 4)
	case path == scene.PathWeights:
		return only(c, weights)
	case path == scene.PathVisible, oneWeight && morph < weights:
		return only(c, 1)
	}
	return unread(c, n.Foreign)
}

// meshTarget drives a mesh's weights through each node that takes them from it.
func (r *reader) meshTarget(m *scene.Mesh, path scene.Path) (all target) {
	if _, oneWeight := path.Weight(); !oneWeight && path != scene.PathWeights {
		return target{lost: custom(path)}
	}
	for _, index := range slices.Sorted(maps.Keys(r.nodes)) {
		if n := r.nodes[index]; n.Mesh == m && len(n.Weights) == 0 {
			own := nodeTarget(n, path)
			all.channels = append(all.channels, own.channels...)
			all.width = own.width
		}
	}
	return all
}

// materialTarget also gives m the object that must enclose the property, where an exporter left that out for being empty.
func materialTarget(m *scene.Material, path scene.Path) target {
	c := scene.Channel{Material: m, Path: path}
	extension := path.Extension()
	known := slices.Contains(materialExtensions, extension)
	switch {
	case extension != "" && !known:
		return unread(c, m.Extensions)
	case inExtras(path) && m.Has(path):
		return only(c, anyWidth)
	case path.Slot() != "":
		return textureTarget(c)
	case !known:
		return only(c, materialWidths[path])
	}
	width := extensionWidth(extension, strings.TrimPrefix(string(path), "extensions/"+extension+"/"))
	if width > 0 && !m.Has(path) {
		if m.Extensions[extUnlit] != nil || extension == extSpecGloss {
			return target{}
		}
		setExtension(m, extension, json.RawMessage("{}"))
	}
	return only(c, width)
}

func extensionWidth(extension, key string) int {
	switch {
	case extension == extSpecGloss:
		return specGlossSpans[key].width
	case key == "ior", key == "attenuationDistance":
		return 1
	}
	return materialSpans[key].width
}

func textureTarget(c scene.Channel) target {
	slot := c.Path.Slot()
	use := c.Material.Texture(slot)
	rest := strings.TrimPrefix(string(c.Path), string(slot))
	key, transformed := strings.CutPrefix(rest, transformPath)
	switch {
	case use == nil:
		return target{}
	case transformed:
		if use.Transform == nil && transformWidths[key] > 0 {
			use.Transform = &scene.UVTransform{Scale: [2]float32{1, 1}}
		}
		return only(c, transformWidths[key])
	case rest == "/scale" && slot.IsNormalMap(), rest == "/strength" && slot == scene.SlotOcclusion:
		return only(c, 1)
	}
	return target{lost: custom(scene.Path(rest))}
}

// jsonTarget serves cameras and lights. A property of theirs that has no default must be there.
func jsonTarget(c scene.Channel, text json.RawMessage, width int) target {
	if width == 0 {
		return unread(c, nil)
	}
	var members map[string]json.RawMessage
	needed := strings.Split(string(c.Path), "/")
	if c.Light != nil && c.Path != "range" {
		needed = needed[:len(needed)-1]
	}
	for _, key := range needed {
		clear(members)
		if json.Unmarshal(text, &members) != nil || members[key] == nil {
			return target{}
		}
		text = members[key]
	}
	return only(c, width)
}
