package vox

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const plenty = 1 << 24

func mustRead(t *testing.T, data []byte) *voxelize.Grid {
	t.Helper()
	g, err := Read(data, plenty)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// arms has arms of 2, 3 and 4 voxels along X, Y and Z, each in its own colour.
func arms() *voxelize.Grid {
	g := voxelize.NewGrid([3]int{3, 4, 5})
	g.Palette, g.CellSize, g.Origin = defaultPalette(), 0.5, [3]float64{10, 20, 30}
	for i := 1; i <= 4; i++ {
		g.Set(voxelize.Cell{X: i}, 1)
		g.Set(voxelize.Cell{Y: i}, 2)
		g.Set(voxelize.Cell{Z: i}, 255)
	}
	return g
}

func TestGridsComeBackWholeAndInPlace(t *testing.T) {
	grids := map[string]*voxelize.Grid{"arms": arms()}
	for _, length := range []int{256, 257, 2001} {
		for axis := range 3 {
			size := [3]int{1, 1, 1}
			size[axis] = length
			g := voxelize.NewGrid(size)
			g.Palette = defaultPalette()
			for i := range length {
				g.Set(voxelize.Cell{X: i % size[0], Y: i % size[1], Z: i % size[2]}, uint8(1+i%255))
			}
			grids[fmt.Sprint(size)] = g
		}
	}
	for name, g := range grids {
		data, toSource := Write(g)
		back := mustRead(t, data)
		if back.Size() != g.Size() || !maps.Equal(maps.Collect(back.Voxels()), maps.Collect(g.Voxels())) || !slices.Equal(back.Palette, g.Palette) {
			t.Errorf("%s came back as %v with %d of %d voxels", name, back.Size(), back.Count(), g.Count())
		}
		corner := toSource.Point(mesh.Vec3{X: float32(back.Origin[0]), Y: float32(-back.Origin[2]), Z: float32(back.Origin[1])})
		if want := (mesh.Vec3{X: float32(g.Origin[0]), Y: float32(g.Origin[1]), Z: float32(g.Origin[2])}); corner != want || toSource.Determinant() <= 0 {
			t.Errorf("%s: the lowest corner maps to %v, want %v, unmirrored", name, corner, want)
		}
	}
}

func TestUpIsZInTheFile(t *testing.T) {
	data, _ := Write(arms())
	f, err := parse(data)
	if err != nil {
		t.Fatal(err)
	}
	m := f.models[0]
	voxels := slices.Collect(slices.Chunk(m.voxels, 4))
	for _, tip := range [][]byte{{2, 4, 0, 1}, {0, 4, 3, 2}, {0, 0, 0, 255}} {
		if m.size != [3]int{3, 5, 4} || !slices.ContainsFunc(voxels, func(v []byte) bool { return slices.Equal(v, tip) }) {
			t.Errorf("the model of size %v has no voxel %v", m.size, tip)
		}
	}
}

func wrap(body []byte) []byte {
	return slices.Concat([]byte(magic), ints(150), []byte("MAIN"), ints(0, len(body)), body)
}

func TestEveryRotationPlacesCellsByTheirCentres(t *testing.T) {
	size, cell, shift := [3]int{3, 4, 1}, [3]int{2, 0, 0}, [3]int{10, -3, 7}
	valid := 0
	for bits := range 128 {
		body := chunk(chunk(nil, "SIZE", ints(size[:]...)), "XYZI", ints(1), []byte{2, 0, 0, 9})
		body = chunk(body, "nTRN", ints(0, 0, 1, -1, -1, 1, 2), text("_r"), text(fmt.Sprint(bits)), text("_t"), text("10 -3 7"))
		g, err := Read(wrap(chunk(body, "nSHP", ints(1, 0, 1, 0, 0))), plenty)
		if err != nil {
			continue
		}
		valid++
		var want [3]float64
		for row, column := range [3]int{bits & 3, bits >> 2 & 3, 3 - bits&3 - bits>>2&3} {
			centre := float64(cell[column]-size[column]/2) + 0.5
			want[row] = math.Floor(centre*float64(1-2*(bits>>(4+row)&1)) + float64(shift[row]))
		}
		if g.At(voxelize.Cell{X: int(want[0] - g.Origin[0]), Y: int(want[2] - g.Origin[1]), Z: int(-1 - want[1] - g.Origin[2])}) != 9 {
			t.Errorf("rotation %d does not put the voxel at %v", bits, want)
		}
	}
	if valid != 48 {
		t.Errorf("%d rotations were read, want 48", valid)
	}
}

func TestTheDefaultPalette(t *testing.T) {
	palette := defaultPalette()
	for index, want := range map[int]color.NRGBA{
		1: {255, 255, 255, 255}, 2: {255, 255, 204, 255}, 215: {0, 0, 51, 255}, 216: {238, 0, 0, 255}, 255: {17, 17, 17, 255},
	} {
		if got := palette[index-1]; got != want {
			t.Errorf("index %d is %v, want %v", index, got, want)
		}
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	whole, _ := Write(arms())
	model := chunk(chunk(nil, "SIZE", ints(1, 1, 1)), "XYZI", ints(1), []byte{0, 0, 0, 1})
	files := [][]byte{wrap(chunk(model, "nGRP", ints(0, 0, 2, 0, 0))), wrap(chunk(nil, "XYZI", ints(1), []byte{0, 0, 0, 1}))}
	for n := range len(whole) {
		files = append(files, whole[:n])
	}
	for i, data := range files {
		_, err := Read(data, plenty)
		if _, refused := errors.AsType[*voxkilnv1.Failure](err); !refused {
			t.Fatalf("file %d gave %v, want a failure", i, err)
		}
	}
	if _, err := Read(whole, 8); err == nil {
		t.Error("9 voxels passed a limit of 8")
	}
}

func TestCorpusFilesSurviveARewrite(t *testing.T) {
	corpus := os.Getenv("VOXKILN_CORPUS")
	if corpus == "" {
		t.Skip("VOXKILN_CORPUS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "vox", "*.vox"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no .vox file")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		g := mustRead(t, data)
		data, _ = Write(g)
		if back := mustRead(t, data); g.Count() == 0 || back.Count() != g.Count() {
			t.Errorf("%s has %d voxels, and %d once rewritten", path, g.Count(), back.Count())
		}
	}
}
