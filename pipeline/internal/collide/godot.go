package collide

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// embeds reports whether model.glb gets the shapes too, as nodes that Godot's importer turns into colliders.
func embeds(settings *voxkilnv1.Recipe) bool {
	return settings.GetEngine() == recipe.EngineGodot && recipe.Wants(settings, voxkilnv1.KindMesh)
}

// mostFaces is how many all generated shapes may have. In model.glb they leave most of its faces to the model.
func mostFaces(settings *voxkilnv1.Recipe) int {
	if embeds(settings) {
		return max(int(settings.GetMaxFaces())/4, boxFaces)
	}
	return int(settings.GetMaxFaces())
}

func mostShapes(settings *voxkilnv1.Recipe) int {
	if embeds(settings) {
		return min(int(settings.GetMaxHulls()), mostFaces(settings)/boxFaces)
	}
	return int(settings.GetMaxHulls())
}

// moreShapes is the remedy for too few.
func moreShapes(settings *voxkilnv1.Recipe) string {
	if mostShapes(settings) < int(settings.GetMaxHulls()) {
		return "raise --faces, of which the shapes in " + recipe.ModelFile + " may take a quarter"
	}
	return "raise --max-hulls"
}

func unknownToGodot(shapes []shape) []shape {
	return slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return s.inGodot })
}

// Leave returns the settings with the budgets that the embedded shapes leave for the model. The result may be nil.
func (r *Result) Leave(settings *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	if r == nil || len(r.embedded) == 0 {
		return settings, nil
	}
	faces, gpuBytes, fileBytes := r.embeddedCost()
	for _, c := range []budget.Check{
		budget.FaceCount(settings, faces),
		budget.Bytes(settings, fileBytes, "raise --max-bytes"),
		{
			Name: budget.GPUBytes, Unit: "bytes in GPU memory", Remedy: "raise --max-gpu-bytes",
			Figure: float64(gpuBytes), Limit: settings.GetMaxGpuBytes(),
		},
	} {
		if c.Figure++; !c.Holds() {
			c.Remedy += ", or lower --max-hulls"
			return nil, c.Failure(recipe.ModelFile + ", for its collision shapes alone,")
		}
	}
	left := proto.CloneOf(settings)
	*left.MaxFaces -= uint32(faces)
	*left.MaxBytes -= uint32(fileBytes)
	*left.MaxGpuBytes -= float64(gpuBytes)
	*left.TargetFaces = min(*left.TargetFaces, *left.MaxFaces)
	return left, nil
}

// embeddedCost is at least what the shapes add to model.glb.
func (r *Result) embeddedCost() (faces, gpuBytes, fileBytes int64) {
	const jsonPerShape, mostShortIndices, perEscapedByte = 640, 1<<16 - 1, 6
	for _, s := range r.embedded {
		perIndex := 2
		if len(s.geometry.Positions) >= mostShortIndices {
			perIndex = 4
		}
		faces += int64(s.geometry.Triangles())
		gpuBytes += int64(12*len(s.geometry.Positions) + perIndex*len(s.geometry.Indices))
		fileBytes += int64(jsonPerShape + perEscapedByte*len(s.name))
	}
	return faces, gpuBytes, fileBytes + gpuBytes
}

// Explain adds to the failure of a reduction that its budgets were those that Leave returned. The result may be nil.
func (r *Result) Explain(err error) error {
	if failure, failed := errors.AsType[*voxkilnv1.Failure](err); failed && r != nil && len(r.embedded) > 0 {
		faces, _, fileBytes := r.embeddedCost()
		failure.Message += fmt.Sprintf(" (collision shapes for Godot take a further %s and %s)",
			figures.Several(faces, "face"), figures.Size(fileBytes))
	}
	return err
}

// Embed adds the shapes to model.glb, if that is among the files and is to hold them.
func (r *Result) Embed(ctx context.Context, files []artifact.File) error {
	i := slices.IndexFunc(files, func(f artifact.File) bool { return f.Name == recipe.ModelFile })
	if len(r.embedded) == 0 || i < 0 {
		return nil
	}
	file, limits := &files[i], r.limits
	limits.Expansion = limits.DecodedBytes
	before, err := artifact.ReadGLB(ctx, file.Data, limits)
	if err != nil {
		return artifact.Unsound(ctx, file.Name, err)
	}
	r.attach(before.Scene)
	after, err := artifact.WriteGLB(ctx, file.Name, before.Scene, artifact.EncodingFor(r.settings), r.limits)
	if err != nil {
		return err
	}
	// Godot draws none of them, so the file's draw calls stay.
	checks := slices.DeleteFunc(budget.Mesh(r.settings, after.Cost, nil), func(c budget.Check) bool { return c.Name == budget.DrawCalls })
	if err := budget.Enforce(file.Name+", with its collision shapes,", checks, &fault.Findings{}); err != nil {
		return err
	}
	measured := after.File(file.Name, file.Kind)
	file.Data = after.Data
	file.Triangles, file.Vertices, file.GpuBytes = measured.Triangles, measured.Vertices, measured.GpuBytes
	for i, level := range file.Levels {
		level.Triangles = uint32(after.Scene.AtLevel(i).Faces())
	}
	return nil
}

// attach hangs each shape on the node that it follows, or else on the scene.
func (r *Result) attach(s *scene.Scene) {
	displayed := s.Displayed()
	displayed.Origin = r.origin
	defer func() { s.Origin = [3]float64{} }() // displayed may be s itself.
	nodes, worlds := s.Nodes(), displayed.Worlds()
	type anchor struct {
		node  *scene.Node
		world mesh.Matrix
	}
	anchors := map[string]anchor{}
	for i, n := range slices.Backward(displayed.Nodes()) {
		anchors[n.Name] = anchor{nodes[i], worlds[n]}
	}
	delete(anchors, "")
	for _, one := range r.embedded {
		name, geometry := one.name+"-"+recipe.GodotHull, *one.geometry
		if one.kind == recipe.CollisionMesh {
			name = one.name + "-" + recipe.GodotMesh
		}
		n, a := meshNode(name, &geometry), anchors[one.attachedTo]
		toLocal, invertible := a.world.Inverse()
		if a.node == nil || !invertible {
			if r.origin != [3]float64{} {
				n.Translation = &r.origin
			}
			s.Roots = append(s.Roots, n)
			continue
		}
		geometry.Positions = toLocal.AppendPoints(nil, geometry.Positions)
		if toLocal.Determinant() < 0 {
			geometry.Indices = turned(geometry.Indices)
		}
		a.node.Children = append(a.node.Children, n)
	}
}
