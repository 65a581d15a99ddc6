package gltf

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/mesh"
)

// mostSets is how many of one kind of attribute numbered allows.
const mostSets = 100

var numbered = regexp.MustCompile(`^(TEXCOORD|COLOR|JOINTS|WEIGHTS)_(0|[1-9]\d?)$`)

// standard reports whether the format gives a meaning to an attribute of that name and type.
func standard(name, kind string, target bool) bool {
	if parts := numbered.FindStringSubmatch(name); parts != nil {
		switch parts[1] {
		case "TEXCOORD":
			return kind == "VEC2"
		case "COLOR":
			return kind == "VEC3" || kind == "VEC4"
		}
		return kind == "VEC4" && !target
	}
	switch {
	case name == mesh.Tangent && !target:
		return kind == "VEC4"
	case name == mesh.Position || name == mesh.Normal || name == mesh.Tangent:
		return kind == "VEC3"
	}
	return false
}

// holdable reports whether a scene can hold a game's own attribute of a type. One of four numbers is a
// vector there, and a file pads the columns of a 3 x 3 matrix of small integers.
func holdable(a *accessorDef) bool {
	return a.Type != "MAT2" && (a.Type != "MAT3" || componentBytes[a.ComponentType] == 4)
}

// customName returns the name that makes an attribute a game's own, which glTF allows in any type, or "" if it cannot be kept.
func (r *reader) customName(name string, a *accessorDef, set map[string]whole) string {
	custom := "_" + name
	_, taken := set[custom]
	switch {
	case !holdable(a):
		r.findings.Add(fault.AttributeDropped, "the attribute %.80q is a %s, which voxkiln cannot carry; store it as vectors", name, a.Type)
		return ""
	case strings.HasPrefix(name, "_"):
		return name
	case taken:
		r.findings.Add(fault.AttributeDropped,
			"glTF allows no attribute %.80q of type %s, and the name %.80q is taken; give it a new name that starts with \"_\"",
			name, a.Type, custom)
		return ""
	}
	r.findings.Add(fault.AttributeRenamed, "glTF allows no attribute %.80q of type %s, so it is now %.80q", name, a.Type, custom)
	return custom
}

// keptName returns the name under which an attribute of a set is kept, or "". g has those of the sets before it.
func (r *reader) keptName(name string, a *accessorDef, set map[string]whole, target int, g *mesh.Mesh) string {
	kept := name
	if !standard(name, a.Type, target > 0) {
		kept = r.customName(name, a, set)
	}
	switch {
	case kept == "" || kept == mesh.Position:
	case target > 0 && g.Attribute(kept) == nil:
		r.findings.Add(fault.IdleAttributeDropped, "a morph target changes %.80q, which its primitive lacks; that was left out", kept)
		return ""
	// Names come in order. Normals made later would bring these tangents to life.
	case kept == mesh.Tangent && g.Attribute(mesh.Normal) == nil:
		r.findings.Add(fault.UnusedData, "a primitive has tangents but no normals, so glTF ignores them; they were left out")
		return ""
	}
	return kept
}

// checkSets holds numbered attributes to the format's rules: they count up from 0, and joints and weights come in pairs.
func (r *reader) checkSets(g *mesh.Mesh) {
	numbers := map[string]string{}
	for set := range mostSets {
		number := strconv.Itoa(set)
		if g.Attribute("JOINTS_"+number) != nil && g.Attribute("WEIGHTS_"+number) != nil {
			numbers[number] = strconv.Itoa(len(numbers))
		}
	}
	var kept []mesh.Attribute
	for _, a := range g.Attributes {
		kind, number, _ := strings.Cut(a.Name, "_")
		switch {
		case kind != "JOINTS" && kind != "WEIGHTS", numbers[number] == number:
		case numbers[number] == "":
			r.findings.Add(fault.IdleAttributeDropped,
				"the attribute %q is not part of a complete set of joints and weights, and was left out", a.Name)
			continue
		default:
			a.Name = kind + "_" + numbers[number]
			r.findings.Add(fault.ValuesRestated, "a primitive's sets of joints and weights have a gap; the later ones moved down")
		}
		kept = append(kept, a)
	}
	g.Attributes = kept
	for _, blank := range gaps(g) {
		r.findings.Add(fault.ValuesRestated, "a primitive has higher sets but no %s; a blank one stands in wherever they are kept",
			blank.Name)
	}
}
