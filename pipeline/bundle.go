package pipeline

import (
	"context"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// UploadLimits leave it to a service to say how large a source may be.
func UploadLimits() Limits {
	return Limits{
		SourceBytes:    math.MaxUint32,
		Triangles:      math.MaxInt32 / 3,
		ArchiveEntries: 1 << 20,
		ImageSide:      1 << 20,
		Pixels:         1 << 40,
	}
}

// Bundle returns a function that writes a model as a zip, with its side files and those that a recipe's clips and
// variants name, so that it can be baked elsewhere. It returns nil for a model that needs no other file.
func Bundle(ctx context.Context, src Source, r *voxkilnv1.Recipe, limits Limits) (pack func(io.Writer) error, _ error) {
	if src.Files == nil || strings.EqualFold(path.Ext(src.Name), ".zip") {
		return nil, nil
	}
	names, err := SideFiles(ctx, src, limits)
	if err != nil {
		return nil, err
	}
	for _, name := range VariantModels(r) {
		_, err := fs.Stat(src.Files, path.Join(src.Dir, name))
		if err == nil && fs.ValidPath(name) { // Otherwise it may be a part's name.
			names = append(names, path.Join(src.Dir, name))
		}
	}
	if len(names)+len(r.GetClips()) == 0 {
		return nil, nil
	}
	clips, err := ClipFiles(ctx, src, r, limits)
	if err != nil {
		return nil, err
	}
	top, names := belowCommonFolder(slices.Concat([]string{path.Join(src.Dir, src.Name)}, names, clips))
	files, err := fs.Sub(src.Files, top)
	return func(w io.Writer) error {
		if len(clips) > 0 || top != path.Clean(src.Dir) {
			return PackModel(w, files, limits, names[0], names[1:]...)
		}
		return Pack(w, files, limits, names...)
	}, err
}

// belowCommonFolder returns the lowest folder that holds some files, and their paths from there.
func belowCommonFolder(names []string) (top string, below []string) {
	top = path.Dir(names[0])
	for _, name := range names {
		for top != "." && !strings.HasPrefix(name, top+"/") {
			top = path.Dir(top)
		}
	}
	for _, name := range names {
		below = append(below, strings.TrimPrefix(name, top+"/"))
	}
	return top, below
}
