// Package outdir writes an asset's artifacts and manifest into a folder, whole
// or not at all.
package outdir

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// ManifestName is the file beside the artifacts that lists them.
const ManifestName = "manifest.json"

// ErrForeign refuses a folder whose manifest.json is something else's, as a web game's often is.
var ErrForeign = errors.New(ManifestName + " there is not voxkiln's: move it, or choose another folder")

// A Folder is a place to write into. It need not exist yet.
type Folder struct {
	Path string
	// Force replaces the user's files and links, but never a folder, a source or a foreign manifest.
	Force bool
	// IsSource, unless it is nil, picks out the files that are neither replaced nor removed.
	IsSource func(path string) bool
}

// Write puts the manifest's artifacts into the folder, and then the manifest. It
// reads each artifact through open, and changes nothing until all have the size
// and hash that the manifest gives. A failure leaves the folder as it was.
//
// It replaces a file only if an earlier manifest there lists it with its hash, or
// if it has the new bytes already, and otherwise returns a *ConflictError. It removes
// that manifest's other artifacts, unless they have been edited since. It leaves
// other files alone, and follows no link out of the folder.
func (f Folder) Write(manifest *voxkilnv1.Manifest, open func(*voxkilnv1.Artifact) (io.ReadCloser, error)) (err error) {
	dir := f.Path
	var paths []string
	for _, artifact := range manifest.GetArtifacts() {
		path, err := localPath(artifact.GetName())
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}

	if err := f.Check(manifest); err != nil {
		return err
	}
	unmake, err := makeDir(dir)
	defer func() {
		if err != nil {
			unmake()
		}
	}()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	c := &change{root: root, work: ".voxkiln-" + rand.Text()}
	defer c.discard()

	for i, artifact := range manifest.GetArtifacts() {
		if err := c.stage(paths[i], func(w io.Writer) error { return transfer(w, artifact, open) }); err != nil {
			return fmt.Errorf("write %q: %w", artifact.GetName(), err)
		}
	}
	if err := c.stage(ManifestName, func(w io.Writer) error { return EncodeManifest(w, manifest) }); err != nil {
		return fmt.Errorf("write %q: %w", ManifestName, err)
	}
	// A download can be slow enough for the user to save a file meanwhile.
	if err := f.Check(manifest); err != nil {
		return err
	}
	if err := c.apply(f.earlierArtifacts(root), paths); err != nil {
		return fmt.Errorf("write into %s: %w", dir, err)
	}
	return nil
}

// AssetIn returns the id of the asset whose manifest dir holds, or "".
func AssetIn(dir string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	held, _ := manifestIn(root)
	return held.GetAsset()
}

// manifestIn returns root's manifest, which is empty if there is none, or ErrForeign.
func manifestIn(root *os.Root) (*voxkilnv1.Manifest, error) {
	stat, err := root.Lstat(ManifestName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &voxkilnv1.Manifest{}, nil
	case err != nil:
		return nil, err
	case !stat.Mode().IsRegular():
		return nil, ErrForeign
	}
	return readManifest(root, ManifestName)
}

func readManifest(root *os.Root, path string) (*voxkilnv1.Manifest, error) {
	data, err := root.ReadFile(path)
	if err != nil {
		return nil, err
	}
	held := &voxkilnv1.Manifest{}
	err = voxkilnv1.DecodeJSON(data, held)
	if err != nil || held.Asset == "" {
		return nil, ErrForeign
	}
	return held, nil
}

func localPath(name string) (string, error) {
	path, err := filepath.Localize(name)
	if err != nil || name == "." || strings.ContainsAny(name, `\:`) {
		return "", fmt.Errorf("the artifact name %q is not a relative path inside the output folder", name)
	}
	return path, nil
}

// makeDir creates dir, and returns a function that removes the folders it created.
func makeDir(dir string) (unmake func(), err error) {
	var created []string
	for path := filepath.Clean(dir); path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		created = append(created, path)
	}
	return func() {
		for _, path := range created {
			os.Remove(path)
		}
	}, os.MkdirAll(dir, 0o777)
}

func transfer(w io.Writer, artifact *voxkilnv1.Artifact, open func(*voxkilnv1.Artifact) (io.ReadCloser, error)) error {
	body, err := open(artifact)
	if err != nil {
		return err
	}
	defer body.Close()
	return copyChecked(w, body, artifact)
}

// copyChecked stops one byte past the artifact's size, however long r is.
func copyChecked(w io.Writer, r io.Reader, artifact *voxkilnv1.Artifact) error {
	size := int64(artifact.GetSizeBytes())
	hash := sha256.New()
	n, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(r, size+1))
	switch sum := hex.EncodeToString(hash.Sum(nil)); {
	case err != nil:
		return err
	case n > size:
		return fmt.Errorf("it has more than the %d bytes that the manifest gives", size)
	case n < size:
		return fmt.Errorf("it has %d bytes, but the manifest gives %d", n, size)
	case sum != artifact.GetSha256():
		return fmt.Errorf("its SHA-256 is %s, but the manifest gives %q", sum, artifact.GetSha256())
	}
	return nil
}

// EncodeManifest writes a manifest as its file holds it: indented JSON.
func EncodeManifest(w io.Writer, manifest *voxkilnv1.Manifest) error {
	line, err := voxkilnv1.EncodeJSON(manifest)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := json.Indent(&text, line, "", "  "); err != nil {
		return err
	}
	text.WriteByte('\n')
	_, err = text.WriteTo(w)
	return err
}

// earlierArtifacts returns the files that are still as root's manifest lists them, except sources.
func (f Folder) earlierArtifacts(root *os.Root) []string {
	earlier, _ := manifestIn(root) // Without one, no file is voxkiln's to remove.
	var paths []string
	for _, artifact := range earlier.GetArtifacts() {
		path, err := localPath(artifact.GetName())
		if err != nil {
			continue
		}
		if stat, err := root.Lstat(path); err != nil || !stat.Mode().IsRegular() {
			continue
		}
		if holds(root, path, artifact) && !f.isSource(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
