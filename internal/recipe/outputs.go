package recipe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The main file of each output.
const (
	ModelFile     = "model.glb"
	VoxelsFile    = "voxels.vox"
	BlocksFile    = "blocks.glb"
	QubicleFile   = "voxels.qb"
	CollisionFile = "collision.glb"
	PreviewFile   = "preview.png"
)

// ImpostorFile is the last level of detail, unless that is in a chain.
const ImpostorFile = "impostor.glb"

// LevelFile returns the name that a file has at a level of detail, such as model.lod1.glb.
func LevelFile(name string, level int) string {
	if level == 0 {
		return name
	}
	return fmt.Sprintf("%s.lod%d%s", strings.TrimSuffix(name, path.Ext(name)), level, path.Ext(name))
}

// An Output is a kind of artifact that a recipe can ask for.
type Output struct {
	// Kind is its word in a recipe's outputs, and its artifacts' kind.
	Kind string
	File string
	// Stage is the one that makes it from a mesh.
	Stage string
	// Default outputs are made unless the recipe names others.
	Default bool
	// Summary returns the cells that follow an artifact's name and size in a table of results.
	Summary func(*voxkilnv1.Artifact) []string
}

// Outputs are in the order in which a manifest lists their artifacts.
var Outputs = []Output{
	{Kind: voxkilnv1.KindMesh, File: ModelFile, Stage: "reduce", Default: true, Summary: meshSummary},
	{Kind: voxkilnv1.KindImpostor, File: ImpostorFile, Stage: "impostor", Summary: meshSummary},
	{Kind: voxkilnv1.KindVoxels, File: VoxelsFile, Stage: "voxelise", Default: true, Summary: voxelSummary},
	{Kind: voxkilnv1.KindBlocks, File: BlocksFile, Stage: "voxelise", Summary: meshSummary},
	{Kind: voxkilnv1.KindQubicle, File: QubicleFile, Stage: "voxelise", Summary: voxelSummary},
	{Kind: voxkilnv1.KindCollision, File: CollisionFile, Stage: "collide", Summary: collisionSummary},
	{Kind: voxkilnv1.KindPreview, File: PreviewFile, Stage: "preview", Default: true, Summary: noSummary},
}

func meshSummary(a *voxkilnv1.Artifact) []string {
	return []string{
		figures.Count(a.GetTriangles()), figures.Count(a.GetVertices()), figures.Size(a.GetGpuBytes()), figures.Count(a.GetDrawCalls()),
	}
}

func voxelSummary(a *voxkilnv1.Artifact) []string {
	grid := strings.ReplaceAll(strings.Trim(fmt.Sprint(a.GetGrid()), "[]"), " ", " x ")
	return []string{fmt.Sprintf("%s in %s, at %.4g a metre", figures.Several(a.GetVoxels(), "voxel"), grid, a.GetVoxelsPerMetre())}
}

func collisionSummary(a *voxkilnv1.Artifact) []string {
	c := a.GetCollision()
	shapes := figures.Several(c.GetHulls()+c.GetBoxes()+c.GetMeshes(), "shape")
	return []string{fmt.Sprintf("%s, at a concavity of %.2g", shapes, c.GetConcavity())}
}

func noSummary(*voxkilnv1.Artifact) []string { return nil }

// OutputIndex returns the place of a kind in Outputs, or -1 for one of a later release.
func OutputIndex(kind string) int {
	return slices.IndexFunc(Outputs, func(o Output) bool { return o.Kind == kind })
}

// Wants reports whether a resolved recipe asks for a kind of output.
func Wants(r *voxkilnv1.Recipe, kind string) bool { return slices.Contains(r.Outputs, kind) }

// NeedsStage reports whether a resolved recipe asks for an output that the stage makes.
func NeedsStage(r *voxkilnv1.Recipe, stage string) bool {
	return slices.ContainsFunc(Outputs, func(o Output) bool { return o.Stage == stage && Wants(r, o.Kind) })
}

func outputKinds(chosen func(Output) bool) (kinds []string) {
	for _, o := range Outputs {
		if chosen(o) {
			kinds = append(kinds, o.Kind)
		}
	}
	return kinds
}
