package obj

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestNumbersReadTheSameInAnyEncoding(t *testing.T) {
	named := func(name string) string { return "# " + name + "\no " + name + "\n" + corners + "v 9 9 9\nf 1 2 3\n" }
	for encoding, file := range map[string]string{
		"UTF-8":             named("Möbel 表"),
		"UTF-8 with a mark": "\uFEFF" + named("Möbel 表"),
		"UTF-16":            formattest.UTF16(named("Möbel 表")),
		"Windows-1252":      named("M\xf6bel"),
		"GBK":               named("\xb2\xc4\xd6\xca"),
		"Shift JIS, whose letter ends in the byte of a backslash": named("\x95\x5c"),
	} {
		m := read.Must(t, file, nil)
		if got := m.Primitives[0].Geometry.Positions; !slices.Equal(got, []mesh.Vec3{{}, {X: 1.5}, {Y: 1}}) {
			t.Errorf("%s gives %v", encoding, got)
		}
		if lost := !strings.HasPrefix(encoding, "UTF"); m.Found("UNUSED_DATA", "save it as UTF-8") != lost {
			t.Errorf("%s gives %v", encoding, m.Findings)
		}
	}
	read.Refuses(t, "v 0\xa00\xa00\n", nil, voxkilnv1.ReasonMalformed, "encoding is not UTF-8")
}

func TestANameThatMatchesNothingBlamesItsEncoding(t *testing.T) {
	const materials, texture = "MATERIALS_MISSING", "TEXTURE_WITHOUT_IMAGE"
	for _, tt := range []struct {
		name, library, material string
		files                   formattest.Files
		code, remedy            string
	}{
		{"a library in Windows-1252", "caf\xe9.mtl", "a", formattest.Files{"café.mtl": "newmtl a"}, materials, "names it as UTF-8"},
		{"a library in GBK", "\xb2\xc4\xd6\xca.mtl", "a", formattest.Files{"材质.mtl": "newmtl a"}, materials, "names it as UTF-8"},
		{"an escaped name", "caf%E9.mtl", "a", formattest.Files{"café.mtl": "newmtl a"}, materials, "names it as UTF-8"},
		{"a zip in a code page", "café.mtl", "a", formattest.Files{"caf\uFFFD.mtl": "newmtl a"}, materials, "zip with UTF-8 names"},
		{"a texture", "a.mtl", "a", formattest.Files{"a.mtl": "newmtl a\nmap_Kd \xe9.png", "é.png": ""}, texture, "names it as UTF-8"},
		{"a material's use", "a.mtl", "\xe9", formattest.Files{"a.mtl": "newmtl é"}, materials, "libraries as UTF-8"},
		{"a material's definition", "a.mtl", "é", formattest.Files{"a.mtl": "newmtl \xe9"}, materials, "libraries as UTF-8"},
	} {
		m := read.Must(t, "mtllib "+tt.library+"\nusemtl "+tt.material+"\n"+corners+"f 1 2 3", tt.files)
		if !m.Found(tt.code, "encoding") || !m.Found(tt.code, tt.remedy) {
			t.Errorf("%s gives %v", tt.name, m.Findings)
		}
	}
	if m := read.Must(t, "mtllib café.mtl\n"+corners+"f 1 2 3", formattest.Files{"cafè.mtl": ""}); m.Found(materials, "encoding") {
		t.Errorf("a file that is only absent gives %v", m.Findings)
	}
}

const twoMaterials = "mtllib a.mtl\n" + corners + "vt 0 0\nusemtl caf\xe9\nf 1/1 2/1 3/1\nusemtl caf\xe8\nf 1/1 3/1 2/1\n"

func TestMaterialsThatDifferOnlyInLostLettersStayApart(t *testing.T) {
	m := read.Must(t, twoMaterials, formattest.Files{"a.mtl": "newmtl caf\xe9\nKd 1 0 0\nnewmtl caf\xe8\nKd 0 0 1\n"})
	if len(m.Primitives) != 2 {
		t.Fatalf("primitives = %d, want 2", len(m.Primitives))
	}
	for i, want := range [][4]float32{{1, 0, 0, 1}, {0, 0, 1, 1}} {
		if got := m.Primitives[i].Material; got.BaseColor != want || !utf8.ValidString(got.Name) {
			t.Errorf("material %q is %v, want %v", got.Name, got.BaseColor, want)
		}
	}
}

func TestTexturesThatDifferOnlyInLostLettersAreRefused(t *testing.T) {
	files := formattest.Files{
		"a.mtl":      "newmtl caf\xe9\nmap_Kd \xe9.png\nnewmtl caf\xe8\nmap_Kd \xe8.png\n",
		"\uFFFD.png": formattest.PNG(red),
	}
	read.Refuses(t, twoMaterials, files, voxkilnv1.ReasonMalformed, "cannot be told apart: the encoding")
}
