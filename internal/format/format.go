// Package format holds what the readers in its subfolders share.
package format

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// An Input is a file to read.
type Input struct {
	Data io.ReaderAt
	Size int64
	// Files holds the side files, and may be nil. The model is in its folder Dir.
	Files  fs.FS
	Dir    string
	Limits recipe.Limits
}

// Assets gives a reader its side files and images, within the limits.
type Assets struct {
	Input
	findings *fault.Findings
	// Bytes counts the model and the side files so far.
	Bytes, pixels int64
	opened        []io.Closer
	files         map[string]*io.SectionReader
	textures      map[*io.SectionReader]*scene.Image
	// listing holds the paths of Files by the loose form of their last part.
	listing map[string][]string
}

// NewAssets must be closed.
func NewAssets(in Input, findings *fault.Findings) *Assets {
	return &Assets{Input: in, findings: findings, Bytes: in.Size, files: map[string]*io.SectionReader{}, textures: map[*io.SectionReader]*scene.Image{}}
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

// A missing failure is that of a side file that is not there.
type missing struct{ error }

func (m missing) Unwrap() error { return m.error }

// IsMissing reports whether Open failed because there is no such file.
func IsMissing(err error) bool { return errors.As(err, &missing{}) }

// Open returns the side file that a model names. It never leaves Files.
func (a *Assets) Open(named string) (*io.SectionReader, error) {
	if a.Files == nil {
		return nil, missing{fault.Unsupported("give a zip of the model with its side files, or a GLB", "it needs the side file %.300q, and only the model itself was given", named)}
	}
	name, info := a.find(named)
	if info == nil {
		return nil, missing{fault.Malformed("keep the side files in the model's folder or below it, or give the folder that holds them all", "the file %.300q is missing", named)}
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
	at, seekable := file.(io.ReaderAt)
	if !seekable {
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(file, info.Size()+1)); err != nil { // Reading to the end checks an archive's checksum.
			return nil, fault.Malformed("make the archive again", "the file %q is damaged: %v", name, err)
		}
		at = bytes.NewReader(data.Bytes())
	}
	var head [len(lfsStart)]byte
	if _, _ = at.ReadAt(head[:], 0); string(head[:]) == lfsStart { // A shorter file is no pointer.
		return nil, fault.Within(Foreign(head[:], ""), "%q", name)
	}
	a.files[name] = io.NewSectionReader(at, 0, info.Size())
	return a.files[name], nil
}

// find tries a name as it is and unescaped. Failing that, it takes the file whose
// path ends most like it: artists' tools write their own machines' paths.
func (a *Assets) find(named string) (string, fs.FileInfo) {
	names := []string{strings.ReplaceAll(named, `\`, "/")}
	if unescaped, err := url.PathUnescape(names[0]); err == nil && unescaped != names[0] {
		names = []string{strings.ReplaceAll(Name(unescaped), `\`, "/"), names[0]}
	}
	for _, name := range names {
		name = path.Join(a.Dir, name)
		if info := regular(a.Files, name); info != nil {
			return name, info
		}
	}
	if a.listing == nil {
		a.listing = map[string][]string{}
		for _, name := range List(a.Files, mostListed) {
			key := loose(path.Base(name))
			a.listing[key] = append(a.listing[key], name)
		}
	}
	for _, form := range []func(string) string{filename.Fold, loose} {
		for _, name := range names {
			if best := likest(path.Join(a.Dir, name), a.listing[loose(path.Base(name))], form); best != "" {
				a.findings.Add(fault.SideFileFound, "%.300q is not there, so %q was used", named, best)
				return best, regular(a.Files, best)
			}
		}
	}
	return "", nil
}

func regular(files fs.FS, name string) fs.FileInfo {
	if !fs.ValidPath(name) {
		return nil
	}
	if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

var beyondASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// loose ignores case, and which letters beyond ASCII a name has: a zip and the
// model in it may each spell them in a code page that neither states.
func loose(name string) string {
	return beyondASCII.ReplaceAllString(norm.NFC.String(filename.Fold(name)), "?")
}

// likest returns the candidate that is the wanted path in some form, or else
// that ends in most of its parts. It returns none where that would be a guess.
func likest(wanted string, candidates []string, form func(string) string) (best string) {
	parts, most := strings.Split("/"+form(wanted), "/"), 0
	for _, candidate := range candidates {
		own, alike := strings.Split("/"+form(candidate), "/"), 0
		for alike < min(len(own), len(parts)) && own[len(own)-1-alike] == parts[len(parts)-1-alike] {
			alike++
		}
		if alike > most {
			best, most = candidate, alike
		} else if alike == most {
			best = ""
		}
	}
	return best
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
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink && regular(files, name) != nil:
			names = append(names, name)
		}
		return nil //nolint:nilerr // What cannot be listed is not there.
	})
	return slices.Clip(names)
}

// CheckTriangles refuses more than the limit.
func (in *Input) CheckTriangles(count int64) error {
	if count > in.Limits.Triangles {
		return fault.Limit("the number of triangles", count, in.Limits.Triangles, "split the model, or raise --limit-triangles")
	}
	return nil
}

// CheckVertices refuses more than the limit's triangles could use.
func (in *Input) CheckVertices(count int64) error {
	if count/3 > in.Limits.Triangles {
		return fault.Limit("the number of vertices", count, 3*in.Limits.Triangles, "split the model, or raise --limit-triangles")
	}
	return nil
}
