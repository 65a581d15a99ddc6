package pipeline

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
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

func facesOf(instances []scene.Instance) (faces int) {
	for _, in := range instances {
		for _, p := range in.Mesh.Primitives {
			if p.Topology == scene.Triangles {
				faces += p.Geometry.Triangles()
			}
		}
	}
	return faces
}

// drawnTriangles counts the faces of the default scene.
func drawnTriangles(s *scene.Scene) int { return facesOf(s.Instances()) }

func weldAll(s *scene.Scene) (total mesh.WeldStats) {
	meshes := s.Meshes()
	stats := make([]mesh.WeldStats, len(meshes))
	parallel.Each(len(meshes), func(i int) {
		primitives, geometry := surfaces(meshes[i])
		geometry, stats[i] = mesh.Weld(geometry...)
		for k, p := range primitives {
			p.Geometry = geometry[k]
		}
	})
	for _, s := range stats {
		total.Snapped += s.Snapped
		total.Degenerate += s.Degenerate
		total.Duplicate += s.Duplicate
	}
	return total
}

// weld runs whether or not anything is decimated.
func (j *job) weld(context.Context) error {
	total := weldAll(j.scene)
	if total.Snapped > 0 {
		j.findings.Add(fault.CracksClosed, "%s points were moved by under 0.001%% of their mesh's size to close cracks", comma(total.Snapped))
	}
	if total.Degenerate > 0 {
		j.findings.Add(fault.DegenerateFaces, "%s triangles with two corners at one point were removed", comma(total.Degenerate))
	}
	if total.Duplicate > 0 {
		j.findings.Add(fault.DuplicateFaces, "%s triangles that repeat another were removed", comma(total.Duplicate))
	}
	if drawnTriangles(j.scene) == 0 {
		return fault.New(voxkilnv1.ReasonEmptyResult, "export a mesh with faces, not only points, lines or empty nodes",
			"the model's default scene has no triangles")
	}
	return nil
}
