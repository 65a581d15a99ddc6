package reduce

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// bakeable reports whether core glTF's maps can hold a primitive's look.
func bakeable(p *scene.Primitive) bool {
	if p.Topology != scene.Triangles || len(p.Variants) > 0 || morphsLook(p.Geometry) {
		return false
	}
	m := p.Material
	return m == nil || m.Extensions["KHR_materials_anisotropy"] == nil &&
		!slices.ContainsFunc(m.Textures, func(t scene.TextureUse) bool {
			return !t.Image.Decodable() || strings.HasPrefix(string(t.Slot), "extensions/")
		})
}

// morphsLook reports whether a morph target changes colours or UVs, or normals without moving anything.
func morphsLook(g *mesh.Mesh) bool {
	changes := func(a *mesh.Attribute, least float32) bool {
		return len(a.Values) > 0 && max(slices.Max(a.Values), -slices.Min(a.Values)) > least
	}
	return slices.ContainsFunc(g.Attributes, func(a mesh.Attribute) bool {
		moves := func(b mesh.Attribute) bool { return b.Name == mesh.Position && b.Target == a.Target && changes(&b, 0) }
		const noise = 0.01
		return a.Target > 0 && isBaked(a.Name) && a.Name != mesh.Tangent && changes(&a, noise) && (a.Name != mesh.Normal ||
			!slices.ContainsFunc(g.Attributes, moves))
	})
}

// isBaked reports whether maps take the place of an attribute.
func isBaked(attribute string) bool {
	return isMapping(attribute) || attribute == mesh.Normal || attribute == mesh.Color
}

// behaviour is equal for materials that differ only in what maps can hold.
func behaviour(m *scene.Material) string {
	if m == nil {
		m = scene.DefaultMaterial()
	}
	cutoff := m.AlphaCutoff
	if m.AlphaMode != scene.AlphaMask {
		cutoff = 0
	}
	extensions, _ := json.Marshal(m.Extensions) // They were read as JSON.
	if len(m.Extensions) == 0 {
		extensions = nil
	}
	return fmt.Sprint(m.AlphaMode, cutoff, m.DoubleSided, string(extensions), string(m.Extras))
}

// drawCall is equal for primitives that can be drawn as one once they are baked.
func drawCall(p *scene.Primitive) string {
	key := behaviour(p.Material) + string(p.Extras)
	for _, a := range p.Geometry.Attributes {
		if !isBaked(a.Name) && a.Name != mesh.Importance {
			key += fmt.Sprint(" ", a.Name, a.Target, a.Width)
		}
	}
	return key
}

// rebaking reduces the model by its shape alone, and unwraps it to take new maps.
func (r *reducer) rebaking(ctx context.Context, faces int) (*draft, error) {
	d, originals := r.start(faces, recipe.TexturesBake), r.scene.Meshes()
	sources, own := map[*scene.Primitive][]*scene.Primitive{}, false
	for i, m := range d.Meshes() {
		var kept []*scene.Primitive
		merged, pieces := map[string]*scene.Primitive{}, map[*scene.Primitive][]*mesh.Mesh{}
		for k, p := range m.Primitives {
			original := originals[i].Primitives[k]
			if !bakeable(p) || len(p.Geometry.Indices) == 0 {
				kept = append(kept, p)
				own = own || p.Topology == scene.Triangles && !bakeable(p)
				continue
			}
			key := drawCall(p)
			if merged[key] == nil {
				merged[key] = p
				kept = append(kept, p)
			}
			into := merged[key]
			if p.Material != into.Material && p.Material != nil && p.Material.Name != "" {
				d.findings.Add(fault.MaterialsMerged, "%s was baked into a shared material; --textures keep keeps materials apart",
					fault.Called("material", p.Material.Name))
			}
			p.DropAttributes(isBaked)
			sources[into] = append(sources[into], original)
			pieces[into] = append(pieces[into], p.Geometry)
		}
		for p, geometry := range pieces {
			p.Geometry = mesh.Join(geometry...)
		}
		m.Primitives = kept
	}
	if len(sources) == 0 {
		return nil, nil
	}
	d.normalsAdded = d.normalsAdded && own // Maps take the place of the others' normals.
	if own {
		d.findings.Add(fault.MaterialKept,
			"materials with variants, KTX2 images, extension maps or morphing colours keep their own textures")
	}
	d.Scene.Weld()
	opt := r.decimation(faces)
	opt.ShapeOnly = true
	if err := d.decimate(ctx, opt); err != nil {
		return nil, err
	}

	var slots []bakedPrimitive
	instances := r.scene.Instances()
	var targets []texbake.Target
	for _, u := range d.everyUse() {
		for _, p := range u.largest.Mesh.Primitives {
			if sources[p] == nil || len(p.Geometry.Indices) == 0 {
				continue
			}
			source, err := r.localModel(sources[p], instances)
			if err != nil {
				return nil, err
			}
			slots = append(slots, bakedPrimitive{p, source})
			targets = append(targets, texbake.Target{Mesh: p.Geometry, Source: source, Scale: float32(scaleOf(&u.largest.World))})
		}
	}
	return d, r.unwrap(ctx, d, slots, targets)
}

// everyUse returns the uses of the meshes of every scene.
func (d *draft) everyUse() []use {
	defer d.enlarge()()
	var instances []scene.Instance
	for _, shown := range d.scenes() {
		instances = append(instances, shown.Instances()...)
	}
	return usesOf(instances)
}

// localModel returns some of the source's primitives in their own space. It is
// the gate's model where that is the same, whose tree is built already.
func (r *reducer) localModel(primitives []*scene.Primitive, instances []scene.Instance) (*shade.Model, error) {
	alone := len(instances) == 1 && instances[0].World == mesh.Identity() && !instances[0].Deforms()
	if alone && slices.Equal(primitives, instances[0].Mesh.Primitives) {
		return r.reference.Model(), nil
	}
	return shade.NewModel([]scene.Instance{{Mesh: &scene.Mesh{Primitives: primitives}, World: mesh.Identity()}}, r.images)
}
