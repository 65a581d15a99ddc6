package format

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/filename"
)

// imageFolders are where Unity, Maya, 3ds Max and most artists keep the images that several models share.
var imageFolders = []string{"textures", "texture", "tex", "maps", "images", "sourceimages", "materials"}

func isImageFolder(name string) bool { return slices.Contains(imageFolders, strings.ToLower(name)) }

// SharedFrom returns the folders below which a file of a library may serve any model: its own, and
// each in which it is in a folder of images. To any other model, it is likely to be another's.
func SharedFrom(name string) []string {
	folders := []string{path.Dir(name)}
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		if isImageFolder(path.Base(folder)) {
			folders = append(folders, path.Dir(folder))
		}
	}
	return folders
}

// listNearby is List for the files that are below a folder, or shared from one above it. It reads no other folder.
func listNearby(files fs.FS, dir string, most int) []string {
	names := listBelow(files, dir, most)
	for below := dir; below != "."; below = path.Dir(below) {
		entries, _ := fs.ReadDir(files, path.Dir(below)) // What cannot be listed is not there.
		for _, entry := range entries {
			name := path.Join(path.Dir(below), entry.Name())
			if name != below && !filename.IsLitter(entry.Name()) && (!entry.IsDir() || isImageFolder(entry.Name())) {
				names = append(names, listBelow(files, name, most-len(names))...)
			}
		}
	}
	return names
}
