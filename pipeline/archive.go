package pipeline

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/obj"
	"github.com/voxkiln/voxkiln/internal/format/ply"
	"github.com/voxkiln/voxkiln/internal/format/stl"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/voxelize"
)

const zipMagic = "PK\x03\x04"

// modelEndings are in order of preference, for an archive that has one model in several formats.
var modelEndings = []string{".glb", ".gltf", ".obj", ".ply", ".stl", ".vox"}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipMagic)) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isVoxName(name string) bool { return strings.EqualFold(path.Ext(name), ".vox") }

// readArchive reads the one model in a zip, or its .vox files as the parts of a rig.
func (j *job) readArchive(ctx context.Context, in format.Input) error {
	archive, err := openArchive(in)
	if err != nil {
		return err
	}
	j.source.Files = archive
	limits := j.limits
	limits.DecodedBytes = limits.MostDecoded(in.Size) // What was compressed twice may not expand twice as far.
	models, err := j.chooseModels(archive)
	if err != nil {
		return err
	}
	assets := format.NewAssets(format.Input{Files: archive, Limits: limits}, &j.findings)
	defer assets.Close()
	if len(models) > 1 {
		return j.readPartFiles(assets, models)
	}
	data, err := assets.Open(models[0])
	if err != nil {
		return err
	}
	inner := format.Input{Data: data, Size: data.Size(), Files: archive, Dir: path.Dir(models[0]), Limits: limits}
	return fault.Within(j.decode(ctx, inner, models[0], false), "%q", models[0])
}

// openArchive checks a zip against the limits, and gives its entries names that can be looked up.
func openArchive(in format.Input) (*zip.Reader, error) {
	const again, deepest = "copy or make the archive again", 64
	archive, err := zip.NewReader(in.Data, in.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Such paths are harmless, as nothing is unpacked.
		return nil, fault.Malformed(again, "the zip is damaged or cut short: %v", err)
	}
	if count := int64(len(archive.File)); count > in.Limits.ArchiveEntries {
		return nil, fault.Limit("the number of entries in the archive", count, in.Limits.ArchiveEntries, "leave out what the model does not use, or raise --limit-archive-entries")
	}
	var unpacked float64
	var files []*zip.File
	sums, folders := map[string]uint32{}, map[string]bool{}
	for _, f := range archive.File {
		if !utf8.ValidString(f.Name) { // This is the format's own encoding, which Windows still writes.
			f.Name, _ = charmap.CodePage437.NewDecoder().String(f.Name)
		}
		name := strings.ReplaceAll(f.Name, `\`, "/")
		f.Name = path.Clean("/" + name)[1:]
		switch sum, seen := sums[f.Name]; {
		case f.Name == "" || strings.HasSuffix(name, "/") || f.Mode().IsDir() || seen && sum == f.CRC32:
			continue
		case seen:
			return nil, fault.Malformed(again, "the zip has two files named %.300q", f.Name)
		case strings.Count(f.Name, "/") > deepest:
			return nil, fault.Limit("the depth of the archive's folders", int64(strings.Count(f.Name, "/")), deepest, "move the files up")
		case f.Flags&1 != 0:
			return nil, fault.Unsupported("make it again with no password", "the zip is encrypted")
		case f.Method != zip.Store && f.Method != zip.Deflate:
			return nil, fault.Unsupported("make the zip again with Deflate, or give the unpacked folder", "%.300q is compressed by method %d, which voxkiln does not read", f.Name, f.Method)
		}
		for folder := path.Dir(f.Name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
		files, sums[f.Name], unpacked = append(files, f), f.CRC32, unpacked+float64(f.UncompressedSize64)
	}
	if limit := min(in.Limits.SourceBytes, in.Limits.MostDecoded(in.Size)); unpacked > float64(limit) {
		return nil, fault.Limit("the unpacked size of the archive in bytes", int64(min(unpacked, 1<<62)), limit, "leave out what the model does not use, or raise --limit-source-bytes and --limit-expansion")
	}
	archive.File = slices.DeleteFunc(files, func(f *zip.File) bool { return folders[f.Name] }) // Some tools write a folder as an empty file.
	return archive, nil
}

// chooseModels returns the one model of an archive, or the part files of a rig.
func (j *job) chooseModels(archive fs.FS) ([]string, error) {
	names, stamps := format.List(archive, math.MaxInt), VariantModels(j.recipe)
	rank := func(name string) int { return slices.Index(modelEndings, strings.ToLower(path.Ext(name))) }
	models := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rank(name) < 0 })
	if own := slices.DeleteFunc(slices.Clone(models), func(name string) bool { return slices.Contains(stamps, name) }); len(own) > 0 {
		models = own
	}
	if len(models) == 0 {
		return modelByContent(archive, names)
	}
	slices.SortStableFunc(models, func(a, b string) int { return rank(a) - rank(b) })
	switch n := len(models); {
	case isVoxName(models[0]):
		return models, nil
	case n > 2 && isVoxName(models[n-2]):
		return nil, fault.Unsupported("give the .vox files or the model on their own", "the archive or folder holds both a rig's .vox files and the model %q", models[0])
	case n > 1 && rank(models[0]) == rank(models[1]):
		return nil, fault.Unsupported("give each on its own, or register a folder of them with 'voxkiln import'", "the archive or folder holds %d models, such as %q and %q", n, models[0], models[1])
	}
	for _, other := range models[1:] {
		j.findings.Add(fault.ModelLeftOut, "%q was read, and %q was not; give that on its own to bake it", models[0], other)
	}
	return models[:1], nil
}

// modelByContent looks into the files of an archive, none of which has a model's ending.
func modelByContent(archive fs.FS, names []string) ([]string, error) {
	var refusal error
	var models []string
	head := make([]byte, 4096)
	for _, name := range names {
		file, err := archive.Open(name)
		if err != nil {
			continue // What cannot be read is no model.
		}
		n, _ := io.ReadFull(file, head)
		info, err := file.Stat()
		if err := errors.Join(err, file.Close()); err != nil {
			continue
		}
		switch head := head[:n]; {
		case format.Foreign(head, name) != nil || isZip(head):
			refusal = cmp.Or(refusal, fault.Within(unreadable(head, name), "%q", name))
		case vox.Sniff(head), bytes.HasPrefix(head, []byte(glbMagic)), ply.Sniff(head), obj.Sniff(head), stl.Sniff(head, info.Size()),
			bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && bytes.Contains(head, []byte(`"accessors"`)):
			models = append(models, name)
		}
	}
	switch len(models) {
	case 0:
		return nil, cmp.Or(refusal, fault.Unsupported("add a GLB, glTF, OBJ, PLY, STL or .vox file", "the archive or folder holds no model that voxkiln reads"))
	case 1:
		return models, nil
	}
	return nil, fault.Unsupported("give each on its own, or register a folder of them with 'voxkiln import'", "the archive or folder holds %d models, such as %q and %q", len(models), models[0], models[1])
}

// readPartFiles makes a part of each file, where that file has it, and pivoted on its origin.
func (j *job) readPartFiles(assets *format.Assets, names []string) error {
	j.voxels, j.cost.FileBytes = &vox.Scene{}, j.source.Size
	var grids []*voxelize.Grid
	left := assets.Limits
	for _, name := range names {
		g, err := j.readPartFile(assets, name, left)
		if err != nil {
			return fault.Within(err, "%q", name)
		}
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		j.voxels.Objects = append(j.voxels.Objects, &vox.Object{Name: stem, Frames: []*voxelize.Grid{g}})
		grids, left.Voxels, left.DecodedBytes = append(grids, g), left.Voxels-int64(g.Count()), left.DecodedBytes-int64(g.Count()+100*g.Bricks())
	}
	j.voxels.Palette = voxelize.SharePalette(255, grids...)
	return nil
}

func (j *job) readPartFile(assets *format.Assets, name string, limits Limits) (*voxelize.Grid, error) {
	section, err := assets.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := format.ReadAll(section)
	if err != nil {
		return nil, err
	}
	s, err := vox.ReadWithin(data, limits)
	if err == nil {
		err = showsVoxels(s)
	}
	if err == nil {
		err = checkSpan(s)
	}
	if err != nil {
		return nil, err
	}
	if len(s.Objects[0].Frames) > 1 {
		j.findings.Add(fault.FramesDropped, "only the first frame of the part %q was kept; save an animated rig as one file", name)
	}
	if slices.ContainsFunc(s.Objects, func(o *vox.Object) bool { return o.Hidden }) {
		j.findings.Add(fault.HiddenRemoved, "the hidden objects of %q are no part of the asset", name)
	}
	for _, properties := range s.Materials {
		if kind := properties["_type"]; kind != "" && kind != "_diffuse" {
			j.findings.Add(fault.DataLeftOut, "the part %q keeps its colours, but not its materials; save the rig as one file to keep them", name)
		}
	}
	return voxelize.Union(s.Opening()...)
}
