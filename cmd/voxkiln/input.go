package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxkiln/voxkiln/pipeline"
)

// openInput opens a model that the user named.
func openInput(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, usagef("there is no such file: check the path")
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, usagef("it is not a file: name the model itself")
	}
	file, err := os.Open(path)
	return file, info, err
}

// withSource calls use with a model, whose side files are those of its folder and below.
func withSource[T any](path string, use func(pipeline.Source) (T, error)) (result T, err error) {
	file, info, err := openInput(path)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }()
	source := pipeline.Source{Name: filepath.Base(path), Data: file, Size: info.Size()}
	if folder, err := os.OpenRoot(filepath.Dir(path)); err == nil { // A GLB needs none.
		defer func() { _ = folder.Close() }()
		source.Files = folder.FS()
	}
	return use(source)
}

// assetIDs names each input after its file, and refuses two with one name.
func assetIDs(paths []string) ([]string, error) {
	ids, owners := make([]string, len(paths)), map[string]string{}
	for i, path := range paths {
		name := strings.ToValidUTF8(filepath.Base(path), "\uFFFD")
		if ids[i] = strings.TrimSuffix(name, filepath.Ext(name)); ids[i] == "" {
			ids[i] = name
		}
		if owner, taken := owners[ids[i]]; taken {
			return nil, usagef("%s and %s would both be the asset %q: rename one, or give them in separate commands", owner, path, ids[i])
		}
		owners[ids[i]] = path
	}
	return ids, nil
}

// eachInput goes on past an input that fails, and ends with the highest exit code.
func (o *output) eachInput(paths []string, do func(i int) error) error {
	worst := exitDone
	for i, path := range paths {
		err := do(i)
		if err != nil {
			worst = max(worst, o.fail(path, err))
		}
		if interrupted(err) {
			break
		}
	}
	return exitWith(worst)
}
