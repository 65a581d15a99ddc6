package outdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A change replaces files under root by renames, which it can take back.
type change struct {
	root *os.Root
	// work is a folder in root: "new" holds staged files, and "old" displaced ones.
	work string
	undo []func() error
	// stranded means that displaced files could not be put back.
	stranded bool
}

// stage writes the file that apply will move to path.
func (c *change) stage(path string, write func(io.Writer) error) error {
	staged := filepath.Join(c.work, "new", path)
	if err := c.root.MkdirAll(filepath.Dir(staged), 0o777); err != nil {
		return err
	}
	file, err := c.root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errors.New("another file of the result has that name")
	}
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// apply removes the earlier files and moves the staged ones in. The earlier
// manifest leaves first and the new one arrives last, so that even a process
// that is killed leaves no manifest beside files that it does not describe.
func (c *change) apply(earlier, staged []string) (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(err, c.rollBack())
		}
	}()
	for _, path := range slices.Concat([]string{ManifestName}, earlier, staged) {
		if err := c.displace(path); err != nil {
			return err
		}
	}
	for _, path := range slices.Concat(staged, []string{ManifestName}) {
		if err := c.makeFolder(filepath.Dir(path)); err != nil {
			return err
		}
		if err := c.rename(filepath.Join(c.work, "new", path), path); err != nil {
			return err
		}
	}
	for _, path := range earlier {
		// Remove refuses a folder that is not empty.
		for folder := filepath.Dir(path); folder != "." && c.isFolder(folder) && c.root.Remove(folder) == nil; {
			folder = filepath.Dir(folder)
		}
	}
	return nil
}

func (c *change) isFolder(path string) bool {
	stat, err := c.root.Lstat(path)
	return err == nil && stat.IsDir()
}

// displace moves the file at path, if there is one, into the work folder.
func (c *change) displace(path string) error {
	switch stat, err := c.root.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case stat.IsDir():
		return fmt.Errorf("%q is a folder: move it, or choose another output folder", path)
	}
	aside := filepath.Join(c.work, "old", path)
	if err := c.root.MkdirAll(filepath.Dir(aside), 0o777); err != nil {
		return err
	}
	return c.rename(path, aside)
}

func (c *change) makeFolder(path string) error {
	if _, err := c.root.Stat(path); path == "." || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := c.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := c.root.Mkdir(path, 0o777); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return c.root.Remove(path) })
	return nil
}

func (c *change) rename(from, to string) error {
	if err := c.root.Rename(from, to); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return c.root.Rename(to, from) })
	return nil
}

func (c *change) rollBack() error {
	for _, undo := range slices.Backward(c.undo) {
		if err := undo(); err != nil {
			c.stranded = true
			return fmt.Errorf("the earlier files remain in %s: %w", filepath.Join(c.root.Name(), c.work, "old"), err)
		}
	}
	return nil
}

func (c *change) discard() {
	if !c.stranded {
		_ = c.root.RemoveAll(c.work) // A leftover does not spoil the result.
	}
}
