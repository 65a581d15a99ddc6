package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (j *job) read(ctx context.Context) error {
	source := j.source
	if source.Size <= 0 {
		return fault.Malformed("copy or export the file again", "the file is empty")
	}
	if limit := min(j.limits.SourceBytes, math.MaxUint32); source.Size > limit {
		return fault.Limit("the size of the source in bytes", source.Size, limit, "split the model, or raise --limit-source-bytes")
	}
	head := make([]byte, min(source.Size, 1024))
	if _, err := io.ReadFull(io.NewSectionReader(source.Data, 0, source.Size), head); err != nil {
		return err
	}
	if !gltf.Sniff(head) {
		return unreadable(head)
	}

	hashing, stop := context.WithCancel(ctx)
	var hasher errgroup.Group
	defer func() { stop(); _ = hasher.Wait() }()
	var sum string
	hasher.Go(func() (err error) {
		sum, err = hash(hashing, source)
		return err
	})
	var err error
	j.scene, j.cost, err = gltf.Read(ctx, gltf.Input{Data: source.Data, Size: source.Size, Files: source.Files, Limits: j.limits}, &j.findings)
	if err != nil {
		return err
	}
	if err := hasher.Wait(); err != nil {
		return err
	}
	j.described = &voxkilnv1.Source{
		Name: strings.ToValidUTF8(source.Name, "\uFFFD"), SizeBytes: uint32(source.Size), Sha256: sum,
		Triangles: uint32(j.cost.Triangles), Vertices: uint32(j.cost.Vertices),
		GpuBytes: float64(j.cost.GPUBytes), DrawCalls: uint32(j.cost.DrawCalls),
	}
	return nil
}

func hash(ctx context.Context, source Source) (string, error) {
	const step = 4 << 20
	sum, buffer := sha256.New(), make([]byte, 256<<10)
	for at := int64(0); at < source.Size && ctx.Err() == nil; at += step {
		if _, err := io.CopyBuffer(sum, io.NewSectionReader(source.Data, at, min(step, source.Size-at)), buffer); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), ctx.Err()
}

// unreadable refuses a file, and says what it is where its first bytes tell.
func unreadable(head []byte) error {
	const export, model = "export it as a GLB", "give a GLB or glTF 2.0 model"
	for _, kind := range []struct{ start, name, remedy string }{
		{"version https://git-lfs", "a Git LFS pointer", "run 'git lfs pull' to get the model itself"},
		{"Kaydara FBX", "an FBX model", export},
		{"; FBX", "an FBX model", export},
		{"PXR-USDC", "a USD model", export},
		{"#usda", "a USD model", export},
		{"BLENDER", "a Blender file", export},
		{"ply", "a PLY model", export},
		{"solid", "an STL model", export},
		{"VOX ", "a MagicaVoxel model", export},
		{"PK\x03\x04", "a zip archive", "unpack it, and give the model inside"},
		{"\x89PNG", "a PNG image", model},
		{"\xff\xd8\xff", "a JPEG image", model},
		{"<", "an HTML or XML page", model},
	} {
		if bytes.HasPrefix(head, []byte(kind.start)) {
			return fault.Unsupported(kind.remedy, "the file is %s, which voxkiln does not read", kind.name)
		}
	}
	return fault.Unsupported(model, "the file is not a model that voxkiln reads: it starts with %q", head[:min(len(head), 16)])
}
