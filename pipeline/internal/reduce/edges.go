package reduce

import (
	"context"
	"slices"

	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// findEdges notes how each mesh of the detail shows in pictures from all around, so that drafts can keep its outlines.
// It leaves out those that deform, since one pose says little of their outlines.
func (s *search) findEdges(ctx context.Context, d *draft) error {
	views := effortOf(s.settings).edges
	if views.Pairs == 0 || d.sharesWithLevels() {
		return nil
	}
	defer s.stage.Time("edges")()
	defer d.Grow()()
	instances := slices.DeleteFunc(scene.Distinct(d.Shown()), func(in scene.Instance) bool { return in.Deforms() })
	for i := range slices.Backward(instances) { // Floats are finest near the origin.
		instances[i] = instances[i].From([3]float64(instances[0].World[12:]))
	}
	model, err := shade.NewModel(instances, s.images)
	if err != nil || model.Faces() == 0 {
		return err
	}
	edges, err := render.FindEdges(ctx, model, views)
	if err != nil {
		return err
	}
	places := map[*scene.Mesh]int{}
	for i, m := range d.Meshes() {
		places[m] = i
	}
	d.pictured = make([]mesh.Pictured, len(places))
	drawings := drawingsOf(model, instances)
	for i := range model.Pieces {
		piece := &model.Pieces[i]
		drawings[piece].to = &d.pictured[places[drawings[piece].Node.Mesh]]
		drawings[piece].addContrasts(piece.Primitive.Geometry, edges.Contrasts[piece.First:])
	}
	for _, o := range edges.Outlines {
		piece := model.PieceOf(o.Face)
		g := piece.Primitive.Geometry
		drawings[piece].addSighting(o, g.Positions[g.Indices[3*(int(o.Face)-piece.First)]])
	}
	return nil
}

// sharesWithLevels reports whether the draft has an artist's coarser levels. No picture shows
// those, and they stay in order only if they are weighed as the finest is.
func (d *draft) sharesWithLevels() bool {
	isLevel := func(p *scene.Primitive) bool { return p.Role == voxkilnv1.RoleLevel && p.Level == 0 }
	return slices.ContainsFunc(d.Meshes(), func(m *scene.Mesh) bool { return slices.ContainsFunc(m.Primitives, isLevel) })
}

// A drawing is the instance that draws a piece of a model, with the way back to its mesh's space.
type drawing struct {
	*scene.Instance
	back mesh.Matrix
	to   *mesh.Pictured
}

// drawingsOf relies on a model having the pieces of its instances in their order.
func drawingsOf(model *shade.Model, instances []scene.Instance) map[*shade.Piece]*drawing {
	drawings := map[*shade.Piece]*drawing{}
	next := 0
	for i := range instances {
		back, _ := instances[i].World.Inverse() // A flattened instance shows no face.
		for _, p := range instances[i].Mesh.Primitives {
			if next < len(model.Pieces) && model.Pieces[next].Primitive == p {
				drawings[&model.Pieces[next]] = &drawing{Instance: &instances[i], back: back}
				next++
			}
		}
	}
	return drawings
}

func (d *drawing) addContrasts(g *mesh.Mesh, byFace []float32) {
	byVertex := make([]float32, len(g.Positions))
	for corner, v := range g.Indices {
		byVertex[v] += byFace[corner/3]
	}
	for v, contrast := range byVertex {
		if contrast > 0 {
			d.to.Contrasts = append(d.to.Contrasts, mesh.Contrast{Vertex: g.Positions[v], Weight: contrast})
		}
	}
}

func (d *drawing) addSighting(o render.Outline, vertex mesh.Vec3) {
	origin := d.back.Point(mesh.Vec3{})
	d.to.Sightings = append(d.to.Sightings, mesh.Sighting{
		At: d.back.Point(o.At), Vertex: vertex, Sight: d.back.Point(o.Sight).Sub(origin), Out: d.back.Point(o.Out).Sub(origin),
		Weight: o.Contrast,
	})
}

// picturedByMesh returns what findEdges found for each of the draft's meshes.
func (d *draft) picturedByMesh() map[*scene.Mesh]mesh.Pictured {
	byMesh := map[*scene.Mesh]mesh.Pictured{}
	for i, m := range d.Meshes()[:len(d.pictured)] {
		byMesh[m] = d.pictured[i]
	}
	return byMesh
}

// joinPictured may use the spare room of a, which it returned before, and changes nothing of b.
func joinPictured(a, b mesh.Pictured) mesh.Pictured {
	if len(a.Contrasts) == 0 {
		return mesh.Pictured{Contrasts: slices.Clip(b.Contrasts), Sightings: slices.Clip(b.Sightings)}
	}
	return mesh.Pictured{Contrasts: append(a.Contrasts, b.Contrasts...), Sightings: append(a.Sightings, b.Sightings...)}
}
