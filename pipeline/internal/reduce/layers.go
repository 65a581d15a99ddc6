package reduce

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/geom/layers"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

// keepLayers moves reduced surfaces so that those which lay close in the source keep their order.
func (d *draft) keepLayers(ctx context.Context) error {
	var sheets []layers.Sheet
	for _, u := range usesOf(d.Shown()) {
		primitives, _ := u.largest.Mesh.Surfaces()
		for _, p := range primitives {
			source := d.sources[p]
			untouched := p.Locked || source.Triangles() == p.Geometry.Triangles()
			sheets = append(sheets, layers.Sheet{Source: source, Reduced: p.Geometry, ToWorld: u.largest.World, Locked: untouched})
		}
	}
	_, err := layers.Restore(ctx, sheets)
	return err
}

// sourcesOf returns the geometry in a source of each primitive of one of its clones.
func sourcesOf(clone, source *scene.Scene) map[*scene.Primitive]*mesh.Mesh {
	sources, originals := map[*scene.Primitive]*mesh.Mesh{}, source.Meshes()
	for p, place := range parts.Places(clone) {
		sources[p] = originals[place.Mesh].Primitives[place.Primitive].Geometry
	}
	return sources
}

// shapeOf returns the faces of some primitives as one mesh, with no attributes.
func shapeOf(primitives []*scene.Primitive) *mesh.Mesh {
	var shapes []*mesh.Mesh
	for _, p := range primitives {
		shapes = append(shapes, &mesh.Mesh{Positions: p.Geometry.Positions, Indices: p.Geometry.Indices})
	}
	if len(shapes) == 1 {
		return shapes[0]
	}
	return mesh.Join(shapes...)
}
