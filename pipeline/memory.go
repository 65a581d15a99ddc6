package pipeline

import (
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/levels"
	"github.com/voxkiln/voxkiln/pipeline/internal/reduce"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// meshMemory estimates the bytes that a job takes for a scene that has just been read, beyond what any job does.
// The factors are measured by BenchmarkCostly and on the corpus, and include the collector's slack.
func meshMemory(s *scene.Scene, cost scene.Cost, settings *voxkilnv1.Recipe) int64 {
	if s == nil {
		return 0
	}
	const perNode, perInstance, perPrimitive = 4 << 10, 1 << 10, 48 << 10
	instances, primitives := 0, 0
	for m, copies := range s.Copies() {
		instances += copies * len(m.Primitives)
		primitives += len(m.Primitives)
	}
	if mustRefuse(instances, settings) {
		const perListed = 256
		return int64(perNode*len(s.Nodes())+perListed*instances) + arrayMemory(s, 0)
	}
	structure := faceMemory(s, cost, settings) + int64(perNode*len(s.Nodes())+perInstance*instances+perPrimitive*primitives)
	kept := min(1, float64(settings.GetTargetFaces())/float64(max(cost.Triangles, 1)))
	kept *= 1 + levels.Share(settings, int(min(cost.Triangles, int64(settings.GetTargetFaces()))))
	structure += joinMemory(s, cost, settings)
	if cost.Triangles > int64(settings.GetTargetFaces()) || kept > 1 {
		structure += reduce.EdgeMemory(settings) + reduce.OpenworkMemory(settings)
	}
	return structure + arrayMemory(s, kept) + imageMemory(s, settings) + collisionMemory(cost, settings)
}

// joinMemory is for the joined and the separated copy of what is drawn, and for the larger atlas that several images may need.
func joinMemory(s *scene.Scene, cost scene.Cost, settings *voxkilnv1.Recipe) (bytes int64) {
	const perFace, largerAtlas = 512, 128 << 20
	if !settings.GetJoin() {
		return 0
	}
	if len(s.Images()) > 1 {
		bytes = largerAtlas
	}
	return bytes + perFace*min(cost.Triangles, int64(settings.GetMaxFaces()))
}

// impostorMemory is for the frames and views, and for a further copy of every face in place with its tree.
func impostorMemory(cost scene.Cost, settings *voxkilnv1.Recipe) int64 {
	const frames, perTriangle = 48 << 20, 120
	if !carding(plan{settings: settings}) {
		return 0
	}
	return frames + perTriangle*cost.Triangles
}

// collisionMemory is for a bare copy of every face in place, its tree, and the search.
func collisionMemory(cost scene.Cost, settings *voxkilnv1.Recipe) int64 {
	const search, perTriangle = 64 << 20, 200
	if !colliding(plan{settings: settings}) {
		return 0
	}
	return search + perTriangle*cost.Triangles
}

// faceMemory counts the copies of a mesh by their vertices alone, which only voxelising puts in place.
func faceMemory(s *scene.Scene, cost scene.Cost, settings *voxkilnv1.Recipe) int64 {
	const perTriangle, perSparedVertex = 224, 32
	// The search for hidden faces holds each copy of what it looks at, which with these settings may be all. So does cutting into parts.
	if settings.GetRemoveHidden() || settings.GetLockBorders() || len(settings.Rules) > 0 || recipe.AsksForParts(settings) {
		return perTriangle * cost.Triangles
	}
	faces, vertices := shade.Spared(s.EachInstance())
	faces = max(0, faces-reduce.MostDetail(settings))
	return min(perTriangle*cost.Triangles, perTriangle*(cost.Triangles-int64(faces))+perSparedVertex*int64(vertices))
}

// mustRefuse reports whether a job is all but sure to end once it is prepared, as it has more parts than it may have faces.
func mustRefuse(instances int, settings *voxkilnv1.Recipe) bool {
	partsStay := len(settings.Rules) == 0 && !reduce.MayLoseParts(settings)
	return reducing(plan{settings: settings}) && partsStay && instances > int(settings.GetMaxFaces())
}

// arrayMemory goes by what was decoded, since accessors that are shared or sparse are small only in the file.
// kept is the share of the faces that the result has, in all its levels of detail.
func arrayMemory(s *scene.Scene, kept float64) int64 {
	var resting, morphs int
	for _, m := range s.Meshes() {
		for _, p := range m.Primitives {
			resting += 4 * (3*len(p.Geometry.Positions) + len(p.Geometry.Indices))
			for _, a := range p.Geometry.Attributes {
				if a.Target > 0 {
					morphs += 4 * len(a.Values)
				} else {
					resting += 4 * len(a.Values)
				}
			}
		}
	}
	// Morph targets are in every draft, in its ordered copy and in what is read back, and baking gives them normals.
	const perResting, perMorph, perKeptMorph, perClip = 2, 3, 10, 8
	return int64(perResting*resting+perClip*s.ClipBytes()) + int64((perMorph+perKeptMorph*kept)*float64(morphs))
}

func imageMemory(s *scene.Scene, settings *voxkilnv1.Recipe) int64 {
	// A pixel of the result is held shrunk, transformed for JPEG, and read back. A general decoder holds its own form of an image too.
	const perFileByte, perHeld, perKept, perUnstreamed = 2, 5, 8, 24
	images, side := s.Images(), budget.HeldSide(s, settings)
	var files, unstreamed int64
	for _, img := range images {
		files += int64(len(img.Data))
		if pixels := int64(img.Width) * int64(img.Height); pixels > unstreamed && !img.Encoded().Streams() {
			unstreamed = pixels
		}
	}
	kept := min(scene.Pixels(images, int(settings.GetMaxTextureSize())), int64(budget.GPUPixels(settings)))
	if settings.GetImageFormat() == recipe.ImagesKTX2 { // Four times the pixels fit, and each has mipmaps, a half and blocks too.
		kept = 2 * min(scene.Pixels(images, int(settings.GetMaxTextureSize())), 4*int64(budget.GPUPixels(settings)))
	}
	return perFileByte*files + perHeld*scene.Pixels(images, side) + perKept*kept + perUnstreamed*unstreamed
}
