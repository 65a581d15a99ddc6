// Package reduce brings a mesh within its budgets. For each level of detail it drafts the model
// in several ways, fits each draft to the bytes, has the gate judge it, and keeps the best.
package reduce

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	"github.com/voxkiln/voxkiln/pipeline/internal/progress"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Request is what a reduction works from. Reduce changes none of it.
type Request struct {
	// Scene has been prepared.
	Scene *scene.Scene
	// SourceBytes is what a reduced model should be no larger than.
	SourceBytes int
	Settings    *voxkilnv1.Recipe
	Limits      recipe.Limits
	Images      *shade.Images
}

// A Result is model.glb, and then each further level of detail.
type Result struct {
	Files []artifact.File
	// Finest is model.glb as a loader shows it.
	Finest *shade.Model
}

// A reducer holds what the searches for all levels share.
type reducer struct {
	scene     *scene.Scene
	reference *gate.Reference
	settings  *voxkilnv1.Recipe
	limits    recipe.Limits
	images    *shade.Images
	stage     progress.Stage
	// detail is what drafts start from: no finer than they can use, and without what is hidden.
	detail *draft
	// prefetched waits for the drawing of the reference, once that has begun.
	prefetched func()
}

// Reduce makes every mesh artifact, or fails with the budget or the damage that stands in the way.
// reference is the gate's view of the source.
func Reduce(ctx context.Context, request Request, reference *gate.Reference, stage progress.Stage) (*Result, fault.Findings, error) {
	r := &reducer{
		scene: request.Scene, reference: reference,
		settings: request.Settings, limits: request.Limits, images: request.Images, stage: stage,
	}
	ctx, stop := context.WithCancel(ctx)
	treeBuilt := parallel.Start(func() { r.reference.Model().Tree() })
	defer func() {
		stop()
		defer treeBuilt()
		if r.prefetched != nil {
			r.prefetched()
		}
	}()

	var result Result
	var findings fault.Findings
	levels := slices.Concat([]uint32{r.settings.GetTargetFaces()}, r.settings.Lods)
	above := byteLimits{request.SourceBytes, r.settings.GetMaxGpuBytes()}
	for lod, faces := range levels {
		s := search{reducer: r, file: recipe.ModelFile, above: "its source", target: int(faces), most: int(r.settings.GetMaxFaces())}
		if lod > 0 {
			s.file = fmt.Sprintf("model.lod%d.glb", lod)
			s.above = "the level above"
			s.most = s.target
		}
		s.progress = func(share float64) { stage.Advance((float64(lod) + share) / float64(len(levels))) }
		c, err := s.run(ctx, above)
		if err != nil {
			return nil, nil, err
		}
		findings.Take(c.findings)
		if err := budget.Enforce(s.file, budget.Mesh(r.settings, c.Cost, r.scene), &findings); err != nil {
			return nil, nil, err
		}
		file := c.File(s.file, voxkilnv1.KindMesh)
		file.Lod = new(uint32(lod))
		file.Textures = &c.textures
		file.Quality = c.quality
		result.Files = append(result.Files, file)
		result.Finest = cmp.Or(result.Finest, c.model)
		above = byteLimits{len(c.Data), float64(c.Cost.GPUBytes)}
	}
	return &result, findings, nil
}
