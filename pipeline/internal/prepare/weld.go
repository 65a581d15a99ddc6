package prepare

import (
	"runtime"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// shedCopies merges the equal vertices of each large mesh that shares none, and reclaims their memory at once.
// That is most of the heap, which would otherwise grow beyond it.
func shedCopies(s *scene.Scene) {
	const manyVertices = 1 << 20
	shed := false
	for _, m := range s.Meshes() {
		primitives, _ := m.Surfaces()
		for _, p := range primitives {
			if vertices := len(p.Geometry.Positions); !p.Locked && vertices >= max(manyVertices, len(p.Geometry.Indices)) {
				p.Geometry, shed = mesh.MergeEqual(p.Geometry), true
			}
		}
	}
	if shed {
		runtime.GC()
	}
}

// Weld merges equal vertices, closes cracks and makes winding consistent, whether or not anything will be decimated.
// It refuses a scene that is then empty, or piled too deep.
func Weld(s *scene.Scene, limits recipe.Limits) (*scene.Scene, fault.Findings, error) {
	var findings fault.Findings
	shedCopies(s)
	total := s.Weld()
	if total.Snapped > 0 {
		findings.Add(fault.CracksClosed, "%s points were moved by under 0.001%% of their mesh's size to close cracks",
			figures.Count(total.Snapped))
	}
	if total.Degenerate > 0 {
		findings.Add(fault.DegenerateFaces, "%s triangles with two corners at one point were removed", figures.Count(total.Degenerate))
	}
	if total.Duplicate > 0 {
		findings.Add(fault.DuplicateFaces, "%s triangles that repeat another were removed", figures.Count(total.Duplicate))
	}
	if total.Turned > 0 {
		findings.Add(fault.FacesTurned, "%s triangles that faced the other way from their neighbours were turned over",
			figures.Count(total.Turned))
	}
	if s.Faces() == 0 {
		remedy := "export a mesh with faces, not only points, lines or empty nodes"
		if len(s.Clips) > 0 {
			remedy += "; if it is a character's motion, give the character's file, and name this one in --clips"
		}
		return nil, nil, fault.New(voxkilnv1.ReasonEmptyResult, remedy, "the model's default scene has no triangles")
	}
	return s, findings, checkOverdraw(s, limits)
}
