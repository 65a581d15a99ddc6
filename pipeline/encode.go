package pipeline

import (
	"bytes"
	"context"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const modelName = "model.glb"

// encode writes the model, and holds it to its budgets as a loader would find it.
func (j *job) encode(ctx context.Context) error {
	data, err := gltf.Write(j.scene)
	if err != nil {
		return unsound(ctx, modelName, err)
	}
	_, cost, err := gltf.Read(ctx, gltf.Input{Data: bytes.NewReader(data), Size: int64(len(data)), Limits: j.limits}, &fault.Findings{})
	if err != nil {
		return unsound(ctx, modelName, err)
	}
	if err := j.enforce(modelName, j.meshBudgets(cost)); err != nil {
		return err
	}
	j.publish(&voxkilnv1.Artifact{
		Name: modelName, Kind: voxkilnv1.KindMesh,
		Triangles: new(uint32(cost.Triangles)), Vertices: new(uint32(cost.Vertices)),
		GpuBytes: new(float64(cost.GPUBytes)), DrawCalls: new(uint32(cost.DrawCalls)), Requires: cost.Requires,
	}, data)
	return nil
}

// unsound reports a file that voxkiln wrote and cannot read, which is never the source's fault.
func unsound(ctx context.Context, file string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(voxkilnv1.ReasonInternal, "report this as a bug, with the source file", "%s could not be written and read back: %v", file, err)
}
