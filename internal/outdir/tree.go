package outdir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/base/treepath"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// ManifestPath returns where a tree has an asset's manifest.
func ManifestPath(asset string) string { return filepath.FromSlash(treepath.Manifest(asset)) }

// ArtifactPath returns where a tree has the artifact with a hash.
func ArtifactPath(sha256 string) string { return filepath.FromSlash(treepath.Artifact(sha256)) }

// CheckTree returns the refusal that AddToTree would give, if any, and changes nothing.
func (f Folder) CheckTree(manifest *voxkilnv1.Manifest) error {
	for _, artifact := range manifest.GetArtifacts() {
		if !checksum.Valid(artifact.GetSha256()) {
			return fmt.Errorf("%q has the SHA-256 %.80q, which is not one: re-export the asset", artifact.GetName(), artifact.GetSha256())
		}
	}
	return f.inspect(func(in *inspection) error {
		for _, artifact := range manifest.GetArtifacts() {
			path := ArtifactPath(artifact.GetSha256())
			if holds(in.root, path, artifact) {
				continue
			}
			if err := in.look(path, edited, func() bool { return false }); err != nil {
				return err
			}
		}
		path := ManifestPath(manifest.GetAsset())
		return in.look(path, notOurs, func() bool {
			held, _ := readManifest(in.root, path)
			return held.GetAsset() == manifest.GetAsset()
		})
	})
}

// AddToTree puts an asset into a tree that any file host can serve: each artifact under its hash,
// and then the manifest. It reads through open only the artifacts that it lacks, and removes nothing.
// Each file arrives whole, so the tree may be served meanwhile, and one that does not have
// the hash in its name is someone else's doing: that is a *ConflictError.
func (f Folder) AddToTree(manifest *voxkilnv1.Manifest, open func(*voxkilnv1.Artifact) (io.ReadCloser, error)) error {
	if err := f.CheckTree(manifest); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, artifact := range manifest.GetArtifacts() {
		path := ArtifactPath(artifact.GetSha256())
		if holds(root, path, artifact) {
			continue
		}
		if err := replace(root, path, func(w io.Writer) error { return transfer(w, artifact, open) }); err != nil {
			return fmt.Errorf("write %q: %w", artifact.GetName(), err)
		}
	}
	return replace(root, ManifestPath(manifest.GetAsset()), func(w io.Writer) error { return EncodeManifest(w, manifest) })
}

// WriteFile puts a file at a path within the folder, whole or not at all.
func (f Folder) WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(f.Path, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	return replace(root, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

var workForm = regexp.MustCompile(`^\.voxkiln-[A-Z2-7]{26}$`)

// RemoveLeftovers removes the half-written files of processes that were killed while they added to the tree, before some time.
func (f Folder) RemoveLeftovers(before time.Time) {
	entries, _ := os.ReadDir(f.Path) // A leftover does not spoil the tree.
	for _, entry := range entries {
		if !workForm.MatchString(entry.Name()) {
			continue
		}
		work := filepath.Join(f.Path, entry.Name())
		_, err := os.Lstat(filepath.Join(work, "old")) // That may hold the only copy of a file.
		if info, _ := entry.Info(); err != nil && info != nil && info.ModTime().Before(before) {
			_ = os.RemoveAll(work)
		}
	}
}

func replace(root *os.Root, path string, write func(io.Writer) error) error {
	c := &change{root: root, work: ".voxkiln-" + rand.Text()}
	defer c.discard()
	if err := errors.Join(root.MkdirAll(filepath.Dir(path), 0o777), c.stage(path, write)); err != nil {
		return err
	}
	return root.Rename(filepath.Join(c.work, "new", path), path)
}
