package format

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
)

// Find returns the paths in Files that a name or a pattern stands for, in order. A pattern takes only the files
// that are wanted. If it fits none from the model's folder, it takes those elsewhere whose paths end like it.
func (a *Assets) Find(named string, wanted func(name string) bool) ([]string, error) {
	if a.Files == nil {
		return nil, fault.Unsupported("give a zip of the model with those files",
			"it needs %.300q, and only the model itself was given", named)
	}
	pattern := recipe.ParsePathPattern(named)
	if pattern.Literal {
		if name, info := a.find(named); info != nil {
			return []string{name}, nil
		}
		return nil, a.notFound(named)
	}
	unwanted := func(name string) bool { return !wanted(name) || regular(a.Files, name) == nil }
	if found := slices.DeleteFunc(a.expand(pattern), unwanted); len(found) > 0 {
		return found, nil
	}
	if a.listing == nil {
		a.list()
	}
	var all []string
	for _, names := range a.listing {
		all = append(all, names...)
	}
	found := pattern.Ends(slices.DeleteFunc(all, func(name string) bool { return !wanted(name) }))
	if len(found) == 0 {
		return nil, fault.Malformed("give a path from the model's folder, and keep the files in that folder or below it",
			"no other model file fits %.300q", named)
	}
	slices.Sort(found)
	a.findings.Add(fault.SideFileFound, "nothing fits %.300q from the model's folder, so files such as %q were used", named, found[0])
	return found, nil
}

// expand reads only the folders that a pattern leads through.
func (a *Assets) expand(pattern recipe.PathPattern) []string {
	found := []string{path.Join(".", a.Dir, strings.Repeat("../", pattern.Up))}
	for _, fits := range pattern.Steps {
		folders := found
		found = nil
		for _, folder := range folders {
			entries, _ := fs.ReadDir(a.Files, folder) // What cannot be listed is not there.
			for _, entry := range entries {
				if !filename.IsLitter(entry.Name()) && fits(entry.Name()) {
					found = append(found, path.Join(folder, entry.Name()))
				}
			}
		}
	}
	return found
}
