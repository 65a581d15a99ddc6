package pipeline

import (
	"context"
	"io"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Register measures a source and describes it as it is, in a manifest that is marked
// unbaked. A GLB that needs no other file is its own model.glb; any other source has no artifact.
func Register(ctx context.Context, source Source, opt Options) (*Result, error) {
	j, err := run(ctx, source, opt, []stage{preparing[0], {"measure", 1, always, (*job).register}})
	if err != nil {
		return nil, err
	}
	result := j.result(opt)
	result.Manifest.Unbaked, result.Manifest.SourceToAsset = true, nil
	return result, nil
}

func (j *job) register(context.Context) error {
	var magic [4]byte
	_, _ = j.source.Data.ReadAt(magic[:], 0) // The source has been read once already.
	// The reader's findings are about repairs, which this file has not had.
	whole := !slices.ContainsFunc(j.findings, func(f *voxkilnv1.Finding) bool { return f.Code == "TEXTURE_WITHOUT_IMAGE" })
	j.findings = nil
	for _, b := range j.meshBudgets(j.cost) {
		if !b.holds() && !b.advice {
			j.findings.Add(fault.OverBudget, "the source has %s %s, over the budget of %s; re-export it", comma(b.figure), b.unit, comma(b.limit))
		}
	}
	if string(magic[:]) != glbMagic || j.cost.FileBytes != j.source.Size || !whole {
		j.findings.Add(fault.NotLoadable, "the source is not one whole GLB, so there is nothing to load until it is baked")
		return nil
	}
	data, err := format.ReadAll(io.NewSectionReader(j.source.Data, 0, j.source.Size))
	if err == nil {
		a := meshArtifact(modelName, voxkilnv1.KindMesh, j.cost)
		a.Lod = new(uint32(0))
		j.publish(a, data)
	}
	return err
}
