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
	"unicode/utf8"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
)

// A missing failure is that of a side file that is not there.
type missing struct {
	error
	advice string
}

func (m missing) Unwrap() error { return m.error }

// IsMissing reports whether Open failed because there is no such file.
func IsMissing(err error) bool { return errors.As(err, &missing{}) }

// Advice returns the end of a finding about an error for which IsMissing holds: the remedy, after any special cause.
func Advice(err error) string {
	m, _ := errors.AsType[missing](err)
	return m.advice
}

const bringAlong = "put it in the model's folder, or in a zip with the model"

// notFound blames the encoding, if that may be why a name matches nothing.
func (a *Assets) notFound(named string) error {
	var cause, remedy string
	switch unescaped := readings(named)[0]; {
	case NotUTF8(unescaped):
		cause = "the encoding of its name is not UTF-8"
		remedy = "save the file that names it as UTF-8"
	case a.listsNonUTF8 && utf8.RuneCountInString(unescaped) < len(unescaped):
		cause = "the encoding of the file names in the zip or folder is not UTF-8"
		remedy = "save the zip with UTF-8 names, or give the files ASCII names"
	case strings.HasPrefix(path.Join(a.Dir, unescaped), "../"):
		cause = "it is outside the folder that voxkiln may read"
		remedy = "give --root a folder that holds both it and the model, or make a zip of them"
	default:
		remedy = "keep the side files in the model's folder or below it, or give the folder that holds them all"
		return missing{fault.Malformed(remedy, "the file %.300q is missing", named), bringAlong}
	}
	return missing{fault.Malformed(remedy, "the file %.300q is missing: %s", named, cause), cause + ", so " + remedy}
}

// Open returns the side file that a model names. It never leaves Files.
func (a *Assets) Open(named string) (*io.SectionReader, error) {
	if a.Files == nil {
		err := fault.Unsupported("give a zip of the model with its side files, or a GLB",
			"it needs the side file %.300q, and only the model itself was given", named)
		return nil, missing{err, bringAlong}
	}
	name, info := a.find(named)
	if info == nil {
		return nil, a.notFound(named)
	}
	if err := a.checkSpelling(name, named); err != nil {
		return nil, err
	}
	if a.files[name] != nil {
		return a.files[name], nil
	}
	a.Bytes += info.Size()
	if a.Bytes > a.Limits.SourceBytes {
		return nil, fault.Limit("the size of the model and its side files in bytes", a.Bytes, a.Limits.SourceBytes,
			"split the model, or raise --limit-source-bytes")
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
	_, _ = at.ReadAt(head[:], 0) // A shorter file is no pointer.
	if string(head[:]) == lfsStart {
		return nil, fault.Within(Foreign(head[:], ""), "%q", name)
	}
	a.files[name] = io.NewSectionReader(at, 0, info.Size())
	return a.files[name], nil
}

// checkSpelling refuses two names that lead to one file only because letters were lost.
func (a *Assets) checkSpelling(name, named string) error {
	if !NotUTF8(name) || !NotUTF8(readings(named)[0]) {
		return nil
	}
	if other, seen := a.spellings[name]; seen && other != named {
		return fault.Malformed("save the model and the zip with UTF-8 names, or give the files ASCII names",
			"the files %.300q and %.300q cannot be told apart: the encoding of their names is not UTF-8", other, named)
	}
	a.spellings[name] = named
	return nil
}

// readings returns the paths that a name may stand for: unescaped, and as it is.
func readings(named string) []string {
	tidy := func(name string) string { return strings.ReplaceAll(validUTF8(name), `\`, "/") }
	if unescaped, err := url.PathUnescape(named); err == nil && unescaped != named {
		return []string{tidy(unescaped), tidy(named)}
	}
	return []string{tidy(named)}
}

// find tries each reading of a name. Failing that, it takes the file whose path
// ends most like it, in any case: artists' tools write their own machines' paths.
func (a *Assets) find(named string) (string, fs.FileInfo) {
	names := readings(named)
	for _, name := range names {
		name = path.Join(a.Dir, name)
		if info := regular(a.Files, name); info != nil {
			return name, info
		}
	}
	if a.listing == nil {
		a.list()
	}
	for _, name := range names {
		namesakes := a.listing[filename.Fold(path.Base(name))]
		best := longestCommonSuffix(path.Join(a.Dir, name), namesakes)
		if best == "" { // The model's own folder breaks a tie.
			outside := func(name string) bool { return !strings.HasPrefix(name, a.Dir+"/") }
			best = longestCommonSuffix(path.Join(a.Dir, name), slices.DeleteFunc(slices.Clone(namesakes), outside))
		}
		if info := regular(a.Files, best); info != nil {
			a.findings.Add(fault.SideFileFound, "%.300q is not there, so %q was used", named, best)
			return best, info
		}
	}
	return "", nil
}

func (a *Assets) list() {
	a.listing = map[string][]string{}
	dir := "."
	if a.Shared {
		dir = path.Clean(a.Dir)
	}
	for _, name := range listNearby(a.Files, dir, mostListed) {
		key := filename.Fold(path.Base(name))
		a.listing[key] = append(a.listing[key], name)
		a.listsNonUTF8 = a.listsNonUTF8 || NotUTF8(name)
	}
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

// longestCommonSuffix returns the candidate that ends in most of the wanted
// path's parts, once both are folded. In a tie it returns none.
func longestCommonSuffix(wanted string, candidates []string) (best string) {
	parts := strings.Split("/"+filename.Fold(wanted), "/")
	longest := 0
	for _, candidate := range candidates {
		own := strings.Split("/"+filename.Fold(candidate), "/")
		common := 0
		for common < min(len(own), len(parts)) && own[len(own)-1-common] == parts[len(parts)-1-common] {
			common++
		}
		if common > longest {
			best, longest = candidate, common
		} else if common == longest {
			best = ""
		}
	}
	return best
}

// mostListed bounds the search of a folder that turns out to be someone's whole disk.
const mostListed = 20_000

// List returns the files among the first most entries, less hidden ones and macOS's litter.
func List(files fs.FS, most int) []string { return listBelow(files, ".", most) }

func listBelow(files fs.FS, dir string, most int) []string {
	names := []string{}
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		most--
		switch {
		case most < 0:
			return fs.SkipAll
		case err != nil || name == dir && entry.IsDir():
		case filename.IsLitter(entry.Name()):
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
