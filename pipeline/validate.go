package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// Validate measures a source, as it is, against a recipe's budgets, and
// estimates what baking it would give. A source that is over budget is no error.
func Validate(ctx context.Context, source Source, opt Options) (*voxkilnv1.Report, error) {
	recipe, err := Profiles{}.Resolve(opt.Recipe)
	if err != nil {
		return nil, err
	}
	own := opt
	if opt.Against != nil { // The model is a result, which has been placed already.
		own.Recipe = proto.CloneOf(recipe)
		own.Recipe.Scale, own.Recipe.Up, own.Recipe.Forward, own.Recipe.Height, own.Recipe.Ground = nil, nil, nil, nil, nil
	}
	j, err := run(ctx, source, own, preparing)
	if err != nil {
		return nil, err
	}
	report := &voxkilnv1.Report{Source: j.described, Recipe: recipe, WithinBudget: true, Estimate: &voxkilnv1.Estimate{}}
	budgets := j.meshBudgets(j.cost)
	if j.voxels != nil {
		budgets = []budget{budgets[1], j.voxelBudget(float64(j.described.GetVoxels()))}
	}
	if opt.Against != nil {
		if report.Quality, err = j.compareWith(ctx, opt); err != nil {
			return nil, err
		}
		budgets = append(budgets, damageLimits(report.Quality, mostColourError)...)
	}
	for _, b := range budgets {
		passed := j.enforce("the model", []budget{b}) == nil
		report.Checks = append(report.Checks, &voxkilnv1.Check{Name: b.name, Figure: b.figure, Limit: b.limit, Passed: passed})
		report.WithinBudget = report.WithinBudget && passed
	}
	if reducing(j) {
		j.estimateMesh(report.Estimate)
	}
	if voxelising(j) {
		err = j.estimateVoxels(ctx, report.Estimate)
	}
	if voxels := report.Estimate.GetVoxels(); voxels > float64(j.recipe.GetMaxVoxels()) && !j.recipe.GetFitResolution() {
		j.findings.Add(fault.DensityTooHigh, "a bake would make about %.3g voxels, and fail at %d: lower the density, or set fit-resolution", voxels, j.recipe.GetMaxVoxels())
	}
	report.Findings = j.findings
	return report, err
}

func (j *job) estimateVoxels(ctx context.Context, e *voxkilnv1.Estimate) error {
	// A file has a palette and a scene graph, and then four bytes a voxel.
	const fileBytes, voxelBytes = 1250, 4
	source, asked, err := j.voxelSource(false)
	if err != nil {
		return err
	}
	voxels, err := source.estimate(ctx, asked)
	if errors.Is(err, voxelize.ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	size := fileBytes + voxelBytes*voxels
	if j.inParts() {
		// Each part is written again on its own, and a variant's is taken to be of average size.
		r, err := source.outline()
		if err != nil {
			return err
		}
		parts := float64(max(1, len(r.parts)+len(r.merged)))
		files := parts
		for _, v := range j.recipe.Variants {
			touched := map[string]bool{}
			for _, op := range v.Operations {
				for _, name := range op.Parts {
					if _, err := r.variantPart(name); err != nil {
						return err
					}
					touched[name] = true
				}
			}
			files += float64(len(touched))
		}
		size += files * (fileBytes + voxelBytes*voxels/parts)
	}
	e.Voxels, e.VoxelSizeBytes = &voxels, new(math.Round(size))
	return nil
}

// compareWith runs the quality gate on the job's own source, as the result of another.
func (j *job) compareWith(ctx context.Context, opt Options) (*voxkilnv1.Quality, error) {
	opt.Progress, opt.Timed = nil, nil
	original, err := run(ctx, *opt.Against, opt, preparing)
	if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok {
		failure.Message = fmt.Sprintf("the source %q: %s", opt.Against.Name, failure.Message)
	}
	if err != nil {
		return nil, err
	}
	if j.voxels != nil || original.voxels != nil {
		return nil, recipeErrorf("against compares two meshes: give model.glb or blocks.glb, and the mesh that it was made from")
	}
	if err := original.takeReference(); err != nil {
		return nil, err
	}
	q, _, err := original.judge(j.scene, mostColourError)
	return q, err
}

// estimateMesh scales the welded geometry by the share of its faces that would stay.
func (j *job) estimateMesh(e *voxkilnv1.Estimate) {
	// The JSON of a node, a primitive and a channel takes about this many bytes.
	const nodeText, primitiveText, channelText = 150, 700, 200
	drawn := drawnTriangles(j.scene)
	triangles := min(drawn, int(j.recipe.GetTargetFaces()))
	textured := j.recipe.GetTextures() != texturesNone

	coloured := len(j.scene.Images()) > 0 || len(j.scene.Materials()) > 1
	var data float64
	text := float64(nodeText * len(j.scene.Nodes()))
	for _, m := range j.scene.Meshes() {
		for _, p := range m.Primitives {
			data += float64(geometryBytes(p, textured)) * float64(triangles) / float64(drawn)
			text += primitiveText
			coloured = coloured || p.Geometry.Attribute(mesh.Color) != nil
		}
	}
	for _, clip := range j.scene.Clips {
		for _, c := range clip.Channels {
			data, text = data+float64(4*len(c.Sampler.Values)), text+channelText
		}
	}
	file, gpu := data+text, data
	// Only a bake can tell which mode wins. Maps tend to where most of the faces go.
	if mode := j.recipe.GetTextures(); mode == texturesBake || mode == texturesAuto && drawn > 2*triangles {
		// Seams add vertices, and two maps take about two bits a texel each.
		const bakedFace, texelBytes = 44, 0.5
		side := j.largestAtlas(triangles)
		maps := 2 * float64(imaging.Header{Width: side, Height: side}.GPUBytes())
		file, gpu = text+bakedFace*float64(triangles)+texelBytes*float64(side*side), bakedFace*float64(triangles)+maps
		if mode == texturesAuto && !coloured { // It gains a normal map, or none at all, and its source lies between.
			gpu = min(gpu, float64(j.cost.GPUBytes))
		}
		textured = false
	}
	for _, image := range j.scene.Images() {
		if scale := min(1, float64(j.recipe.GetMaxTextureSize())/float64(max(image.Width, image.Height))); textured {
			file += float64(len(image.Data)) * scale * scale
			gpu += float64(image.GPUBytes()) * scale * scale
		}
	}
	// A bake shrinks its result to the budgets, and a reduced one to its source's bytes.
	if file, gpu = min(file, float64(j.recipe.GetMaxBytes())), min(gpu, j.recipe.GetMaxGpuBytes()); drawn > triangles {
		file = min(file, float64(j.sourceBytes()))
	}
	e.Triangles, e.MeshSizeBytes, e.GpuBytes = new(uint32(triangles)), new(math.Round(file)), new(math.Round(gpu))
}

func geometryBytes(p *scene.Primitive, textured bool) int {
	vertex := 12
	for _, a := range p.Geometry.Attributes {
		switch {
		case strings.HasPrefix(a.Name, "JOINTS_"):
			vertex += a.Width
		case strings.HasPrefix(a.Name, "COLOR_"):
			vertex += 2 * a.Width
		case strings.HasPrefix(a.Name, "TEXCOORD_") && !textured: // A colour takes its place.
			vertex += 6
		default:
			vertex += 4 * a.Width
		}
	}
	return vertex*len(p.Geometry.Positions) + 2*len(p.Geometry.Indices)
}
