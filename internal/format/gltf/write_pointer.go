package gltf

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// target returns what a channel drives, or nil if that is not in the file. Every object has been written by now.
func (w *writer) target(c *scene.Channel) *targetDef {
	_, oneWeight := c.Path.Weight()
	if c.Node != nil && (oneWeight || c.Path == scene.PathWeights) && !drawn(c.Node.Mesh) {
		return nil
	}
	if c.Core() {
		return &targetDef{Node: &w.nodeList([]*scene.Node{c.Node})[0], Path: string(c.Path)}
	}
	pointer := "/" + string(c.Path)
	if list, object := owner(c); object != nil {
		index, written := w.indices[object]
		if !written || c.Material != nil && !c.Material.Has(c.Path) {
			return nil
		}
		w.define(c, index)
		pointer = fmt.Sprintf("/%s/%d%s", list, index, pointer)
	}
	w.use(extPointer)
	return &targetDef{Path: "pointer", Extensions: map[string]json.RawMessage{extPointer: w.marshal(pointerDef{pointer})}}
}

// owner returns the object that a channel drives and the list that holds it, or nil for the file itself.
func owner(c *scene.Channel) (list string, object any) {
	switch {
	case c.Node != nil:
		return "nodes", c.Node
	case c.Material != nil:
		return "materials", c.Material
	case c.Camera != nil:
		return "cameras", c.Camera
	case c.Light != nil:
		return lightsPointer, c.Light
	}
	return "", nil
}

// define writes out a property that was left to its default. A pointer is valid only if the object around its property is there.
func (w *writer) define(c *scene.Channel, index whole) {
	_, oneWeight := c.Path.Weight()
	switch {
	case c.Node != nil && c.Path == scene.PathVisible:
		w.visibility(&w.doc.Nodes[index], c.Node)
	case c.Node != nil && oneWeight:
		w.doc.Nodes[index].Weights = c.Node.Value(scene.PathWeights)
	case c.Material != nil && strings.HasPrefix(string(c.Path), "pbrMetallicRoughness/"):
		pbr := &w.doc.Materials[index].PBR
		pbr.BaseColor = c.Material.BaseColor[:]
		pbr.Metallic = &c.Material.Metallic
		pbr.Roughness = &c.Material.Roughness
	case c.Material != nil && c.Path == "emissiveFactor":
		w.doc.Materials[index].Emissive = c.Material.Emissive[:]
	}
}

func (w *writer) visibility(def *nodeDef, n *scene.Node) {
	w.use(extVisibility)
	def.Extensions.Visibility.Visible = new(!n.Hidden)
}
