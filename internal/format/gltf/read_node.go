package gltf

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

func (r *reader) readScenes(s *scene.Scene) error {
	s.Copyright, s.AssetExtras, s.FileExtras = r.doc.Asset.Copyright, r.doc.Asset.Extras, r.doc.Extras
	for _, v := range r.doc.Extensions.Variants.Variants {
		r.variants = append(r.variants, &scene.Variant{Label: v.scene()})
	}
	s.Variants = r.variants
	for i, def := range r.doc.Scenes {
		roots, err := r.trees(def.Nodes)
		if err != nil {
			return err
		}
		if whole(i) == *r.doc.Scene {
			s.Label, s.Roots = def.scene(), roots
		} else {
			s.Others = append(s.Others, &scene.Alternate{Label: def.scene(), Roots: roots})
		}
	}
	return nil
}

func (r *reader) trees(roots []whole) ([]*scene.Node, error) {
	var nodes []*scene.Node
	for _, index := range roots {
		n := r.nodes[index]
		if n == nil {
			var err error
			if n, err = once(r.nodes, r.doc.Nodes, index, "node", r.node); err != nil {
				return nil, err
			}
			if n.Children, err = r.trees(r.doc.Nodes[index].Children); err != nil {
				return nil, err
			}
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func (r *reader) node(def *nodeDef) (n *scene.Node, err error) {
	n = &scene.Node{Label: def.scene()}
	if n.Transform, err = readTransform(def); err != nil {
		return nil, err
	}
	if n.Camera, err = optional(r.cameras, r.doc.Cameras, def.Camera, "camera", carry[scene.Camera]); err != nil {
		return nil, err
	}
	if n.Light, err = optional(r.lights, r.doc.Extensions.Lights.Lights, def.Extensions.Light.Light, "light", carry[scene.Light]); err != nil {
		return nil, err
	}
	if n.Mesh, err = optional(r.meshes, r.doc.Meshes, def.Mesh, "mesh", r.mesh); err != nil || n.Mesh == nil {
		return n, err
	}
	if len(def.Weights) > 0 {
		n.Weights = resized(def.Weights, len(n.Mesh.Weights))
	}
	n.Instancing, err = r.instancing(def.Extensions.Instancing.Attributes)
	return n, err
}

// carry keeps an object that refers to nothing else as JSON.
func carry[T scene.Camera | scene.Light](raw *json.RawMessage) (*T, error) {
	object, err := members(*raw, "it")
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(object)
	return &T{JSON: text}, err
}

// resized cuts a list, or fills it out with zeros.
func resized(list []float32, n int) []float32 {
	out := make([]float32, n)
	copy(out, list)
	return out
}

func readTransform(def *nodeDef) (t scene.Transform, err error) {
	// has reports whether a part is there and changes something.
	has := func(name string, part, neutral []float64) bool {
		if len(part) > 0 && len(part) != len(neutral) {
			err = errors.Join(err, malformed("its %s has %d numbers, not %d", name, len(part), len(neutral)))
		}
		return len(part) == len(neutral) && !slices.Equal(part, neutral)
	}
	if identity := mesh.Identity(); has("matrix", def.Matrix, identity[:]) {
		t.Matrix = (*mesh.Matrix)(def.Matrix)
		return t, nil
	}
	if has("translation", def.Translation, []float64{0, 0, 0}) {
		t.Translation = (*[3]float64)(def.Translation)
	}
	if has("scale", def.Scale, []float64{1, 1, 1}) {
		t.Scale = (*[3]float64)(def.Scale)
	}
	if has("rotation", def.Rotation, []float64{0, 0, 0, 1}) {
		q := (*[4]float64)(def.Rotation)
		length := math.Hypot(math.Hypot(q[0], q[1]), math.Hypot(q[2], q[3]))
		for i := range q { // Decimal text rarely has length 1 exactly.
			if math.Abs(length-1) > 1e-6 {
				q[i] /= length
			}
			q[i] = min(max(q[i], -1), 1)
		}
		if length > 0 && !math.IsInf(length, 0) {
			t.Rotation = q
		}
	}
	return t, err
}

func (r *reader) instancing(attributes map[string]whole) (*scene.Instancing, error) {
	var copies *scene.Instancing
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		a, err := r.accessor(attributes[name])
		if err != nil {
			return nil, err
		}
		kind := map[string]string{"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}[name]
		if strings.HasPrefix(name, "_") && !strings.HasPrefix(a.Type, "MAT") {
			kind = a.Type
		}
		if kind == "" {
			r.findings.Warn("ATTRIBUTE_DROPPED", "the instance attribute %q is not one that glTF allows, and was left out", name)
			continue
		}
		values, err := r.finiteFloats(attributes[name], kind)
		if err != nil {
			return nil, err
		}
		if copies == nil {
			copies = &scene.Instancing{Count: int(a.Count)}
		}
		if int(a.Count) != copies.Count || a.Count == 0 {
			return nil, malformed("its instance attribute %q has %d values for %d instances", name, a.Count, copies.Count)
		}
		copies.Attributes = append(copies.Attributes, mesh.Attribute{Name: name, Width: typeWidths[kind], Values: values})
	}
	return copies, nil
}
