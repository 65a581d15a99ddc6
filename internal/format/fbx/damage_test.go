package fbx_test

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/fbx"
	"github.com/voxkiln/voxkiln/internal/testkit/fbxfile"
	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// figure has a little of everything.
func figure() *fbxfile.File {
	f := fbxfile.New()
	stack, layer := f.Take("take", 0, 1)
	hips := f.Joint("hips", nil).Set("RotationPivot", 1.0, 2.0, 3.0).SetAs("note", "KString", "U", "é")
	arm := f.Joint("arm", hips).SetAs("InheritType", "enum", "", 2)
	body, geometry := f.Wedge("body", nil, uvs("map1"), fbxfile.Element("Smoothing", "", "ByPolygon", []int32{1, 1, 2, 2, 2}, nil),
		fbxfile.Element("Color", "", "ByVertice", make([]float64, 20), []int32{0, 1, 2, 3, 4}))
	f.Texture(f.Material("skin", body).Set("Maya|baseColor", 1.0, 1.0, 1.0), "Maya|opacity", "skin.png", image(red))
	f.Bind(f.Skin(geometry), arm, mesh.Identity(), []int32{0, 1, 2}, []float64{1, 1, 1})
	smile := f.Morph(geometry, "smile", []int32{4}, []float64{100}, []float64{1, 0, 0})
	f.Animate(layer, smile, "DeformPercent", keys{{}, {Time: 1, Value: 9}})
	f.Animate(layer, hips, "Lcl Scaling", keys{{Value: 1, Flags: 0x108}, {Time: 1, Value: 2, Flags: 0x208}}, nil, nil)
	f.Animate(f.Layer(stack), arm, "Lcl Rotation", keys{{Flags: 2}, {Time: 1, Value: 90}}, nil, nil)
	f.Connect(arm, f.Model("eye", "Camera", nil), "LookAtProperty")
	group := f.Model("rock", "LodGroup", nil)
	f.Wedge("high", group)
	f.Attribute(f.Model("low", "Light", group), "Light")
	return f
}

func TestTextIsReadHoweverItWasSaved(t *testing.T) {
	text := string(figure().Text())
	want := reader.Must(t, text, nil)
	for name, saved := range map[string]string{
		"with a byte-order mark": "\uFEFF" + text,
		"as UTF-16":              formattest.UTF16(text),
		"on Windows":             strings.ReplaceAll(text, "\n", "\r\n"),
		"on an old Mac":          strings.ReplaceAll(text, "\n", "\r"),
		"with no note":           text[strings.Index(text, "FBXHeader"):],
		"with comments":          strings.ReplaceAll(text, "\tC: ", "\t;Model::a, \"b {\n\n\tC: "),
		"on one line":            strings.ReplaceAll(text[strings.Index(text, "FBXHeader"):], "\n", " "),
		"with leading commas":    strings.ReplaceAll(text, ", ", "\n,"),
	} {
		if !fbx.Sniff([]byte(saved)) || !reflect.DeepEqual(reader.Must(t, saved, nil).Nodes, want.Nodes) {
			t.Errorf("a file saved %s is not read the same", name)
		}
	}
}

func TestEveryVersionFrom7100IsRead(t *testing.T) {
	f := figure()
	for _, f.Version = range []int{7100, 7200, 7300, 7400, 7500, 7700} {
		if m := read(t, f); len(m.Meshes()) != 2 || len(m.Clips) != 1 {
			t.Errorf("version %d gives %d meshes and %d clips", f.Version, len(m.Meshes()), len(m.Clips))
		}
	}
	f.Version = 6100
	for _, data := range [][]byte{f.Binary(), f.Text()} {
		reader.Refuses(t, string(data), nil, voxkilnv1.ReasonUnsupported, "version 6100")
	}
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	const footer = 200
	for _, data := range [][]byte{figure().Binary(), figure().Text()} {
		for end := 30; end < len(data)-footer; end += 7 {
			_, err := reader.Try(t, formattest.Input(string(data[:end]), nil))
			formattest.Refused(t, err, voxkilnv1.ReasonMalformed, "")
		}
		reader.Refuses(t, string(data[:len(data)/2]), nil, voxkilnv1.ReasonMalformed, "cut short")
	}
}

func TestDamageIsRefusedWithItsPlace(t *testing.T) {
	text := string(figure().Text())
	for says, change := range map[string][2]string{
		`"PolygonVertexIndex" names vertex 9, of 5`: {"a: 0,1,2,-4", "a: 0,1,9,-4"},
		`"Vertices" has "x" among its numbers`:      {"a: 0,0,0,1", "a: 0,x,0,1"},
		`holds vertex -7`:                           {"a: 0,1,2\n", "a: 0,1,-7\n"},
		`is out of order`:                           {"a: 0,46186158000", "a: 9,1"},
		`cycle of parents`:                          {`"OO", 1002, 0`, `"OO", 1002, 1004`},
	} {
		damaged := strings.Replace(text, change[0], change[1], 1)
		reader.Refuses(t, damaged, nil, voxkilnv1.ReasonMalformed, says)
		reader.Refuses(t, damaged, nil, voxkilnv1.ReasonMalformed, "line ")
	}
	data := figure().Binary()
	reader.Refuses(t, strings.ReplaceAll(string(data), "\x00", " "), nil, voxkilnv1.ReasonMalformed, "handled as text")
	data[bytes.Index(data, []byte("Colorsd"))+24] ^= 1
	reader.Refuses(t, string(data), nil, voxkilnv1.ReasonMalformed, `"Colors" has a damaged array`)
	reader.Refuses(t, string(data), nil, voxkilnv1.ReasonMalformed, "byte ")
}

func TestLimitsHoldBeforeAnythingIsAllocated(t *testing.T) {
	claims := figure().Binary()
	binary.LittleEndian.PutUint32(claims[bytes.Index(claims, []byte("Colorsd"))+len("Colorsd"):], 1<<31)
	bomb, endless, crowd := fbxfile.New(), fbxfile.New(), fbxfile.New()
	bomb.Geometry(bomb.Model("zeros", "Mesh", nil), make([]float64, 3<<20), fbxfile.WedgeFaces)
	_, layer := endless.Take("take", 0, 1e7)
	endless.Animate(layer, endless.Joint("hips", nil), "Lcl Rotation", keys{{}, {Time: 1e7, Value: 1}}, nil, nil)
	_, geometry := crowd.Wedge("first", nil)
	for range 20 {
		crowd.Connect(geometry, crowd.Model("copy", "Mesh", nil))
	}
	for says, data := range map[string][]byte{
		"cannot hold": claims, "decoded size": bomb.Binary(),
		"--limit-decoded-bytes": endless.Binary(), "--limit-triangles": crowd.Binary(),
	} {
		in := formattest.Input(string(data), nil)
		in.Limits.DecodedBytes, in.Limits.Triangles = 16<<20, 100
		var err error
		spent := formattest.Allocated(func() { _, err = reader.Try(t, in) })
		if err == nil || !strings.Contains(err.Error(), says) || spent > 4<<20 {
			t.Errorf("got %v after %d bytes, want %q", err, spent, says)
		}
	}
}

func TestSurfacesThatAreNotPolygonsAreALoss(t *testing.T) {
	f := figure()
	f.Connect(f.Object("Geometry", "hull", "NurbsSurface"), f.Model("hull", "NurbsSurface", nil))
	if m := read(t, f); !m.Found("SURFACE_DROPPED", "convert them to polygons") {
		t.Errorf("the findings are %v", m.Findings)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(figure().Binary())
	f.Add(figure().Text())
	f.Fuzz(func(t *testing.T, file []byte) {
		fbx.Sniff(file)
		_, _ = fbx.NamesFiles(format.InMemory(file))
		reader.Survives(t, string(file), nil)
	})
}

func TestATextureWithOnlyARelativePathIsASideFile(t *testing.T) {
	text := fbxfile.Walker{Skin: true, Texture: "skin.png"}.File().Text()
	relative := regexp.MustCompile(`(?m)^.*\bFileName.*\n`).ReplaceAll(text, nil)
	if names, err := fbx.NamesFiles(format.InMemory(relative)); !names || len(relative) == len(text) {
		t.Errorf("it names no file (%v)", err)
	}
}
