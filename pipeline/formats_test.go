package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Every fixture is this L, of area 3, which a fan from its first corner would overfill.
var ell = [][3]float32{{2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}, {0, 0, 0}, {2, 0, 0}}

func ellLines(prefix string) (text string) {
	for _, p := range ell {
		text += fmt.Sprintf("%s%v %v %v\n", prefix, p[0], p[1], p[2])
	}
	return text
}

func ellPLY(encoding string, order binary.ByteOrder) []byte {
	header := []byte("ply\nformat " + encoding + " 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n" +
		"element face 1\nproperty list uchar int vertex_indices\nend_header\n")
	if order == nil {
		return append(header, ellLines("")+"6 0 1 2 3 4 5\n"...)
	}
	return must(binary.Append(append(must(binary.Append(header, order, ell)), 6), order, []int32{0, 1, 2, 3, 4, 5}))
}

func ellSTL(ascii bool) []byte {
	text, data := "solid ell\n", binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", "solid, but binary"), 4)
	for _, face := range [][3]int{{4, 5, 0}, {4, 0, 1}, {4, 1, 2}, {4, 2, 3}} {
		text, data = text+"facet normal 0 0 1\nouter loop\n", append(data, make([]byte, 12)...)
		for _, i := range face {
			text, data = text+fmt.Sprintln("vertex",
				ell[i][0], ell[i][1], ell[i][2]), must(binary.Append(data, binary.LittleEndian, ell[i]))
		}
		text, data = text+"endloop\nendfacet\n", append(data, 0, 0)
	}
	if ascii {
		return []byte(text + "endsolid ell\n")
	}
	return data
}

func zipped(files map[string]string) []byte {
	folder, packed := fstest.MapFS{}, bytes.Buffer{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := pipeline.Pack(&packed, folder, pipeline.Limits{}); err != nil {
		panic(err)
	}
	return packed.Bytes()
}

func ells() map[string][]byte {
	obj := ellLines("v ") + "f 1 2 3 4 5 6\n"
	return map[string][]byte{
		"obj":              []byte(obj),
		"obj from Windows": []byte("\uFEFF" + strings.ReplaceAll(obj, "\n", "\r\n")),
		"obj, negative":    []byte(ellLines("v\t") + "vn 0 0 1\nf -6//1 -5//1 -4//1 -3//1 -2//1 -1//1 # an L"),
		"ply":              ellPLY("ascii", nil),
		"ply, little":      ellPLY("binary_little_endian", binary.LittleEndian),
		"ply, big":         ellPLY("binary_big_endian", binary.BigEndian),
		"stl":              ellSTL(true),
		"stl, binary":      ellSTL(false),
		"zip":              zipped(map[string]string{"a/ell.OBJ": obj, "__MACOSX/a/._ell.obj": "litter"}),
	}
}

func TestEveryFormatGivesTheSameShape(t *testing.T) {
	t.Parallel()
	for name, data := range ells() {
		t.Run(name, func(t *testing.T) {
			m := modelOf(bake(t, data, "outputs=mesh").scene(t))
			for i := 0; i < len(m.Indices); i += 3 {
				a, b, c := m.Positions[m.Indices[i]], m.Positions[m.Indices[i+1]], m.Positions[m.Indices[i+2]]
				if b.Sub(a).Cross(c.Sub(a)).Z <= 0 {
					t.Errorf("%v %v %v faces away", a, b, c)
				}
			}
			if box := mesh.Bounds(m.Positions); len(m.Indices) != 12 || box != (mesh.Box{Max: shapes.V(2, 2, 0)}) {
				t.Errorf("got %d indices in %v", len(m.Indices), box)
			}
		})
	}
}

func TestASideFileIsFoundUnderAnArtistsPath(t *testing.T) {
	t.Parallel()
	b := bake(t, zipped(map[string]string{
		"ell.obj":     "mtllib C:\\Art\\Paint.mtl\nusemtl red paint\n" + ellLines("v ") + "f 1 2 3 4 5 6\n",
		"m/paint.MTL": "newmtl red paint\nKd 1 0 0\n",
	}))
	if c := b.voxels().Palette[0]; c.R != 255 || c.G != 0 {
		t.Errorf("the paint is %v, with %v", c, b.Manifest.Findings)
	}
}

func TestAZipOfVoxelFilesIsARig(t *testing.T) {
	t.Parallel()
	archive := zipped(map[string]string{"arm.vox": string(boxes([3]int{2, 2, 6})), "body.vox": string(boxes([3]int{4, 4, 4}))})
	parts := bake(t, archive).Manifest.Parts
	if len(parts) != 2 || parts[0].Name != "arm" || parts[0].Voxels != 24 || parts[1].Voxels != 64 {
		t.Errorf("got %v", parts)
	}
}

func TestDamagedFilesOfEveryFormatAreRefused(t *testing.T) {
	t.Parallel()
	whole := ells()
	for _, name := range []string{"ply", "ply, big", "zip"} {
		refusal(t, voxkilnv1.ReasonMalformed, whole[name][:len(whole[name])-9])
	}
	refusal(t, voxkilnv1.ReasonMalformed, []byte(ellLines("v ")+"f 1 2 7\n"))
	refusal(t, voxkilnv1.ReasonUnsupported, zipped(map[string]string{"a.obj": string(whole["obj"]), "b.obj": string(whole["obj"])}))
}

// validates checks the way from a fuzzer's input to a welded and measured model.
func validates(t *testing.T, data []byte) {
	t.Helper()
	opt, l := options("outputs=mesh"), formattest.FuzzLimits()
	opt.Limits = pipeline.Limits{Triangles: l.Triangles, Instances: l.Instances, Voxels: l.Voxels, Pixels: l.Pixels,
		DecodedBytes: l.DecodedBytes}
	formattest.Survives(t, len(data), func() error {
		_, err := pipeline.Validate(t.Context(), sourceOf(data), opt)
		return err
	})
}

func FuzzSource(f *testing.F) {
	for _, data := range ells() {
		f.Add(data)
	}
	f.Add(boxes([3]int{1, 2, 3}, [3]int{2, 1, 1}))
	f.Fuzz(validates)
}
