package scene

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Core reports whether the channel drives a node's translation, rotation, scale or weights.
// Any other needs KHR_animation_pointer.
func (c *Channel) Core() bool {
	return c.Node != nil && slices.Contains([]Path{PathTranslation, PathRotation, PathScale, PathWeights}, c.Path)
}

// Target describes what the channel drives, such as `the rotation of node "Lid"`. It goes
// by names, so it is the same in a source and in what was made from it.
func (c *Channel) Target() string {
	owner := "the file"
	switch {
	case c.Node != nil:
		owner = called("node", c.Node.Name)
	case c.Material != nil:
		owner = called("material", c.Material.Name)
	case c.Camera != nil:
		owner = called("camera", nameIn(c.Camera.JSON))
	case c.Light != nil:
		owner = called("light", nameIn(c.Light.JSON))
	}
	return "the " + c.Path.words() + " of " + owner
}

func called(kind, name string) string {
	if name == "" {
		return "an unnamed " + kind
	}
	return kind + " " + strconv.Quote(name)
}

func nameIn(object json.RawMessage) string {
	var named struct{ Name string }
	_ = json.Unmarshal(object, &named) // One that cannot be read has no name.
	return named.Name
}

// words leaves out the steps of a path that only say where glTF files the property.
func (p Path) words() string {
	if p == PathVisible {
		return "visibility"
	}
	steps := strings.Split(strings.Replace(string(p), "KHR_texture_transform", "transform", 1), "/")
	steps = slices.DeleteFunc(steps, func(step string) bool {
		return step == "extensions" || step == "pbrMetallicRoughness" || strings.HasPrefix(step, "KHR_materials_")
	})
	return strings.Join(steps, " ")
}

// Weight returns the morph target, counted from 0, of a path such as "weights/2".
func (p Path) Weight() (target int, found bool) {
	number, found := strings.CutPrefix(string(p), string(PathWeights)+"/")
	target, err := strconv.Atoi(number)
	return target, found && err == nil && target >= 0
}

// Extension returns the name of the extension that a path leads into first, or "".
func (p Path) Extension() string {
	rest, found := strings.CutPrefix(string(p), "extensions/")
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// Slot returns the texture that a material's property belongs to, or "".
func (p Path) Slot() Slot {
	before, _, found := strings.Cut(string(p), "Texture/")
	if !found || strings.Contains(before, "extras/") {
		return ""
	}
	return Slot(before + "Texture")
}

// Has reports whether the material has the texture and the extension that hold a property.
func (m *Material) Has(p Path) bool {
	if slot := p.Slot(); slot != "" && m.Texture(slot) == nil {
		return false
	}
	return p.Extension() == "" || m.Extensions[p.Extension()] != nil
}

// AnimatedMaterials returns the materials that some clip drives.
func (s *Scene) AnimatedMaterials() map[*Material]bool {
	animated := map[*Material]bool{}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			if c.Material != nil {
				animated[c.Material] = true
			}
		}
	}
	return animated
}

// DropIdleChannels removes the channels whose object, or property, is no longer in any scene.
func (s *Scene) DropIdleChannels() {
	present := map[any]bool{}
	for _, n := range s.Nodes() {
		present[n] = true
		present[n.Camera] = true
		present[n.Light] = true
	}
	for _, m := range s.Materials() {
		present[m] = true
	}
	idle := func(c *Channel) bool {
		_, oneWeight := c.Path.Weight()
		switch {
		case c.Node != nil:
			return !present[c.Node] || c.Node.Mesh == nil && (oneWeight || c.Path == PathWeights)
		case c.Material != nil:
			return !present[c.Material] || !c.Material.Has(c.Path)
		}
		return c.Camera != nil && !present[c.Camera] || c.Light != nil && !present[c.Light]
	}
	for _, clip := range s.Clips {
		clip.Channels = slices.DeleteFunc(clip.Channels, idle)
	}
}
