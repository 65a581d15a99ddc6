package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/format/formats"
)

// A Listing holds the paths under a folder of sources, with forward slashes and in order.
type Listing struct {
	Files, Folders []string
	// Links lead to folders, and are not followed.
	Links []string
}

// IsIgnored reports whether a file or folder of some name holds no sources, wherever it is.
func IsIgnored(name string) bool {
	return filename.IsLitter(name) || name == "node_modules"
}

// List lists the sources, less the output folder if that is among them. It fails if a folder cannot be read,
// since the models in that would seem to be gone.
func List(ctx context.Context, sources, output string) (*Listing, error) {
	l := &Listing{}
	files := os.DirFS(sources)
	written, _ := os.Stat(output) // It may not be there yet.
	return l, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			info, _ := entry.Info() // Reading it will fail too.
			if name != "." && (IsIgnored(entry.Name()) || os.SameFile(info, written)) {
				return fs.SkipDir
			}
			l.Folders = append(l.Folders, name)
		case IsIgnored(entry.Name()):
		case entry.Type() == fs.ModeSymlink && isFolder(files, name):
			l.Links = append(l.Links, name)
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
			l.Files = append(l.Files, name)
		}
		return ctx.Err()
	})
}

func isFolder(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.IsDir()
}

// Models returns the files whose endings are those of sources.
func (l *Listing) Models() []string {
	endings := formats.Endings()
	return slices.DeleteFunc(slices.Clone(l.Files), func(name string) bool { return !slices.Contains(endings, ending(name)) })
}

func ending(name string) string { return strings.ToLower(path.Ext(name)) }

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
