package pipeline

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// surfaces returns the primitives of m that are triangles, and their geometry.
func surfaces(m *scene.Mesh) (primitives []*scene.Primitive, geometry []*mesh.Mesh) {
	for _, p := range m.Primitives {
		if p.Topology == scene.Triangles && len(p.Geometry.Indices) > 0 {
			primitives, geometry = append(primitives, p), append(geometry, p.Geometry)
		}
	}
	return primitives, geometry
}

// drawnTriangles counts the faces of the default scene.
func drawnTriangles(s *scene.Scene) int {
	parts, _ := partsOf(s.Instances())
	return mesh.Drawn(parts)
}

// weld runs whether or not anything is decimated.
func (j *job) weld(context.Context) error {
	meshes := j.scene.Meshes()
	stats := make([]mesh.WeldStats, len(meshes))
	parallel.Each(len(meshes), func(i int) {
		primitives, geometry := surfaces(meshes[i])
		geometry, stats[i] = mesh.Weld(geometry...)
		for k, p := range primitives {
			p.Geometry = geometry[k]
		}
	})
	var total mesh.WeldStats
	for _, s := range stats {
		total.Snapped += s.Snapped
		total.Degenerate += s.Degenerate
		total.Duplicate += s.Duplicate
	}
	if total.Snapped > 0 {
		j.findings.Info("CRACKS_CLOSED", "%s points were moved by under 0.001%% of their mesh's size to close cracks", comma(total.Snapped))
	}
	if total.Degenerate > 0 {
		j.findings.Info("DEGENERATE_FACES", "%s triangles with two corners at one point were removed", comma(total.Degenerate))
	}
	if total.Duplicate > 0 {
		j.findings.Info("DUPLICATE_FACES", "%s triangles that repeat another were removed", comma(total.Duplicate))
	}
	if drawnTriangles(j.scene) == 0 {
		return fault.New(voxkilnv1.ReasonEmptyResult, "export a mesh with faces, not only points, lines or empty nodes",
			"the model's default scene has no triangles")
	}
	return nil
}

// partsOf makes a part of each mesh, judged at the size of its largest instance.
func partsOf(instances []scene.Instance) (parts []mesh.Part, meshes []*scene.Mesh) {
	size := func(m *mesh.Matrix) float64 {
		return math.Hypot(math.Hypot(m[0], m[1]), m[2]) + math.Hypot(math.Hypot(m[4], m[5]), m[6]) + math.Hypot(math.Hypot(m[8], m[9]), m[10])
	}
	places := map[*scene.Mesh]int{}
	for _, in := range instances {
		at, seen := places[in.Mesh]
		if !seen {
			_, geometry := surfaces(in.Mesh)
			at, places[in.Mesh] = len(parts), len(parts)
			parts, meshes = append(parts, mesh.Part{Primitives: geometry}), append(meshes, in.Mesh)
		}
		part := &parts[at]
		if part.Instances++; size(&in.World) > size(&part.Transform) {
			part.Transform = in.World
		}
	}
	return parts, meshes
}

// decimate spends one face budget over the default scene. A game shows one scene
// at a time, so each of the others has the same budget.
func (j *job) decimate(ctx context.Context) error {
	if err := j.reduce(ctx, j.scene.Instances(), j.advance); err != nil {
		return err
	}
	shown := map[*scene.Mesh]bool{}
	for _, in := range j.scene.Instances() {
		shown[in.Mesh] = true
	}
	for _, other := range j.scene.Others {
		instances := (&scene.Scene{Roots: other.Roots}).Instances()
		if err := j.reduce(ctx, slices.DeleteFunc(instances, func(in scene.Instance) bool { return shown[in.Mesh] }), nil); err != nil {
			return err
		}
	}
	meshes := j.scene.Meshes()
	parallel.Each(len(meshes), func(i int) {
		primitives, _ := surfaces(meshes[i])
		for _, p := range primitives {
			// The order of translucent faces is part of their look.
			if !slices.ContainsFunc(p.Materials(), func(m *scene.Material) bool { return m.AlphaMode == scene.AlphaBlend }) {
				p.Geometry = mesh.Order(p.Geometry)
			}
		}
	})
	return nil
}

func (j *job) reduce(ctx context.Context, instances []scene.Instance, progress func(float64)) error {
	parts, meshes := partsOf(instances)
	target := int(j.recipe.GetTargetFaces())
	if mesh.Drawn(parts) <= target {
		return nil
	}
	parts, err := mesh.Decimate(ctx, parts, mesh.DecimateOptions{Triangles: target, Progress: progress})
	if err != nil {
		return err
	}
	if mesh.Drawn(parts) == 0 {
		return fault.New(voxkilnv1.ReasonEmptyResult, "raise --faces", "nothing is left of the model at %s faces", comma(target))
	}
	for i, m := range meshes {
		primitives, _ := surfaces(m)
		for k, p := range primitives {
			if p.Geometry = parts[i].Primitives[k]; p.Geometry.Triangles() == 0 {
				j.findings.Warn("PART_REMOVED", "a primitive of %s is too small to deserve any of %s faces, and was removed",
					called("mesh", m.Name), comma(target))
			}
		}
	}
	return nil
}
