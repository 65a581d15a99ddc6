package pipeline

import (
	"context"
	"io"
	"io/fs"

	"github.com/voxkiln/voxkiln/pipeline/internal/source"
)

// SideFiles returns the names, in src.Files, of the files that a source needs beside itself.
// It reads the source, within the limits, if that may name any.
func SideFiles(ctx context.Context, src Source, limits Limits) (names []string, err error) {
	err = attempt(stageRead, func() error {
		names, err = source.SideFiles(ctx, src.file(), limits.WithDefaults())
		return err
	})
	return names, err
}

// Pack writes some files as a zip, which is a source, unless they are over the limits.
// Equal files give equal bytes. With no names, it takes all but the hidden ones.
func Pack(w io.Writer, files fs.FS, limits Limits, names ...string) error {
	return source.Pack(w, files, limits.WithDefaults(), names...)
}
