package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
)

// gone returns the ids that this project's builds wrote, and that are none of its assets now.
func (t *tree) gone(assets []*project.Asset) (ids []string) {
	has := map[string]bool{}
	for _, a := range assets {
		has[a.ID] = true
	}
	for id, r := range t.records {
		if !has[id] && t.owns(r) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// owns is false for the record of another project that shares the tree, and for an asset that something else has written since.
func (t *tree) owns(r *record) bool {
	if manifest, hash := t.manifest(r.Asset); manifest != nil && hash != r.Manifest {
		return false
	}
	if r.Project == t.project {
		return true
	}
	output, _ := filepath.Abs(t.Path) // It was resolved when the tree was opened.
	_, err := os.Stat(filepath.Join(output, r.Project))
	return errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(r.Project) // The project has moved.
}

// sweep removes some assets, and the artifacts that bakes have replaced. Manifests go first and records
// last, so the tree can be served throughout, and the next build finishes what is interrupted.
func (t *tree) sweep(ids []string) error {
	var unwanted []string
	var tidied []*record
	for _, r := range t.records {
		if len(r.Replaced) > 0 {
			unwanted = append(unwanted, r.Replaced...)
			tidied = append(tidied, r)
		}
	}
	if len(ids)+len(tidied) == 0 {
		return nil
	}
	root, err := os.OpenRoot(t.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, id := range ids {
		unwanted = append(unwanted, t.records[id].Artifacts...)
		if err := remove(root, outdir.ManifestPath(id)); err != nil {
			return err
		}
	}
	if err := removeUnused(root, unwanted); err != nil {
		return err
	}
	for _, r := range tidied {
		r.Replaced = nil
		if err := t.write(r); err != nil {
			return err
		}
	}
	for _, id := range ids {
		if err := remove(root, recordPath(id)); err != nil {
			return err
		}
	}
	return nil
}

var quotedHash = regexp.MustCompile(`"[0-9a-f]{64}"`)

// removeUnused removes those of some artifacts that no manifest names, whoever wrote it, and even if it is damaged.
func removeUnused(root *os.Root, hashes []string) error {
	folder := filepath.Dir(outdir.ManifestPath(""))
	entries, err := fs.ReadDir(root.FS(), folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	used := map[string]bool{}
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		text, err := root.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		for _, quoted := range quotedHash.FindAll(text, -1) {
			used[string(quoted[1:len(quoted)-1])] = true
		}
	}
	for _, hash := range hashes {
		if checksum.Valid(hash) && !used[hash] {
			if err := remove(root, outdir.ArtifactPath(hash)); err != nil {
				return err
			}
		}
	}
	return nil
}

func remove(root *os.Root, path string) error {
	if err := root.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
