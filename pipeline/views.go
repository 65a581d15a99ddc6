package pipeline

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/progress"
	"github.com/voxkiln/voxkiln/pipeline/internal/rig"
	"github.com/voxkiln/voxkiln/pipeline/internal/turntable"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Views draws opt.Shot of a source and of what was baked from it, and returns each view's PNG by its name.
// Of baked.Files it reads only those that the shot shows. The recipe is the manifest's, not opt's.
func Views(ctx context.Context, src Source, baked *Result, opt Options) ([]*voxkilnv1.View, map[string][]byte, error) {
	shot, err := recipe.ResolveShot(baked.Manifest, opt.Shot)
	if err != nil {
		return nil, nil, err
	}
	opt.Recipe = asSource(baked.Manifest.Recipe)
	if admit := opt.Admit; admit != nil {
		opt.Admit = func(memory int64) { admit(memory + turntable.Memory(shot)) }
	}
	r, err := newRunner(opt, viewing)
	if err != nil {
		return nil, nil, err
	}
	request := turntable.Request{Manifest: baked.Manifest, Files: baked.Files, Shot: shot, Limits: r.opt.Limits, Images: shade.NewImages()}
	if !recipe.ShowsImage(shot) {
		if request.Source, request.Images, err = drawnSource(ctx, r, src); err != nil {
			return nil, nil, err
		}
	}
	strips, err := run(ctx, r, stageDraw, func(stage progress.Stage) ([]turntable.Strip, fault.Findings, error) {
		strips, err := turntable.Draw(ctx, request, stage)
		return strips, nil, err
	})
	if err != nil {
		return nil, nil, err
	}
	var views []*voxkilnv1.View
	files := map[string][]byte{}
	for _, strip := range strips {
		views = append(views, strip.View)
		files[strip.Name] = strip.Data
	}
	return views, files, nil
}

// asSource returns a recipe that puts the source where the given one did, but at its own density and with no variant.
func asSource(r *voxkilnv1.Recipe) *voxkilnv1.Recipe {
	r = proto.CloneOf(r)
	r.Vpm, r.Resolution, r.FitResolution, r.Variants, r.Strict, r.Lods = nil, nil, nil, nil, nil, nil
	r.AutoLods = nil
	r.Outputs = []string{voxkilnv1.KindPreview}
	r.MaxVoxels = new(uint32(math.MaxInt32))
	return r
}

// drawnSource returns a source as pictures show it, and the cache for its images. Voxels become block meshes.
func drawnSource(ctx context.Context, r *runner, src Source) (*scene.Scene, *shade.Images, error) {
	p, err := load(ctx, r, src)
	if err != nil {
		return nil, nil, err
	}
	if p.Scene != nil {
		return p.Scene.Displayed(), p.images, nil
	}
	blocks, err := run(ctx, r, stageVoxelise, func(progress.Stage) (*scene.Scene, fault.Findings, error) {
		voxels, _, err := rig.Build(ctx, p.forVoxels(nil))
		if err != nil {
			return nil, nil, err
		}
		s, err := blocksOf(ctx, voxels, recipe.FrameRate(p.settings))
		return s, nil, err
	})
	return blocks, p.images, err
}

// blocksOf returns a rig with its parts and its clip, or as one coarser mesh if it is too fine to draw.
func blocksOf(ctx context.Context, voxels *rig.Result, frameRate float64) (*scene.Scene, error) {
	if s, err := voxels.Blocks(2*turntable.MostQuads, frameRate); s != nil && err == nil {
		return s, nil
	}
	g, err := voxels.Assembled()
	if err != nil {
		return nil, err
	}
	m, err := turntable.Blocks(ctx, g)
	return &scene.Scene{Roots: []*scene.Node{{Mesh: m}}}, err
}
