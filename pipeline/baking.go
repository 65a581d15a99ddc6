package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/remesh"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// bakeable reports whether core glTF's maps can hold a primitive's look.
func bakeable(p *scene.Primitive) bool {
	if p.Topology != scene.Triangles || len(p.Variants) > 0 || morphsLook(p.Geometry) {
		return false
	}
	m := p.Material
	return m == nil || m.Extensions["KHR_materials_anisotropy"] == nil &&
		!slices.ContainsFunc(m.Textures, func(t scene.TextureUse) bool {
			return t.Image.MIME == imaging.MIMEKTX2 || strings.HasPrefix(string(t.Slot), "extensions/")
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
		return a.Target > 0 && isBaked(a.Name) && a.Name != mesh.Tangent && changes(&a, noise) && (a.Name != mesh.Normal || !slices.ContainsFunc(g.Attributes, moves))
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

// baking reduces the model by its shape alone, and unwraps it to take new maps.
func (j *job) baking(ctx context.Context, faces int) (*draft, error) {
	d, originals := j.start(faces, texturesBake), j.scene.Meshes()
	sources, own := map[*scene.Primitive][]*scene.Primitive{}, false
	for i, m := range d.Meshes() {
		var kept []*scene.Primitive
		merged, pieces := map[string]*scene.Primitive{}, map[*scene.Primitive][]*mesh.Mesh{}
		for k, p := range m.Primitives {
			original := originals[i].Primitives[k]
			if !bakeable(p) || len(p.Geometry.Indices) == 0 {
				if kept = append(kept, p); p.Topology == scene.Triangles && !bakeable(p) {
					own = true
				}
				continue
			}
			key := drawCall(p)
			if merged[key] == nil {
				merged[key], kept = p, append(kept, p)
			}
			into := merged[key]
			if p.Material != into.Material && p.Material != nil && p.Material.Name != "" {
				d.findings.Add(fault.MaterialsMerged, "%s was baked into a shared material; --textures keep keeps materials apart", called("material", p.Material.Name))
			}
			dropAttributes(p.Geometry, isBaked)
			sources[into], pieces[into] = append(sources[into], original), append(pieces[into], p.Geometry)
		}
		for p, geometry := range pieces {
			p.Geometry = mesh.Join(geometry...)
		}
		m.Primitives = kept
	}
	if len(sources) == 0 {
		return nil, nil
	}
	d.findings = slices.DeleteFunc(d.findings, func(f *voxkilnv1.Finding) bool { return f.Code == "NORMALS_ADDED" && !own })
	if own {
		d.findings.Add(fault.MaterialKept, "materials with variants, KTX2 images, extension maps or morphing colours keep their own textures")
	}
	weldAll(d.Scene)
	opt := j.decimation(faces)
	opt.ShapeOnly = true
	if err := d.decimate(ctx, opt); err != nil {
		return nil, err
	}

	var slots []bakedPrimitive
	instances := j.scene.Instances()
	var targets []texbake.Target
	for _, u := range d.everyUse() {
		for _, p := range u.largest.Mesh.Primitives {
			if sources[p] == nil || len(p.Geometry.Indices) == 0 {
				continue
			}
			source, err := j.localModel(sources[p], instances)
			if err != nil {
				return nil, err
			}
			slots = append(slots, bakedPrimitive{p, source})
			targets = append(targets, texbake.Target{Mesh: p.Geometry, Source: source, Scale: float32(scaleOf(&u.largest.World))})
		}
	}
	return d, j.unwrap(ctx, d, slots, targets)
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
func (j *job) localModel(primitives []*scene.Primitive, instances []scene.Instance) (*shade.Model, error) {
	if len(instances) == 1 && instances[0].World == mesh.Identity() && !instances[0].Deforms() && slices.Equal(primitives, instances[0].Mesh.Primitives) {
		return j.reference.Model(), nil
	}
	return shade.NewModel([]scene.Instance{{Mesh: &scene.Mesh{Primitives: primitives}, World: mesh.Identity()}}, j.images)
}

// remeshing returns the drafters that replace a rigid model with one skin around it all, and bake that.
// Which thin gaps a skin bridges depends on how its grid falls, so a finer one follows if the first is damaged.
func (j *job) remeshing() (groups [][]drafter) {
	for _, fineness := range []float64{1.2, 1.45} {
		groups = append(groups, []drafter{func(ctx context.Context, faces int) (*draft, error) {
			return j.wrapping(ctx, faces, int(fineness*min(max(math.Sqrt(float64(faces)), 14), 134)))
		}})
	}
	return groups
}

// wrapping makes the skin on a grid of that many cells along its longest side.
func (j *job) wrapping(ctx context.Context, faces, cells int) (*draft, error) {
	source, s := j.reference.Model(), j.scene
	unlike := func(p shade.Piece) bool {
		return !bakeable(p.Primitive) || behaviour(p.Material) != behaviour(source.Pieces[0].Material)
	}
	if faces >= source.Faces() || len(s.Clips)+len(s.Others) > 0 || j.recipe.GetLockBorders() || j.recipe.GetKeepHidden() ||
		slices.ContainsFunc(s.Instances(), scene.Instance.Deforms) || slices.ContainsFunc(source.Pieces, unlike) {
		return nil, nil
	}
	skin, err := remesh.Wrap(ctx, source.Positions, source.Indices, source.Tree(), cells)
	if err != nil {
		return nil, err
	}
	d := (&draft{Scene: s}).clone(faces, texturesBake)
	for _, m := range d.Meshes() {
		m.Primitives = slices.DeleteFunc(m.Primitives, func(p *scene.Primitive) bool { return p.Topology == scene.Triangles })
	}
	p, name := &scene.Primitive{Geometry: skin}, scene.Label{Name: "remeshed"}
	d.Roots = append(d.Roots, &scene.Node{Label: name, Mesh: &scene.Mesh{Label: name, Primitives: []*scene.Primitive{p}}})
	d.findings.Add(fault.Remeshed, "the model fell apart at %s faces, so one new mesh wraps it all; its own nodes stay, empty", comma(faces))
	if err := d.decimate(ctx, mesh.DecimateOptions{Triangles: faces, ShapeOnly: true}); err != nil || p.Geometry.Triangles() == 0 {
		return nil, err
	}
	return d, j.unwrap(ctx, d, []bakedPrimitive{{p, source}}, []texbake.Target{{Mesh: p.Geometry, Source: source, Scale: 1}})
}
