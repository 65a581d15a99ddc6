package project

import (
	"archive/zip"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/format/formats"
)

// holdsNoModel reports whether a file is a zip of other things, such as textures, by the names in it.
// It is false for one that cannot be read, whose bake says why.
func holdsNoModel(file string) bool {
	if ending(filepath.Base(file)) != ".zip" {
		return false
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return false
	}
	defer archive.Close()
	// A bake looks into a file with no ending, and many a .schematic is Sponge's.
	endings := append(formats.Endings(), "", ".schematic")
	return !slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		name := strings.ReplaceAll(f.Name, `\`, "/")
		return !strings.HasSuffix(name, "/") && !filename.IsLitter(path.Base(name)) && slices.Contains(endings, ending(name))
	})
}

// dropOtherZips leaves out the zips that hold no model.
func (pl *planner) dropOtherZips() {
	noted := false
	pl.plan.Assets = slices.DeleteFunc(pl.plan.Assets, func(a *Asset) bool {
		other := holdsNoModel(filepath.Join(pl.Sources, a.Path))
		if other && !noted {
			pl.plan.notef("Zips that hold no model that voxkiln reads, such as %s, are passed over.", a.Path)
			noted = true
		}
		return other
	})
}
