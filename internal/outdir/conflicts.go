package outdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A ConflictError refuses to replace files that are the user's.
type ConflictError struct {
	// Files has a clause for each, which names it and says why.
	Files  []string
	Remedy string
}

func (e *ConflictError) Error() string {
	const mostNamed = 10
	text := strings.Join(e.Files[:min(len(e.Files), mostNamed)], ", and ")
	if more := len(e.Files) - mostNamed; more > 0 {
		text += fmt.Sprintf(", and %d more are in the way", more)
	}
	return text + ": " + e.Remedy
}

// An obstacle is why a path cannot be written.
type obstacle struct {
	why string
	// forcible obstacles give way to Folder.Force.
	forcible bool
}

var (
	notOurs    = obstacle{"is not a file that voxkiln wrote", true}
	edited     = obstacle{"has changed since voxkiln wrote it", true}
	aLink      = obstacle{"is a link", true}
	aFolder    = obstacle{"is a folder", false}
	notAFolder = obstacle{"is not a folder within the output folder", false}
	aSource    = obstacle{"is a source of this bake", false}
)

// An inspection collects the obstacles in a folder.
type inspection struct {
	Folder
	root *os.Root
	// forcible and firm hold the clauses of a ConflictError.
	forcible, firm []string
}

func (in *inspection) note(path string, o obstacle) {
	clause := filepath.Join(in.Path, path) + " " + o.why
	switch {
	case o.forcible && !in.Force:
		in.forcible = append(in.forcible, clause)
	case !o.forcible && !slices.Contains(in.firm, clause):
		in.firm = append(in.firm, clause)
	}
}

func (in *inspection) err() error {
	switch {
	case len(in.firm) > 0:
		return &ConflictError{in.firm, "choose another output folder, as not even --force replaces that"}
	case len(in.forcible) == 1:
		return &ConflictError{in.forcible, "move it, choose another output folder, or give --force to replace it"}
	case len(in.forcible) > 1:
		return &ConflictError{in.forcible, "move them, choose another output folder, or give --force to replace them"}
	}
	return nil
}

// look notes whatever is in the way of a file at path. A regular file is so,
// for the given reason, unless it is expendable.
func (in *inspection) look(path string, reason obstacle, expendable func() bool) error {
	for i := range path {
		if path[i] == filepath.Separator && in.blocks(path[:i]) {
			in.note(path[:i], notAFolder)
			return nil
		}
	}
	stat, err := in.root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case stat.IsDir():
		in.note(path, aFolder)
	case in.isSource(path):
		in.note(path, aSource)
	case stat.Mode()&fs.ModeSymlink != 0:
		in.note(path, aLink)
	case !stat.Mode().IsRegular():
		in.note(path, notOurs)
	case !in.Force && !expendable():
		in.note(path, reason)
	}
	return nil
}

// blocks reports whether something other than a folder of the root is at path.
func (in *inspection) blocks(path string) bool {
	if _, err := in.root.Lstat(path); err != nil {
		return false
	}
	stat, err := in.root.Stat(path)
	return err != nil || !stat.IsDir()
}

// holds reports whether the file at path has an artifact's size and hash.
func holds(root *os.Root, path string, artifact *voxkilnv1.Artifact) bool {
	stat, err := root.Stat(path)
	if err != nil || !stat.Mode().IsRegular() || stat.Size() != int64(artifact.GetSizeBytes()) {
		return false
	}
	open := func(*voxkilnv1.Artifact) (io.ReadCloser, error) { return root.Open(path) }
	return transfer(io.Discard, artifact, open) == nil
}

func (f Folder) isSource(path string) bool {
	return f.IsSource != nil && f.IsSource(filepath.Join(f.Path, path))
}

// Check returns the refusal that Write would give, if any, and changes nothing.
func (f Folder) Check(manifest *voxkilnv1.Manifest) error {
	var names []string
	for _, artifact := range manifest.GetArtifacts() {
		names = append(names, artifact.GetName())
	}
	return f.check(names, func(root *os.Root, i int, path string) bool { return holds(root, path, manifest.Artifacts[i]) })
}

// Foresee is Check for artifacts that are not made yet. It passes a file of the
// user's if mayEqual says that its artifact could come out with the same bytes.
func (f Folder) Foresee(names []string, mayEqual func(name string, file io.Reader) bool) error {
	return f.check(names, func(root *os.Root, i int, path string) bool {
		file, err := root.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		return mayEqual(names[i], file)
	})
}

func (f Folder) check(names []string, equal func(root *os.Root, i int, path string) bool) error {
	return f.inspect(func(in *inspection) error {
		earlier, err := manifestIn(in.root)
		if err != nil {
			return fmt.Errorf("write into %s: %w", f.Path, err)
		}
		listed := map[string]*voxkilnv1.Artifact{}
		for _, artifact := range earlier.GetArtifacts() {
			listed[artifact.GetName()] = artifact
		}
		for i, name := range names {
			path, err := localPath(name)
			if err != nil {
				return err
			}
			written := listed[name]
			reason := notOurs
			if written != nil {
				reason = edited
			}
			expendable := func() bool { return written != nil && holds(in.root, path, written) || equal(in.root, i, path) }
			if err := in.look(path, reason, expendable); err != nil {
				return err
			}
		}
		return nil
	})
}

// inspect returns the obstacles that visit notes. A folder that is not there has none.
func (f Folder) inspect(visit func(*inspection) error) error {
	root, err := os.OpenRoot(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer root.Close()
	in := &inspection{Folder: f, root: root}
	if err := visit(in); err != nil {
		return err
	}
	return in.err()
}
