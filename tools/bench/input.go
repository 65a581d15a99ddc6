package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
)

// generation is in the cache's paths. Raise it when package inputs writes other files.
const generation = "2"

// An input is a file that is made, if need be, when it is first asked for.
type input struct {
	name string
	path func() (string, error)
}

func given(name, path string) input {
	return input{name, func() (string, error) {
		if _, err := os.Stat(path); err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}}
}

// rawExport is the file that replaces it, if there is one.
func (b *bench) rawExport(name, replacement string, triangles int) input {
	if replacement != "" {
		return given(name, replacement)
	}
	return b.generated(name, ".glb", "raw", triangles)
}

func (b *bench) generated(name, extension, kind string, size int) input {
	return input{name, func() (string, error) { return b.cached(name+extension, kind, strconv.Itoa(size)) }}
}

// derived returns a function that makes files from a model. They are kept under the hash of its content.
func (b *bench) derived(from input) func(name, kind string, args ...string) input {
	var source string
	folder := sync.OnceValues(func() (_ string, err error) {
		source, err = from.path()
		if err != nil {
			return "", err
		}
		file, err := os.Open(source)
		if err != nil {
			return "", err
		}
		defer file.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		return fmt.Sprintf("%.8x", hash.Sum(nil)), err
	})
	return func(name, kind string, args ...string) input {
		return input{from.name, func() (string, error) {
			dir, err := folder()
			if err != nil {
				return "", err
			}
			return b.cached(filepath.Join(dir, name), append([]string{kind, source}, args...)...)
		}}
	}
}

// cached runs the generator with args, unless its file is there.
func (b *bench) cached(name string, args ...string) (string, error) {
	path, err := filepath.Abs(filepath.Join(b.cache, generation, name))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	fmt.Fprintln(b.log, "Generating", name)
	if output, err := exec.CommandContext(b.ctx, b.generator, append(args, path)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("generate %s: %w: %s", name, err, lastLines(output))
	}
	return path, nil
}

// warmed returns the inputs' paths once the system has them in memory, so that no command pays for the disk.
func warmed(inputs []input) (paths []string, err error) {
	for _, in := range inputs {
		path, err := in.path()
		if err != nil {
			return nil, err
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(io.Discard, file)
		file.Close()
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
