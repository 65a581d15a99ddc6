package pipeline_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// lacksAFile reports whether err is a loss that names a material library which is indeed not there.
func lacksAFile(err error, files fs.FS) bool {
	var failure *voxkilnv1.Failure
	if !errors.As(err, &failure) || failure.Reason != voxkilnv1.ReasonLoss {
		return false
	}
	named := regexp.MustCompile(`"(.+\.mtl)" is missing`).FindStringSubmatch(failure.Message)
	if named == nil {
		return false
	}
	_, err = fs.Stat(files, named[1])
	return errors.Is(err, fs.ErrNotExist)
}

func TestTheCorpusBakes(t *testing.T) {
	slow(t)
	t.Parallel()
	corpus := os.Getenv("VOXKILN_CORPUS")
	if corpus == "" {
		t.Skip("VOXKILN_CORPUS is not set")
	}
	models := 0
	err := fs.WalkDir(os.DirFS(corpus), ".", func(name string, _ fs.DirEntry, err error) error {
		if !slices.Contains([]string{".glb", ".gltf", ".vox", ".obj", ".ply", ".stl"}, filepath.Ext(name)) {
			return err
		}
		models++
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := sourceOf(must(os.ReadFile(filepath.Join(corpus, name))))
			source.Files = os.DirFS(filepath.Join(corpus, filepath.Dir(name)))
			result, err := pipeline.Bake(t.Context(), source, options())
			if lacksAFile(err, source.Files) {
				result, err = pipeline.Bake(t.Context(), source, options("allow=MATERIALS_MISSING"))
			}
			if err != nil {
				t.Fatal(err)
			}
			b := baked{result}
			if filepath.Ext(name) == ".vox" {
				if !maps.Equal(world(b.voxels()), world(readVox(must(os.ReadFile(filepath.Join(corpus, name)))))) {
					t.Error("the voxels moved or changed colour")
				}
				return
			}
			if faces := b.artifact("model.glb").GetTriangles(); faces == 0 || faces > 6000 || b.voxels().Count() == 0 {
				t.Errorf("%d faces and %d voxels", faces, b.voxels().Count())
			}
		})
		return nil
	})
	if err != nil || models == 0 {
		t.Fatalf("%d models were found: %v", models, err)
	}
}
