package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/obj"
	"github.com/voxkiln/voxkiln/internal/format/ply"
	"github.com/voxkiln/voxkiln/internal/format/stl"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

func (j *job) read(ctx context.Context) error {
	source := j.source
	if source.Size <= 0 {
		return fault.Malformed("copy or export the file again", "the file is empty")
	}
	if limit := min(j.limits.SourceBytes, math.MaxUint32); source.Size > limit {
		return fault.Limit("the size of the source in bytes", source.Size, limit, "split the model, or raise --limit-source-bytes")
	}

	described := &voxkilnv1.Source{Name: strings.ToValidUTF8(source.Name, "\uFFFD"), SizeBytes: uint32(source.Size)}
	if err := j.decode(ctx, format.Input{Data: source.Data, Size: source.Size, Files: source.Files, Limits: j.limits}, source.Name, true); err != nil {
		return err
	}
	// Decoding keeps every core busy, and the next stages do not.
	j.beside("read", func() (err error) {
		described.Sha256, err = hash(ctx, source)
		return err
	})
	described.Triangles, described.Vertices = uint32(j.cost.Triangles), uint32(j.cost.Vertices)
	described.GpuBytes, described.DrawCalls = float64(j.cost.GPUBytes), uint32(j.cost.DrawCalls)
	j.described = described
	if j.voxels != nil {
		j.described.Voxels = new(uint32)
		for _, g := range j.voxels.Opening() {
			*j.described.Voxels += uint32(g.Count())
		}
	}
	return nil
}

const glbMagic = "glTF"

func headOf(data io.ReaderAt, size int64) ([]byte, error) {
	return format.ReadAll(io.NewSectionReader(data, 0, min(size, 1<<16)))
}

// opensWithComments reports whether a file may be an OBJ whose first vertex lies beyond its head.
func opensWithComments(head []byte, size int64, name string) bool {
	return strings.EqualFold(path.Ext(name), ".obj") && size > int64(len(head)) && bytes.Contains(head, []byte("#")) && !bytes.ContainsRune(head, 0)
}

// decode tells a file's format by its content. Only a binary STL with a wrong count,
// and an OBJ that opens with pages of comments, have nothing but their names to go by.
func (j *job) decode(ctx context.Context, in format.Input, name string, outermost bool) (err error) {
	head, err := headOf(in.Data, in.Size)
	if err != nil {
		return err
	}
	var read func(context.Context, format.Input, *fault.Findings) (*scene.Scene, scene.Cost, error)
	switch {
	case outermost && isZip(head):
		return j.readArchive(ctx, in)
	case vox.Sniff(head):
		return j.readVoxels(in)
	case format.Foreign(head, "") != nil:
		return format.Foreign(head, "")
	case stl.Sniff(head, in.Size) && !bytes.HasPrefix(head, []byte(glbMagic)):
		read = stl.Read
	case gltf.Sniff(head):
		read, j.fromGLTF = gltf.Read, true
	case ply.Sniff(head):
		read = ply.Read
	case obj.Sniff(head) && !isZip(head), opensWithComments(head, in.Size, name):
		read = obj.Read
	case strings.EqualFold(path.Ext(name), ".stl") && bytes.ContainsRune(head, 0) && !isZip(head):
		read = stl.Read
	default:
		return unreadable(head, name)
	}
	if j.scene, j.cost, err = read(ctx, in, &j.findings); err != nil {
		return err
	}
	if scale := vector(j.recipe.Scale, 1); scale != vector(nil, 1) {
		j.wrap("scaled", scene.Transform{Scale: &scale})
	}
	return nil
}

func showsVoxels(s *vox.Scene) error {
	if !slices.ContainsFunc(s.Objects, func(o *vox.Object) bool { return !o.Hidden }) {
		return fault.New(voxkilnv1.ReasonEmptyResult, "save it from MagicaVoxel with a model shown", "the file shows no voxels")
	}
	return nil
}

// shownBounds returns the box, in cells, around the voxels of some grids.
func shownBounds(grids []*voxelize.Grid) mesh.Box {
	box := mesh.EmptyBox()
	for _, g := range grids {
		if g.Count() > 0 {
			box = box.Union(g.Bounds())
		}
	}
	return box
}

func checkSpan(s *vox.Scene) error {
	for frame := range s.Objects[0].Frames {
		if size := shownBounds(s.Shown(frame)).Size(); max(size.X, size.Y, size.Z) > voxelize.MaxSide {
			return fault.Limit("the longest side in voxels", int64(max(size.X, size.Y, size.Z)), voxelize.MaxSide, "split the scene")
		}
	}
	return nil
}

func (j *job) readVoxels(in format.Input) error {
	data, err := format.ReadAll(io.NewSectionReader(in.Data, 0, in.Size))
	if err == nil {
		j.voxels, err = vox.ReadWithin(data, j.limits)
	}
	if err == nil {
		err = showsVoxels(j.voxels)
	}
	if err != nil {
		return err
	}
	j.cost.FileBytes = in.Size
	if !j.inParts() { // Parts are each resampled on their own, so only then may they lie further apart.
		if err := checkSpan(j.voxels); err != nil {
			return err
		}
	}
	for _, o := range j.voxels.Objects {
		if o.Hidden {
			j.findings.Add(fault.HiddenRemoved, "%s is hidden in the source, so it is no part of the asset", called("object", o.Name))
		}
	}
	if frames := len(j.voxels.Objects[0].Frames); frames > 1 {
		j.findings.Add(fault.FirstFrame, "%s has all %d frames of the animation, and the other files show the first", voxelsName, frames)
	}
	return nil
}

func hash(ctx context.Context, source Source) (string, error) {
	if source.SHA256 != "" {
		return source.SHA256, nil
	}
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
func unreadable(head []byte, name string) error {
	if err := format.Foreign(head, name); err != nil {
		return err
	}
	const model = "give a GLB, glTF, OBJ, PLY, STL or .vox model, or a zip of one"
	for _, kind := range []struct{ start, name, remedy string }{
		{"\x1f\x8b", "compressed with gzip", "unpack it; if it is a Blender file, export it as a GLB"},
		{"\x28\xb5\x2f\xfd", "compressed with Zstandard", "unpack it; if it is a Blender file, export it as a GLB"},
		{zipMagic, "a zip inside a zip", "unpack it, and give the model inside"},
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
