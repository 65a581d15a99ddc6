package reduce

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// behaviour is equal for materials that can become one: they have no names, and differ only in what maps can hold.
func behaviour(m *scene.Material) string {
	if isNamed(m) {
		return fmt.Sprintf("%p", m)
	}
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

// drawCall is equal for stripped primitives that can be drawn as one once they are baked.
func drawCall(p *scene.Primitive, set int) string {
	key := fmt.Append(nil, behaviour(p.Material), string(p.Extras), set, p.Role, p.Unshown, p.Quota, p.Apart, p.Pooled)
	for _, a := range p.Geometry.Attributes {
		key = fmt.Append(key, " ", a.Name, a.Target, a.Width)
	}
	return string(key)
}

// A batch is some of a mesh's primitives, joined into one that takes new maps.
type batch struct {
	*scene.Primitive
	// sources are the primitives of the source that it stands for, and like is the draft's material of the first.
	sources []*scene.Primitive
	like    *scene.Material
	// set is the UV set of the new maps.
	set int
	// strength is the emissive strength of a pooled batch's new material.
	strength float32
	// look is the sources, as the maps see them.
	look *shade.Model
	// wraps is set if it is a share of a new skin, to all the primitives under that. It then has their
	// whole look in its maps, and lacks the attributes that maps do not replace.
	wraps []*scene.Primitive
	// mask is set if it is cards, which are drawn beside another primitive.
	mask   *texbake.Mask
	beside *scene.Primitive
}

// findBakeable returns the source's primitives that may take new maps. Left to choose, voxkiln bakes no texture that tiles.
func (r *reducer) findBakeable() map[*scene.Primitive]bool {
	found, animated := map[*scene.Primitive]bool{}, r.scene.AnimatedMaterials()
	asked := r.settings.GetTextures() == recipe.TexturesBake
	for _, m := range r.scene.Meshes() {
		primitives, _ := m.Surfaces()
		for _, p := range primitives {
			if !animated[p.Material] && bakeable(p, r.images) && (asked || !tiles(p)) {
				found[p] = true
			}
		}
	}
	return found
}

// rebaking reduces the model by its shape alone, and unwraps it to take new maps.
func (s *search) rebaking(ctx context.Context, faces int) (*draft, error) {
	d, err := s.baking(ctx, faces, nil, nil)
	s.rebaked = d != nil && d.atlas != nil
	return d, err
}

// baking is rebaking with a step that may first reshape the batches, and that reports whether it did, or with a mending after.
func (s *search) baking(ctx context.Context, faces int, reshape func(*draft, []*batch) (bool, error), m *mending) (*draft, error) {
	if len(s.bakeable()) == 0 {
		return nil, nil
	}
	d := s.start(faces, recipe.TexturesBake)
	batches := s.batch(d)
	d.Weld()
	if reshape != nil {
		if reshaped, err := reshape(d, batches); err != nil || !reshaped {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	before := map[*batch]*mesh.Mesh{}
	for _, b := range batches {
		before[b] = b.Geometry
	}
	opt := s.decimation(faces - m.spared())
	opt.ShapeOnly = true
	if err := s.decimate(ctx, d, opt); err != nil {
		return nil, err
	}
	batches = slices.DeleteFunc(batches, func(b *batch) bool {
		return len(b.Geometry.Indices) == 0 || b.Geometry == before[b] && s.restore(b)
	})
	if len(batches) == 0 && s.settings.GetTextures() != recipe.TexturesBake {
		return nil, nil
	}
	if m != nil {
		return m.finish(ctx, d, batches, before)
	}
	if wasted, err := s.mapsWasted(ctx, d); err != nil || wasted {
		return nil, err
	}
	return d, s.unwrap(ctx, d, batches)
}

// mapsWasted reports whether a draft is sure to fail by its shape, where that is far quicker to find than its maps are to bake.
// It does so only if the draft that keeps the materials can speak for it, as the search goes by how the best one failed.
func (s *search) mapsWasted(ctx context.Context, d *draft) (bool, error) {
	if !s.reference.Model().Tree().Tangled() || s.settings.GetTextures() == recipe.TexturesBake || len(s.scene.Images()) > 0 {
		return false, nil
	}
	if slices.ContainsFunc(s.scene.Materials(), render.SeenThrough) {
		return false, nil
	}
	return s.reference.Wrecked(ctx, d.Scene)
}

// batch strips the draft's primitives that can be baked, and joins those of each mesh that can share a draw call.
func (s *search) batch(d *draft) (batches []*batch) {
	originals, keptAny := s.scene.Meshes(), false
	for i, m := range d.Meshes() {
		var kept []*scene.Primitive
		byCall, pieces := map[string]*batch{}, map[*batch][]*mesh.Mesh{}
		for k, p := range m.Primitives {
			original := originals[i].Primitives[k]
			if s.spared(original) {
				kept = append(kept, p)
				continue
			}
			if !s.bakeable()[original] || len(p.Geometry.Indices) == 0 {
				kept = append(kept, p)
				p.Unbakeable = !s.bakeable()[original]
				keptAny = keptAny || p.Topology == scene.Triangles && len(p.Geometry.Indices) > 0 && !p.KeepTextures
				continue
			}
			set := atlasSet(p)
			if s.joining().Pooled[original] {
				d.pool(p, m)
				set = 0
			}
			stripLook(p)
			key := drawCall(p, set)
			if byCall[key] == nil {
				byCall[key] = &batch{Primitive: p, like: cmp.Or(p.Material, scene.DefaultMaterial()), set: set}
				kept = append(kept, p)
				batches = append(batches, byCall[key])
			}
			b := byCall[key]
			b.sources = append(b.sources, original)
			pieces[b] = append(pieces[b], p.Geometry)
		}
		for b, geometry := range pieces {
			if len(geometry) > 1 {
				b.Geometry = mesh.Join(geometry...)
			}
			d.sources[b.Primitive] = shapeOf(b.sources)
		}
		m.Primitives = kept
	}
	d.normalsAdded = d.normalsAdded && keptAny // Maps take the place of the others' normals.
	if keptAny {
		d.findings.Add(fault.MaterialKept, "materials that tile, have masks, variants or extension maps, "+
			"or whose look changes, keep their own textures")
	}
	return batches
}

// restore gives a batch that lost no face its source's geometry back, if maps would add nothing to it. It reports whether it did.
func (s *search) restore(b *batch) bool {
	source := b.sources[0]
	textured := source.Material != nil && len(source.Material.Textures) > 0
	asked := s.settings.GetTextures() == recipe.TexturesBake
	if asked || textured || b.Pooled || b.wraps != nil || len(b.sources) > 1 || source.Geometry.Triangles() != b.Geometry.Triangles() {
		return false
	}
	b.Geometry = new(*source.Geometry)
	return true
}

// lookOf returns a batch's sources in their own space. It is the gate's model where that is the same, whose tree is built already.
func (r *reducer) lookOf(b *batch) (*shade.Model, error) {
	var looks []*scene.Primitive
	for _, p := range b.sources {
		looks = append(looks, lookToBake(p, isNamed(p.Material) && !b.Pooled))
	}
	if b.wraps != nil {
		looks = nil
		for _, p := range b.wraps {
			looks = append(looks, lookToBake(p, false))
		}
	}
	if b.Pooled {
		looks = b.dimmed(looks)
	}
	if shown := r.shown; len(shown) == 1 && shown[0].World == mesh.Identity() && !shown[0].Deforms() {
		if slices.Equal(looks, shown[0].Mesh.Primitives) {
			return r.reference.Model(), nil
		}
	}
	return shade.NewModel([]scene.Instance{{Mesh: &scene.Mesh{Primitives: looks}, World: mesh.Identity()}}, r.images)
}
