package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/imaging/png"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const viewFrames, viewSide = 16, 432

// Views draws turntables of a source and of what was baked from it, and returns each one's PNG by its name.
// Of baked.Files it reads only model.glb and voxels.vox. The recipe is the manifest's, not opt's.
func Views(ctx context.Context, source Source, baked *Result, opt Options) ([]*voxkilnv1.View, map[string][]byte, error) {
	// The source is shown where the recipe put it, but at its own density and with no variant.
	opt.Recipe = proto.CloneOf(baked.Manifest.Recipe)
	opt.Recipe.Vpm, opt.Recipe.Resolution, opt.Recipe.FitResolution, opt.Recipe.Variants = nil, nil, nil, nil
	opt.Recipe.Outputs, opt.Recipe.Strict, opt.Recipe.MaxVoxels = []string{outputPreview}, nil, new(uint32(math.MaxInt32))
	v := &viewer{baked: baked}
	j, err := run(ctx, source, opt, slices.Concat(preparing, []stage{
		{"voxelise", 2, voxelising, (*job).voxelise},
		{"draw", 20, always, func(j *job, ctx context.Context) error { return v.draw(ctx, j) }},
	}))
	if err != nil {
		return nil, nil, err
	}
	return v.views, j.files, nil
}

type viewer struct {
	baked *Result
	views []*voxkilnv1.View
}

// models returns the source, the mesh and the voxels, of which the last two may be nil.
func (v *viewer) models(ctx context.Context, j *job) (models [3]*shade.Model, err error) {
	var scenes [3]*scene.Scene
	if scenes[0], err = j.subject(ctx); err != nil {
		return models, err
	}
	for _, a := range v.baked.Manifest.Artifacts {
		switch data := v.baked.Files[a.Name]; {
		case v.baked.Manifest.Unbaked:
		case a.Name == modelName:
			scenes[1], _, err = gltf.Read(ctx, gltf.Input{Data: bytes.NewReader(data), Size: int64(len(data)), Limits: j.limits}, &fault.Findings{})
		case a.Name == voxelsName:
			scenes[2], err = j.placedVoxels(ctx, data, a.VoxelToAsset)
		}
		if err != nil {
			return models, fault.Within(err, "%s", a.Name)
		}
	}
	for i := 0; i < len(scenes) && err == nil; i++ {
		if scenes[i] != nil {
			models[i], err = shade.NewModel(scenes[i].Instances(), j.images)
		}
	}
	return models, err
}

// placedVoxels returns the blocks of a published .vox file, in the asset's metres.
func (j *job) placedVoxels(ctx context.Context, data []byte, voxelToAsset []float64) (*scene.Scene, error) {
	file, err := vox.Read(data, j.limits.Voxels)
	if err != nil {
		return nil, err
	}
	g, err := voxelize.Union(file.Opening()...)
	if err != nil {
		return nil, err
	}
	s, err := visibleBlocks(ctx, g)
	if err != nil {
		return nil, err
	}
	var toAsset mesh.Matrix
	copy(toAsset[:], voxelToAsset)
	toFile := mesh.Matrix{0: 1, 6: 1, 9: -1, 15: 1} // Reading has turned Z up into Y up.
	s.Roots = []*scene.Node{{Transform: scene.Transform{Matrix: new(toAsset.Mul(&toFile))}, Children: s.Roots}}
	return s, nil
}

func (v *viewer) draw(ctx context.Context, j *job) error {
	models, err := v.models(ctx, j)
	if err != nil {
		return err
	}
	source, result, voxels := models[0], models[1], models[2]
	around := render.Around(source.Positions)
	for _, m := range models[1:] {
		for i := 0; m != nil && i < len(m.Positions); i++ {
			around.Radius = max(around.Radius, m.Positions[i].Sub(around.Centre).Len())
		}
	}
	hottest := heatScale(v.baked.Manifest.Quality)
	views := []struct {
		name  string
		model *shade.Model
		paint render.Paint
	}{
		{"source", source, (*render.Frame).Shade}, {"result", result, (*render.Frame).Shade}, {"wireframe", result, render.ByPixel(render.Wireframe)},
		{"voxels", voxels, (*render.Frame).Shade}, {"error", result, heat(source, float32(hottest/100))},
	}
	for i, view := range views {
		if j.advance(float64(i) / float64(len(views))); view.model == nil {
			continue
		}
		file := png.Encode(render.Turntable(view.model, around, viewFrames, viewSide, view.paint))
		sum := sha256.Sum256(file)
		drawn := &voxkilnv1.View{Name: view.name, Sha256: hex.EncodeToString(sum[:]), SizeBytes: uint32(len(file)), Frames: viewFrames, Side: viewSide}
		if view.name == "error" {
			drawn.ScalePercent = &hottest
		}
		v.views, j.files[view.name] = append(v.views, drawn), file
	}
	return ctx.Err()
}

// heatScale returns a round percentage of the diagonal, some way over the mean gap.
func heatScale(q *voxkilnv1.Quality) float64 {
	if q == nil {
		return 2
	}
	steps := []float64{0.1, 0.2, 0.5, 1, 2, 5}
	at, _ := slices.BinarySearch(steps[:len(steps)-1], 6*q.MeanGapPercent)
	return steps[at]
}

// heat paints by the distance to the source: blue for none, through yellow, to red at a share of its diagonal.
func heat(source *shade.Model, share float32) render.Paint {
	ramp := [...]mesh.Vec3{{X: 0.04, Y: 0.16, Z: 0.7}, {X: 0.95, Y: 0.8, Z: 0.1}, {X: 0.8, Y: 0.02, Z: 0.02}}
	reach := share * mesh.Bounds(source.Positions).Size().Len()
	return render.ByPixel(func(f *render.Frame, pixel int) mesh.Vec3 {
		along := float32(2)
		if hit, found := source.Tree().Nearest(f.Point(pixel), mesh.Vec3{}, reach); found {
			along = 2 * hit.Distance / reach
		}
		from := min(1, int(along))
		along -= float32(from)
		if from == 0 {
			along *= along // Linear light would show the least error as yellow.
		}
		return ramp[from].Scale(1 - along).Add(ramp[from+1].Scale(along)).Scale(0.3 + 0.7*f.Clay(pixel))
	})
}
