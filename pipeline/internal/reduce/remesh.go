package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/remesh"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// remeshing returns the drafters that replace a rigid model with one skin around it all, and bake that.
// Which thin gaps a skin bridges depends on how its grid falls, so a finer one follows if the first is damaged.
func (r *reducer) remeshing() (groups [][]drafter) {
	for _, fineness := range []float64{1.2, 1.45} {
		groups = append(groups, []drafter{func(ctx context.Context, faces int) (*draft, error) {
			return r.wrapping(ctx, faces, int(fineness*min(max(math.Sqrt(float64(faces)), 14), 134)))
		}})
	}
	return groups
}

// wrapping makes the skin on a grid of that many cells along its longest side.
func (r *reducer) wrapping(ctx context.Context, faces, cells int) (*draft, error) {
	source, s := r.reference.Model(), r.scene
	unlike := func(p shade.Piece) bool {
		return !bakeable(p.Primitive) || behaviour(p.Material) != behaviour(source.Pieces[0].Material)
	}
	if faces >= source.Faces() || len(s.Clips)+len(s.Others) > 0 || r.settings.GetLockBorders() || r.settings.GetKeepHidden() ||
		slices.ContainsFunc(s.Instances(), scene.Instance.Deforms) || slices.ContainsFunc(source.Pieces, unlike) {
		return nil, nil
	}
	skin, err := remesh.Wrap(ctx, source.Positions, source.Indices, source.Tree(), cells)
	if err != nil {
		return nil, err
	}
	d := (&draft{Scene: s}).clone(faces, recipe.TexturesBake)
	for _, m := range d.Meshes() {
		m.Primitives = slices.DeleteFunc(m.Primitives, func(p *scene.Primitive) bool { return p.Topology == scene.Triangles })
	}
	p, name := &scene.Primitive{Geometry: skin}, scene.Label{Name: "remeshed"}
	d.Roots = append(d.Roots, &scene.Node{Label: name, Mesh: &scene.Mesh{Label: name, Primitives: []*scene.Primitive{p}}})
	d.findings.Add(fault.Remeshed, "the model fell apart at %s faces, so one new mesh wraps it all; its own nodes stay, empty",
		figures.Count(faces))
	if err := d.decimate(ctx, mesh.DecimateOptions{Triangles: faces, ShapeOnly: true}); err != nil || p.Geometry.Triangles() == 0 {
		return nil, err
	}
	return d, r.unwrap(ctx, d, []bakedPrimitive{{p, source}}, []texbake.Target{{Mesh: p.Geometry, Source: source, Scale: 1}})
}
