package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/pipeline"
)

// An input is a model's path. Its side files are in root or below, or else in its own folder.
type input struct{ path, root string }

func addRootFlag(flags *pflag.FlagSet) *string {
	return flags.String("root", "", "a `FOLDER` above the model, from which its side files may come too, such as a Unity project's Assets")
}

// folders returns the one that holds the side files, and the model's own within that, with forward slashes.
func (in input) folders() (root, dir string, err error) {
	if in.root == "" {
		return filepath.Dir(in.path), ".", nil
	}
	root, errRoot := filepath.Abs(in.root)
	own, errOwn := filepath.Abs(filepath.Dir(in.path))
	dir, err = filepath.Rel(root, own)
	if errors.Join(errRoot, errOwn, err) != nil || !filepath.IsLocal(dir) {
		return "", "", usagef("it is not in the folder %s: give --root one that holds the model", in.root)
	}
	return root, filepath.ToSlash(dir), nil
}

// withSource calls use with a model. A folder is packed into a zip.
func withSource[T any](in input, limits pipeline.Limits, use func(pipeline.Source) (T, error)) (result T, err error) {
	path := in.path
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return result, usagef("there is no such file: check the path")
	case err != nil:
		return result, err
	case info.IsDir():
		return withPacked(baseName(path), func(w io.Writer) error { return packFolder(w, path, limits) }, use)
	case !info.Mode().IsRegular():
		return result, usagef("it is not a file: name the model itself")
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	root, dir, err := in.folders()
	if err != nil {
		return result, err
	}
	source := pipeline.Source{Name: filepath.Base(path), Data: file, Size: info.Size(), Dir: dir}
	if folder, err := os.OpenRoot(root); err == nil { // A GLB needs none.
		defer folder.Close()
		source.Files = folder.FS()
	}
	return use(source)
}

func packFolder(w io.Writer, dir string, limits pipeline.Limits) error {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return pipeline.Pack(w, folder.FS(), limits)
}

// withPacked calls use with the zip that pack writes.
func withPacked[T any](name string, pack func(io.Writer) error, use func(pipeline.Source) (T, error)) (result T, err error) {
	packed, err := os.CreateTemp("", "voxkiln-source-")
	if err != nil {
		return result, err
	}
	defer os.Remove(packed.Name())
	defer packed.Close()
	if err := pack(packed); err != nil {
		return result, err
	}
	size, err := packed.Seek(0, io.SeekCurrent)
	if err != nil {
		return result, err
	}
	return use(pipeline.Source{Name: name + ".zip", Data: packed, Size: size})
}

// baseName gives "." the name of its folder.
func baseName(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return strings.ToValidUTF8(filepath.Base(path), "\uFFFD")
}

// assetIDs names each input after its file, and refuses two with one name.
func assetIDs(paths []string) ([]string, error) {
	ids := make([]string, len(paths))
	owners := map[string]string{}
	for i, path := range paths {
		name := baseName(path)
		ids[i] = strings.TrimSuffix(name, filepath.Ext(name))
		if ids[i] == "" {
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
