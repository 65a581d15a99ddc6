// Package format holds what the readers in its subfolders share.
package format

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/filename"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// An Input is a file to read.
type Input struct {
	Data io.ReaderAt
	Size int64
	// Files holds the side files, and may be nil. The model is in its folder Dir.
	Files  fs.FS
	Dir    string
	Limits scene.Limits
}

// Text reads a file as UTF-8, following any byte-order mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Assets gives a reader its side files and images, within the limits.
type Assets struct {
	Input
	findings *fault.Findings
	// Bytes counts the model and the side files so far.
	Bytes, pixels int64
	opened        []io.Closer
	files         map[string]*io.SectionReader
	listing       []string
}

// NewAssets must be closed.
func NewAssets(in Input, findings *fault.Findings) *Assets {
	return &Assets{Input: in, findings: findings, Bytes: in.Size, files: map[string]*io.SectionReader{}}
}

// Close closes the side files.
func (a *Assets) Close() {
	for _, file := range a.opened {
		_ = file.Close() // It was only read.
	}
}

// InMemory returns bytes as Open does.
func InMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// ReadAll returns all of a section.
func ReadAll(from *io.SectionReader) ([]byte, error) {
	data := make([]byte, from.Size())
	_, err := io.ReadFull(io.NewSectionReader(from, 0, from.Size()), data)
	return data, err
}

// Open returns the side file that a model names. It never leaves Files.
func (a *Assets) Open(named string) (*io.SectionReader, error) {
	if a.Files == nil {
		return nil, fault.Unsupported("give a zip of the model with its side files, or a GLB", "it needs the side file %q, and only the model itself was given", named)
	}
	name, info := a.find(named)
	if info == nil {
		return nil, fault.Malformed("keep the side files in the model's folder or below it, or give the folder that holds them all", "the file %q is missing", named)
	}
	if a.files[name] != nil {
		return a.files[name], nil
	}
	if a.Bytes += info.Size(); a.Bytes > a.Limits.SourceBytes {
		return nil, fault.Limit("the size of the model and its side files in bytes", a.Bytes, a.Limits.SourceBytes, "split the model, or raise --limit-source-bytes")
	}
	file, err := a.Files.Open(name)
	if err != nil {
		return nil, fault.Malformed("check the file's permissions", "the file %q cannot be opened: %v", name, errors.Unwrap(err))
	}
	a.opened = append(a.opened, file)
	if at, ok := file.(io.ReaderAt); ok {
		a.files[name] = io.NewSectionReader(at, 0, info.Size())
		return a.files[name], nil
	}
	data, err := io.ReadAll(io.LimitReader(file, info.Size()+1)) // Reading to the end checks an archive's checksum.
	if err != nil {
		return nil, fault.Malformed("make the archive again", "the file %q is damaged: %v", name, err)
	}
	a.files[name] = InMemory(data)
	return a.files[name], nil
}

// find tries a name as it is and unescaped. Failing that, it takes the file whose
// path ends most like it, whatever the case: artists' tools write their own machines' paths.
func (a *Assets) find(named string) (string, fs.FileInfo) {
	names := []string{strings.ReplaceAll(named, `\`, "/")}
	if unescaped, err := url.PathUnescape(names[0]); err == nil {
		names = []string{strings.ReplaceAll(unescaped, `\`, "/"), names[0]}
	}
	regular := func(name string) fs.FileInfo {
		if info, err := fs.Stat(a.Files, name); fs.ValidPath(name) && err == nil && info.Mode().IsRegular() {
			return info
		}
		return nil
	}
	for _, name := range names {
		if name = path.Join(a.Dir, name); fs.ValidPath(name) && regular(name) != nil {
			return name, regular(name)
		}
	}
	if a.listing == nil {
		a.listing = List(a.Files, mostListed)
	}
	best, most := "", 0
	for _, name := range names {
		wanted := strings.Split(filename.Fold(name), "/")
		for _, candidate := range a.listing {
			own, alike := strings.Split(filename.Fold(candidate), "/"), 0
			for alike < min(len(own), len(wanted)) && own[len(own)-1-alike] == wanted[len(wanted)-1-alike] {
				alike++
			}
			if alike > most {
				best, most = candidate, alike
			} else if alike == most {
				best = "" // It would be a guess.
			}
		}
		if best != "" {
			a.findings.Info("SIDE_FILE_FOUND", "%q is not there, so %q was used", named, best)
			return best, regular(best)
		}
		most = 0
	}
	return "", nil
}

// mostListed bounds the search of a folder that turns out to be someone's whole disk.
const mostListed = 20_000

// List returns the files among the first most entries, less hidden ones and macOS's litter.
func List(files fs.FS, most int) []string {
	names := []string{}
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch most--; {
		case most < 0:
			return fs.SkipAll
		case err != nil || name == ".":
		case entry.Name() == "__MACOSX" || strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil //nolint:nilerr // What cannot be listed is not there.
	})
	return slices.Clip(names)
}

// Image reads an image, once its header has passed the limits.
func (a *Assets) Image(data *io.SectionReader) (*scene.Image, error) {
	header, err := scene.ReadImageHeader(data)
	if err != nil {
		return nil, fault.Malformed("save the texture as a PNG or JPEG, and export the model again", "%v", err)
	}
	if side, limit := int64(max(header.Width, header.Height)), a.Limits.ImageSide; side > limit {
		return nil, fault.Limit("its longest side in pixels", side, limit, "shrink the texture, or raise --limit-image-side")
	}
	if a.pixels += int64(header.Width) * int64(header.Height); a.pixels > a.Limits.Pixels {
		return nil, fault.Limit("the number of pixels in all images", a.pixels, a.Limits.Pixels, "shrink the textures, or raise --limit-pixels")
	}
	image := &scene.Image{ImageHeader: header}
	image.Data, err = ReadAll(data)
	return image, err
}

// CheckTriangles refuses more than the limit.
func (in *Input) CheckTriangles(count int64) error {
	if count > in.Limits.Triangles {
		return fault.Limit("the number of triangles", count, in.Limits.Triangles, "split the model, or raise --limit-triangles")
	}
	return nil
}
