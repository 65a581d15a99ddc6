package outdir

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// files maps names to contents. A name that ends with "/" is a folder.
type files map[string]string

func (f files) manifest() *voxkilnv1.Manifest {
	manifest := &voxkilnv1.Manifest{Asset: "chair"}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		manifest.Artifacts = append(manifest.Artifacts, &voxkilnv1.Artifact{
			Name: name, SizeBytes: uint32(len(f[name])), Sha256: fmt.Sprintf("%x", sha256.Sum256([]byte(f[name]))),
		})
	}
	return manifest
}

func (f files) open(artifact *voxkilnv1.Artifact) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(f[artifact.GetName()])), nil
}

func (f files) write(dir string) error { return Folder{Path: dir}.Write(f.manifest(), f.open) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, dir string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if !entry.Type().IsRegular() {
			found[name+"/"] = ""
			return nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	}))
	return found
}

func TestWriteReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	check(t, files{"model.glb": "one", "stale.vox": "s", "parts/stale.vox": "p", "edited.vox": "e"}.write(dir))
	check(t, os.WriteFile(filepath.Join(dir, "edited.vox"), []byte("E"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o600))
	second := files{"model.glb": "two", "variants/a.vox": ""}
	check(t, second.write(dir))

	got := read(t, dir)
	var manifest voxkilnv1.Manifest
	check(t, voxkilnv1.DecodeJSON([]byte(got[ManifestName]), &manifest))
	if !proto.Equal(&manifest, second.manifest()) || !strings.Contains(got[ManifestName], "\n  \"asset\": \"chair\",\n") {
		t.Errorf("the manifest is not the second, indented:\n%s", got[ManifestName])
	}
	delete(got, ManifestName)
	want := files{"model.glb": "two", "variants/": "", "variants/a.vox": "", "edited.vox": "E", "notes.txt": "mine"}
	if !maps.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
}

func TestFailureLeavesTheFolderAsItWas(t *testing.T) {
	next := files{"a.glb": "new a", "z.vox": "new z"}
	for want, last := range map[string]func() io.Reader{
		"has 3 bytes":           func() io.Reader { return strings.NewReader("new") },
		"more than the 5 bytes": func() io.Reader { return rand.Reader },
		"SHA-256":               func() io.Reader { return strings.NewReader("NEW Z") },
		"connection lost":       func() io.Reader { return iotest.ErrReader(errors.New("connection lost")) },
	} {
		open := func(artifact *voxkilnv1.Artifact) (io.ReadCloser, error) {
			if artifact.GetName() == "z.vox" {
				return io.NopCloser(last()), nil
			}
			return next.open(artifact)
		}
		parent := t.TempDir()
		check(t, files{"a.glb": "old a", "b.vox": "old b"}.write(filepath.Join(parent, "used")))
		before := read(t, parent)
		for _, dir := range []string{"used", "fresh/out"} {
			err := Folder{Path: filepath.Join(parent, dir)}.Write(next.manifest(), open)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Write into %s = %v, want %q", dir, err, want)
			}
		}
		if after := read(t, parent); !maps.Equal(after, before) {
			t.Errorf("%s: files = %q, want %q", want, after, before)
		}
	}
}

func TestFailureWhileMovingRestoresTheEarlierResult(t *testing.T) {
	for name, obstruct := range map[string]func(dir string) error{
		"a folder at the name": func(dir string) error { return os.MkdirAll(filepath.Join(dir, "z", "part.vox"), 0o700) },
		"a file at its folder": func(dir string) error { return os.WriteFile(filepath.Join(dir, "z"), nil, 0o600) },
		"a dangling link":      func(dir string) error { return os.Symlink("nowhere", filepath.Join(dir, "z")) },
		"a link that leaves":   func(dir string) error { return os.Symlink("..", filepath.Join(dir, "z")) },
	} {
		parent := t.TempDir()
		dir := filepath.Join(parent, "out")
		check(t, files{"a.glb": "old a", "stale.vox": "s"}.write(dir))
		check(t, obstruct(dir))
		before := read(t, parent)
		next := files{"a.glb": "new a", "b/c.vox": "c", "z/part.vox": "z"}
		refused(t, Folder{Path: dir, Force: true}.Write(next.manifest(), next.open), filepath.Join(dir, "z"))

		// The obstacle may also arrive after the last check.
		root, err := os.OpenRoot(dir)
		check(t, err)
		c := &change{root: root, work: "work"}
		paths := slices.Sorted(maps.Keys(next))
		for _, path := range append(paths, ManifestName) {
			check(t, c.stage(path, func(io.Writer) error { return nil }))
		}
		if err := c.apply([]string{"a.glb", "stale.vox"}, paths); err == nil {
			t.Errorf("%s: the change succeeded", name)
		}
		c.discard()
		check(t, root.Close())
		if after := read(t, parent); !maps.Equal(after, before) {
			t.Errorf("%s: files = %q, want %q", name, after, before)
		}
	}
}

func TestWriteRefusesUnsafeNames(t *testing.T) {
	parent := t.TempDir()
	for _, name := range []string{
		"", ".", "..", "../x", "a/../../x", filepath.Join(parent, "x"), "a//b", "a/", `..\x`, "C:x", "a\x00", ManifestName,
	} {
		if err := (files{name: "x"}).write(filepath.Join(parent, "out")); err == nil {
			t.Errorf("the name %q was accepted", name)
		}
	}
	if left := read(t, parent); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestEarlierManifestCannotRemoveFilesOutside(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "out")
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.WriteFile(filepath.Join(parent, "mine"), []byte("x"), 0o600))
	check(t, os.Symlink("..", filepath.Join(dir, "link")))
	earlier, err := voxkilnv1.EncodeJSON(files{"../mine": "x", "link/mine": "x"}.manifest())
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, ManifestName), earlier, 0o600))

	check(t, files{"model.glb": "new"}.write(dir))
	if got := read(t, parent); got["mine"] != "x" || got["out/model.glb"] != "new" {
		t.Errorf("files = %q", got)
	}
}
