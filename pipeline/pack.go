package pipeline

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/obj"
	"github.com/voxkiln/voxkiln/internal/format/ply"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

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
// It reads the source, within the limits, if that may name any.
func SideFiles(ctx context.Context, source Source, limits Limits) ([]string, error) {
	if may, err := mayNameFiles(source); err != nil || !may {
		return nil, err
	}
	watched := &watchedFS{FS: source.Files}
	if source.Files != nil {
		source.Files = watched
	}
	_, err := run(ctx, source, Options{Limits: limits}, preparing[:1])
	return watched.opened, err
}

func mayNameFiles(source Source) (bool, error) {
	const jsonAt = 20
	head, err := headOf(source.Data, source.Size)
	switch {
	case err != nil || isZip(head):
		return false, err
	case bytes.HasPrefix(head, []byte(glbMagic)) && len(head) > jsonAt:
		text, err := format.ReadAll(io.NewSectionReader(source.Data, jsonAt, min(source.Size-jsonAt, int64(binary.LittleEndian.Uint32(head[12:])))))
		return bytes.Contains(text, []byte(`"uri"`)), err
	case ply.Sniff(head):
		return bytes.Contains(bytes.ToLower(bytes.ReplaceAll(head, []byte{0}, nil)), []byte("texturefile")), nil
	}
	return gltf.Sniff(head) || obj.Sniff(head) || opensWithComments(head, source.Size, source.Name), nil
}

// VariantModels returns the paths, from the source's folder, that a recipe's variants may take their shapes from.
func VariantModels(recipe *voxkilnv1.Recipe) (names []string) {
	for _, v := range recipe.GetVariants() {
		for _, op := range v.Operations {
			if path.Ext(op.GetModel()) != "" {
				names = append(names, path.Clean(strings.ReplaceAll(op.GetModel(), `\`, "/")))
			}
		}
	}
	return names
}

// Pack writes some files as a zip, which is a source, unless they are over the limits.
// Equal files give equal bytes. With no names, it takes all but the hidden ones.
func Pack(w io.Writer, files fs.FS, limits Limits, names ...string) error {
	if len(names) == 0 {
		names = format.List(files, math.MaxInt)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	most := limits.WithDefaults()
	if count := int64(len(names)); count > most.ArchiveEntries {
		return fault.Limit("the number of files", count, most.ArchiveEntries, "leave out what the model does not use, or raise --limit-archive-entries")
	}
	var size int64
	for _, name := range names {
		info, err := fs.Stat(files, name)
		if err != nil {
			return err
		}
		size += info.Size()
	}
	if size > most.SourceBytes {
		return fault.Limit("the size of the files in bytes", size, most.SourceBytes, "leave out what the model does not use, or raise --limit-source-bytes")
	}
	archive := zip.NewWriter(w)
	for _, name := range names {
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
