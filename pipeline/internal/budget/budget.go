// Package budget compares the figures of a file with a recipe's limits.
package budget

import (
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The names of the checks, as a report has them.
const (
	Faces       = "faces"
	FewestFaces = "fewestFaces"
	FileBytes   = "fileBytes"
	GPUBytes    = "gpuBytes"
	TextureSize = "textureSize"
	DrawCalls   = "drawCalls"
	VoxelCount  = "voxels"
	PartCount   = "parts"
)

// A Check is one figure of a file and its limit.
type Check struct {
	// Name is for reports, and Unit for messages.
	Name, Unit    string
	Figure, Limit float64
	Remedy        string
	// Fixes are offered after that of raising the limit.
	Fixes []*voxkilnv1.Fix
	// Advice is a check that only warns.
	Advice bool
}

// Holds reports whether the figure is within its limit.
func (c Check) Holds() bool { return c.Figure <= c.Limit }

// Failure refuses a file that breaks the limit.
func (c Check) Failure(file string) error {
	f := fault.New(voxkilnv1.ReasonOverBudget, c.Remedy, "%s has %s %s, over the budget of %s",
		file, figures.Count(c.Figure), c.Unit, figures.Count(c.Limit))
	f.Figure, f.Limit = &c.Figure, &c.Limit
	return fault.WithFixes(f, slices.Concat([]*voxkilnv1.Fix{c.raised()}, c.Fixes)...)
}

// Mesh returns the checks of a GLB. The remedies suit the source that it was made from, which may be nil.
func Mesh(r *voxkilnv1.Recipe, cost scene.Cost, source *scene.Scene) []Check {
	var packed, compressed, joined []*voxkilnv1.Fix
	larger := "raise --max-bytes"
	if r.GetCompress() == recipe.CompressNone && recipe.Loads(r, recipe.ExtMeshopt) {
		larger += ", or add --compress meshopt"
		packed = append(packed, fault.Set(&voxkilnv1.Recipe{Compress: new(recipe.CompressMeshopt)}))
	}
	roomier := "raise --max-gpu-bytes"
	if cost.TextureSize > 0 && r.GetImageFormat() != recipe.ImagesKTX2 && recipe.Loads(r, recipe.ExtKTX2) {
		roomier += ", or add --image-format ktx2"
		compressed = append(compressed, fault.Set(&voxkilnv1.Recipe{ImageFormat: new(recipe.ImagesKTX2)}))
	}
	if !r.GetJoin() {
		joined = append(joined, fault.Set(&voxkilnv1.Recipe{Join: new(true)}))
	}
	if source != nil {
		if clips := artifact.EncodingFor(r).ClipBytes(source); clips > int(r.GetMaxBytes())/2 {
			larger += fmt.Sprintf("; its clips take about %s bytes, so export fewer, or raise --keyframe-tolerance", figures.Count(clips))
		}
	}
	size := Bytes(r, cost.FileBytes, larger)
	size.Fixes = packed
	return []Check{
		FaceCount(r, cost.Triangles),
		size,
		{
			Name: GPUBytes, Unit: "bytes in GPU memory", Remedy: roomier, Fixes: compressed,
			Figure: float64(cost.GPUBytes), Limit: r.GetMaxGpuBytes(),
		},
		{
			Name: TextureSize, Unit: "pixels along a texture", Remedy: "raise --max-texture-size",
			Figure: float64(cost.TextureSize), Limit: float64(r.GetMaxTextureSize()),
		},
		{
			Name: DrawCalls, Unit: "draw calls", Remedy: fewerCalls(r), Fixes: joined,
			Figure: float64(cost.DrawCalls), Limit: float64(r.GetMaxDrawCalls()), Advice: !r.GetStrict(),
		},
	}
}

func fewerCalls(r *voxkilnv1.Recipe) string {
	if r.GetJoin() {
		return "raise max-draw-calls in the recipe, or undo what keeps parts apart, which the KEPT_APART findings give when strict is off"
	}
	return "add --join, or raise max-draw-calls in the recipe"
}

// FaceCount returns the check of a mesh's drawn triangles.
func FaceCount(r *voxkilnv1.Recipe, faces int64) Check {
	return Check{Name: Faces, Unit: "faces", Figure: float64(faces), Limit: float64(r.GetMaxFaces()), Remedy: "raise --faces"}
}

// Bytes returns the check of any file's size.
func Bytes(r *voxkilnv1.Recipe, size int64, remedy string) Check {
	return Check{Name: FileBytes, Unit: "bytes", Figure: float64(size), Limit: float64(r.GetMaxBytes()), Remedy: remedy}
}

// Voxels returns the check of a voxel file's count.
func Voxels(r *voxkilnv1.Recipe, voxels float64) Check {
	return Check{Name: VoxelCount, Unit: "voxels",
		Figure: voxels, Limit: float64(r.GetMaxVoxels()), Remedy: "raise max-voxels in the recipe"}
}

// Enforce fails on the first check that is broken, and records broken advice.
func Enforce(file string, checks []Check, findings *fault.Findings) error {
	for _, c := range checks {
		switch {
		case c.Holds():
		case c.Advice:
			findings.Add(fault.ManyDrawCalls, "%s has %s %s, more than the %s advised: %s",
				file, figures.Count(c.Figure), c.Unit, figures.Count(c.Limit), c.Remedy)
		default:
			return c.Failure(file)
		}
	}
	return nil
}
