package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func endsIn(name string, endings []string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// A library is a folder of models, on disk or in a bucket.
type library struct {
	// names are the paths of its files, with forward slashes, less the hidden ones.
	names []string
	// dir holds the files, or for a bucket those that have been downloaded.
	dir    string
	bucket *store.Foreign
	// shared holds, by folder, the files that any model below it may need.
	shared map[string][]string
}

func openLibrary(ctx context.Context, place string, instanceRole bool) (l *library, err error) {
	l = &library{dir: place}
	if strings.HasPrefix(place, "s3://") {
		return nil, usagef("name the server too: give http[s]://HOST:PORT/BUCKET/FOLDER")
	} else if strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://") {
		l.bucket, err = store.OpenForeign(s3Config(place, instanceRole))
		if err != nil {
			return nil, usagef("%w", err)
		}
		l.names, err = l.bucket.Names(ctx)
		if err == nil {
			l.dir, err = os.MkdirTemp("", "voxkiln-import-")
		}
	} else if info, statErr := os.Stat(place); statErr != nil || !info.IsDir() {
		return nil, usagef("%s is not a folder: check the path, or use 'voxkiln upload' for one file", place)
	} else {
		err = fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && name != "." && filename.IsLitter(entry.Name()) {
				return fs.SkipDir
			} else if err == nil && !entry.IsDir() {
				l.names = append(l.names, name)
			}
			return err
		})
	}
	l.names = slices.DeleteFunc(l.names, func(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), filename.IsLitter) })
	slices.Sort(l.names)
	return l, err
}

func (l *library) close() {
	if l.bucket != nil {
		_ = errors.Join(l.bucket.Close(), os.RemoveAll(l.dir))
	}
}

// with calls use with the path of a model on disk, beside any side files and clip files that it may need.
func (l *library) with(ctx context.Context, model string, settings *voxkilnv1.Recipe, use func(path string) error) error {
	local := filepath.Join(l.dir, filepath.FromSlash(model))
	if l.bucket == nil {
		return use(local)
	}
	if err := l.download(ctx, model); err != nil {
		return err
	}
	defer os.Remove(local)
	for _, name := range l.near(model) {
		mayHoldClips := len(settings.GetClips()) > 0 && formats.MayHoldClips(name)
		if mayHoldClips || formats.MayNeed(model, name) {
			if err := l.download(ctx, name); err != nil {
				return err
			}
		}
	}
	return use(local)
}

// near returns the files in a model's folder and below, and those that the folders above share with it.
func (l *library) near(model string) (names []string) {
	if l.shared == nil {
		l.shared = map[string][]string{}
		for _, name := range l.names {
			for _, folder := range formats.SharedFrom(name) {
				l.shared[folder] = append(l.shared[folder], name)
			}
		}
	}
	own, _ := path.Split(model)
	for at, _ := slices.BinarySearch(l.names, own); at < len(l.names) && strings.HasPrefix(l.names[at], own); at++ {
		names = append(names, l.names[at])
	}
	for folder := path.Dir(model); folder != path.Dir(folder); folder = path.Dir(folder) {
		names = append(names, l.shared[path.Dir(folder)]...)
	}
	return names
}

// download fetches a file, unless it is here. A key cannot lead out of the folder.
func (l *library) download(ctx context.Context, name string) error {
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := errors.Join(l.bucket.Copy(ctx, file, name), file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
