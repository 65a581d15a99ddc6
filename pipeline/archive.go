package pipeline

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/voxelize"
)

const zipMagic = "PK\x03\x04"

// modelEndings are in order of preference, for an archive that has one model in several formats.
var modelEndings = []string{".glb", ".gltf", ".obj", ".ply", ".stl", ".vox"}

// readArchive reads the one model in a zip, or its .vox files as the parts of a rig.
func (j *job) readArchive(ctx context.Context, in format.Input) error {
	archive, err := zip.NewReader(in.Data, in.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Such paths are harmless, as nothing is unpacked.
		return fault.Malformed("copy or make the archive again", "the zip is damaged or cut short: %v", err)
	}
	if count := int64(len(archive.File)); count > j.limits.ArchiveEntries {
		return fault.Limit("the number of entries in the archive", count, j.limits.ArchiveEntries, "leave out what the model does not use, or raise --limit-archive-entries")
	}
	var unpacked float64
	for _, f := range archive.File {
		if unpacked += float64(f.UncompressedSize64); f.Flags&1 != 0 {
			return fault.Unsupported("make it again with no password", "the zip is encrypted")
		}
	}
	if limit := min(j.limits.SourceBytes, j.limits.DecodedBytes(in.Size)); unpacked > float64(limit) {
		return fault.Limit("the unpacked size of the archive in bytes", int64(min(unpacked, 1<<62)), limit, "leave out what the model does not use, or raise --limit-source-bytes and --limit-expansion")
	}
	j.source.Files = archive
	models := modelsAmong(format.List(archive, 64*len(archive.File)+1))
	assets := format.NewAssets(format.Input{Files: archive, Limits: j.limits}, &j.findings)
	defer assets.Close()
	switch {
	case len(models) == 0:
		return fault.Unsupported("add a GLB, glTF, OBJ, PLY, STL or .vox file", "the archive or folder holds no model that voxkiln reads")
	case len(models) > 1 && strings.EqualFold(path.Ext(models[0]), ".vox"):
		return j.readPartFiles(assets, models)
	case len(models) > 1:
		return fault.Unsupported("give each on its own", "the archive or folder holds %d models, such as %q and %q", len(models), models[0], models[1])
	}
	data, err := assets.Open(models[0])
	if err != nil {
		return err
	}
	inner := format.Input{Data: data, Size: data.Size(), Files: archive, Dir: path.Dir(models[0]), Limits: j.limits}
	return fault.Within(j.decode(ctx, inner, models[0], false), "%q", models[0])
}

func modelsAmong(names []string) []string {
	for _, ending := range modelEndings {
		if found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.EqualFold(path.Ext(name), ending) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// readPartFiles makes a part of each file, where that file has it, and pivoted on its origin.
func (j *job) readPartFiles(assets *format.Assets, names []string) error {
	j.voxels, j.cost.FileBytes = &vox.Scene{}, j.source.Size
	var grids []*voxelize.Grid
	left := j.limits.Voxels
	for _, name := range names {
		g, err := readPartFile(assets, name, left)
		if err != nil {
			return fault.Within(err, "%q", name)
		}
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		j.voxels.Objects = append(j.voxels.Objects, &vox.Object{Name: strings.ToValidUTF8(stem, "\uFFFD"), Frames: []*voxelize.Grid{g}})
		grids, left = append(grids, g), left-int64(g.Count())
	}
	j.voxels.Palette = voxelize.SharePalette(255, grids...)
	return nil
}

func readPartFile(assets *format.Assets, name string, mostVoxels int64) (*voxelize.Grid, error) {
	section, err := assets.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := format.ReadAll(section)
	if err != nil {
		return nil, err
	}
	s, err := vox.Read(data, mostVoxels)
	if err == nil {
		err = showsVoxels(s)
	}
	if err != nil {
		return nil, err
	}
	g, err := voxelize.Union(s.Opening()...)
	if side, ok := errors.AsType[*voxelize.SideError](err); ok {
		err = fault.Limit("the longest side in voxels", side.Side, voxelize.MaxSide, "split the part")
	}
	return g, err
}

// A watchedFS notes the files that are opened.
type watchedFS struct {
	fs.FS
	opened []string
}

func (w *watchedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(w.FS, name) }
func (w *watchedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }

func (w *watchedFS) Open(name string) (fs.File, error) {
	w.opened = append(w.opened, name)
	return w.FS.Open(name)
}

// SideFiles returns the names, in source.Files, of the files that a source needs beside itself.
func SideFiles(ctx context.Context, source Source) ([]string, error) {
	watched := &watchedFS{FS: source.Files}
	if source.Files != nil {
		source.Files = watched
	}
	_, err := run(ctx, source, Options{}, preparing[:1])
	return watched.opened, err
}

// Pack writes some files as a zip, which is a source. Equal files give equal bytes.
// With no names, it takes all but the hidden ones.
func Pack(w io.Writer, files fs.FS, names ...string) error {
	if len(names) == 0 {
		names = format.List(files, int(DefaultLimits().ArchiveEntries)+2)
	}
	archive := zip.NewWriter(w)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(entry, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}
