package pipeline

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func comma[N int | int64 | uint32 | float64](n N) string { return humanize.Comma(int64(n)) }

// A budget is one figure of a file and its limit.
type budget struct {
	// name is the check's, and unit is for messages.
	name, unit    string
	figure, limit float64
	remedy        string
	// advice is a budget that only warns.
	advice bool
}

func (b *budget) holds() bool { return b.figure <= b.limit }

func (b *budget) failure(file string) error {
	f := fault.New(voxkilnv1.ReasonOverBudget, b.remedy, "%s has %s %s, over the budget of %s", file, comma(b.figure), b.unit, comma(b.limit))
	f.Figure, f.Limit = &b.figure, &b.limit
	return f
}

func (j *job) hasKTX2() bool {
	return j.scene != nil && slices.ContainsFunc(j.scene.Images(), func(i *scene.Image) bool { return i.MIME == imaging.MIMEKTX2 })
}

func (j *job) meshBudgets(cost scene.Cost) []budget {
	r, larger := j.recipe, "raise --max-bytes"
	if r.GetCompress() == compressNone {
		larger += ", or add --compress meshopt"
	}
	if j.scene != nil && clipBytes(j.scene) > int(r.GetMaxBytes())/2 {
		larger += fmt.Sprintf("; its clips take about %s bytes, so export fewer, or raise --keyframe-tolerance", comma(clipBytes(j.scene)))
	}
	var fixed string
	if j.hasKTX2() {
		fixed = "; voxkiln cannot read or shrink KTX2 images, so export smaller ones, or PNG or JPEG"
	}
	return []budget{
		{"faces", "faces", float64(cost.Triangles), float64(r.GetMaxFaces()), "raise --faces", false},
		{"fileBytes", "bytes", float64(cost.FileBytes), float64(r.GetMaxBytes()), larger + fixed, false},
		{"gpuBytes", "bytes in GPU memory", float64(cost.GPUBytes), r.GetMaxGpuBytes(), "raise --max-gpu-bytes" + fixed, false},
		{"textureSize", "pixels along a texture", float64(cost.TextureSize), float64(r.GetMaxTextureSize()), "raise --max-texture-size" + fixed, false},
		{
			"drawCalls", "draw calls", float64(cost.DrawCalls), float64(r.GetMaxDrawCalls()),
			"join meshes and share materials, or raise max-draw-calls in the recipe", !r.GetStrict(),
		},
	}
}

// enforce fails on the first budget that is broken, and records broken advice.
func (j *job) enforce(file string, budgets []budget) error {
	for _, b := range budgets {
		switch {
		case b.holds():
		case b.advice:
			j.findings.Add(fault.ManyDrawCalls, "%s has %s %s, more than the %s advised", file, comma(b.figure), b.unit, comma(b.limit))
		default:
			return b.failure(file)
		}
	}
	return nil
}

func meshArtifact(name, kind string, cost scene.Cost) *voxkilnv1.Artifact {
	return &voxkilnv1.Artifact{
		Name: name, Kind: kind, Triangles: new(uint32(cost.Triangles)), Vertices: new(uint32(cost.Vertices)),
		GpuBytes: new(float64(cost.GPUBytes)), DrawCalls: new(uint32(cost.DrawCalls)), Requires: cost.Requires,
	}
}

// roundDigits removes the noise of a division, so that 32 is not 31.999999999999996.
func roundDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	return rounded
}
